import { printable } from '../../common/printable.ts';
import { roleOf } from '../../model/phase.ts';
import type { Rule } from './rule.ts';

/**
 * Only a scheduler changes the phase, or a writer that `allow` names for the move. Anyone may set the initial Pending,
 * because job controllers create PodGroups with it.
 */
export const schedulerOnly: Rule = {
  id: 'scheduler-only',
  failsWhen: 'someone other than a scheduler changes the phase; anyone may set the initial Pending',
  check({ write, writer, from, to, isNamedForMove }) {
    if (writer === 'scheduler' || isNamedForMove) return undefined;
    if (from === undefined && roleOf(write.dialect, to) === 'waiting') return undefined;
    return `only a scheduler may change the phase here, and ${printable(write.username)} is not one.`;
  },
  advice: () => 'Leave the phase to it, or write as an exempt user or group.',
  yieldsToAllow: true,
};
