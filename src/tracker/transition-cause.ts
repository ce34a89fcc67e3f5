// Why a phase changed.

import { SECOND } from '../common/duration.ts';
import { type Assessment, assess } from '../gang/assess.ts';
import { causeAmong } from '../gang/causes/blame.ts';
import { type Cause, NO_EVIDENCE, statedCause } from '../gang/causes/cause.ts';
import { hasFailed, isLost } from '../gang/member.ts';
import { isGuarded } from '../model/dialect.ts';
import { dialectNamed } from '../model/dialects/index.ts';
import { isReopening, isStepBack, reasonOfPhase, roleOf } from '../model/phase.ts';
import { quorumOf } from '../model/pod-group.ts';
import { shownWords } from '../model/shown-reason.ts';
import { describeMembers } from '../model/state.ts';
import { statusReason } from '../model/stated-reason.ts';
import type { BeforeAndAfter } from '../model/write.ts';
import { type GangState, type OpenDisruption, openDisruption, type Transition } from './state.ts';
import { EVIDENCE_MS, MAX_LAG_MS } from './timing.ts';

export interface Explanation {
  readonly cause: Cause;
  readonly isWarning: boolean;
  /** The lost quorum that the transition followed, if there was one. */
  readonly disruption?: OpenDisruption;
  /** Whether a better cause may still turn up on the pods' watch. */
  readonly isGuess?: boolean;
}

export function changeOf({ gang, history, after }: Transition): BeforeAndAfter {
  const dialect = dialectNamed(gang.dialect);
  if (!isGuarded(dialect)) throw new Error(`the dialect ${dialect.name} has no phase that could change`);
  return { dialect, before: history.state, after };
}

const statedReasonOf = (transition: Transition) =>
  transition.managerReason ?? statusReason(changeOf(transition));

/** BelowQuorum only restates what has to be explained. */
function shownCause(transition: Transition): Cause | undefined {
  const reason = shownWords(changeOf(transition)).find((shown) => shown !== 'BelowQuorum');
  return reason && { reason, message: describeMembers(transition.after) };
}

/** Whether the write itself says that members are missing. */
function saysShort(transition: Transition): boolean {
  return transition.after.failed > 0 || shownWords(changeOf(transition)).length > 0;
}

/** A loss that was seen after a transition may have come before it, unless the objects deny that. */
function mayPrecede(
  transition: Transition,
  { lostAt = 0, changedAt }: { lostAt: number | undefined; changedAt: number },
): boolean {
  const { at, writtenAt } = transition;
  // The objects' times are whole seconds, from the clocks of different machines.
  const isLater = writtenAt !== undefined && lostAt > writtenAt + SECOND;
  return changedAt <= at || (changedAt <= at + MAX_LAG_MS && saysShort(transition) && !isLater);
}

function hadEnded({ end }: OpenDisruption, { at }: Transition): boolean {
  return end !== undefined && end.at <= at;
}

/** The one for which the gang was down at the time, or else one that the other watch showed a little early or late. */
function disruptionBehind(transition: Transition, state: GangState): OpenDisruption | undefined {
  const { at, gang, history } = transition;
  const own = state.disruptions.filter(
    (each) => each.gang.uid === gang.uid && each.at >= history.startedAt - MAX_LAG_MS,
  );
  const open = own.find((each) => each.at <= at && !hadEnded(each, transition));
  if (open !== undefined || !saysShort(transition)) return open;
  return (
    own.find((each) => each.at > at && mayPrecede(transition, each.loss)) ??
    own.findLast(
      (each) => each.at <= at && each.at >= history.startedAt && at - (each.end?.at ?? at) <= MAX_LAG_MS,
    )
  );
}

/** Whether a transition that is still to be reported will have the disruption's cause in its Event. */
export function willTell(state: GangState, { at }: OpenDisruption): boolean {
  return state.pendingTransitions.some((transition) => {
    const { dialect, before, after } = changeOf(transition);
    const isWarning =
      isStepBack(dialect, before.phase, after.phase) || roleOf(dialect, after.phase) === 'failed';
    const isOwn =
      roleOf(dialect, before.phase) === 'running' && disruptionBehind(transition, state)?.at === at;
    return isWarning && isOwn && statedReasonOf(transition) === undefined;
  });
}

function wasRunning(state: GangState, { at }: Transition): boolean {
  const open = openDisruption(state);
  return open === undefined ? state.last?.stage === 'Running' : open.at > at;
}

/** For a gang that had no quorum to lose: the losses since its PodGroup was created or last ran. */
function recentCause(transition: Transition, { members }: Assessment): Cause | undefined {
  const since = Math.max(transition.history.startedAt, transition.at - EVIDENCE_MS);
  return causeAmong(
    members.filter((member) => isLost(member) && member.changedAt >= since && mayPrecede(transition, member)),
  );
}

function raisedMinMember(
  { at, after: { minMember }, history }: Transition,
  { counts, successes }: Assessment,
): Cause | undefined {
  const raise = history.minMemberRaise;
  if (raise === undefined || raise.at < Math.max(history.startedAt, at - EVIDENCE_MS)) return undefined;
  const has = counts.running + successes;
  if (has >= minMember || has + counts.waiting < raise.from) return undefined;
  return { reason: 'MinMemberRaised', message: `minMember was raised from ${raise.from} to ${minMember}` };
}

function byDisruption(disruption: OpenDisruption, transition: Transition): Explanation {
  return {
    cause: disruption.loss.cause,
    isWarning: true,
    disruption,
    isGuess: hadEnded(disruption, transition),
  };
}

function cleanUpAfterSuccess(transition: Transition): Explanation {
  const cause = shownCause(transition) ?? {
    reason: 'MembersSucceeded',
    message: 'its pods are cleaned up after a success',
  };
  return { cause, isWarning: false };
}

function explainStepBack(transition: Transition, state: GangState, assessment: Assessment): Explanation {
  const { dialect, before, after } = changeOf(transition);
  if (isReopening(dialect, before.phase))
    return { cause: shownCause(transition) ?? NO_EVIDENCE, isWarning: false };

  const disruption = disruptionBehind(transition, state);
  if (disruption?.loss.followsSuccess && !disruption.report)
    return { ...cleanUpAfterSuccess(transition), disruption };
  const wasDown =
    disruption !== undefined && !hadEnded(disruption, transition) && assessment.outcome !== 'Succeeded';
  if (!wasDown && (state.succeededUntil ?? -1) >= transition.at) return cleanUpAfterSuccess(transition);
  if (disruption !== undefined) return byDisruption(disruption, transition);

  // If the gang ran, it had absorbed every loss.
  const hasKeptQuorum = wasRunning(state, transition) && roleOf(dialect, before.phase) === 'running';
  if (hasKeptQuorum && assessment.successes > assessment.counts.succeeded)
    return { ...cleanUpAfterSuccess(transition), isGuess: true };
  const cause =
    raisedMinMember(transition, assessment) ??
    (hasKeptQuorum ? undefined : recentCause(transition, assessment));
  if (cause !== undefined) return { cause, isWarning: true };
  const shown = assessment.counts.running >= quorumOf(after) ? undefined : shownCause(transition);
  return { cause: shown ?? NO_EVIDENCE, isWarning: true, isGuess: true };
}

function explainFailure(transition: Transition, state: GangState, assessment: Assessment): Explanation {
  const disruption = disruptionBehind(transition, state);
  if (disruption !== undefined) return byDisruption(disruption, transition);
  const hasKeptQuorum = wasRunning(state, transition);
  const failed = causeAmong(assessment.pods.filter(hasFailed));
  const cause = failed ?? (hasKeptQuorum ? undefined : recentCause(transition, assessment)) ?? NO_EVIDENCE;
  return { cause, isWarning: true, isGuess: hasKeptQuorum || failed === undefined };
}

export function explainTransition(
  transition: Transition,
  state: GangState,
  assessment: Assessment,
): Explanation {
  const { dialect, before, after } = changeOf(transition);
  const { podGroup, members } = assessment;
  const isBack = isStepBack(dialect, before.phase, after.phase);
  const { outcome } = assess({ podGroup: { ...podGroup, state: after }, members, evidence: {} });
  const isFailure = outcome === 'Failed' || (roleOf(dialect, after.phase) === 'failed' && outcome === null);

  const stated = statedReasonOf(transition);
  if (stated !== undefined) return { cause: statedCause(stated), isWarning: isBack || isFailure };
  if (isBack) return explainStepBack(transition, state, assessment);
  if (isFailure) return explainFailure(transition, state, assessment);
  const cause = { reason: reasonOfPhase(dialect, after.phase), message: describeMembers(after) };
  // The phase may count a failure that the pods' watch has not shown yet.
  return { cause, isWarning: false, isGuess: after.failed > before.failed && !members.some(hasFailed) };
}
