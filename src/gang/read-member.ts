// From a pod to a member.

import { labelValue } from '../common/label-selector.ts';
import { metadataOf, namesOf, ownersOf } from '../common/object-meta.ts';
import { checkShape, isRecord } from '../common/shape.ts';
import { earliest, latest, parseTime, wholeSeconds } from '../common/time.ts';
import { type Dialect, metadataValue } from '../model/dialect.ts';
import { podGroupKey } from '../model/ref.ts';
import { sumResources } from '../model/resources.ts';
import { OTHER_GPUS } from './counted-resources.ts';
import { hasEnded, isLive, type Member, type MemberState } from './member.ts';
import { gangDeclaredBy, podGroupsNamedBy } from './membership.ts';
import { crashingContainer, crashingSince } from './pod/crash-loop.ts';
import { requestsOf } from './pod/requests.ts';
import {
  type ContainerStatus,
  endingOf,
  type Pod,
  podCondition,
  podSchema,
  workingContainers,
} from './pod/schema.ts';
import {
  deletedAt,
  deviceFaultOf,
  disruptedAt,
  exitCodeOf,
  finishedAt,
  isClusterDisruption,
  isCutOff,
  lastWordsOf,
  reasonOfExit,
  refusalOf,
  type TerminationReason,
  terminationReasonOf,
} from './pod/termination.ts';
import { waitingReasonOf } from './pod/waiting-reason.ts';

/** The labels by which frameworks mark the pod on which a job ends. The first that fits counts. */
const LEAD_LABELS = [
  { key: 'spark-role', value: 'driver', role: 'driver' },
  { key: 'training.kubeflow.org/job-role', value: 'launcher', role: 'launcher' },
  { key: 'training.kubeflow.org/replica-type', value: 'launcher', role: 'launcher' },
  { key: 'mpi-job-role', value: 'launcher', role: 'launcher' },
  { key: 'training.kubeflow.org/job-role', value: 'master', role: 'master' },
] as const;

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

function lastStopOf(containers: readonly ContainerStatus[]): Member['lastStop'] {
  const endOf = (container: ContainerStatus) => parseTime(endingOf(container)?.finishedAt);
  const [last] = containers
    .filter(({ restartCount }) => restartCount)
    .sort((a, b) => (endOf(b) ?? 0) - (endOf(a) ?? 0));
  const exitCode = (last && endingOf(last)?.exitCode) ?? undefined;
  return (
    last && { termination: reasonOfExit(last), lostAt: endOf(last), exitCode, lastWords: lastWordsOf([last]) }
  );
}

function claimsOf({ spec, status }: Pod): string[] | undefined {
  const names = [...(spec?.resourceClaims ?? []), ...(status?.resourceClaimStatuses ?? [])].flatMap(
    ({ resourceClaimName }) => resourceClaimName ?? [],
  );
  return names.length > 0 ? [...new Set(names)] : undefined;
}

function gateOf({ spec }: Pod, dialects: readonly Dialect[]): string | undefined {
  const isOwn = (name: unknown) =>
    dialects.some(({ queues }) => name !== undefined && queues?.ownSchedulingGate === name);
  return spec?.schedulingGates?.find(({ name }) => !isOwn(name))?.name ?? undefined;
}

export function readMember(object: unknown, seenAt?: number): Member {
  const { name, uid } = namesOf(object);
  const metadata = metadataOf(object);
  const labels = isRecord(metadata.labels) ? metadata.labels : undefined;
  const named = podGroupsNamedBy(object);
  const dialects = named.map(({ dialect }) => dialect);
  const share = dialects[0]?.gpuShareOf?.(object);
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
    owner: ownersOf(object)[0],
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
    lastWords: termination && lastWordsOf(workingContainers(pod)),
    deviceFault: deviceFaultOf(pod),
    lastStop: state === 'running' ? lastStopOf(containers) : undefined,
    isDeleted: Boolean(pod.metadata.deletionTimestamp),
    restartCount: containers.reduce((sum, { restartCount }) => sum + (restartCount ?? 0), 0),
    exitCode: hasEnded({ state }) || state === 'crashing' ? exitCodeOf(pod) : undefined,
    waitingReason: waiting?.reason,
    waitingDetail: waiting?.detail,
    schedulerName: pod.spec?.nodeName ? undefined : (pod.spec?.schedulerName ?? undefined),
    gate: gateOf(pod, dialects),
    task: metadataValue(object, taskKeys),
    leadRole: labels && LEAD_LABELS.find(({ key, value }) => labelValue(labels, key) === value)?.role,
    labels: dialects.some(({ hasSubGroups }) => hasSubGroups) ? labels : undefined,
    requests:
      typeof share === 'number' ? sumResources([requestsOf(pod), { [OTHER_GPUS]: share }]) : requestsOf(pod),
    hasUnsizedGpu: share === 'unsized',
    claims: claimsOf(pod),
    declaredGang: dialects.map((dialect) => gangDeclaredBy(object, dialect)).find(Boolean),
    candidates: named.length > 1 ? named.map(podGroupKey) : undefined,
  };
  return checked.ok ? member : { ...member, error: checked.error };
}

/** Reads a pod's new state in the light of its last one, since later writes erase how and when it was lost. */
export function laterMember(known: Member, seen: Member): Member {
  // Draining or deleting a pod that has ended does not change how it ended.
  if (hasEnded(known) && hasEnded(seen) && known.termination !== 'PodFailed') return known;
  const { createdAt, predatesPodGroup, termination, lostAt, since, statedReason } = known;
  // A device that has been taken away is no longer reported.
  const deviceFault = seen.deviceFault ?? (isLive(seen) ? undefined : known.deviceFault);
  const member = {
    ...seen,
    deviceFault,
    createdAt,
    predatesPodGroup,
    startedAt: known.startedAt ?? seen.startedAt,
  };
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

/** A kubelet may restart a container between two reports. This is the member as it was in between. */
export function stopBetween(known: Member, seen: Member): Member | undefined {
  if (known.state !== 'running' || seen.restartCount <= known.restartCount || seen.lastStop === undefined)
    return undefined;
  const at = Math.min(seen.lastStop.lostAt ?? seen.changedAt, seen.changedAt);
  return {
    ...known,
    ...seen.lastStop,
    state: 'crashing',
    lostAt: at,
    since: at,
    changedAt: at,
    isPastStop: true,
  };
}
