import { printable } from '../../common/printable.ts';
import { counted } from '../../common/words.ts';
import type { Cause } from '../causes/cause.ts';
import { hasPhases } from '../census.ts';
import { isUnplaced } from '../member.ts';
import { isNeededFor } from '../quorum.ts';
import type { Facts } from '../stage.ts';
import { currentRefusals } from './scheduler.ts';

/** A scheduler leaves a condition on each pod that it has tried. */
export function unseenPods(facts: Facts): Cause | undefined {
  const { podGroup, live, shortfall } = facts;
  // Only Volcano refuses a PodGroup none of whose pods it has seen.
  if (!hasPhases(podGroup) && currentRefusals(facts).length > 0) return undefined;
  const unseen = live.filter(
    (member) =>
      isUnplaced(member) &&
      (member.waitingReason ?? member.gate) === undefined &&
      isNeededFor(shortfall, member),
  );
  const names = [...new Set(unseen.flatMap(({ schedulerName }) => schedulerName ?? []))];
  if (names.length === 0) return undefined;
  return {
    reason: 'NoScheduler',
    message: `no scheduler has looked at ${counted(unseen.length, 'pod')} yet, whose schedulerName is ${printable(names.join(' or '))}`,
  };
}
