// Decides which lost quorums are disruptions, and reports those from their start to their end.
import type { Assessment } from '../gang/assess.ts';
import { explainLoss } from '../gang/causes/fault.ts';
import { isUnwanted } from '../gang/loss.ts';
import { isOverPhase } from '../model/phase.ts';
import type { GangRecord } from './record.ts';
import { reportDisruption } from './report.ts';
import {
  type GangLook,
  type GangState,
  type Look,
  type OpenDisruption,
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

export function looksOver({ podGroup, counts, outcome }: Assessment): boolean {
  if (podGroup.isBeingDeleted) return true;
  return counts.waiting === 0 && (outcome !== null || isOverPhase(podGroup.dialect, podGroup.state.phase));
}

/** A gang that ended during a gap in the watch was down until the last sign that we have of it, and not until now. */
function withOverSince(open: OpenDisruption, { assessment, now }: GangLook, sync: SyncState): OpenDisruption {
  if (!looksOver(assessment)) return { ...open, overSince: undefined, isOverUnseen: false };
  if (open.overSince !== undefined) return open;
  const knownUntil = open.report?.accountedUntil ?? open.at;
  const isOverUnseen = sync.since > knownUntil;
  return { ...open, overSince: isOverUnseen ? knownUntil : now, isOverUnseen };
}

/** Ends it as not recovered when the gang has ended, or the time is up. */
function giveUp(known: OpenDisruption, look: GangLook, isReported: boolean): OpenDisruption {
  const { assessment, sync, now, settings } = look;
  if (known.end !== undefined || sync === undefined) return known;
  const open = withOverSince(known, look, sync);
  const deadline = open.at + settings.recoveryTimeout;
  const at = Math.min(open.overSince ?? now, deadline);
  const ended = {
    ...open,
    end: { at, isRecovered: false, isLowerBound: open.isOverUnseen || at === deadline },
  };
  if (now >= deadline) return ended;

  const isOrdinaryEnd = open.isSettled && !isReported;
  if (open.overSince === undefined && !isOrdinaryEnd) return open;
  const quietMs = now - Math.max(open.overSince ?? open.at, open.loss.lastChangeAt);
  if (!assessment.podGroup.isBeingDeleted && !isOrdinaryEnd)
    return quietMs >= REPLACEMENT_WAIT_MS ? ended : open;
  // A controller that restarts a job waits until the old pods have gone.
  return quietMs >= RESTART_WAIT_MS && assessment.counts.leaving === 0 ? ended : open;
}

/** A node may speak up minutes after the loss, when the gang already runs again. */
function withLatestSignals(open: OpenDisruption, { assessment }: GangLook): OpenDisruption {
  const { loss, report } = open;
  if (report?.isFinal) return { ...open, loss: { ...loss, cause: report.cause, scene: undefined } };
  return loss.scene
    ? { ...open, loss: { ...loss, cause: explainLoss(loss.scene, assessment.evidence) } }
    : open;
}

export function advanceDisruptions(state: GangState, look: Look): Step {
  const { assessment, now } = look;
  if (assessment === undefined) return { state, records: [] };
  const gangLook = { ...look, assessment };
  const records: GangRecord[] = [];
  // A step back may be seen this long after the end of the loss that caused it, and then waits for its own evidence.
  const isNeeded = ({ isClosed, end, report }: OpenDisruption) =>
    !isClosed ||
    report?.isFinal === false ||
    state.pendingTransitions.length > 0 ||
    now - (end?.at ?? now) <= 2 * MAX_LAG_MS;
  const disruptions = state.disruptions.filter(isNeeded).map((known) => {
    if (known.isClosed && known.report?.isFinal !== false) return known;
    const settled = settle(withLatestSignals(known, gangLook), look);
    const isReported =
      settled.report !== undefined || (settled.isSettled === true && isDisruption(settled, gangLook));
    const open = giveUp(settled, gangLook, isReported);
    const isClosed = open.isSettled && open.end !== undefined;
    return {
      ...open,
      isClosed,
      report: isReported ? reportDisruption(open, state, gangLook, records) : undefined,
    };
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
