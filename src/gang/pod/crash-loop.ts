import { MINUTE, SECOND } from '../../common/duration.ts';
import { parseTime } from '../../common/time.ts';
import { type ContainerStatus, endingOf, type Pod, podCondition, RESTARTING_ALL } from './schema.ts';

// The kubelet doubles its delay before each restart, and starts afresh once a container has run for a while.
const FIRST_BACK_OFF_MS = 10 * SECOND;
const MAX_BACK_OFF_MS = 5 * MINUTE;
const BACK_OFF_RESET_MS = 10 * MINUTE;
/** After this many restarts the delay is at its longest. */
const DOUBLINGS = 5;

function endedSoonAfterStart(container: ContainerStatus): boolean {
  const ending = endingOf(container);
  const started = parseTime(ending?.startedAt);
  const finished = parseTime(ending?.finishedAt);
  return started !== undefined && finished !== undefined && finished - started < BACK_OFF_RESET_MS;
}

/** The reasons with which a container waits while nothing is known to be wrong. */
export function isStartingReason(reason: string | null | undefined): boolean {
  return reason === 'ContainerCreating' || reason === 'PodInitializing';
}

function hasFailedBefore(container: ContainerStatus): boolean {
  return Boolean(container.restartCount && endingOf(container)?.exitCode);
}

/** Whether the container has stopped and is not getting started again. */
export function isBetweenCrashes(container: ContainerStatus): boolean {
  const { state } = container;
  return state?.waiting?.reason === 'CrashLoopBackOff' || (!state?.running && hasFailedBefore(container));
}

/** Whether it runs for a moment between two crashes. One that has been ready in this run only fails its probe. */
function isAboutToCrash(pod: Pod, container: ContainerStatus): boolean {
  const { state, ready, restartCount } = container;
  if (!state?.running || ready !== false || restartCount === 1) return false;
  const startedAt = parseTime(state.running.startedAt);
  const unreadyAt = parseTime(podCondition(pod, 'Ready')?.lastTransitionTime);
  const hasBeenReady = startedAt !== undefined && unreadyAt !== undefined && unreadyAt > startedAt;
  return !hasBeenReady && hasFailedBefore(container) && endedSoonAfterStart(container);
}

/** As when its image can no longer be pulled. */
function cannotRestart({ state, lastState }: ContainerStatus): boolean {
  const reason = state?.waiting?.reason;
  return Boolean(lastState?.terminated && reason) && !isStartingReason(reason);
}

/** Whether it has stopped once, as far as can be told. The kubelet shows that before it restarts it, or fails the pod. */
export function hasStoppedOnce(container: ContainerStatus): boolean {
  const { state, restartCount } = container;
  if (state?.waiting?.reason === RESTARTING_ALL) return true;
  return Boolean(state?.terminated?.exitCode) && (!restartCount || !endedSoonAfterStart(container));
}

/** The first main container of a Running pod that has crashed and not recovered. A sidecar's does not stop the work. */
export function crashingContainer(pod: Pod): ContainerStatus | undefined {
  if (pod.status?.phase !== 'Running') return undefined;
  return pod.status.containerStatuses?.find(
    (container) =>
      isBetweenCrashes(container) ||
      isAboutToCrash(pod, container) ||
      cannotRestart(container) ||
      hasStoppedOnce(container),
  );
}

/** Estimates when the loop began. A pod keeps only its last crash, so the delays before that are added up. */
export function crashingSince(container: ContainerStatus): number | undefined {
  const lastCrash = parseTime(endingOf(container)?.finishedAt);
  if (lastCrash === undefined || !endedSoonAfterStart(container)) return lastCrash;
  const restarts = Math.max(container.restartCount ?? 0, 0);
  const doubling = FIRST_BACK_OFF_MS * (2 ** Math.min(restarts, DOUBLINGS) - 1);
  return lastCrash - doubling - Math.max(restarts - DOUBLINGS, 0) * MAX_BACK_OFF_MS;
}
