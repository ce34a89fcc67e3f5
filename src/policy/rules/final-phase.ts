import { isPhaseOf } from '../../model/phase.ts';
import { leavesFinalPhase, nextPhases } from '../edges.ts';
import { describeNextPhases, describeNotNamed, type Rule } from './rule.ts';

/** A final phase is never left, whatever the reason, unless the policy's `allow` opens that edge. */
export const finalPhase: Rule = {
  id: 'final-phase',
  failsWhen: 'the PodGroup leaves a final phase',
  check(context) {
    const { write, namespacePolicy, from, to } = context;
    if (from === undefined || !isPhaseOf(write.dialect, to)) return undefined;
    if (!leavesFinalPhase(write.dialect, namespacePolicy, from, to)) return undefined;
    const isDeadEnd = nextPhases(write.dialect, namespacePolicy, from).length === 0;
    const opened = isDeadEnd ? '' : ` Under this policy ${describeNextPhases(context, from)}.`;
    if (context.isOpenToSome) return `${from} is final: ${describeNotNamed(context)}.${opened}`;
    return `${from} is final.${opened}`;
  },
  advice: () => "Create a new PodGroup, or open this edge with the policy's allow.",
  yieldsToAllow: true,
};
