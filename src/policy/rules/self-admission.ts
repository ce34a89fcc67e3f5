import { printable } from '../../common/printable.ts';
import { isAdmission } from '../../model/phase.ts';
import type { Rule } from './rule.ts';

/**
 * Only a scheduler lets a PodGroup into its queue's quota, or a writer that `allow` names for the move. Volcano
 * believes the stored phase, so whoever writes Inqueue passes the jobs that wait. No reason makes up for that.
 */
export const selfAdmission: Rule = {
  id: 'self-admission',
  failsWhen: 'someone other than a scheduler moves a Volcano PodGroup into a phase that holds quota',
  check({ write, writer, from, to, isNamedForMove }) {
    if (writer === 'scheduler' || isNamedForMove || !isAdmission(write.dialect, from, to)) return undefined;
    return `${to} takes quota from the queue, which only a scheduler may grant, and ${printable(write.username)} is not one.`;
  },
  advice: () => 'Leave the phase to it: it admits the PodGroup when its queue has room.',
  yieldsToAllow: true,
};
