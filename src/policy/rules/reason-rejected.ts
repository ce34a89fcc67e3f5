import { matches } from '../../common/patterns.ts';
import { printable, quoted } from '../../common/printable.ts';
import { nearest, oneOf } from '../../common/words.ts';
import { isStepBack } from '../../model/phase.ts';
import { shownReason } from '../../model/shown-reason.ts';
import { isRepairWrite, type Reason, writersText } from '../../model/stated-reason.ts';
import type { ApprovedReasons } from '../policy.ts';
import { MAX_PATTERN_LENGTH } from '../text-pattern.ts';
import type { Rule, RuleContext } from './rule.ts';

/** How much of the free text the pattern runs on. A field manager holds less, and `status.message` may hold more. */
const MAX_SEARCHED_TEXT = 1024;
const MAX_LISTED_WORDS_LENGTH = 1024;

/** One sentence that says which reasons pass. */
export function describeAccepted({ allowed, pattern }: ApprovedReasons): string {
  const word = allowed === undefined ? 'any word' : printable(oneOf(allowed), MAX_LISTED_WORDS_LENGTH);
  const text = pattern && `, with free text that matches /${printable(pattern.source, MAX_PATTERN_LENGTH)}/`;
  return `Accepted here: ${word}${text ?? ''}.`;
}

function problemWith(reason: Reason, { allowed, pattern }: ApprovedReasons, { write }: RuleContext) {
  if (allowed !== undefined && !allowed.includes(reason.word)) {
    const meant = nearest(reason.word, allowed);
    const hint = meant === undefined ? '' : ` Did you mean ${meant}?`;
    return `${quoted(reason.word)} is not an approved reason.${hint}`;
  }
  if (pattern === undefined) return undefined;
  const text = writersText(reason, write.after, MAX_SEARCHED_TEXT);
  if (pattern.isFoundIn(text)) return undefined;
  return text === ''
    ? 'the reason has no free text.'
    : `the text ${quoted(text)} does not match the pattern.`;
}

/** A scheduler whose write shows a reason need state none, so what it does state cannot wedge it. */
function needsNoApproval({ write, writer, repairUser }: RuleContext): boolean {
  if (writer === 'scheduler' && shownReason(write) !== undefined) return true;
  // Anyone can copy a field manager, so the repair is also known by its account.
  return isRepairWrite(write) && matches(repairUser, write.username);
}

/** Where the policy has `reasons`, the reason that is stated for a step back must be one that it approves. */
export const reasonRejected: Rule = {
  id: 'reason-rejected',
  failsWhen: "the stated reason for a step back is not one that the policy's reasons accept",
  check(context) {
    const { write, from, to, reason, reasons } = context;
    if (reason === undefined) return undefined;
    if (!isStepBack(write.dialect, from, to) || needsNoApproval(context)) return undefined;
    const problem = problemWith(reason, reasons, context);
    return problem && `${problem} ${describeAccepted(reasons)}`;
  },
};
