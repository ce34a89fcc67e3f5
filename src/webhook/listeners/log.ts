import { namespacedName } from '../../common/object-meta.ts';
import { describeEdge } from '../../model/phase.ts';
import { encodeLoggedWrite } from '../../replay/write-log.ts';
import type { Logger } from '../../telemetry/log.ts';
import { describeReason, statedReasonForStepBack } from '../stated-step-back.ts';
import type { JudgedRequest, VerdictListener } from '../validator.ts';

function messageFor({ write, verdict }: JudgedRequest): string | undefined {
  if (verdict.violation !== undefined) return verdict.violation.message;
  const reason = statedReasonForStepBack(write, verdict);
  if (reason === undefined) return undefined;
  const edge = describeEdge(write.before.phase, write.after.phase);
  return `PodGroup ${namespacedName(write)}: ${edge} is allowed with the reason ${describeReason(reason)}`;
}

/** Logs every violation, and every step back with a stated reason, in the form that `check` reads. */
export function logWrites(log: Logger): VerdictListener {
  return (judged) => {
    const message = messageFor(judged);
    if (message === undefined) return;
    const { request, write, verdict, call } = judged;
    const logged = encodeLoggedWrite(write, verdict, request.dryRun === true, call.hasEnforceLabel);
    const fields = { ...logged, caller: call.caller };
    if (verdict.allowed) log.info(fields, '%s', message);
    else log.warn(fields, '%s', message);
  };
}
