// The one cache of PodGroups, pods and evidence. A watch, a list or a dump fills its stores, and it joins them into gangs.
import { isDeepStrictEqual } from 'node:util';
import { remember } from '../common/bounded.ts';
import { type Clock, steadyClock } from '../common/clock.ts';
import { labelsOf, metadataText, namesOf } from '../common/object-meta.ts';
import { earliest } from '../common/time.ts';
import type { Evidence, Gang } from '../gang/gang.ts';
import { isGone, isLive, type Member } from '../gang/member.ts';
import { type Node, readNode } from '../gang/node.ts';
import type { Source, Store } from '../kube/reflector.ts';
import type { Dialect } from '../model/dialect.ts';
import {
  minimumOf,
  type PodGroup,
  podGroupWithoutObject,
  quorumOf,
  readPodGroup,
} from '../model/pod-group.ts';
import { type Queue, readQueue } from '../model/queue.ts';
import { type PodGroupRef, podGroupKey, podGroupRefOf } from '../model/ref.ts';
import { type Arrival, arrivalOf } from './arrival.ts';
import { MEMORY_MS } from './deleted-pods.ts';
import { Events, evidenceIn } from './events.ts';
import { type Filter, isMatch } from './filter.ts';
import type { CachedGang, StoredPodGroup } from './gang.ts';
import { keyedStore } from './keyed-store.ts';
import { type Change, Pods } from './pods.ts';

export interface CacheOptions {
  readonly clock?: Clock;
  /** The only gangs whose pods are kept. */
  readonly only?: Filter;
  /** The PodGroups of which every Event is kept. Of the others, only those that hold evidence are. */
  readonly detailedNames?: readonly string[];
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

const nameOf = (object: unknown) => namesOf(object).name;

/** Pods that name a PodGroup in vain are no gang once they have ended: job controllers delete that of a finished job. */
function impliedPodGroup(
  ref: PodGroupRef,
  pods: readonly Member[],
  isKnownAbsent: boolean,
): PodGroup | undefined {
  const declared =
    ref.dialect.podDeclaredGangs && pods.find(({ declaredGang }) => declaredGang)?.declaredGang;
  const isMissed = isKnownAbsent && pods.some((member) => isLive(member) && !member.namesSeveral);
  if (declared === undefined && !isMissed) return undefined;
  return podGroupWithoutObject(ref, declared, earliest(pods.map(({ createdAt }) => createdAt)));
}

export class Cache {
  /** Counts the changes of pods and PodGroups. */
  version = 0;
  /** The lists of PodGroups that it holds in full. Only within those is an absent one known not to exist. */
  listed: Filter[] = [];
  /** Whether it holds all the Queues, since one that is not among them is taken to be missing. */
  hasQueues = false;
  readonly clock: Clock;
  readonly pods: Pods;
  readonly events: Events;

  readonly #options: CacheOptions;
  readonly #entries = new Map<string, Entry>();
  /** When each gang that may have no PodGroup last changed, oldest first. */
  readonly #lastChanges = new Map<string, number>();
  readonly #nodes = new Map<string, Node>();
  #trustsNodes = true;
  readonly #queues = new Map<string, Queue>();
  readonly #podGroupStores = new Map<Dialect, Store>();

  constructor(options: CacheOptions = {}) {
    const { only } = options;
    this.#options = options;
    this.clock = options.clock ?? steadyClock();
    this.events = new Events(options.detailedNames);
    this.pods = new Pods({
      clock: this.clock,
      isKept: (ref) => only === undefined || isMatch(only, ref),
      findNode: (name) => this.node(name),
      quorumOf: (key) => {
        const podGroup = this.#entries.get(key)?.lastRead;
        return podGroup && quorumOf(podGroup.state);
      },
      beforeChange: (key, change, source) => void this.#change(key, change, source),
    });
  }

  readonly nodes = keyedStore({
    keyOf: nameOf,
    put: (name, object, source, notBefore) => {
      const node = readNode(object);
      // Most updates of a Node are heartbeats.
      if (isDeepStrictEqual(node, this.#nodes.get(name))) return;
      this.#nodes.set(name, node);
      this.pods.nodeChanged(name, arrivalOf(this.clock, source, notBefore));
    },
    remove: (name) => this.#nodes.delete(name),
  });

  readonly queues = keyedStore({
    keyOf: nameOf,
    put: (name, object) => this.#queues.set(name, readQueue(object)),
    remove: (name) => this.#queues.delete(name),
  });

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
    return [...this.#nodes.keys(), ...this.pods.nodeNames];
  }

  node(name: string): Node | undefined {
    return this.#trustsNodes ? this.#nodes.get(name) : undefined;
  }

  /** While their watch fails, a Node that we believe to be down may be back, so the pods have to speak for themselves. */
  trustNodes(isTrusted: boolean): void {
    if (isTrusted === this.#trustsNodes) return;
    this.#trustsNodes = isTrusted;
    for (const { name, isReady } of this.#nodes.values()) {
      if (isReady === false) this.pods.nodeChanged(name, arrivalOf(this.clock, 'relist'));
    }
  }

  storedPodGroup(key: string): StoredPodGroup | undefined {
    return this.#entries.get(key)?.stored;
  }

  /** It takes time in proportion to the gang's size. */
  gang(key: string): CachedGang | undefined {
    const entry = this.#entries.get(key);
    if (entry === undefined) return undefined;
    const { ref, stored, lastRead } = entry;
    const members = this.pods.membersOf(key);
    const pods = stored === undefined ? members.filter((member) => !isGone(member)) : undefined;
    const implied = pods && impliedPodGroup(ref, pods, this.#wasListed(ref));
    const podGroup = stored?.ok ? stored.value : implied;
    const events = this.events.about(ref, lastRead?.uid);
    const evidence: Evidence = {
      ...evidenceIn(events),
      queues: this.hasQueues ? this.#queues : undefined,
      findGang: this.#findGang,
      findNamesake: this.#findNamesake,
    };
    const formerPodGroup = lastRead ?? impliedPodGroup(ref, members, false);
    return { key, ref, stored, podGroup, formerPodGroup, members, evidence, events };
  }

  /** Those that exist now, in the order of the filter's names, and then by namespace, name and dialect. */
  gangs(filter: Filter): CachedGang[] {
    const placeOf = ({ name }: PodGroupRef) => filter.names?.indexOf(name) ?? 0;
    const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
    return [...this.#entries]
      .flatMap(([key, { ref }]) => (isMatch(filter, ref) && this.gang(key)) || [])
      .filter(({ stored, podGroup }) => stored ?? podGroup)
      .sort(
        ({ ref: a }, { ref: b }) =>
          placeOf(a) - placeOf(b) ||
          compare(a.namespace, b.namespace) ||
          compare(a.name, b.name) ||
          compare(a.dialect.name, b.dialect.name),
      );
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
