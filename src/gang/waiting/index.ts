// Why a gang that does not run does not start.

import type { Cause } from '../causes/cause.ts';
import type { Facts } from '../stage.ts';
import { fullQueue } from './full-queue.ts';
import { memberThatCannotStart, memberThatIsRefused, memberThatWaits } from './member.ts';
import { missingPodGroup } from './missing-podgroup.ts';
import { missingPods } from './missing-pods.ts';
import { notAdmitted } from './not-admitted.ts';
import { waitingPartner } from './partner.ts';
import { refusedPods } from './refused-pods.ts';
import { schedulerMessage } from './scheduler.ts';
import { shutOutPods } from './shut-out.ts';
import { splitApplication } from './split-application.ts';
import { unseenPods } from './unseen-pods.ts';
import { closedQueue, parentQueue } from './unusable-queue.ts';

/** In the order in which they have to be put right. */
const PENDING_REASONS: readonly ((facts: Facts) => Cause | undefined)[] = [
  missingPodGroup,
  memberThatCannotStart,
  splitApplication,
  shutOutPods,
  closedQueue,
  fullQueue,
  parentQueue,
  refusedPods,
  missingPods,
  waitingPartner,
  memberThatIsRefused,
  unseenPods,
  memberThatWaits,
  notAdmitted,
  schedulerMessage,
];

export function pendingReason(facts: Facts): Cause | undefined {
  const { podGroup, stage, outcome } = facts;
  const isWell = (outcome === 'Succeeded' || stage === 'Running') && podGroup.origin !== 'missing';
  if (isWell || podGroup.isBeingDeleted) return undefined;
  for (const find of PENDING_REASONS) {
    const reason = find(facts);
    if (reason !== undefined) return reason;
  }
  return undefined;
}
