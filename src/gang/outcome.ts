import { isOverPhase, roleOf } from '../model/phase.ts';
import { type Census, hasPhases, tallyOf } from './census.ts';
import { hasEnded, hasFailed, isBeingTakenAway, isGone, type Member } from './member.ts';

export type Outcome = 'Succeeded' | 'Failed' | null;

/** Whether failures left a task or subgroup with too few successes. Spares of other parts do not make up for it. */
function hasFailedPart(census: Census): boolean {
  const shortParts = (some: readonly Member[]) => tallyOf(census, some).shortfall()?.parts.length ?? 0;
  const ended = census.members.filter(hasEnded);
  return shortParts(ended.filter((member) => !hasFailed(member))) > shortParts(ended);
}

/** A job's controller may delete the PodGroup at the end. A failure then stands unless a later pod was created. */
function outcomeWithoutMinimum(pods: readonly Member[], hasLeadSucceeded: boolean): Outcome {
  if (pods.length === 0 || !pods.every(hasEnded)) return null;
  const wasRetried = ({ since }: Member) =>
    pods.some((other) => !hasFailed(other) && (other.createdAt ?? 0) >= since && since > 0);
  return hasLeadSucceeded || pods.filter(hasFailed).every(wasRetried) ? 'Succeeded' : 'Failed';
}

/** Null while the work may still go either way. */
export function outcomeOf(census: Census): Outcome {
  const { podGroup, members, pods, counts, lead, isPhaseWrong } = census;
  const { dialect, state } = podGroup;
  const hasLeadSucceeded = lead?.member.state === 'succeeded';
  if (podGroup.origin === 'missing') return outcomeWithoutMinimum(pods, hasLeadSucceeded);
  // An MPIJob's workers only serve its launcher, and may be left running.
  if (hasLeadSucceeded && lead.role === 'launcher') return 'Succeeded';
  if (roleOf(dialect, state.phase) === 'failed' && !isPhaseWrong && !hasLeadSucceeded) return 'Failed';
  // Unlike a launcher, a driver is not run again.
  if (lead?.role === 'driver' && !hasLeadSucceeded)
    return hasFailed(lead.member) || isGone(lead.member) ? 'Failed' : null;
  if (counts.running + counts.crashing > 0) return null;

  const isOver = isOverPhase(dialect, state.phase) && !isPhaseWrong;
  const hasEnough =
    hasLeadSucceeded || (census.successes >= census.requirements.members && !hasFailedPart(census));
  if (hasEnough && isOver) return 'Succeeded';
  // A pod that waits may be the next stage of the work, or the replacement that saves the gang.
  if (counts.waiting > 0 || (!isOver && pods.some(isBeingTakenAway))) return null;
  // Koordinator may never reach Finished, and there the pods alone tell.
  if (hasEnough) return 'Succeeded';

  if (members.some(hasFailed)) return isOver || !hasPhases(podGroup) ? 'Failed' : null;
  if (!isOver || census.hasLeftovers) return null;
  // Volcano calls a group with minMember 0 Completed before its first pod exists.
  return state.minMember > 0 || state.failed > 0 ? 'Failed' : null;
}
