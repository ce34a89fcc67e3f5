import { SECOND } from '../../common/duration.ts';
import { printable } from '../../common/printable.ts';
import { latest, parseTime } from '../../common/time.ts';
import { crashingContainer, hasFailedAlone } from './crash-loop.ts';
import { endingOf, type Pod, podCondition, workingContainers } from './schema.ts';

/**
 * How a gang can lose a member, each with what is said of the pod. Of losses in the same second, the first of these
 * is taken for the cause: the rest of a gang tends to exit, or to be deleted, because one member was taken.
 *
 * `cluster` is the cluster's doing. `exit` is the pod's own, and may be only the result of losing a peer. `plain` is
 * what happens to every pod at the end of its job. `mayBeNode` is for what a faulty node can cause.
 */
export const TERMINATIONS = {
  NodeLost: { kind: 'cluster', mayBeNode: true, text: 'lost its node' },
  NodeShutdown: { kind: 'cluster', mayBeNode: true, text: 'was stopped by a node shutdown' },
  Preempted: { kind: 'cluster', mayBeNode: false, text: 'was preempted' },
  Evicted: { kind: 'cluster', mayBeNode: false, text: 'was evicted' },
  OOMKilled: { kind: 'limit', mayBeNode: true, text: 'was OOM-killed' },
  DeadlineExceeded: { kind: 'limit', mayBeNode: false, text: 'passed its deadline' },
  Rejected: { kind: 'limit', mayBeNode: true, text: 'was refused by its node' },
  CrashLoopBackOff: { kind: 'exit', mayBeNode: true, text: 'is in a crash loop' },
  NonZeroExit: { kind: 'exit', mayBeNode: true, text: 'failed' },
  PodFailed: { kind: 'exit', mayBeNode: true, text: 'failed, and does not say why' },
  Deleted: { kind: 'plain', mayBeNode: false, text: 'was deleted' },
  Unexplained: { kind: 'plain', mayBeNode: false, text: 'went while the watch was down' },
} as const;

export type TerminationReason = keyof typeof TERMINATIONS;

export function isTerminationReason(word: string): word is TerminationReason {
  return Object.hasOwn(TERMINATIONS, word);
}

export function isClusterDisruption(reason: TerminationReason | undefined): boolean {
  return reason !== undefined && TERMINATIONS[reason].kind === 'cluster';
}

/** Whether a pod says more than that it was deleted. */
export function isSpecificReason(reason: TerminationReason | undefined): boolean {
  return reason !== undefined && TERMINATIONS[reason].kind !== 'plain';
}

const BY_POD_REASON: ReadonlyMap<unknown, TerminationReason> = new Map([
  ['Evicted', 'Evicted'],
  ['Preempting', 'Preempted'],
  ['Terminated', 'NodeShutdown'],
  ['NodeShutdown', 'NodeShutdown'],
  ['Shutdown', 'NodeShutdown'],
  ['NodeLost', 'NodeLost'],
  ['DeadlineExceeded', 'DeadlineExceeded'],
  ['UnexpectedAdmissionError', 'Rejected'],
  ['NodeAffinity', 'Rejected'],
]);

/** How the message of every refusal by a kubelet starts, whatever its reason. */
const REFUSAL = 'Pod was rejected';

/** The exit codes of a process that SIGKILL or SIGTERM ended. */
const KILLED_EXIT_CODES: readonly unknown[] = [137, 143];

/** How soon after a deleted pod's containers have stopped the kubelet removes the pod. */
const KUBELET_DELETE_MS = 5 * SECOND;

export function finishedAt(pod: Pod): number | undefined {
  return latest(workingContainers(pod).map(({ state }) => parseTime(state?.terminated?.finishedAt)));
}

/** `deletionTimestamp` is the end of the grace period, not its start. */
export function deletedAt({ metadata }: Pod): number | undefined {
  const deadline = parseTime(metadata.deletionTimestamp);
  return deadline === undefined ? undefined : deadline - (metadata.deletionGracePeriodSeconds ?? 0) * SECOND;
}

/** When the pod was marked for eviction or preemption. */
export function disruptedAt(pod: Pod): number | undefined {
  const target = podCondition(pod, 'DisruptionTarget');
  return target?.status === 'True' ? parseTime(target.lastTransitionTime) : undefined;
}

function isTaintedOff(pod: Pod): boolean {
  return podCondition(pod, 'DisruptionTarget')?.reason === 'DeletionByTaintManager';
}

function hasEndedPhase({ status }: Pod): boolean {
  return status?.phase === 'Succeeded' || status?.phase === 'Failed';
}

/** Whether it had ended by itself when it was deleted or drained. The API server gives such a pod no grace. */
function isCleanedUp(pod: Pod): boolean {
  const deleted = deletedAt(pod);
  if (!hasEndedPhase(pod) || deleted === undefined || pod.metadata.deletionGracePeriodSeconds) return false;
  const finished = finishedAt(pod);
  if (finished === undefined) return true;
  // From Kubernetes 1.33 the kubelet's last delete moves the timestamp to just after the end that it caused.
  const wasKilled = KILLED_EXIT_CODES.includes(exitCodeOf(pod)) && deleted - finished <= KUBELET_DELETE_MS;
  return finished <= deleted && !wasKilled;
}

/**
 * When a node stops reporting, the node controller sets Ready to False on its pods, and changes nothing else.
 * A kubelet gives a reason when it does that, and sets ContainersReady too unless a readiness gate is at fault.
 */
export function isCutOff(pod: Pod): boolean {
  const ready = podCondition(pod, 'Ready');
  if (hasEndedPhase(pod) || ready === undefined || ready.status === 'True') return false;
  if (ready.reason && ready.reason !== 'NodeNotReady') return false;
  const containersReady = podCondition(pod, 'ContainersReady');
  if (containersReady !== undefined) return containersReady.status === 'True';
  const containers = pod.status?.containerStatuses ?? [];
  if (containers.length > 0) return containers.every((container) => container.ready);
  return isTaintedOff(pod);
}

/** A node that goes down after the pod was told to leave, as at the end of a drain, is not why it left. */
function wasCutOffFirst(pod: Pod): boolean {
  if (!isCutOff(pod)) return false;
  if (isTaintedOff(pod)) return true;
  const cutOff = parseTime(podCondition(pod, 'Ready')?.lastTransitionTime);
  const toldToLeave = disruptedAt(pod) ?? deletedAt(pod);
  return cutOff === undefined || toldToLeave === undefined || cutOff <= toldToLeave;
}

function reasonByKubelet({ status }: Pod): TerminationReason | undefined {
  const byReason = BY_POD_REASON.get(status?.reason);
  if (byReason === 'NodeShutdown') return byReason;
  return status?.message?.startsWith(REFUSAL) || status?.reason?.startsWith('OutOf') ? 'Rejected' : byReason;
}

/** Why the kubelet refused the pod: its reason and message. Under node pressure the reason is a misleading "Evicted". */
export function refusalOf({ status }: Pod): string | undefined {
  const message = status?.message?.replace(`${REFUSAL}: `, '');
  const parts = [status?.reason === 'Evicted' ? undefined : status?.reason, message].filter(Boolean);
  return parts.length === 0 ? undefined : printable(parts.join(': '), 256);
}

function reasonByEviction(pod: Pod): TerminationReason | undefined {
  // Volcano calls every eviction a preemption in DisruptionTarget, and names the real action here.
  const ready = podCondition(pod, 'Ready');
  if (ready?.reason === 'Evict')
    return /(preempt|reclaim)$/.test(ready.message ?? '') ? 'Preempted' : 'Evicted';

  const target = podCondition(pod, 'DisruptionTarget');
  if (target?.status !== 'True') return undefined;
  const marked = disruptedAt(pod);
  const finished = finishedAt(pod);
  if (isCleanedUp(pod) && marked !== undefined && finished !== undefined && finished < marked)
    return undefined;
  if (target.reason?.startsWith('Preemption')) return 'Preempted';
  if (target.reason === 'DeletionByPodGC') return 'NodeLost';
  return target.reason === 'TerminationByKubelet' && /shutdown/i.test(target.message ?? '')
    ? 'NodeShutdown'
    : 'Evicted';
}

function endings(pod: Pod) {
  const crashing = crashingContainer(pod);
  const containers = crashing === undefined ? workingContainers(pod) : [crashing];
  return containers.flatMap((container) => endingOf(container) ?? []);
}

/** The first exit code that is not 0, or else 0. Nothing when no container has ended. */
export function exitCodeOf(pod: Pod): number | undefined {
  const codes = endings(pod).flatMap(({ exitCode }) => exitCode ?? []);
  return codes.find((code) => code !== 0) ?? codes[0];
}

/** What took the pod from its gang, or is about to. */
export function terminationReasonOf(pod: Pod): TerminationReason | undefined {
  const byCluster = reasonByKubelet(pod) ?? (wasCutOffFirst(pod) ? 'NodeLost' : reasonByEviction(pod));
  if (byCluster !== undefined) return byCluster;

  const hasFailed = pod.status?.phase === 'Failed';
  const wasOomKilled = endings(pod).some(({ reason }) => reason === 'OOMKilled');
  if (hasFailed && wasOomKilled) return 'OOMKilled';
  if (pod.metadata.deletionTimestamp && !isCleanedUp(pod)) return 'Deleted';
  if (pod.status?.phase === 'Unknown') return 'NodeLost';
  const crashing = crashingContainer(pod);
  if (crashing !== undefined && wasOomKilled) return 'OOMKilled';
  if (crashing !== undefined) return hasFailedAlone(pod, crashing) ? 'NonZeroExit' : 'CrashLoopBackOff';
  if (!hasFailed) return undefined;
  return exitCodeOf(pod) ? 'NonZeroExit' : 'PodFailed';
}
