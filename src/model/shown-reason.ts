import { conditionOf } from './conditions.ts';
import type { ShownReasonRule } from './phase-machine.ts';
import { hasQuorum } from './state.ts';
import type { Reason } from './stated-reason.ts';
import { type ShownWord } from './vocabulary.ts';
import type { BeforeAndAfter } from './write.ts';

// Volcano never clears this condition. Only a new transitionID says that it describes this write.
function hasFreshUnschedulable({ before, after }: BeforeAndAfter): boolean {
  const old = conditionOf(before.conditions, 'Unschedulable');
  const current = conditionOf(after.conditions, 'Unschedulable');
  return current !== undefined && (old === undefined || old.transitionID !== current.transitionID);
}

const EVIDENCE: Record<NonNullable<ShownReasonRule['evidence']>, (change: BeforeAndAfter) => boolean> = {
  'below-quorum': ({ after }) => !hasQuorum(after),
  'fresh-unschedulable': hasFreshUnschedulable,
};

/** Every reason that a step back carries in its own content, the most telling first. */
export function shownWords(change: BeforeAndAfter): ShownWord[] {
  const matches = change.dialect.shownReasons.filter(
    ({ from, to, evidence }) =>
      (from === undefined || from === change.before.phase) &&
      (to === undefined || to === change.after.phase) &&
      (evidence === undefined || EVIDENCE[evidence](change)),
  );
  return matches.map(({ word }) => word);
}

/** The first of those. The verdict accepts it from a scheduler only. */
export function shownReason(change: BeforeAndAfter): Reason | undefined {
  const [word] = shownWords(change);
  return word && { source: 'shown', word, text: undefined };
}
