import type { Rule } from './rule.ts';

/** A PodGroup's phase may not be removed, because a controller treats one with no phase as new. */
export const phaseErased: Rule = {
  id: 'phase-erased',
  failsWhen: 'the write removes status.phase',
  check: ({ to }) => (to === undefined ? 'the write removes status.phase.' : undefined),
  advice: () => 'Keep the status in the object, or use kubectl apply or patch instead of replace.',
};
