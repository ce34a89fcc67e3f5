import { counted } from '../../common/words.ts';
import type { Cause } from '../causes/cause.ts';
import { describeParts } from '../quorum.ts';
import type { Facts } from '../stage.ts';

export function shutOutPods({ shutOutBy, successes }: Facts): Cause | undefined {
  if (shutOutBy === undefined) return undefined;
  const short =
    describeParts(shutOutBy) ??
    `it has ${counted(shutOutBy.has, 'live pod')}, fewer than its minimum of ${shutOutBy.needs}`;
  return {
    reason: 'TooFewLivePods',
    message: `the pods that are left will never be placed: ${short}, and the scheduler does not count the ${successes} that succeeded`,
  };
}
