// What the scheduler or the kubelet says of a member.
import { printable } from '../../common/printable.ts';
import type { Cause } from '../causes/cause.ts';
import type { Census } from '../census.ts';
import { isUnplaced, type Member } from '../member.ts';
import { isStartingReason } from '../pod/crash-loop.ts';
import { isNeededFor } from '../quorum.ts';

/** What can hold a member back, from what explains a wait best to what explains it least. */
const PENDING_KINDS = [
  'cannot-start',
  'does-not-fit',
  'other',
  'its-gang',
  'sent-back',
  'starting',
  'would-fit',
] as const;
type PendingKind = (typeof PENDING_KINDS)[number];

/** A scheduler gives the siblings of a pod that does not fit messages that look much like its own. The first row counts. */
const MESSAGES: readonly { readonly pattern: RegExp; readonly kind: PendingKind }[] = [
  { pattern: /optimistic rejection|rejection in Unreserve|timeout after waiting/, kind: 'sent-back' },
  {
    pattern: /failed recently|enough sibling pods|gated pods in the same|^Unable to schedule pod/,
    kind: 'its-gang',
  },
  { pattern: /^(0\/\d+|all) nodes.*(Insufficient|node\(s\)|gets rejected due to Pod)/, kind: 'does-not-fit' },
  { pattern: /resource gap|ElasticQuota/, kind: 'other' },
  { pattern: /gang|pod ?group|^$/i, kind: 'its-gang' },
];

function pendingKindOf(member: Member): PendingKind {
  const { waitingReason, waitingDetail, gate } = member;
  // What Volcano says of a pod that fits, and waits only for the rest of its gang.
  if (waitingReason === 'Schedulable' || waitingDetail?.includes('can possibly be assigned'))
    return 'would-fit';
  if (isStartingReason(waitingReason)) return 'starting';
  if (!isUnplaced(member)) return 'cannot-start';
  if (gate !== undefined) return 'other';
  return MESSAGES.find(({ pattern }) => pattern.test(waitingDetail ?? ''))?.kind ?? 'other';
}

/** "worker-5: ImagePullBackOff". */
function causeOf({ name, waitingReason, waitingDetail, gate }: Member): Cause {
  const reason = printable(waitingReason ?? 'SchedulingGated', 64);
  const detail = gate === undefined ? waitingDetail : `gate ${printable(gate)}`;
  return { reason, message: `${printable(name)}: ${reason}${detail === undefined ? '' : ` (${detail})`}` };
}

/** The member that best explains the wait, if it is held in one of these ways. A spare explains nothing. */
function heldMember({ live, shortfall }: Census, kinds: readonly PendingKind[]): Cause | undefined {
  const [held] = live
    .filter((member) => (member.waitingReason ?? member.gate) !== undefined && isNeededFor(shortfall, member))
    .map((member) => ({ member, kind: pendingKindOf(member) }))
    .sort((a, b) => PENDING_KINDS.indexOf(a.kind) - PENDING_KINDS.indexOf(b.kind));
  return held && kinds.includes(held.kind) ? causeOf(held.member) : undefined;
}

export const memberThatCannotStart = (census: Census) => heldMember(census, ['cannot-start']);

/** It would not be placed even if the rest of its gang were ready. */
export const memberThatIsRefused = (census: Census) => heldMember(census, ['does-not-fit', 'other']);

export const memberThatWaits = (census: Census) => heldMember(census, ['its-gang', 'sent-back', 'starting']);
