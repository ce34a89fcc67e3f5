import type { CounterNeed } from '../../model/phase-machine.ts';
import type { Rule } from './rule.ts';

/** "running + succeeded >= minMember". */
export function describeNeed({ sumOf, atLeast }: CounterNeed): string {
  return `${sumOf.join(' + ')} >= ${atLeast}`;
}

/** The counters in a write must agree with the phase that it enters: Running needs `minMember` pods, for example. */
export const countersContradict: Rule = {
  id: 'counters-contradict',
  failsWhen: 'the pod counts in status do not support the new phase',
  check({ write: { dialect, after }, to }) {
    const need = dialect.counterNeeds.find(({ phase }) => phase === to);
    if (need === undefined) return undefined;
    const sum = need.sumOf.reduce((total, counter) => total + after[counter], 0);
    if (sum >= (need.atLeast === 'minMember' ? after.minMember : need.atLeast)) return undefined;
    const counters = need.sumOf.map((counter) => `${counter} ${after[counter]}`).join(', ');
    const size = need.atLeast === 'minMember' ? `, minMember ${after.minMember}` : '';
    return `${need.phase} needs ${describeNeed(need)}, and this write has ${counters}${size}.`;
  },
  advice: () => 'Send the true counters with the phase.',
};
