// Why a gang that does not run does not start.
import type { Cause } from '../causes/cause.ts';
import type { Facts } from '../stage.ts';
import { memberThatCannotStart, memberThatWaits } from './member.ts';
import { missingPodGroup } from './missing-podgroup.ts';
import { missingPods } from './missing-pods.ts';
import { waitingPartner } from './partner.ts';
import { closedQueue, schedulerMessage } from './scheduler.ts';

/** In the order in which they have to be put right. */
const PENDING_REASONS: readonly ((facts: Facts) => Cause | undefined)[] = [
  missingPodGroup,
  memberThatCannotStart,
  closedQueue,
  missingPods,
  waitingPartner,
  memberThatWaits,
  schedulerMessage,
];

export function pendingReason(facts: Facts): Cause | undefined {
  const { podGroup, stage, outcome } = facts;
  const isWell = outcome === 'Succeeded' || (stage === 'Running' && podGroup.origin !== 'missing');
  if (isWell || podGroup.isBeingDeleted) return undefined;
  for (const find of PENDING_REASONS) {
    const reason = find(facts);
    if (reason !== undefined) return reason;
  }
  return undefined;
}
