// Which of several lost members is the cause. Every command and the observer choose by this one rule.
import { MINUTE } from '../../common/duration.ts';
import { earliest, wholeSeconds } from '../../common/time.ts';
import type { Member } from '../member.ts';
import { TERMINATIONS } from '../pod/termination.ts';
import { type Cause, memberCause } from './cause.ts';

/** A node is marked as down up to 50 s after its last report. By then its pods' peers may have failed. */
export const NODE_DETECTION_MS = MINUTE;

const REASONS = Object.keys(TERMINATIONS);

/** When a lost member stopped counting for the quorum. */
export function stoppedAt({ lostAt, since, createdAt = 0, startedAt = 0 }: Member): number {
  return wholeSeconds(Math.max(lostAt ?? since, createdAt, startedAt));
}

/** The lower, the more specific. A reason that a node states comes just before a bare eviction. */
export function reasonPriority({
  termination = 'Unexplained',
  statedReason,
}: Pick<Member, 'termination' | 'statedReason'>): number {
  return statedReason === undefined ? REASONS.indexOf(termination) : REASONS.indexOf('Evicted') - 0.5;
}

export function priorityOfCause({ member, isStated, reason }: Cause): number {
  const statedReason = isStated ? { word: reason, text: undefined } : undefined;
  return reasonPriority({ termination: member?.termination, statedReason });
}

/** The one that was lost first. Within one second the order is not known, so there it is the most specific. */
export function firstLost(lost: readonly Member[]): Member | undefined {
  const at = earliest(lost.map(stoppedAt));
  const together = lost.filter((member) => stoppedAt(member) === at);
  return together.sort((a, b) => reasonPriority(a) - reasonPriority(b) || (a.name < b.name ? -1 : 1))[0];
}

/** `first` itself, unless it only exited, and a dead node among `lost` was noticed soon after. */
export function blame(first: Member, lost: readonly Member[]): Member {
  if (first.termination === undefined || TERMINATIONS[first.termination].kind !== 'exit') return first;
  const isNoticedLate = (member: Member) =>
    member.termination === 'NodeLost' && stoppedAt(member) <= stoppedAt(first) + NODE_DETECTION_MS;
  return firstLost(lost.filter(isNoticedLate)) ?? first;
}

/** For losses that broke no quorum. */
export function causeAmong(lost: readonly Member[]): Cause | undefined {
  const first = firstLost(lost);
  return first && memberCause(blame(first, lost), lost);
}
