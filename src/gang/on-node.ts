// What a member's Node adds to what its pod says.
import { isLive, type Member } from './member.ts';
import type { Node } from './node.ts';
import { isRemoval } from './pod/termination.ts';

function wentDownWith(member: Member, { isReady, since = 0 }: Node): boolean {
  if (isReady !== false) return false;
  if (isLive(member)) return true;
  // Observers agree on the time, and so on the id, whichever of the two objects they saw first.
  if (member.termination === 'NodeLost') return member.state === 'leaving' && since <= (member.lostAt ?? 0);
  // A pod that has ended was stopped by a kubelet that still worked.
  return (
    member.state === 'leaving' && isRemoval(member.termination) && since <= (member.lostAt ?? member.since)
  );
}

/** Some kubelets never set Ready again on their pods after a short outage. */
function cameBackWith({ state, termination, isDeleted, since }: Member, node: Node): boolean {
  const isCutOff = state === 'leaving' && termination === 'NodeLost' && !isDeleted;
  return isCutOff && node.isReady === true && node.since !== undefined && node.since > since;
}

/** A reason that someone forgot to remove must not explain, and so silence, the evictions of a node that is in use. */
export function withStatedReason(member: Member, node: Node | undefined): Member {
  const reason = node?.isCordoned ? node.reason : undefined;
  return reason && isRemoval(member.termination) ? { ...member, statedReason: reason } : member;
}

/** Adds what a member's Node tells of it. Gives the same object when that is nothing. */
export function withNode(member: Member, node: Node | undefined): Member {
  if (node === undefined) return member;
  const changedAt = Math.max(node.since ?? member.since, member.createdAt ?? 0);
  if (wentDownWith(member, node)) {
    const lost = {
      state: 'leaving',
      termination: 'NodeLost',
      lostAt: changedAt,
      since: changedAt,
      changedAt,
    } as const;
    return { ...member, ...lost, exitCode: undefined, waitingReason: undefined, statedReason: undefined };
  }
  if (!cameBackWith(member, node)) return withStatedReason(member, node);
  return { ...member, state: 'running', termination: undefined, lostAt: undefined, changedAt };
}
