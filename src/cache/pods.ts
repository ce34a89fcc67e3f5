import type { Clock } from '../common/clock.ts';
import { SECOND } from '../common/duration.ts';
import { namesOf } from '../common/object-meta.ts';
import { isRecord } from '../common/shape.ts';
import { wholeSeconds } from '../common/time.ts';
import { hasEnded, isLive, isLost, type Member } from '../gang/member.ts';
import { podGroupsNamedBy } from '../gang/membership.ts';
import { type Node } from '../gang/node.ts';
import { withNode, withStatedReason } from '../gang/on-node.ts';
import { laterMember, readMember, stopBetween } from '../gang/read-member.ts';
import type { Source, Store } from '../kube/reflector.ts';
import { podGroupKey } from '../model/ref.ts';
import { type Arrival, arrivalOf } from './arrival.ts';
import { DeletedPods } from './deleted-pods.ts';

/** What is about to happen to a gang: a pod joins it, starts, or stops or goes, or its PodGroup is another. */
export type Change = 'join' | 'start' | 'stop' | 'podgroup' | 'other';

interface Dependencies {
  readonly clock: Clock;
  readonly findNode: (name: string) => Node | undefined;
  readonly quorumOf: (key: string) => number | undefined;
  readonly beforeChange: (key: string, change: Change, source: Source) => void;
}

interface CachedPod {
  /** Of its gangs. */
  readonly keys: readonly string[];
  /** What the pod itself last said, and the same in the light of its earlier states and its Node. */
  own: Member;
  member: Member;
}

/** The Nodes' watch may be this far behind that of the pods. */
const NODE_LAG_MS = 5 * SECOND;

function uidOf(pod: unknown): string {
  const { namespace, name, uid } = namesOf(pod);
  return uid ?? `${namespace}/${name}`;
}

function addTo(index: Map<string, Set<CachedPod>>, key: string | undefined, pod: CachedPod): void {
  if (key !== undefined) index.set(key, (index.get(key) ?? new Set<CachedPod>()).add(pod));
}

function removeFrom(index: Map<string, Set<CachedPod>>, key: string | undefined, pod: CachedPod): void {
  if (key !== undefined && index.get(key)?.delete(pod) && index.get(key)?.size === 0) index.delete(key);
}

/** A pod that is only missing from a list may have failed, succeeded or been evicted first. */
function goneMember(member: Member, { source, now: goneAt }: Arrival): Member {
  if (hasEnded(member)) return { ...member, goneAt };
  if (isLost(member)) return { ...member, state: 'leaving', goneAt };
  const termination = member.termination ?? (source === 'watch' ? 'Deleted' : 'Unexplained');
  const lostAt = member.lostAt ?? wholeSeconds(goneAt);
  return { ...member, state: 'leaving', termination, lostAt, since: lostAt, changedAt: goneAt, goneAt };
}

/** The pods of gangs, and the memory of those that were deleted. */
export class Pods implements Store {
  /** The nodes that any pod was on at the first list, in a gang or not. */
  readonly nodeNames = new Set<string>();
  readonly deleted = new DeletedPods();
  readonly #byUid = new Map<string, CachedPod>();
  readonly #byGang = new Map<string, Set<CachedPod>>();
  readonly #byNode = new Map<string, Set<CachedPod>>();
  /** A list has no order, so the changes that it shows are applied at its end, in the order of their times. */
  readonly #relisted = new Map<string, { keys: string[]; seen: Member; arrival: Arrival }>();
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  get all(): Iterable<Readonly<CachedPod>> {
    return this.#byUid.values();
  }

  has(key: string): boolean {
    return this.#byGang.has(key);
  }

  /** Those that exist, and then those that are remembered. */
  membersOf(key: string): Member[] {
    const { clock, findNode } = this.#dependencies;
    const members = Array.from(this.#byGang.get(key) ?? [], ({ member }) => member);
    for (const pod of this.deleted.lostBy(key)) {
      const { node, goneAt = 0 } = pod.member;
      if (node !== undefined && clock.now() - goneAt <= NODE_LAG_MS)
        pod.member = withStatedReason(pod.member, findNode(node));
      members.push(pod.member);
    }
    return members.concat([...(this.deleted.successesOf(key)?.values() ?? [])]);
  }

  put(object: unknown, source: Source, notBefore?: number): void {
    const { clock } = this.#dependencies;
    const node = isRecord(object) && isRecord(object.spec) ? object.spec.nodeName : undefined;
    if (source === 'first-list' && typeof node === 'string') this.nodeNames.add(node);
    const uid = uidOf(object);
    const keys = podGroupsNamedBy(object).map(podGroupKey);
    const known = this.#byUid.get(uid);
    if (known === undefined && keys.length === 0) return;

    const arrival = arrivalOf(clock, source, notBefore);
    const seen = readMember(object, source === 'first-list' ? undefined : clock.toWallTime(arrival.now));
    if (source === 'relist' && seen.state !== known?.own.state)
      this.#relisted.set(uid, { keys, seen, arrival });
    else this.#set(uid, keys, seen, arrival);
  }

  remove(object: unknown, notBefore?: number): void {
    // Its last state may hold the only sign of why it was deleted.
    this.put(object, 'watch', notBefore);
    this.#remove(uidOf(object), arrivalOf(this.#dependencies.clock, 'watch'));
  }

  retain(uids: ReadonlySet<string>): void {
    const changes = [...this.#relisted].sort(([, a], [, b]) => a.seen.changedAt - b.seen.changedAt);
    this.#relisted.clear();
    for (const [uid, { keys, seen, arrival }] of changes)
      if (uids.has(uid)) this.#set(uid, keys, seen, arrival);
    const arrival = arrivalOf(this.#dependencies.clock, 'relist');
    for (const uid of this.#byUid.keys()) if (!uids.has(uid)) this.#remove(uid, arrival);
  }

  /** A change of a Node reaches only the gangs that have a pod on it. */
  nodeChanged(name: string, arrival: Arrival): void {
    for (const pod of this.#byNode.get(name) ?? []) this.#update(pod, pod.own, arrival);
  }

  /** The gang has a new PodGroup. The pods that `isOld` picks came for the one before. */
  startAfresh(key: string, isOld: (member: Member) => boolean): void {
    this.deleted.forgetSuccesses(key);
    for (const pod of [...(this.#byGang.get(key) ?? []), ...this.deleted.lostBy(key)]) {
      if (isOld(pod.member)) pod.member = { ...pod.member, predatesPodGroup: true };
    }
  }

  #set(uid: string, keys: readonly string[], seen: Member, arrival: Arrival): void {
    // A pod that names another PodGroup now has left its gang.
    if (this.#byUid.get(uid)?.keys.join() !== keys.join()) this.#remove(uid, arrival);
    const known = this.#byUid.get(uid);
    if (known !== undefined) {
      const stop = stopBetween(known.member, seen);
      if (stop !== undefined) this.#update(known, stop, arrival);
      return this.#update(known, seen, arrival);
    }
    if (keys.length === 0) return;

    const listed = this.#withNode(seen);
    const changedAt = arrival.date(arrival.source === 'first-list' ? listed.since : listed.changedAt);
    const member = { ...listed, changedAt };
    const pod = { keys, own: listed === seen ? member : seen, member };
    for (const key of keys) {
      this.#dependencies.beforeChange(key, member.state === 'waiting' ? 'join' : 'start', arrival.source);
      this.#forgetEarlierSuccesses(key, member);
      addTo(this.#byGang, key, pod);
    }
    addTo(this.#byNode, member.node, pod);
    this.#byUid.set(uid, pod);
  }

  #update(pod: CachedPod, seen: Member, arrival: Arrival): void {
    const known = pod.member;
    const own = laterMember(known, seen);
    const next = this.#withNode(own);
    const isUnchanged = next.state === known.state || (isLost(known) && isLost(next));
    const changedAt = isUnchanged ? known.changedAt : Math.max(arrival.date(next.changedAt), known.changedAt);
    const direction = next.state === 'running' ? 'start' : 'stop';
    for (const key of pod.keys)
      this.#dependencies.beforeChange(key, isUnchanged ? 'other' : direction, arrival.source);

    pod.member = { ...next, changedAt };
    // As a rule the Node adds nothing, and one object serves for both.
    pod.own = next === own ? pod.member : seen;
    if (next.node === known.node) return;
    removeFrom(this.#byNode, known.node, pod);
    addTo(this.#byNode, next.node, pod);
  }

  #remove(uid: string, arrival: Arrival): void {
    const pod = this.#byUid.get(uid);
    if (pod === undefined) return;
    const { beforeChange, quorumOf } = this.#dependencies;
    const gone = goneMember(pod.member, arrival);
    for (const key of pod.keys) {
      beforeChange(key, isLive(pod.member) ? 'stop' : 'other', arrival.source);
      removeFrom(this.#byGang, key, pod);
      this.deleted.add(key, gone, quorumOf(key) ?? gone.declaredGang?.minMember ?? 1);
    }
    removeFrom(this.#byNode, pod.member.node, pod);
    this.#byUid.delete(uid);
  }

  /** A pod that runs again under its name counts once. One that comes after the work was done starts it again. */
  #forgetEarlierSuccesses(key: string, { name, declaredGang }: Member): void {
    const count = this.deleted.successesOf(key)?.size ?? 0;
    if (count === 0) return;
    const wasDone =
      count >= (this.#dependencies.quorumOf(key) ?? declaredGang?.minMember ?? 1) && !this.#hasLivePod(key);
    this.deleted.forgetSuccesses(key, wasDone ? undefined : name);
  }

  #hasLivePod(key: string): boolean {
    for (const { member } of this.#byGang.get(key) ?? []) if (isLive(member)) return true;
    return false;
  }

  #withNode(member: Member): Member {
    return member.node === undefined ? member : withNode(member, this.#dependencies.findNode(member.node));
  }
}
