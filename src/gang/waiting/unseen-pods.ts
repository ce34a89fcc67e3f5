import { printable } from '../../common/printable.ts';
import { counted } from '../../common/words.ts';
import type { Cause } from '../causes/cause.ts';
import { isUnplaced } from '../member.ts';
import { isNeededFor } from '../quorum.ts';
import type { Facts } from '../stage.ts';

/** A scheduler leaves a condition on each pod that it has tried. */
export function unseenPods({ live, shortfall }: Facts): Cause | undefined {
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
