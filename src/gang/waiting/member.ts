// What the scheduler or the kubelet says of a member.
import { printable } from '../../common/printable.ts';
import type { Cause } from '../causes/cause.ts';
import type { Census } from '../census.ts';
import { isUnplaced, type Member } from '../member.ts';
import { isStartingReason } from '../pod/crash-loop.ts';
import { isNeededFor } from '../quorum.ts';

/** What can hold a member back, from what explains a wait best to what explains it least. */
const PENDING_KINDS = ['cannot-start', 'does-not-fit', 'other', 'its-gang', 'starting', 'would-fit'] as const;
type PendingKind = (typeof PENDING_KINDS)[number];

/** Schedulers count the nodes that refused a pod they tried, and give its siblings a message about the gang. */
const REFUSED_BY_NODES = /^(0\/\d+|all) nodes.*(Insufficient|node\(s\))/;
const ABOUT_THE_GANG = /gang|pod ?group/i;

function pendingKindOf(member: Member): PendingKind {
  const { waitingReason, waitingDetail, gate } = member;
  // What Volcano says of a pod that fits, and waits only for the rest of its gang.
  if (waitingReason === 'Schedulable' || waitingDetail?.includes('can possibly be assigned'))
    return 'would-fit';
  if (isStartingReason(waitingReason)) return 'starting';
  if (!isUnplaced(member)) return 'cannot-start';
  if (gate !== undefined) return 'other';
  if (REFUSED_BY_NODES.test(waitingDetail ?? '')) return 'does-not-fit';
  return waitingDetail === undefined || ABOUT_THE_GANG.test(waitingDetail) ? 'its-gang' : 'other';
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

export const memberThatWaits = (census: Census) =>
  heldMember(census, ['does-not-fit', 'other', 'its-gang', 'starting']);
