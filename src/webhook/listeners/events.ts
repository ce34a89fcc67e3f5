import { expectedWriteOf } from '../../admission/stored-write.ts';
import { metadataText } from '../../common/object-meta.ts';
import { printable } from '../../common/printable.ts';
import type { ObjectEvent } from '../../kube/events.ts';
import { podGroupsOf } from '../../model/dialect.ts';
import { describeEdge } from '../../model/phase.ts';
import { objectReference } from '../../model/ref.ts';
import type { ConfirmedEvents } from '../confirmed-events.ts';
import { describeReason, statedReasonForStepBack } from '../stated-step-back.ts';
import type { JudgedRequest, VerdictListener } from '../validator.ts';

function eventFor({ write, verdict }: JudgedRequest): Omit<ObjectEvent, 'involvedObject'> | undefined {
  const { violation, reason } = verdict;
  const username = printable(write.username);
  const edge = describeEdge(write.before.phase, write.after.phase);
  if (violation?.action === 'denied') {
    return {
      type: 'Warning',
      reason: 'TransitionDenied',
      subject: `${edge} ${violation.rule} ${username}`,
      message: `denied to ${username}: ${violation.message}`,
    };
  }

  // Below, the message is the subject, so that a later write never replaces who did an earlier one, or why.
  const why = reason === undefined || reason.source === 'shown' ? '' : `. Reason: ${describeReason(reason)}`;
  if (violation?.action === 'exempted') {
    const message = `${edge} allowed for ${username}, who is exempt from [${violation.rule}]${why}`;
    return { type: 'Warning', reason: 'TransitionExempted', subject: message, message };
  }
  if (statedReasonForStepBack(write, verdict) === undefined) return undefined;
  const message = `${edge} allowed for ${username}${why}`;
  return { type: 'Normal', reason: 'StepBackAllowed', subject: message, message };
}

/**
 * Shows in `kubectl describe` who was denied, who used an exemption, and who stepped back and why. Only the webhook
 * can: the stored PodGroup does not say who wrote it.
 */
export function recordEvents(events: ConfirmedEvents): VerdictListener {
  return (judged) => {
    const { request, write, verdict } = judged;
    const event = request.dryRun ? undefined : eventFor(judged);
    // A create that is denied leaves no PodGroup to put an Event on.
    if (event === undefined || (request.operation === 'CREATE' && !verdict.allowed)) return;
    const uid = metadataText(request.oldObject, 'uid') ?? metadataText(request.object, 'uid');
    const involvedObject = objectReference({ ...write, uid });
    const expected = verdict.allowed ? expectedWriteOf(request) : undefined;
    events.record({ ...event, involvedObject }, podGroupsOf(write.dialect), expected);
  };
}
