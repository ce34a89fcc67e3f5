// Volcano, KAI and Kueue may delete pods with no mark on them, and say why only in an Event.
import { SECOND } from '../../common/duration.ts';
import { printable } from '../../common/printable.ts';
import type { Gang, RecordedCause, SeenEvent } from '../gang.ts';
import type { Member } from '../member.ts';
import type { TerminationReason } from '../pod/termination.ts';

/** An Event and the deletion that it tells of are this close. */
const SLACK_MS = 15 * SECOND;

export function isEviction({ about, reason, message }: SeenEvent): boolean {
  return about.kind === 'PodGroup'
    ? reason === 'Evict'
    : reason === 'Stopped' && message.startsWith('Preempted');
}

/** KAI names its action in an annotation, and Volcano in the message. */
const actionOf = ({ annotations, message }: SeenEvent) => annotations['evictor-action-type'] ?? message;

function terminationOf(event: SeenEvent): TerminationReason {
  if (actionOf(event) === 'stalegangeviction') return 'StaleGang';
  return /preempt|reclaim/i.test(actionOf(event)) ? 'Preempted' : 'Evicted';
}

function evictionsOf({ podGroup, evidence }: Gang): SeenEvent[] {
  const ofOwner = podGroup.ownerUid
    ? (evidence.findOwnerEvents?.() ?? []).filter(({ about }) => about.uid === podGroup.ownerUid)
    : [];
  return [...(evidence.events ?? []), ...ofOwner].filter(isEviction);
}

/** KAI can also mark the pods of a stale gang as preempted. */
const mayBeExplained = ({ termination }: Member) => termination === 'Deleted' || termination === 'Preempted';

/** The gang's members, with the reason of each deletion that an Event explains. */
export function withEvictions(gang: Gang): readonly Member[] {
  const evictions = gang.members.some(mayBeExplained) ? evictionsOf(gang) : [];
  if (evictions.length === 0) return gang.members;
  const evictionAt = new Map<number, SeenEvent | undefined>();
  return gang.members.map((member) => {
    const { lostAt } = member;
    if (lostAt === undefined || !mayBeExplained(member)) return member;
    // An Event with a count gives only its first and last time.
    const isNear = ({ firstAt = 0, at = 0 }: SeenEvent) =>
      Math.min(Math.abs(lostAt - firstAt), Math.abs(lostAt - at)) <= SLACK_MS;
    if (!evictionAt.has(lostAt)) evictionAt.set(lostAt, evictions.findLast(isNear));
    const eviction = evictionAt.get(lostAt);
    return eviction ? { ...member, termination: terminationOf(eviction) } : member;
  });
}

/** The last eviction, unless the gang has been placed since. It outlasts the pods. */
export function lastEviction(gang: Gang): RecordedCause | undefined {
  const eviction = evictionsOf(gang).at(-1);
  const { at = 0 } = eviction ?? {};
  const hasRecovered = gang.evidence.events?.some(
    (event) => event.reason === 'Recovered' && (event.at ?? 0) >= at,
  );
  if (eviction === undefined || hasRecovered || (gang.podGroup.placedAt ?? 0) > at) return undefined;
  const reason = terminationOf(eviction);
  // The text of a preemption may name the winner, which is another team's business.
  const [action = 'preempt'] = /^[a-z]+$/.exec(actionOf(eviction)) ?? [];
  const how =
    reason === 'StaleGang'
      ? 'evicted as the rest of a stale gang'
      : `${reason.toLowerCase()} (${printable(action)})`;
  const fault = { category: reason === 'Preempted' ? 'Preemption' : 'Unknown', evidence: [] } as const;
  return { reason, message: `its pods were ${how}`, fault, at: at + SLACK_MS, isDisruption: true };
}
