import { remember } from '../common/bounded.ts';
import { type Clock, steadyClock } from '../common/clock.ts';
import { labelsOf, metadataText, namesOf } from '../common/object-meta.ts';
import { earliest } from '../common/time.ts';
import { compareText } from '../common/words.ts';
import { withUnsizedGpus } from '../gang/counted-resources.ts';
import type { Evidence, Gang, NodeRecord } from '../gang/gang.ts';
import { isGone, isLive, type Member } from '../gang/member.ts';
import type { SignalRule } from '../gang/signals/rule.ts';
import { signalMatcher } from '../gang/signals/signal.ts';
import { SIGNAL_RULES } from '../gang/signals/table.ts';
import type { Source, Store } from '../kube/reflector.ts';
import type { Dialect } from '../model/dialect.ts';
import {
  minimumOf,
  type PodGroup,
  podGroupWithoutObject,
  quorumOf,
  readPodGroup,
} from '../model/pod-group.ts';
import { type PodGroupRef, podGroupKey, podGroupRefOf } from '../model/ref.ts';
import { type Arrival, arrivalOf } from './arrival.ts';
import { Claims } from './claims.ts';
import { MEMORY_MS } from './deleted-pods.ts';
import { Events } from './events.ts';
import { type Filter, isMatch } from './filter.ts';
import { type CachedGang, currentGang, exists, type StoredPodGroup } from './gang.ts';
import { keyedStore } from './keyed-store.ts';
import { Nodes } from './nodes.ts';
import { type Change, Pods } from './pods.ts';
import { Queues } from './queues.ts';
import { recordedIn } from './recorded.ts';

export interface CacheOptions {
  readonly clock?: Clock;
  /** Whether every Event of a PodGroup is kept, and not only those that hold evidence. */
  readonly keepsAllEvents?: boolean;
  /** They are tried before the built-in ones. */
  readonly signalRules?: readonly SignalRule[];
  /** Picks a field of each PodGroup as it is added, because the whole object is not kept. */
  readonly pickField?: (object: unknown) => unknown;
  /** The cache still holds the gang as it was. */
  readonly beforeChange?: (key: string, change: Change, source: Source) => void;
  /** Told of every version of a PodGroup. */
  readonly onPodGroup?: (key: string, stored: StoredPodGroup, arrival: Arrival) => void;
}

interface Entry {
  readonly ref: PodGroupRef;
  stored?: StoredPodGroup;
  /** The last version that could be read, which outlasts its object. */
  lastRead?: PodGroup;
}

/** Pods that name a PodGroup in vain are no gang once they have ended: job controllers delete that of a finished job. */
function impliedPodGroup(
  ref: PodGroupRef,
  pods: readonly Member[],
  isKnownAbsent: boolean,
): PodGroup | undefined {
  const declared =
    ref.dialect.podDeclaredGangs && pods.find(({ declaredGang }) => declaredGang)?.declaredGang;
  const isMissed = isKnownAbsent && pods.some((member) => isLive(member) && member.candidates === undefined);
  if (declared === undefined && !isMissed) return undefined;
  return podGroupWithoutObject(ref, declared, earliest(pods.map(({ createdAt }) => createdAt)));
}

export class Cache {
  /** Counts the changes of pods, PodGroups and Queues. */
  version = 0;
  /** The lists of PodGroups that it holds in full. Only within those is an absent one known not to exist. */
  listed: Filter[] = [];
  /** The dialects that the cluster is known not to have. */
  readonly absent = new Set<Dialect>();
  readonly clock: Clock;
  readonly pods: Pods;
  readonly events: Events;
  readonly nodes: Nodes;
  readonly claims = new Claims();

  readonly #options: CacheOptions;
  readonly #entries = new Map<string, Entry>();
  /** When each gang that may have no PodGroup last changed, oldest first. */
  readonly #lastChanges = new Map<string, number>();
  readonly #queues = new Map<Dialect, Queues>();
  #snapshot = { version: -1, byDialect: new Map<Dialect, Gang[]>() };
  readonly #podGroupStores = new Map<Dialect, Store>();

  constructor(options: CacheOptions = {}) {
    this.#options = options;
    this.clock = options.clock ?? steadyClock();
    const matchSignal = signalMatcher([...(options.signalRules ?? []), ...SIGNAL_RULES]);
    this.events = new Events(matchSignal, options.keepsAllEvents);
    this.nodes = new Nodes(this.clock, matchSignal, (name, arrival) => this.pods.nodeChanged(name, arrival));
    this.pods = new Pods({
      clock: this.clock,
      findNode: (name) => this.nodes.get(name),
      quorumOf: (key) => {
        const podGroup = this.#entries.get(key)?.lastRead;
        return podGroup && quorumOf(podGroup.state);
      },
      beforeChange: (key, change, source) => void this.#change(key, change, source),
    });
  }

  queues(dialect: Dialect): Queues {
    const queues = this.#queues.get(dialect) ?? new Queues(dialect, () => this.version++);
    this.#queues.set(dialect, queues);
    return queues;
  }

  podGroups(dialect: Dialect): Store {
    const store =
      this.#podGroupStores.get(dialect) ??
      keyedStore({
        keyOf: (object) => podGroupKey({ dialect, ...namesOf(object) }),
        put: (key, object, source, notBefore) =>
          this.#putPodGroup(key, dialect, object, arrivalOf(this.clock, source, notBefore)),
        remove: (key) => {
          this.#change(key, 'podgroup', 'watch').stored = undefined;
        },
      });
    this.#podGroupStores.set(dialect, store);
    return store;
  }

  /** Of every gang that it knows or remembers. */
  get keys(): string[] {
    return [...this.#entries.keys()];
  }

  get nodeNames(): string[] {
    return [...this.nodes.all.map(({ name }) => name), ...this.pods.nodeNames];
  }

  storedPodGroup(key: string): StoredPodGroup | undefined {
    return this.#entries.get(key)?.stored;
  }

  /** It takes time in proportion to the gang's size. */
  gang(key: string): CachedGang | undefined {
    const entry = this.#entries.get(key);
    if (entry === undefined) return undefined;
    const { ref, stored, lastRead } = entry;
    const isOwn = ({ candidates }: Member) =>
      (candidates?.find((each) => this.storedPodGroup(each)) ?? key) === key;
    const claimed = this.claims.addTo(this.pods.membersOf(key).filter(isOwn), ref.namespace);
    const members = withUnsizedGpus(claimed, lastRead?.statedRequests);
    const pods = stored === undefined ? members.filter((member) => !isGone(member)) : undefined;
    const implied = pods && impliedPodGroup(ref, pods, this.#wasListed(ref));
    const podGroup = stored?.ok ? stored.value : implied;
    const events = this.events.about(ref, lastRead?.uid);
    const queues = this.queues(ref.dialect);
    const evidence: Evidence = {
      ...recordedIn(events),
      events,
      findOwnerEvents: () => this.events.ofOwnersIn(ref.namespace),
      findNode: this.#findNode,
      findPodSignals: (name) => this.events.signalsOn('Pod', name, ref.namespace),
      queues: queues.isComplete ? queues.byName : undefined,
      findGangs: () => this.#gangsOf(ref.dialect),
      findCapacity: this.nodes.capacity,
      findGang: this.#findGang,
      findNamesake: this.#findNamesake,
    };
    const formerPodGroup = lastRead ?? impliedPodGroup(ref, members, false);
    return { key, ref, stored, podGroup, formerPodGroup, members, evidence, events };
  }

  /** With those that have gone, or that only ended pods name. By namespace, name and dialect. */
  known(filter: Filter): CachedGang[] {
    return [...this.#entries]
      .flatMap(([key, { ref }]) => (isMatch(filter, ref) && this.gang(key)) || [])
      .sort(
        ({ ref: a }, { ref: b }) =>
          compareText(a.namespace, b.namespace) ||
          compareText(a.name, b.name) ||
          compareText(a.dialect.name, b.dialect.name),
      );
  }

  /** Those that exist now. */
  gangs(filter: Filter): CachedGang[] {
    return this.known(filter).filter(exists);
  }

  /** Forgets the pods and gangs that were deleted long ago. Whoever watches for long has to call it. */
  trim(): void {
    const now = this.clock.now();
    for (const key of this.pods.deleted.trim(now)) this.#options.beforeChange?.(key, 'other', 'watch');
    for (const [key, at] of this.#lastChanges) {
      if (now - at <= MEMORY_MS) return;
      this.#lastChanges.delete(key);
      if (this.storedPodGroup(key) !== undefined || this.pods.has(key)) continue;
      this.#options.beforeChange?.(key, 'other', 'watch');
      this.#entries.delete(key);
      this.pods.deleted.forgetSuccesses(key);
    }
  }

  readonly #findNode = (name: string): NodeRecord | undefined => {
    const record = this.nodes.recordOf(name);
    const ofEvents = this.events.signalsOn('Node', name);
    return ofEvents.length === 0
      ? record
      : { isSpot: record?.isSpot ?? false, signals: [...(record?.signals ?? []), ...ofEvents] };
  };

  readonly #findGang = (ref: PodGroupRef): Gang | 'absent' | undefined => {
    const { podGroup, stored, members = [], evidence = {} } = this.gang(podGroupKey(ref)) ?? {};
    if (podGroup !== undefined) return { podGroup, members, evidence };
    return stored === undefined && this.#wasListed(ref) ? 'absent' : undefined;
  };

  readonly #findNamesake = ({ dialect, namespace, name }: PodGroupRef): PodGroupRef | undefined => {
    for (const { ref } of this.#entries.values()) {
      if (ref.name === name && ref.dialect === dialect && ref.namespace !== namespace) return ref;
    }
    return undefined;
  };

  #gangsOf(dialect: Dialect): Gang[] {
    if (this.#snapshot.version !== this.version)
      this.#snapshot = { version: this.version, byDialect: new Map() };
    const { byDialect } = this.#snapshot;
    const gangs =
      byDialect.get(dialect) ??
      this.known({ dialects: [dialect] }).flatMap((gang) => currentGang(gang) ?? []);
    byDialect.set(dialect, gangs);
    return gangs;
  }

  #wasListed(ref: PodGroupRef): boolean {
    return this.listed.some((filter) => isMatch(filter, ref));
  }

  #change(key: string, change: Change, source: Source): Entry {
    this.#options.beforeChange?.(key, change, source);
    this.version++;
    const known = this.#entries.get(key);
    if (known?.stored === undefined || change === 'podgroup')
      remember(this.#lastChanges, key, this.clock.now(), Infinity);
    if (known !== undefined) return known;
    const ref = podGroupRefOf(key);
    if (ref === undefined) throw new Error(`${key} is not the key of a PodGroup`);
    const entry = { ref };
    this.#entries.set(key, entry);
    return entry;
  }

  #putPodGroup(key: string, dialect: Dialect, object: unknown, arrival: Arrival): void {
    const read = readPodGroup(dialect, object);
    const stored = {
      dialect,
      ...namesOf(object),
      ...read,
      resourceVersion: metadataText(object, 'resourceVersion'),
      labels: read.ok ? read.value.labels : labelsOf(object),
      pickedField: this.#options.pickField?.(object),
    };
    const earlier = this.#entries.get(key)?.lastRead;
    const podGroup = read.ok ? read.value : earlier;
    const isSame =
      earlier && podGroup && earlier.uid === podGroup.uid && minimumOf(earlier) === minimumOf(podGroup);
    const entry = this.#change(key, isSame ? 'other' : 'podgroup', arrival.source);
    if (earlier !== undefined && podGroup !== undefined && earlier.uid !== podGroup.uid) {
      // The pods of another job may run on for a moment, until they are deleted too.
      const isOtherJobs = ({ createdAt = 0 }: Member) =>
        earlier.ownerUid !== podGroup.ownerUid && createdAt < (podGroup.createdAt ?? Infinity);
      this.pods.startAfresh(key, (member) => !isLive(member) || isOtherJobs(member));
    }
    entry.stored = stored;
    entry.lastRead = podGroup;
    this.#options.onPodGroup?.(key, stored, arrival);
  }
}
