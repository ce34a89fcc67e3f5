import { MINUTE, SECOND } from '../common/duration.ts';
import { metadataText } from '../common/object-meta.ts';
import { pause } from '../common/pause.ts';
import { ApiError, hasCode, isTransient, isUnanswered } from './api-error.ts';
import type { Cluster } from './cluster.ts';
import { currentVersion, listEach, resolveSelection, type Selection } from './list.ts';
import { watchOnce } from './watch.ts';

/** How an object reached us. A watch shows every change, and a list only where things stand now. */
export type Source = 'first-list' | 'relist' | 'watch';

/** A change may arrive long after it was made. `notBefore` is the time up to which the store had them all. */
export interface Store {
  put(object: unknown, source: Source, notBefore?: number): void;
  /** A watch has seen the deletion, and `object` is the last state. */
  remove(object: unknown, notBefore?: number): void;
  /**
   * Called at the end of a list: every object that is not among these is gone. Such a removal is inferred, not
   * seen. When and how the object ended is not known, and the state that the store holds may not be its last.
   */
  retain(uids: ReadonlySet<string>): void;
}

export interface ReflectorOptions extends Selection {
  readonly store: Store;
  /** Gives `freshSince` and `lastSyncAt`. The reflector's own waits use the monotonic clock. */
  readonly clock: () => number;
  /** How often a watch is renewed. Only its orderly end shows that a quiet watch has not stalled. */
  readonly renewMs: number;
  /** The caller can do without this resource: a 403 is no failure, but the state `forbidden`. */
  readonly isOptional?: boolean;
  /** Called after each change in `state` or `failure`. */
  readonly onStatus?: (reflector: Reflector) => void;
}

/** While it is `stale` or `forbidden`, the store keeps what it last heard. */
export type ReflectorState = 'fresh' | 'not-installed' | 'stale' | 'forbidden';

export interface ReflectorFailure {
  readonly error: ApiError;
  /** Whether waiting will not help, as with a missing permission or a cluster that was never reached. */
  readonly isPermanent: boolean;
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 8 * SECOND;
/** A list costs the API server far more than a watch. This is client-go's longest wait. */
const LAST_RELIST_MS = 30 * SECOND;
const CRD_POLL_MS = 3 * SECOND;
const FORBIDDEN_POLL_MS = MINUTE;
/** An API server that starts answers 403 to everyone until it has loaded RBAC. */
const RBAC_LOAD_MS = 30 * SECOND;
/** A server that ends each watch after one event must not make us spin. */
const WATCH_INTERVAL_MS = 250;

/** Exponential, with jitter. */
function backoffMs(failures: number, longestMs: number): number {
  return Math.min(FIRST_RETRY_MS * 2 ** failures, longestMs) * (1 - Math.random() / 2);
}

/** A resourceVersion is etcd's revision. Where it is not a number, this cannot tell, and gives false. */
function isOlder(version: string, other: string): boolean {
  return /^\d+$/.test(version) && /^\d+$/.test(other) && BigInt(version) < BigInt(other);
}

/**
 * Keeps a store equal to a list of objects, as client-go's reflector does. The client library's informer is not
 * used, because it stops for good at most errors, does not page, and never notices a stall.
 */
export class Reflector {
  state: ReflectorState = 'stale';
  /** When it last became fresh. */
  freshSince = 0;
  /** When it was last known to be fresh. */
  lastSyncAt = 0;
  /** Whether a list has ever succeeded. */
  hasListed = false;
  /** Whether the API server has this resource. */
  isServed = false;
  /** Why it is stale. Undefined before the first list, and during a routine relist. */
  failure: ReflectorFailure | undefined;

  /** Why it is `forbidden`. */
  refusal: ApiError | undefined;

  readonly options: ReflectorOptions;
  readonly #cluster: Cluster;
  /** As of the last list. */
  selection: Selection;
  /** How often the resource has been found not to be installed. */
  #absences = 0;
  /** Where the next watch starts. Undefined when a list is needed. */
  #resourceVersion: string | undefined;
  /** The API server's own, as of the last check. */
  #checkedVersion = '';
  /** Failed calls since a watch last worked. A good list does not reset it, as the watch may fail again. */
  #failures = 0;
  /** Lists that failed watches have forced since one last worked. */
  #relists = 0;
  /** Whether the API server has been down since the last list. */
  #hadOutage = false;
  /** Whether the API server may have restarted since the first call. Only then is a 403 in doubt. */
  #mayHaveRestarted = false;
  /** When the 403s that it is getting began. */
  #refusedSince: number | undefined;

  constructor(cluster: Cluster, options: ReflectorOptions) {
    this.#cluster = cluster;
    this.options = options;
    this.selection = options;
  }

  /** Whether the store holds what the API server does. A resource whose CRD is not installed is fresh, and empty. */
  get isFresh(): boolean {
    return this.state === 'fresh' || this.state === 'not-installed';
  }

  /** Runs until `signal` is aborted. Failed calls are retried. An error of the store is a bug, and is thrown. */
  async run(signal: AbortSignal): Promise<void> {
    const cluster = this.#cluster.withSignal(signal);
    while (!signal.aborted) {
      const resourceVersion = this.#resourceVersion;
      try {
        if (resourceVersion === undefined) await this.#list(cluster);
        else await Promise.all([this.#watch(cluster, resourceVersion), pause(WATCH_INTERVAL_MS, signal)]);
        if (!this.isServed) await pause(this.#pollMs(), signal);
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.code === 'cancelled') return;
        const waitMs = this.#handleFailure(resourceVersion === undefined ? 'list' : 'watch', error);
        await pause(Math.max(waitMs, error.retryAfterMs), signal);
      }
    }
  }

  /** Most clusters never get an optional resource, so it is asked for more and more rarely. */
  #pollMs(): number {
    return this.options.isOptional
      ? Math.min(CRD_POLL_MS + this.#absences++ * SECOND, FORBIDDEN_POLL_MS)
      : CRD_POLL_MS;
  }

  async #list(cluster: Cluster): Promise<void> {
    const { store } = this.options;
    const source = this.hasListed ? 'relist' : 'first-list';
    const uids = new Set<string>();
    const selection = await resolveSelection(cluster, this.options);
    this.selection = selection ?? this.options;
    this.#resourceVersion =
      selection &&
      (await listEach(cluster, selection, (object) => {
        uids.add(metadataText(object, 'uid') ?? '');
        store.put(object, source, this.lastSyncAt);
      }));
    store.retain(uids);
    this.hasListed = true;
    this.#checkedVersion = '';
    this.#hadOutage = false;
    this.isServed = this.#resourceVersion !== undefined;
    if (!this.isServed) {
      this.#resetFailures();
      this.#setState('not-installed');
    } else if (this.#relists <= 1 && this.state !== 'forbidden') {
      // Where watches keep failing, the list is out of date at once, so only a good watch makes it fresh.
      this.#setState('fresh');
    }
  }

  async #watch(cluster: Cluster, resourceVersion: string): Promise<void> {
    const { store, clock, renewMs } = this.options;
    // After a failure, one short watch fetches what was missed. Only its end shows that we have caught up.
    const timeoutSeconds = this.isFresh ? Math.ceil(renewMs / SECOND) : 1;
    const slackMs = Math.max(renewMs / 2, 3 * SECOND);
    const startedAt = performance.now();
    const notBefore = this.lastSyncAt;
    let latest = resourceVersion;
    await watchOnce(
      cluster,
      { ...this.selection, resourceVersion, timeoutSeconds, slackMs },
      ({ type, object }) => {
        if (type === 'DELETED') store.remove(object, notBefore);
        else if (type !== 'BOOKMARK') store.put(object, 'watch', notBefore);
        latest = metadataText(object, 'resourceVersion') ?? latest;
        this.#resourceVersion = latest;
        if (this.isFresh) this.lastSyncAt = clock();
      },
    );

    this.#mayHaveRestarted = true;
    // A restore of etcd ends the open watch early, and the API server leaves the next ones quiet.
    const ranFullTime = performance.now() - startedAt >= timeoutSeconds * SECOND;
    // Events get no bookmarks. A watch of a few of them would start ever further back, until it had to list them all.
    const wasQuiet = ranFullTime && this.isFresh && latest === resourceVersion;
    if (wasQuiet && this.selection.fieldSelector && isOlder(latest, this.#checkedVersion))
      this.#resourceVersion = this.#checkedVersion;
    if (!ranFullTime || !isOlder(resourceVersion, latest)) {
      await this.#checkVersion(cluster.withTimeout(slackMs), latest);
    }
    this.#resetFailures();
    // A restored etcd may also have passed our version by now. Only a list can show that.
    if (this.#hadOutage) this.#resourceVersion = undefined;
    else this.#setState('fresh');
  }

  /** Throws if the API server has not reached the version that we have seen. */
  async #checkVersion(cluster: Cluster, seen: string): Promise<void> {
    const current = await currentVersion(cluster, this.selection);
    this.#checkedVersion = current;
    if (!isOlder(current, seen)) return;
    const message = `the resourceVersion went back from ${seen}: etcd was probably restored`;
    throw new ApiError('version-went-back', message);
  }

  #isPermanent(error: ApiError): boolean {
    if (error.code !== 403) {
      this.#mayHaveRestarted = true;
      this.#refusedSince = undefined;
      const wasNeverAnswered = !this.hasListed && this.refusal === undefined;
      return wasNeverAnswered && (isUnanswered(error) || !isTransient(error));
    }
    this.#refusedSince ??= performance.now();
    const isInDoubt = this.#mayHaveRestarted && this.refusal === undefined;
    return !isInDoubt || performance.now() - this.#refusedSince >= RBAC_LOAD_MS;
  }

  /** Gives how long to wait before the next call. */
  #handleFailure(verb: 'list' | 'watch', error: ApiError): number {
    const { code } = error;
    const failure = { error, isPermanent: this.#isPermanent(error) };
    if (this.options.isOptional && code === 403 && failure.isPermanent) {
      this.refusal = error;
      this.#setState('forbidden');
      return FORBIDDEN_POLL_MS;
    }
    const earlierFailures = this.#failures++;
    const isRepeated = earlierFailures > 0;
    if (isRepeated && (isUnanswered(error) || hasCode(error, 502, 503))) this.#hadOutage = true;

    // Our resourceVersion is too old (410) or too new (504), or the CRD was removed (404).
    const isOutdated = code === 404 || code === 410 || code === 504;
    const mustRelist = isOutdated || code === 'version-went-back' || (isRepeated && code === 500);
    if (mustRelist) this.#resourceVersion = undefined;
    this.#setState('stale', isOutdated && !isRepeated ? undefined : failure);

    if (mustRelist && verb === 'watch') return backoffMs(this.#relists++, LAST_RELIST_MS);
    return backoffMs(earlierFailures, LAST_RETRY_MS);
  }

  #resetFailures(): void {
    this.#failures = 0;
    this.#relists = 0;
    this.#mayHaveRestarted = true;
    this.#refusedSince = undefined;
    this.refusal = undefined;
  }

  #setState(state: ReflectorState, failure?: ReflectorFailure): void {
    const hasChanged = state !== this.state || failure?.error.message !== this.failure?.error.message;
    const wasFresh = this.isFresh;
    this.state = state;
    this.failure = failure;
    if (this.isFresh) this.lastSyncAt = this.options.clock();
    if (this.isFresh && !wasFresh) this.freshSince = this.lastSyncAt;
    if (hasChanged) this.options.onStatus?.(this);
  }
}
