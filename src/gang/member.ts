import { type Labels, labelValue } from '../common/label-selector.ts';
import { metadataOf, namesOf } from '../common/object-meta.ts';
import { checkShape, isRecord } from '../common/shape.ts';
import { earliest, latest, parseTime, wholeSeconds } from '../common/time.ts';
import { type Dialect, metadataValue } from '../model/dialect.ts';
import type { DeclaredGang } from '../model/pod-group.ts';
import { type Resources, sumResources } from '../model/resources.ts';
import { gangDeclaredBy, podGroupsNamedBy } from './membership.ts';
import { crashingContainer, crashingSince } from './pod/crash-loop.ts';
import { requestsOf } from './pod/requests.ts';
import { endingOf, type Pod, podCondition, podSchema } from './pod/schema.ts';
import {
  deletedAt,
  disruptedAt,
  exitCodeOf,
  finishedAt,
  isClusterDisruption,
  isCutOff,
  refusalOf,
  type TerminationReason,
  terminationReasonOf,
} from './pod/termination.ts';
import { waitingReasonOf } from './pod/waiting-reason.ts';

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

/** The labels by which frameworks mark the pod on which a job ends. The first that fits counts. */
const LEAD_LABELS = [
  { key: 'spark-role', value: 'driver', role: 'driver' },
  { key: 'training.kubeflow.org/job-role', value: 'launcher', role: 'launcher' },
  { key: 'training.kubeflow.org/replica-type', value: 'launcher', role: 'launcher' },
  { key: 'mpi-job-role', value: 'launcher', role: 'launcher' },
  { key: 'training.kubeflow.org/job-role', value: 'master', role: 'master' },
] as const;

export type LeadRole = (typeof LEAD_LABELS)[number]['role'];

/** A pod of a gang. Only these few fields are kept in memory. */
export interface Member {
  readonly name: string;
  readonly uid: string | undefined;
  readonly ownerUid: string | undefined;
  readonly node: string | undefined;
  readonly state: MemberState;
  readonly createdAt: number | undefined;
  /** When it first ran. Undefined if it never has. */
  readonly startedAt: number | undefined;
  /** When it entered its state, as far as the pod tells. */
  readonly since: number;
  /** The first sign of `termination`. The order of these times decides a cause. */
  readonly lostAt: number | undefined;
  /** When its state last changed, or when it was lost. The cache makes this exact where it saw that happen. Durations go by it. */
  readonly changedAt: number;
  /** When it ceased to exist. The cache remembers such pods for a while. */
  readonly goneAt?: number;
  /** Whether it was there before its PodGroup replaced an earlier one. */
  readonly predatesPodGroup?: boolean;
  readonly termination: TerminationReason | undefined;
  /** Why its kubelet refused it, for `Rejected`. Safe to show. */
  readonly refusal: string | undefined;
  /** What its node's annotation gives as the reason for an eviction or deletion. See `withNode`. */
  readonly statedReason?: { readonly word: string; readonly text: string | undefined };
  /** Whether its kubelet evicted it, as under node pressure. A drain goes through the API. */
  readonly isKubeletEviction: boolean;
  readonly isDeleted: boolean;
  /** Of all its main containers. */
  readonly restartCount: number;
  readonly exitCode: number | undefined;
  /** What keeps it from starting, such as ImagePullBackOff. */
  readonly waitingReason: string | undefined;
  /** What the scheduler or the kubelet says of that. Safe to show. */
  readonly waitingDetail: string | undefined;
  /** A scheduling gate that holds it, other than its scheduler's own. */
  readonly gate: string | undefined;
  /** As `minTaskMember` names it. */
  readonly task: string | undefined;
  readonly leadRole: LeadRole | undefined;
  /** Kept only where a `subGroupPolicy` may select by them. */
  readonly labels: Labels | undefined;
  readonly requests: Resources;
  readonly declaredGang: DeclaredGang | undefined;
  /** Whether it names PodGroups of several dialects, of which only one has to exist. */
  readonly namesSeveral: boolean;
  /** Why the pod could not be read. Its PodGroup then cannot be judged. */
  readonly error?: string;
}

function stateOf(pod: Pod, termination: TerminationReason | undefined): MemberState {
  const phase = pod.status?.phase;
  if (phase === 'Failed') return 'failed';
  if (phase === 'Succeeded') return termination === undefined ? 'succeeded' : 'interrupted';
  if (pod.metadata.deletionTimestamp || termination === 'NodeLost' || isCutOff(pod)) return 'leaving';
  if (phase !== 'Running') return 'waiting';
  return crashingContainer(pod) === undefined ? 'running' : 'crashing';
}

function lostAtOf(pod: Pod, termination: TerminationReason): number | undefined {
  const unreadyAt = parseTime(podCondition(pod, 'Ready')?.lastTransitionTime);
  if (termination === 'NodeLost' && isCutOff(pod)) return unreadyAt ?? disruptedAt(pod) ?? deletedAt(pod);
  const crashing = crashingContainer(pod);
  const stoppedAt = crashing ? crashingSince(crashing) : finishedAt(pod);
  return earliest([disruptedAt(pod), deletedAt(pod), stoppedAt]) ?? unreadyAt;
}

/** `seenAt` stands in for a time that the pod does not give. */
function timesOf(pod: Pod, state: MemberState, termination: TerminationReason | undefined, seenAt?: number) {
  const { metadata, status } = pod;
  const containers = status?.containerStatuses ?? [];
  const writes = (metadata.managedFields ?? []).filter(({ subresource }) => subresource === 'status');
  const writtenAt = latest(writes.map(({ time }) => parseTime(time)));
  const createdAt = parseTime(metadata.creationTimestamp) ?? seenAt;
  const placedAt = parseTime(status?.startTime);
  const initializedAt = parseTime(podCondition(pod, 'Initialized')?.lastTransitionTime);
  const lostAt = termination && (lostAtOf(pod, termination) ?? writtenAt ?? seenAt);
  const endedAt = state === 'succeeded' ? (finishedAt(pod) ?? writtenAt ?? seenAt) : lostAt;
  // A container's own start moves with each restart, so it would keep a crash loop within its grace for ever.
  const since = latest([createdAt, placedAt, state === 'waiting' ? undefined : initializedAt, endedAt]) ?? 0;

  const startOf = ({ state: own }: (typeof containers)[number]) =>
    parseTime((own?.running ?? own?.terminated)?.startedAt);
  const firstStart = latest(containers.filter(({ restartCount }) => !restartCount).map(startOf));
  const hasStarted = state !== 'waiting' && status?.phase !== 'Pending' && termination !== 'Rejected';
  const startedAt =
    firstStart ?? initializedAt ?? placedAt ?? (state === 'running' ? seenAt : undefined) ?? createdAt ?? 0;
  const lastEnd = latest(containers.map((container) => parseTime(endingOf(container)?.finishedAt)));
  const claimedAt = state === 'running' ? latest(containers.map(startOf)) : latest([endedAt, lastEnd]);
  const changedAt = latest([claimedAt, writtenAt]) ?? (state === 'waiting' ? since : (seenAt ?? since));
  return { createdAt, startedAt: hasStarted ? startedAt : undefined, since, lostAt, changedAt };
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

export function readMember(object: unknown, seenAt?: number): Member {
  const { name, uid } = namesOf(object);
  const metadata = metadataOf(object);
  const labels = isRecord(metadata.labels) ? metadata.labels : undefined;
  const dialects = podGroupsNamedBy(object).map(({ dialect }) => dialect);
  const checked = checkShape(podSchema, object);
  const pod: Pod = checked.ok ? checked.value : { metadata: {} };
  const termination = terminationReasonOf(pod);
  const state = stateOf(pod, termination);
  const { createdAt, startedAt, since, lostAt, changedAt } = timesOf(pod, state, termination, seenAt);
  const waiting = state === 'waiting' || state === 'crashing' ? waitingReasonOf(pod) : undefined;
  const taskKeys = dialects.flatMap((dialect) => dialect.taskKeys ?? []);
  const containers = pod.status?.containerStatuses ?? [];
  const member: Member = {
    name,
    uid,
    ownerUid: pod.metadata.ownerReferences?.[0]?.uid ?? undefined,
    node: pod.spec?.nodeName || undefined,
    state,
    createdAt,
    startedAt,
    since,
    lostAt,
    changedAt,
    termination,
    refusal: termination === 'Rejected' ? refusalOf(pod) : undefined,
    isKubeletEviction: termination === 'Evicted' && isStoppedByKubelet(pod),
    isDeleted: Boolean(pod.metadata.deletionTimestamp),
    restartCount: containers.reduce((sum, { restartCount }) => sum + (restartCount ?? 0), 0),
    exitCode: hasEnded({ state }) || state === 'crashing' ? exitCodeOf(pod) : undefined,
    waitingReason: waiting?.reason,
    waitingDetail: waiting?.detail,
    gate: gateOf(pod, dialects),
    task: metadataValue(object, taskKeys),
    leadRole: labels && LEAD_LABELS.find(({ key, value }) => labelValue(labels, key) === value)?.role,
    labels: dialects.some(({ hasSubGroups }) => hasSubGroups) ? labels : undefined,
    requests: requestsOf(pod),
    declaredGang: dialects.map((dialect) => gangDeclaredBy(object, dialect)).find(Boolean),
    namesSeveral: dialects.length > 1,
  };
  return checked.ok ? member : { ...member, error: checked.error };
}

/** Reads a pod's new state in the light of its last one, since later writes erase how and when it was lost. */
export function laterMember(known: Member, seen: Member): Member {
  // Draining or deleting a pod that has ended does not change how it ended.
  if (hasEnded(known) && hasEnded(seen) && known.termination !== 'PodFailed') return known;
  const { createdAt, predatesPodGroup, termination, lostAt, since, statedReason } = known;
  const member = { ...seen, createdAt, predatesPodGroup, startedAt: known.startedAt ?? seen.startedAt };
  // When a crash loop began is only an estimate, unless it was seen to begin.
  if (known.state === 'running' && seen.state === 'crashing')
    return { ...member, lostAt: wholeSeconds(seen.changedAt) };
  if (termination === undefined) return member;

  // A pod that crashed or was cut off may come back, but one that was deleted is lost for the first reason.
  const isMarkedLate = termination === 'Deleted' && isClusterDisruption(seen.termination);
  const isSameLoss = seen.termination === termination || (seen.isDeleted && !isMarkedLate);
  if (!isSameLoss) return member;
  const state = seen.state === 'succeeded' ? 'interrupted' : seen.state;
  return {
    ...member,
    state,
    termination,
    lostAt,
    since: state === 'crashing' ? seen.since : since,
    statedReason,
  };
}

export function isLive({ state }: Pick<Member, 'state'>): boolean {
  return state === 'waiting' || state === 'running' || state === 'crashing';
}

export function hasEnded({ state }: Pick<Member, 'state'>): boolean {
  return !isLive({ state }) && state !== 'leaving';
}

export function hasFailed({ state }: Member): boolean {
  return state === 'failed' || state === 'interrupted';
}

export function countsForQuorum({ state }: Member): boolean {
  return state === 'running' || state === 'succeeded';
}

/** Whether it has stopped, and not because its work was done. A pod that is only marked for eviction has not. */
export function isLost(member: Member): boolean {
  return member.termination !== undefined && member.state !== 'waiting' && !countsForQuorum(member);
}

export function isGone({ goneAt }: Member): boolean {
  return goneAt !== undefined;
}

/** Whether the cluster is taking it from its gang. It may still be at work, and its work is not done. */
export function isBeingTakenAway({ state, termination }: Member): boolean {
  return state === 'leaving' && isClusterDisruption(termination);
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

export function requestsOfAll(members: readonly Member[]): Resources {
  return sumResources(members.map(({ requests }) => requests));
}
