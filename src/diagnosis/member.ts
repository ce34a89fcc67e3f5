import type { Labels } from '../common/label-selector.ts';
import { metadataOf, namesOf } from '../common/object-meta.ts';
import { checkShape, isRecord } from '../common/shape.ts';
import { latest, parseTime } from '../common/time.ts';
import { type Dialect, metadataValue } from '../model/dialect.ts';
import type { DeclaredGang } from '../model/pod-group.ts';
import { podGroupKey } from '../model/ref.ts';
import type { Resources } from '../model/resources.ts';
import { crashingContainer, crashingSince } from './crash-loop.ts';
import {
  deletedAt,
  disruptedAt,
  exitCodeOf,
  finishedAt,
  isCutOff,
  isTakenAway,
  type Loss,
  lossOf,
  refusalOf,
} from './loss.ts';
import { gangDeclaredBy, podGroupsNamedBy } from './membership.ts';
import { type Pod, podCondition, podSchema } from './pod.ts';
import { requestsOf } from './requests.ts';
import { waitingReasonOf } from './waiting-reason.ts';

export type MemberState =
  | 'waiting'
  | 'running'
  /** Its phase is Running, and a main container has crashed and not recovered. */
  | 'crashing'
  /** It is being deleted, or is cut off with its node. */
  | 'leaving'
  | 'succeeded'
  /** It exited 0 because it was told to stop. */
  | 'interrupted'
  | 'failed';

/** A pod of a gang. Only these few fields are kept in memory. */
export interface Member {
  readonly name: string;
  readonly uid: string | undefined;
  readonly ownerUid: string | undefined;
  readonly node: string | undefined;
  readonly state: MemberState;
  readonly createdAt: number | undefined;
  /** When it entered that state, as far as is known. */
  readonly since: number;
  /** When the pod says that it was lost: the first sign of `loss`. */
  readonly lostAt: number | undefined;
  readonly loss: Loss | undefined;
  /** Why its kubelet refused it, for the loss `Rejected`. Safe to show. */
  readonly refusal: string | undefined;
  /** What its node's annotation gives as the reason for an eviction or deletion. See `withNode`. */
  readonly statedReason?: { readonly word: string; readonly text: string | undefined };
  /** Whether its kubelet evicted it, as under node pressure. A drain goes through the API. */
  readonly isKubeletEviction: boolean;
  readonly isDeleted: boolean;
  /** Whether the pod no longer exists. `wait` remembers such pods. */
  readonly isGone?: boolean;
  /** Of all its main containers. */
  readonly restartCount: number;
  readonly exitCode: number | undefined;
  /** What keeps it from starting, such as ImagePullBackOff. */
  readonly waitingReason: string | undefined;
  /** What the scheduler or the kubelet says of that. Safe to show. */
  readonly waitingDetail: string | undefined;
  /** A scheduling gate that holds it, other than its scheduler's own. */
  readonly gate: string | undefined;
  /** Its task, as `minTaskMember` names it. */
  readonly role: string | undefined;
  readonly isSparkDriver: boolean;
  /** Kept only where a `subGroupPolicy` may select by them. */
  readonly labels: Labels | undefined;
  readonly requests: Resources;
  readonly declaredGang: DeclaredGang | undefined;
  /** Whether it names PodGroups of several dialects, of which only one has to exist. */
  readonly namesSeveral: boolean;
  /** Why the pod could not be read. Its PodGroup then cannot be judged. */
  readonly error?: string;
}

/** The keys of the PodGroups that a pod belongs to. */
export function podGroupKeysOf(pod: unknown): string[] {
  return podGroupsNamedBy(pod).map(podGroupKey);
}

function stateOf(pod: Pod, loss: Loss | undefined): MemberState {
  const phase = pod.status?.phase;
  if (phase === 'Failed') return 'failed';
  if (phase === 'Succeeded') return loss === undefined ? 'succeeded' : 'interrupted';
  if (pod.metadata.deletionTimestamp || loss === 'NodeLost' || isCutOff(pod)) return 'leaving';
  if (phase !== 'Running') return 'waiting';
  return crashingContainer(pod) === undefined ? 'running' : 'crashing';
}

function lostAtOf(pod: Pod, loss: Loss): number | undefined {
  const unreadyAt = parseTime(podCondition(pod, 'Ready')?.lastTransitionTime);
  if (loss === 'NodeLost' && isCutOff(pod)) return unreadyAt ?? disruptedAt(pod) ?? deletedAt(pod);
  const crashing = crashingContainer(pod);
  const signs = [disruptedAt(pod), deletedAt(pod), crashing ? crashingSince(crashing) : finishedAt(pod)];
  const known = signs.filter((time) => time !== undefined);
  return known.length === 0 ? unreadyAt : Math.min(...known);
}

function sinceOf(pod: Pod, state: MemberState, lostAt: number | undefined): number {
  const created = parseTime(pod.metadata.creationTimestamp) ?? 0;
  const placed = parseTime(pod.status?.startTime);
  if (state === 'waiting') return placed ?? created;
  // A container's own start moves with each restart, so it would keep a crash loop within its grace for ever.
  const initialized = parseTime(podCondition(pod, 'Initialized')?.lastTransitionTime);
  const stopped = state === 'running' ? undefined : (lostAt ?? finishedAt(pod));
  return latest([created, placed, initialized, stopped]) ?? created;
}

function isStoppedByKubelet(pod: Pod): boolean {
  return (
    pod.status?.reason === 'Evicted' ||
    podCondition(pod, 'DisruptionTarget')?.reason === 'TerminationByKubelet'
  );
}

function gateOf({ spec }: Pod, dialects: readonly Dialect[]): string | undefined {
  const isOwn = (name: unknown) => dialects.some(({ queues }) => queues?.ownSchedulingGate === name);
  return spec?.schedulingGates?.find(({ name }) => !isOwn(name))?.name ?? undefined;
}

export function readMember(object: unknown): Member {
  const { name, uid } = namesOf(object);
  const { labels } = metadataOf(object);
  const dialects = podGroupsNamedBy(object).map(({ dialect }) => dialect);
  const checked = checkShape(podSchema, object);
  const pod: Pod = checked.ok ? checked.value : { metadata: {} };
  const loss = lossOf(pod);
  const lostAt = loss && lostAtOf(pod, loss);
  const state = stateOf(pod, loss);
  const waiting = state === 'waiting' || state === 'crashing' ? waitingReasonOf(pod) : undefined;
  const taskKeys = dialects.flatMap((dialect) => dialect.taskKeys);
  const member: Member = {
    name,
    uid,
    ownerUid: pod.metadata.ownerReferences?.[0]?.uid ?? undefined,
    node: pod.spec?.nodeName || undefined,
    state,
    createdAt: parseTime(pod.metadata.creationTimestamp),
    since: sinceOf(pod, state, lostAt),
    lostAt,
    loss,
    refusal: loss === 'Rejected' ? refusalOf(pod) : undefined,
    isKubeletEviction: loss === 'Evicted' && isStoppedByKubelet(pod),
    isDeleted: Boolean(pod.metadata.deletionTimestamp),
    restartCount: (pod.status?.containerStatuses ?? []).reduce(
      (sum, { restartCount }) => sum + (restartCount ?? 0),
      0,
    ),
    exitCode: hasEnded({ state }) || state === 'crashing' ? exitCodeOf(pod) : undefined,
    waitingReason: waiting?.reason,
    waitingDetail: waiting?.detail,
    gate: gateOf(pod, dialects),
    role: metadataValue(object, taskKeys),
    isSparkDriver: isRecord(labels) && labels['spark-role'] === 'driver',
    labels: isRecord(labels) && dialects.some(({ hasSubGroups }) => hasSubGroups) ? labels : undefined,
    requests: requestsOf(pod),
    declaredGang: dialects.map((dialect) => gangDeclaredBy(object, dialect)).find(Boolean),
    namesSeveral: dialects.length > 1,
  };
  return checked.ok ? member : { ...member, error: checked.error };
}

/** Reads a pod's new state in the light of its last one, since later writes erase how it was lost. */
export function laterMember(known: Member, seen: Member): Member {
  // Draining or deleting a pod that has ended does not change how it ended.
  if (hasEnded(known) && hasEnded(seen) && known.loss !== 'PodFailed') return known;
  // A pod that was cut off may come back with its node, but one that was deleted is lost for the first reason.
  if (known.state !== 'leaving' || !seen.isDeleted || known.loss === undefined) return seen;
  if (known.loss === 'Deleted' && isTakenAway(seen.loss)) return seen;
  const state = seen.state === 'succeeded' ? 'interrupted' : seen.state;
  return { ...seen, state, loss: known.loss, lostAt: known.lostAt, statedReason: known.statedReason };
}

export function isLive({ state }: Pick<Member, 'state'>): boolean {
  return state === 'waiting' || state === 'running' || state === 'crashing';
}

export function hasEnded({ state }: Pick<Member, 'state'>): boolean {
  return !isLive({ state }) && state !== 'leaving';
}

/** Whether the cluster is taking it from its gang. It may still be at work, and its work is not done. */
export function isBeingTakenAway({ state, loss }: Member): boolean {
  return state === 'leaving' && isTakenAway(loss);
}

export function isUnplaced({ state, node }: Member): boolean {
  return state === 'waiting' && node === undefined;
}

export type MemberCounts = Readonly<Record<MemberState, number>>;

export function countMembers(members: readonly Member[]): MemberCounts {
  const counts = { waiting: 0, running: 0, crashing: 0, leaving: 0, succeeded: 0, interrupted: 0, failed: 0 };
  for (const { state } of members) counts[state]++;
  return counts;
}

/** A `minMember` of 0 would call a gang with no pod at all running, or a success. */
export function quorumOf({ minMember }: { readonly minMember: number }): number {
  return Math.max(minMember, 1);
}
