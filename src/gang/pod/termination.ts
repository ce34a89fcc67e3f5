import { SECOND } from '../../common/duration.ts';
import { printable } from '../../common/printable.ts';
import { latest, parseTime } from '../../common/time.ts';
import { crashingContainer, hasStoppedOnce } from './crash-loop.ts';
import { type ContainerStatus, endingOf, type Pod, podCondition, workingContainers } from './schema.ts';

/**
 * How a gang can lose a member, each with what is said of the pod. Of losses in the same second, the first of these
 * is taken for the cause: the rest of a gang tends to exit, or to be deleted, because one member was taken.
 *
 * `cluster` is the cluster's doing. `exit` is the pod's own, and may be only the result of losing a peer. `plain` is
 * what happens to every pod at the end of its job.
 */
export const TERMINATIONS = {
  NodeLost: { kind: 'cluster', text: 'lost its node' },
  NodeShutdown: { kind: 'cluster', text: 'was stopped by a node shutdown' },
  Preempted: { kind: 'cluster', text: 'was preempted' },
  Evicted: { kind: 'cluster', text: 'was evicted' },
  OOMKilled: { kind: 'limit', text: 'was OOM-killed' },
  DeadlineExceeded: { kind: 'limit', text: 'passed its deadline' },
  Rejected: { kind: 'limit', text: 'was refused by its node' },
  CrashLoopBackOff: { kind: 'exit', text: 'is in a crash loop' },
  NonZeroExit: { kind: 'exit', text: 'failed' },
  PodFailed: { kind: 'exit', text: 'failed, and does not say why' },
  Restarted: { kind: 'exit', text: 'restarted in place' },
  StaleGang: { kind: 'limit', text: 'was evicted as the rest of a stale gang' },
  Deleted: { kind: 'plain', text: 'was deleted' },
  Unexplained: { kind: 'plain', text: 'went while the watch was down' },
} as const;

export type TerminationReason = keyof typeof TERMINATIONS;

export function isTerminationReason(word: string): word is TerminationReason {
  return Object.hasOwn(TERMINATIONS, word);
}

/** What a drain does to a pod. */
export function isRemoval(reason: TerminationReason | undefined): boolean {
  return reason === 'Evicted' || reason === 'Deleted';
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

  const byKueue = podCondition(pod, 'TerminationTarget');
  if (byKueue?.status === 'True' && byKueue.reason?.startsWith('WorkloadEvictedDueTo') && !isCleanedUp(pod))
    return byKueue.reason.endsWith('Preempted') ? 'Preempted' : 'Evicted';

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

/** For a container that has stopped in a pod that goes on. */
export function reasonOfExit(container: ContainerStatus): TerminationReason {
  const { reason, exitCode } = endingOf(container) ?? {};
  if (reason === 'OOMKilled') return 'OOMKilled';
  return exitCode ? 'NonZeroExit' : 'Restarted';
}

const MAX_LAST_WORDS = 256;

/** The end of a failed container's termination message. One that was taken from its log has the error last. */
export function lastWordsOf(containers: readonly ContainerStatus[]): string | undefined {
  const text = containers
    .map(endingOf)
    .find((ending) => ending?.exitCode && ending.message)
    ?.message?.trim();
  if (!text) return undefined;
  return printable(
    text.length > MAX_LAST_WORDS ? `...${text.slice(-MAX_LAST_WORDS)}` : text,
    2 * MAX_LAST_WORDS,
  );
}

/** What the pod says of a broken device of its own. Safe to show. */
export function deviceFaultOf(pod: Pod): string | undefined {
  if (podCondition(pod, 'DisruptionTarget')?.reason === 'DeletionByDeviceTaintManager')
    return 'has a tainted device';
  const broken = (pod.status?.containerStatuses ?? [])
    .flatMap(({ allocatedResourcesStatus }) => allocatedResourcesStatus ?? [])
    .flatMap(({ resources }) => resources ?? [])
    .find(({ health }) => health === 'Unhealthy');
  return (
    broken &&
    printable(`has the unhealthy device ${[broken.resourceID, broken.message].filter(Boolean).join(': ')}`)
  );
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
  if (crashing !== undefined)
    return wasOomKilled || hasStoppedOnce(crashing) ? reasonOfExit(crashing) : 'CrashLoopBackOff';
  if (!hasFailed) return undefined;
  return exitCodeOf(pod) ? 'NonZeroExit' : 'PodFailed';
}
