// The one set of watches, behind the observer, `wait` and `status --watch`.

import { SECOND } from '../common/duration.ts';
import { InputError } from '../common/errors.ts';
import type { Cluster } from '../kube/cluster.ts';
import { type Selection } from '../kube/list.ts';
import { NODES, PODS, RESOURCE_CLAIMS, resourceName } from '../kube/paths.ts';
import { Reflector, type Store } from '../kube/reflector.ts';
import { type Dialect, isGuarded, podGroupsOf, queuesOf } from '../model/dialect.ts';
import type { SyncState } from '../tracker/state.ts';
import type { Cache } from './cache.ts';
import { eventSelections } from './events.ts';
import { type Filter } from './filter.ts';

/** How often a quiet watch is renewed, which shows that it has not stalled. */
export const RENEW_MS = 20 * SECOND;
/** A Node lists its images, and so is several times the size of a pod. A large page would outlive the young heap. */
const NODE_PAGE_SIZE = 50;

export interface WatchesOptions extends Filter {
  /** For pods, PodGroups and Nodes. */
  readonly renewMs: number;
  /** The one PodGroup to follow where RBAC allows only some names. */
  readonly fallbackName?: string;
  /** The observer has to read every guarded dialect. A person may do without all dialects but one. */
  readonly isObserver?: boolean;
  readonly onStatus?: (reflector: Reflector) => void;
}

const hasFailed = ({ state, failure }: Reflector) => state === 'forbidden' || failure !== undefined;

function describe({ options, failure }: Reflector): string {
  return `${resourceName(options.resource)}: ${failure?.error.message ?? 'not listed yet'}`;
}

/** Keeps a cache up to date. Nodes, claims, Queues and Events only add evidence, so it does without those that it cannot read. */
export class Watches {
  readonly all: Reflector[] = [];
  readonly #pods: Reflector;
  readonly #podGroups: ReadonlyMap<Dialect, Reflector>;
  readonly #evidence: readonly Reflector[];

  constructor(cluster: Cluster, cache: Cache, options: WatchesOptions) {
    const { dialects, namespace, fallbackName, isObserver } = options;
    const isNeeded = (dialect: Dialect) => isObserver === true && isGuarded(dialect);
    // The observer also reports pods that name a PodGroup whose CRD is not installed.
    const isListed = (dialect: Dialect) => {
      const { hasListed, isServed, refusal } = this.#podGroups.get(dialect) ?? {};
      return refusal === undefined && (isNeeded(dialect) ? hasListed : isServed);
    };
    const follow = (selection: Selection, store: Store, isOptional: boolean, renewMs = RENEW_MS) => {
      const onStatus = (reflector: Reflector) => {
        // What may be listed but not watched would never change again.
        if (reflector.state === 'forbidden') store.retain(new Set());
        cache.listed = dialects.filter(isListed).map((dialect) => ({
          dialects: [dialect],
          namespace,
          name: this.#podGroups.get(dialect)?.selection.fieldSelector && fallbackName,
        }));
        for (const [dialect, { state }] of queues) cache.queues(dialect).isComplete = state === 'fresh';
        cache.nodes.isComplete = nodes.state === 'fresh';
        cache.nodes.trust(!hasFailed(nodes));
        cache.version++;
        options.onStatus?.(reflector);
      };
      const reflector = new Reflector(cluster, {
        ...selection,
        store,
        isOptional,
        renewMs,
        clock: cache.clock.now,
        onStatus,
      });
      this.all.push(reflector);
      return reflector;
    };

    // Pods cannot be filtered by the server: Volcano's membership is an annotation, which no selector matches.
    this.#pods = follow({ resource: PODS, namespace }, cache.pods, false, options.renewMs);
    const followDialect = (dialect: Dialect) =>
      follow(
        { resource: podGroupsOf(dialect), namespace, fallbackName },
        cache.podGroups(dialect),
        !isNeeded(dialect),
        options.renewMs,
      );
    this.#podGroups = new Map(dialects.map((dialect) => [dialect, followDialect(dialect)]));
    const nodes = follow(
      { resource: NODES, pageSize: NODE_PAGE_SIZE },
      cache.nodes.store,
      true,
      options.renewMs,
    );
    const queues = new Map<Dialect, Reflector>();
    for (const dialect of dialects) {
      const resource = queuesOf(dialect);
      if (resource !== undefined)
        queues.set(dialect, follow({ resource }, cache.queues(dialect).store, true));
    }
    const events = eventSelections(namespace, isObserver).map((selection) =>
      follow(selection, cache.events.newStore(), true),
    );
    const claims = follow({ resource: RESOURCE_CLAIMS, namespace }, cache.claims.store, true);
    this.#evidence = [nodes, claims, ...queues.values(), ...events];
  }

  /** Runs until `signal` is aborted. */
  async run(signal: AbortSignal): Promise<void> {
    await Promise.all(this.all.map((reflector) => reflector.run(signal)));
  }

  /** The dialects whose PodGroups the cluster has, and that may be read. */
  get dialects(): Dialect[] {
    return [...this.#podGroups]
      .filter(([, { state }]) => state === 'fresh' || state === 'stale')
      .map(([dialect]) => dialect);
  }

  /** The PodGroup resources that may not be listed, or not be watched. */
  get forbidden(): string[] {
    return this.#needed
      .filter(({ state }) => state === 'forbidden')
      .map(({ options }) => resourceName(options.resource));
  }

  /** What keeps the pods or PodGroups from being up to date. Undefined during a routine list. */
  get failure(): string | undefined {
    return this.#needed.find(({ failure }) => failure)?.failure?.error.message;
  }

  /** Why the pods or PodGroups are not up to date, if they are not. */
  whyStale(): string | undefined {
    const stale =
      this.#needed.find(({ failure }) => failure) ?? this.#needed.find(({ state }) => state === 'stale');
    return stale && describe(stale);
  }

  /** The first list of evidence that is still awaited. Without the Nodes, a gang on a dead one would start out healthy. */
  whyStarting(): string | undefined {
    const unanswered = this.#evidence.find((reflector) => !reflector.hasListed && !hasFailed(reflector));
    return unanswered && describe(unanswered);
  }

  /** Of the two watches behind a dialect's gangs. Undefined while either is stale. */
  syncStateOf(dialect: Dialect): SyncState | undefined {
    const pods = this.#pods;
    const podGroups = this.#podGroups.get(dialect);
    if (!pods.isFresh || !podGroups?.isFresh || this.whyStarting() !== undefined) return undefined;
    return {
      since: Math.max(pods.freshSince, podGroups.freshSince),
      lastSyncAt: Math.min(pods.lastSyncAt, podGroups.lastSyncAt),
    };
  }

  /** Waiting does not help with a cluster that was never reached, or with a missing permission. */
  throwIfPermanent(): void {
    for (const { failure } of this.#needed) if (failure?.isPermanent) throw failure.error;
    const refusals = [...this.#podGroups.values()].flatMap(({ refusal }) => refusal?.message ?? []);
    if (refusals.length > 0 && this.dialects.length === 0 && this.#pods.hasListed)
      throw new InputError(refusals.join('\n'));
  }

  get #needed(): Reflector[] {
    return [this.#pods, ...this.#podGroups.values()];
  }
}
