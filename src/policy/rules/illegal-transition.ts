import { isPhaseOf } from '../../model/phase.ts';
import { closedBy } from '../edges.ts';
import { describeNextPhases, describeNotNamed, type Rule } from './rule.ts';

/** Neither the dialect nor the policy may close the edge. A move from no phase, or from an unrecognised one, passes. */
export const illegalTransition: Rule = {
  id: 'illegal-transition',
  failsWhen: "the dialect, or the policy's forbid list, does not allow the move",
  check(context) {
    const { write, namespacePolicy, from, to } = context;
    if (from === undefined || !isPhaseOf(write.dialect, to)) return undefined;
    const closer = closedBy(write.dialect, namespacePolicy, from, to);
    if (closer === undefined) return undefined;
    const problem =
      closer === 'policy' ? 'the policy forbids this edge' : `${write.dialect.name} has no such edge`;
    return `${context.isOpenToSome ? describeNotNamed(context) : problem}. ${describeNextPhases(context, from)}.`;
  },
  yieldsToAllow: true,
};
