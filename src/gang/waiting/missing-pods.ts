import { counted } from '../../common/words.ts';
import type { Cause } from '../causes/cause.ts';
import { tallyOf } from '../census.ts';
import { isUnwanted } from '../loss.ts';
import { isGone } from '../member.ts';
import { describeParts, lacksMembers } from '../quorum.ts';
import type { Facts } from '../stage.ts';

function tooFewPods(facts: Facts): Cause | undefined {
  const existing = facts.members.filter((member) => !isGone(member) || member.state === 'succeeded');
  const shortfall = tallyOf(facts, existing).shortfall();
  if (shortfall === undefined || !lacksMembers(shortfall)) return undefined;
  const { has, needs } = shortfall;
  const shortages = [
    has < needs && `it has ${counted(has, 'pod')} and minMember is ${needs}`,
    describeParts(shortfall),
  ];
  return { reason: 'TooFewPods', message: `too few pods exist: ${shortages.filter(Boolean).join('; ')}` };
}

/** The pods that the gang lacks: those that it lost and that have no replacement, and those that do not exist. */
export function missingPods(facts: Facts): Cause | undefined {
  // A gang with no live pod is suspended, or its controller has yet to create the pods.
  if (facts.live.length === 0 || !facts.lacksPods) return undefined;
  const lost = facts.loss && isUnwanted(facts.loss) ? facts.loss.cause : undefined;
  const tooFew = tooFewPods(facts);
  return lost && tooFew ? { ...lost, message: `${lost.message}; ${tooFew.message}` } : (lost ?? tooFew);
}
