// Decides which lost quorums are disruptions, and reports those from their start to their end.
import type { Assessment } from '../gang/assess.ts';
import { isPlannedDrain } from '../gang/causes/cause.ts';
import { countedResources } from '../gang/counted-resources.ts';
import { isUnwanted } from '../gang/loss.ts';
import { isClusterDisruption } from '../gang/pod/termination.ts';
import { isOverPhase } from '../model/phase.ts';
import type { GangRecord } from './record.ts';
import {
  type GangState,
  infoOf,
  type Look,
  type OpenDisruption,
  type Report,
  type Settings,
  type Step,
  type SyncState,
} from './state.ts';
import {
  ACCOUNTING_MS,
  LOSS_SETTLE_MS,
  MAX_LAG_MS,
  REPLACEMENT_WAIT_MS,
  RESTART_WAIT_MS,
  STALE_WAIT_MS,
} from './timing.ts';
import { willTell } from './transition-cause.ts';

type GangLook = Look & { readonly assessment: Assessment };

/** A teardown is judged when its last pod has been deleted. */
function settlesFrom({ loss, end, seenAt }: OpenDisruption): number {
  return loss.isPlainDeletion && end === undefined ? Math.max(seenAt, loss.lastDeletionAt) : seenAt;
}

function settle(open: OpenDisruption, { now, sync, isLast }: Look): OpenDisruption {
  const waitMs = sync === undefined ? STALE_WAIT_MS : LOSS_SETTLE_MS;
  return isLast || now >= settlesFrom(open) + waitMs ? { ...open, isSettled: true } : open;
}

/** Pods that were only deleted make a disruption if the gang goes on, with its PodGroup or with a new one. */
function isDisruption(
  { loss, isRestarted, end }: OpenDisruption,
  { assessment, sync, now }: GangLook,
): boolean {
  if (!loss.isPlainDeletion) return true;
  if (isRestarted) return !loss.followsSuccess;
  if (assessment.podGroup.isBeingDeleted || end?.isRecovered === false) return false;
  if (end !== undefined) return isUnwanted(loss) || end.at - loss.lastChangeAt <= LOSS_SETTLE_MS;
  // The watch may have stalled in the middle of a teardown.
  const isQuiet = sync !== undefined && now >= loss.lastDeletionAt + MAX_LAG_MS;
  return loss.hasReplacement || (isUnwanted(loss) && isQuiet);
}

function looksOver({ podGroup, counts, outcome }: Assessment): boolean {
  if (podGroup.isBeingDeleted) return true;
  return counts.waiting === 0 && (outcome !== null || isOverPhase(podGroup.dialect, podGroup.state.phase));
}

/** A gang that ended during a gap in the watch was down until the last sign that we have of it, and not until now. */
function endedAt({ at, report }: OpenDisruption, { assessment, now }: GangLook, sync: SyncState): number {
  const knownUntil = report?.accountedUntil ?? at;
  return sync.since > knownUntil ? Math.min(Math.max(knownUntil, assessment.podGroup.changedAt), now) : now;
}

/** Ends it as not recovered when the gang has ended, or the time is up. */
function giveUp(known: OpenDisruption, look: GangLook, isReported: boolean): OpenDisruption {
  const { assessment, sync, now, settings } = look;
  if (known.end !== undefined || sync === undefined) return known;
  const overSince = looksOver(assessment) ? (known.overSince ?? endedAt(known, look, sync)) : undefined;
  const open = { ...known, overSince };
  const deadline = open.at + settings.recoveryTimeout;
  const ended = { ...open, end: { at: Math.min(open.overSince ?? now, deadline), isRecovered: false } };
  if (now >= deadline) return ended;

  const isOrdinaryEnd = open.isSettled && !isReported;
  if (open.overSince === undefined && !isOrdinaryEnd) return open;
  const quietMs = now - Math.max(open.overSince ?? open.at, open.loss.lastChangeAt);
  if (!assessment.podGroup.isBeingDeleted && !isOrdinaryEnd)
    return quietMs >= REPLACEMENT_WAIT_MS ? ended : open;
  // A controller that restarts a job waits until the old pods have gone.
  return quietMs >= RESTART_WAIT_MS && assessment.counts.leaving === 0 ? ended : open;
}

/** A job that fails for good by itself is no reason to wake anyone, and neither is a planned drain. */
function isAlarming({ overSince, end, loss: { cause } }: OpenDisruption): boolean {
  if (isPlannedDrain(cause)) return false;
  return isClusterDisruption(cause.member?.termination) || (end?.isRecovered ?? overSince === undefined);
}

/** For one that was resumed, an earlier observer has accounted for the time until now, and written the Event. */
function firstReport(open: OpenDisruption, state: GangState, now: number): Report {
  const { loss, at, gang, isResumed } = open;
  const eventRecordedFor = isResumed || willTell(state, open) ? (gang.uid ?? '') : undefined;
  return { cause: loss.cause, accountedUntil: isResumed ? now : at, eventRecordedFor };
}

/** Adds to `records` what there is to say about a disruption. */
function report(open: OpenDisruption, state: GangState, look: GangLook, records: GangRecord[]): Report {
  const { assessment, now, sync, settings } = look;
  const { at, end, loss, isResumed = false } = open;
  const { id, cause } = loss;
  const exists = !assessment.podGroup.isBeingDeleted && end?.isRecovered !== false;
  const gang = exists ? infoOf(assessment.podGroup) : open.gang;
  const uid = gang.uid ?? '';

  const known = open.report ?? firstReport(open, state, now);
  const former = known.cause;
  const isRevision = former.reason !== cause.reason || former.member?.name !== cause.member?.name;
  let next: Report = isRevision ? { cause, accountedUntil: known.accountedUntil, isRevised: true } : known;
  const requests = countedResources(loss.requests, settings.resource);
  const disruption = { id, at, gang: open.gang, cause, isRevised: next.isRevised, requests };
  if (open.report === undefined) records.push({ kind: 'disruption', gang, disruption, isResumed });
  if (isRevision) records.push({ kind: 'revision', gang, disruption, former });

  if (!next.hasAlarmed && isAlarming(open)) {
    records.push({ kind: 'alarm', gang, at, cause });
    next = { ...next, hasAlarmed: true };
  }
  if (exists && next.eventRecordedFor !== uid) {
    records.push({ kind: 'quorum-lost', gang, cause });
    next = { ...next, eventRecordedFor: uid };
  }
  // Time is not counted while the gang may have ended or recovered unseen. It is added later if it has not.
  const until = end?.at ?? open.overSince ?? sync?.lastSyncAt ?? 0;
  if (until > next.accountedUntil) {
    records.push({ kind: 'downtime', gang, disruption, ms: until - next.accountedUntil });
    next = { ...next, accountedUntil: until };
  }
  if (end !== undefined) records.push({ kind: 'recovery', gang, disruption, ...end });
  return next;
}

export function advanceDisruptions(state: GangState, look: Look): Step {
  const { assessment, now } = look;
  if (assessment === undefined) return { state, records: [] };
  const gangLook = { ...look, assessment };
  const records: GangRecord[] = [];
  // A step back may be seen this long after the end of the loss that caused it, and then waits for its own evidence.
  const isNeeded = ({ isClosed, end }: OpenDisruption) =>
    !isClosed || state.pendingTransitions.length > 0 || now - (end?.at ?? now) <= 2 * MAX_LAG_MS;
  const disruptions = state.disruptions.filter(isNeeded).map((known) => {
    if (known.isClosed) return known;
    const settled = settle(known, look);
    const isReported =
      settled.report !== undefined || (settled.isSettled === true && isDisruption(settled, gangLook));
    const open = giveUp(settled, gangLook, isReported);
    const isClosed = open.isSettled && open.end !== undefined;
    return { ...open, isClosed, report: isReported ? report(open, state, gangLook, records) : undefined };
  });
  return { state: { ...state, disruptions }, records };
}

/** The times at which a disruption needs a look, given that of the last one. */
export function disruptionDueTimes(open: OpenDisruption, lookedAt: number, settings: Settings): number[] {
  if (!open.isSettled) return [settlesFrom(open) + LOSS_SETTLE_MS];
  const times = [
    lookedAt + ACCOUNTING_MS,
    open.loss.lastDeletionAt + MAX_LAG_MS,
    open.at + settings.recoveryTimeout,
  ];
  return times.filter((time) => time > lookedAt);
}
