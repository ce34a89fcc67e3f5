import { checkResultOf, type JudgedWrite } from '../../admission/check-result.ts';
import { namespacedName } from '../../common/object-meta.ts';
import { printable, printableJson } from '../../common/printable.ts';
import { describeEdge } from '../../model/phase.ts';

export function asJson(judged: JudgedWrite): string {
  return printableJson(checkResultOf(judged));
}

/** A log holds too many writes to list, so one that breaks no rule gets no line. */
export function asText({ file, line, write, verdict, stamp }: JudgedWrite): string | undefined {
  const where = `${file}:${line}`;
  if (write === undefined) return `${where}: allowed: not a write to a PodGroup of a guarded dialect`;
  const violation = verdict?.violation && `${verdict.violation.action}: ${verdict.violation.message}`;
  if (stamp !== undefined) {
    const when = printable(stamp.time ?? '(no time)', 64);
    return violation && `${where}: ${when} ${printable(write.username)}: ${violation}`;
  }
  if (violation !== undefined) return `${where}: ${violation}`;
  const { before, after } = write;
  const change =
    before.phase === after.phase ? 'the phase is unchanged' : describeEdge(before.phase, after.phase);
  const why = verdict?.skippedBy ? `not guarded: ${verdict.skippedBy} is false` : verdict?.reason?.word;
  const reason = why === undefined ? '' : ` (${printable(why)})`;
  return `${where}: allowed: PodGroup ${namespacedName(write)}: ${change}${reason}`;
}
