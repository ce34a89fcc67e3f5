// What there is to say about a disruption at one look.
import { MINUTE } from '../common/duration.ts';
import { type Cause, isPlannedDrain } from '../gang/causes/cause.ts';
import { REVISION_MS } from '../gang/causes/fault.ts';
import { countedResources } from '../gang/counted-resources.ts';
import { isClusterDisruption } from '../gang/pod/termination.ts';
import type { GangRecord } from './record.ts';
import { type GangLook, type GangState, infoOf, type OpenDisruption, type Report } from './state.ts';
import { MAX_LAG_MS } from './timing.ts';
import { willTell } from './transition-cause.ts';

/** A job that fails for good by itself is no reason to wake anyone, and neither is a planned drain. */
export function isAlarming(cause: Cause, goesOn: boolean): boolean {
  return !isPlannedDrain(cause) && (goesOn || isClusterDisruption(cause.member?.termination));
}

/** The signs get rarer, and a log that loses the end still has nine tenths of the time. */
function isSignDue({ at }: OpenDisruption, { toldAt }: Report, now: number): boolean {
  return now - toldAt >= Math.max(MINUTE, (now - at) / 10);
}

/** A change of one of these is a revision. The rest of a message changes as more members fall. */
function summaryOf({ reason, member, fault }: Cause): string {
  return [reason, member?.name, fault?.category, fault?.suspectNode].join();
}

/** Adds to `records`. */
export function reportDisruption(
  open: OpenDisruption,
  state: GangState,
  look: GangLook,
  records: GangRecord[],
): Report {
  const { assessment, now, sync, settings, isLast } = look;
  const { at, end, loss, overSince, unseenMs = 0 } = open;
  const { id } = loss;
  const exists = !assessment.podGroup.isBeingDeleted && end?.isRecovered !== false;
  const gang = exists ? infoOf(assessment.podGroup) : open.gang;
  const uid = gang.uid ?? '';

  const eventRecordedFor = willTell(state, open) ? (open.gang.uid ?? '') : undefined;
  const known = open.report ?? {
    cause: loss.cause,
    accountedUntil: at,
    toldAt: now,
    isFinal: false,
    eventRecordedFor,
  };
  const { cause: former, accountedUntil } = known;
  const isRevision = summaryOf(former) !== summaryOf(loss.cause);
  const cause = isRevision ? loss.cause : former;
  let next: Report = isRevision
    ? { ...known, cause, isRevised: true, hasAlarmed: false, eventRecordedFor: undefined }
    : known;
  // Time is not counted while the gang may have ended or recovered unseen. It is added later if it has not.
  const downUntil = end?.at ?? Math.max(overSince ?? sync?.lastSyncAt ?? 0, accountedUntil);
  const requests = countedResources(loss.requests, settings.resource);
  const { isRevised } = next;
  const setbacks = state.setbacks.slice(-settings.flapCount);
  const disruption = { id, at, gang: open.gang, cause, isRevised, requests, downUntil, unseenMs, setbacks };
  if (open.report === undefined) records.push({ kind: 'disruption', gang, disruption });
  if (isRevision) records.push({ kind: 'revision', gang, disruption, former });

  if (!next.hasAlarmed && isAlarming(cause, end?.isRecovered ?? overSince === undefined)) {
    records.push({ kind: 'alarm', gang, at, cause });
    next = { ...next, hasAlarmed: true };
  }
  if (exists && next.eventRecordedFor !== uid) {
    records.push({ kind: 'quorum-lost', gang, id, cause, isOver: open.isClosed === true });
    next = { ...next, eventRecordedFor: uid };
  }
  if (downUntil > accountedUntil) {
    records.push({ kind: 'downtime', gang, disruption, ms: downUntil - accountedUntil });
    next = { ...next, accountedUntil: downUntil };
  }
  if (isLast || now >= at + REVISION_MS + MAX_LAG_MS) {
    const downMs = downUntil - at - unseenMs;
    const ms = downMs - (next.categorisedMs ?? 0);
    const isFirst = next.categorisedMs === undefined;
    if (isFirst || ms > 0) records.push({ kind: 'categorised', gang, disruption, ms, isFirst });
    next = { ...next, isFinal: true, categorisedMs: Math.max(downMs, next.categorisedMs ?? 0) };
  }
  if (open.isClosed) return next;
  if (end !== undefined) {
    records.push({ kind: 'recovery', gang, disruption, ...end });
  } else if (isLast || isSignDue(open, next, now)) {
    records.push({ kind: 'still-down', gang, disruption });
    next = { ...next, toldAt: now };
  }
  return next;
}
