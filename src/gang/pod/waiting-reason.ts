// What a live pod says of why it does not run.
import { printable } from '../../common/printable.ts';
import { crashingContainer, hasStoppedOnce, isBetweenCrashes, isStartingReason } from './crash-loop.ts';
import { type ContainerStatus, endingOf, type Pod, podCondition } from './schema.ts';

export interface WaitingReason {
  readonly reason: string;
  /** Safe to show. */
  readonly detail: string | undefined;
}

const MAX_DETAIL = 400;

function waitingReason(reason: string | null | undefined, detail?: string | null): WaitingReason | undefined {
  return reason ? { reason, detail: detail ? printable(detail, MAX_DETAIL) : undefined } : undefined;
}

/** "OOMKilled, exit code 137". */
function describeEnding(container: ContainerStatus): string | undefined {
  const { exitCode, reason } = endingOf(container) ?? {};
  if (typeof exitCode !== 'number') return undefined;
  return `${reason === 'OOMKilled' ? 'OOMKilled, ' : ''}exit code ${exitCode}`;
}

function reasonOfCrash(container: ContainerStatus): WaitingReason | undefined {
  const { reason, message } = container.state?.waiting ?? {};
  if (hasStoppedOnce(container)) return waitingReason(reason ?? 'Error', describeEnding(container));
  if (reason && reason !== 'CrashLoopBackOff' && !isStartingReason(reason))
    return waitingReason(reason, message);
  return waitingReason('CrashLoopBackOff', describeEnding(container));
}

function reasonOfStart({ status }: Pod): WaitingReason | undefined {
  const init = status?.initContainerStatuses ?? [];
  const crashing = init.find((container) => isBetweenCrashes(container));
  if (crashing !== undefined) {
    const parts = [`init container ${crashing.name ?? ''}`.trim(), describeEnding(crashing)];
    return waitingReason('CrashLoopBackOff', parts.filter(Boolean).join(', '));
  }
  const waits = [...(status?.containerStatuses ?? []), ...init].flatMap(({ state }) => state?.waiting ?? []);
  // The main containers say PodInitializing while an init container has the real trouble.
  const wait = waits.find(({ reason }) => !isStartingReason(reason)) ?? waits[0];
  // So do the init containers while none of them can be created, as when a volume does not mount.
  if (wait?.reason === 'PodInitializing' && init[0]?.state?.waiting)
    return waitingReason('ContainerCreating');
  return waitingReason(wait?.reason, wait?.message);
}

function reasonOfScheduler(pod: Pod): WaitingReason | undefined {
  const scheduled = podCondition(pod, 'PodScheduled');
  return scheduled?.status === 'False' ? waitingReason(scheduled.reason, scheduled.message) : undefined;
}

export function waitingReasonOf(pod: Pod): WaitingReason | undefined {
  const crashing = crashingContainer(pod);
  return crashing ? reasonOfCrash(crashing) : (reasonOfStart(pod) ?? reasonOfScheduler(pod));
}
