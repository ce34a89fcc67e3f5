// An observer goes on from what an earlier one stored, and catches up on what happened in between.
import { earliest } from '../common/time.ts';
import type { Assessment } from '../gang/assess.ts';
import { priorityOfCause } from '../gang/causes/blame.ts';
import { type Cause, NO_EVIDENCE } from '../gang/causes/cause.ts';
import { REVISION_MS } from '../gang/causes/fault.ts';
import { lastNeededMember, shortSince } from '../gang/census.ts';
import type { Loss } from '../gang/loss.ts';
import { countsForQuorum, requestsOfAll } from '../gang/member.ts';
import { isTrue, REGRESSED } from '../model/conditions.ts';
import { isGuarded } from '../model/dialect.ts';
import { isStepBack, phaseWithRole, roleOf } from '../model/phase.ts';
import type { PodGroup } from '../model/pod-group.ts';
import type { Resources } from '../model/resources.ts';
import { looksOver } from './disruption.ts';
import { notePodGroup } from './phase-history.ts';
import type { Disruption, GangRecord } from './record.ts';
import {
  type GangLook,
  type GangState,
  infoOf,
  type Look,
  type OpenDisruption,
  openDisruption,
  type Step,
} from './state.ts';
import { LOSS_SETTLE_MS, MAX_LAG_MS } from './timing.ts';

/** A loss whose pods are no longer there to be asked. */
function lossOf(id: string, lostAt: number, cause: Cause, requests: Resources): Loss {
  const times = { lostAt, changedAt: lostAt, lastDeletionAt: lostAt, lastChangeAt: lostAt };
  const signs = { isPlainDeletion: false, followsSuccess: false, hasSurvivors: false, hasReplacement: false };
  return { id, cause, priority: priorityOfCause(cause), requests, brokeQuorum: true, ...times, ...signs };
}

/** The time from which the objects show, with no break, that a gang lacked its quorum. */
export function knownDownSince(assessment: Assessment, id: string): number | undefined {
  const { podGroup, shortfall, loss } = assessment;
  if (shortfall === undefined) return lastNeededMember(assessment)?.createdAt;
  if (loss?.id === id) return loss.lostAt;
  const role = roleOf(podGroup.dialect, podGroup.state.phase);
  return earliest([shortSince(assessment), role && role !== 'running' ? podGroup.changedAt : undefined]);
}

/** For an open disruption of which nothing more can be learnt. */
export function endUnseen(disruption: Disruption): GangRecord {
  const { gang, downUntil: at } = disruption;
  return { kind: 'recovery', gang, disruption, at, isRecovered: false, isLowerBound: true };
}

/** Whether the gang has had its quorum since, and lost it again. */
function hasNewerLoss({ loss }: Assessment, { id, downUntil }: Disruption): boolean {
  return loss?.brokeQuorum === true && loss.id !== id && loss.lostAt > downUntil + MAX_LAG_MS;
}

/** Takes over an open disruption from the store. The gang has been seen without its quorum from `seenDownFrom` on. */
export function adopt(state: GangState, stored: Disruption, look: GangLook, seenDownFrom: number): Step {
  const { assessment, now, settings, seenUntil = 0 } = look;
  const { id, at, gang, cause, requests, isRevised } = stored;
  const downUntil = Math.max(stored.downUntil, seenUntil);
  const { podGroup, shortfall } = assessment;
  const isSameJob = podGroup.owner === gang.owner && podGroup.ownerUid === gang.ownerUid;
  const isOver = shortfall !== undefined && looksOver(assessment);
  const downSince = Math.min(knownDownSince(assessment, id) ?? now, seenDownFrom);
  const isTooLate = downSince >= at + settings.recoveryTimeout;
  if (!isSameJob || isOver || isTooLate || hasNewerLoss(assessment, stored) || openDisruption(state))
    return { state, records: [endUnseen(stored)] };

  // Objects' times are whole seconds, so a shorter gap is none.
  const gapMs = downSince - downUntil > LOSS_SETTLE_MS ? downSince - downUntil : 0;
  const open: OpenDisruption = {
    gang,
    at,
    seenAt: at,
    loss: lossOf(id, at, cause, requests),
    unseenMs: stored.unseenMs + gapMs,
    isSettled: true,
    // The metrics of the earlier observer may have counted the time until now.
    report: {
      cause,
      isRevised,
      accountedUntil: now,
      toldAt: now,
      isFinal: now >= at + REVISION_MS,
      categorisedMs: now - at - stored.unseenMs - gapMs,
      hasAlarmed: true,
      eventRecordedFor: gang.uid ?? '',
    },
  };
  const recordedCause = {
    reason: cause.reason,
    message: cause.message,
    fault: cause.fault,
    at: now,
    isDisruption: true,
  };
  return { state: { ...state, disruptions: [...state.disruptions, open], recordedCause }, records: [] };
}

/** Whether the gang's objects show that it has run, though it is short now. */
function hasRun({ podGroup, loss, live }: Assessment, before: number): boolean {
  if (loss?.brokeQuorum || isTrue(podGroup.state.conditions, REGRESSED)) return true;
  const role = roleOf(podGroup.dialect, podGroup.state.phase);
  const hasLeftRunning = role === 'running' || podGroup.changedAt >= before;
  return hasLeftRunning && live.some((member) => countsForQuorum(member) && (member.startedAt ?? 0) < before);
}

/** A loss since `from`, by its pod, or else by the replacement or the step back that followed it. */
function lossSince(assessment: Assessment, from: number): Loss | undefined {
  const { podGroup, loss, live, shortfall } = assessment;
  if (shortfall === undefined || !hasRun(assessment, from)) return undefined;
  if (loss !== undefined) return loss.brokeQuorum && loss.lostAt >= from ? loss : undefined;
  const lostAt = knownDownSince(assessment, '');
  if (lostAt === undefined || lostAt < from || live.length === 0 || assessment.successes > 0)
    return undefined;
  return lossOf(`${podGroup.uid}/${lostAt}`, lostAt, NO_EVIDENCE, requestsOfAll(live));
}

/** Reports the phase that a PodGroup has come to since `from`, where the one before is known. */
function withMissedPhase(
  state: GangState,
  podGroup: PodGroup,
  hasRunBefore: boolean,
  from: number,
  now: number,
) {
  const { dialect, createdAt = 0, changedAt } = podGroup;
  if (!isGuarded(dialect) || changedAt < from || state.history === undefined) return state;
  const phase = createdAt < from ? phaseWithRole(dialect, 'running') : undefined;
  if (phase !== undefined && !(hasRunBefore && isStepBack(dialect, phase, podGroup.state.phase)))
    return state;
  const history = { ...state.history, state: { ...podGroup.state, phase } };
  const version = {
    podGroup,
    resourceVersion: String(changedAt),
    isWatched: false,
    at: changedAt,
    seenAt: now,
  };
  return notePodGroup({ ...state, history }, version);
}

/** At a gang's first look. What began before the earlier observer stopped was that one's to report. */
export function catchUp(state: GangState, { assessment, seenUntil, now }: Look): Step {
  if (!state.existedAtStartup || assessment === undefined || seenUntil === undefined)
    return { state, records: [] };
  const { podGroup } = assessment;
  const withPhase = withMissedPhase(state, podGroup, hasRun(assessment, seenUntil), seenUntil, now);
  // It had not yet reported the losses of its last seconds.
  const from = seenUntil - MAX_LAG_MS - LOSS_SETTLE_MS;
  const loss = openDisruption(state) ? undefined : lossSince(assessment, from);
  if (loss === undefined) return { state: withPhase, records: [] };
  const at = Math.min(loss.lostAt, now);
  const end = looksOver(assessment) ? { at, isRecovered: false, isLowerBound: true } : undefined;
  const open = { gang: infoOf(podGroup), at, seenAt: now, loss, end };
  return { state: { ...withPhase, disruptions: [...state.disruptions, open] }, records: [] };
}
