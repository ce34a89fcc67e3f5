// The tracker: it turns assessments of a gang over time into records. It does no I/O and reads no clock.
import { earliest } from '../common/time.ts';
import { deletedSuccessesAmong } from '../gang/census.ts';
import type { RecordedCause } from '../gang/gang.ts';
import { dialectNamed } from '../model/dialects/index.ts';
import { roleOf } from '../model/phase.ts';
import { advanceDisruptions, disruptionDueTimes } from './disruption.ts';
import { findingDueTimes, trackFindings } from './findings.ts';
import type { GangRecord } from './record.ts';
import { catchUp } from './resume.ts';
import { followStage } from './stage.ts';
import { type GangState, infoOf, type Look, type Settings, type Step } from './state.ts';
import { EVENT_RENEWAL_MS, TRANSITION_SETTLE_MS } from './timing.ts';
import { reportTransitions } from './transition.ts';

function renewsSuccessesAt({ recordedSuccesses, last }: GangState): number | undefined {
  return recordedSuccesses && last?.exists && !last.isDone
    ? recordedSuccesses.at + EVENT_RENEWAL_MS
    : undefined;
}

/** Successes count for the quorum after their pods are deleted, and `status` has no other way to know of them. */
function recordSuccesses(state: GangState, { assessment, now }: Look): Step {
  if (assessment === undefined || assessment.podGroup.isBeingDeleted) return { state, records: [] };
  const byTask = deletedSuccessesAmong(assessment.members);
  const isKnown = JSON.stringify(byTask) === JSON.stringify(state.recordedSuccesses?.byTask ?? {});
  if (isKnown && now < (renewsSuccessesAt(state) ?? Number.POSITIVE_INFINITY)) return { state, records: [] };
  const record = { kind: 'successes-deleted', gang: infoOf(assessment.podGroup), byTask } as const;
  return { state: { ...state, recordedSuccesses: { byTask, at: now } }, records: [record] };
}

/** What a reader of the gang's Events takes for its cause, after those of one more record. */
function afterEvent(
  known: RecordedCause | undefined,
  record: GangRecord,
  at: number,
): RecordedCause | undefined {
  if (record.kind === 'recovery' && record.isRecovered) return undefined;
  if (record.kind !== 'quorum-lost' && record.kind !== 'transition') return known;
  if (record.kind === 'quorum-lost' && record.isOver) return known;
  const { reason, message, fault } = record.cause;
  if (record.kind === 'quorum-lost' || record.isDisruption)
    return { reason, message, fault, at, isDisruption: true };
  if (known?.isDisruption) return known;
  if (record.isWarning) return { reason, message, fault, at, isDisruption: false };
  return roleOf(dialectNamed(record.gang.dialect), record.to) === 'running' ? undefined : known;
}

/** What has become of a gang since the last look, and what there is to report. `now` must never go back. */
export function lookAt(known: GangState, look: Look): Step {
  const { assessment, sync, now } = look;
  // Half a list says nothing about a gang.
  if (known.existedAtStartup && sync === undefined) return reportTransitions(known, look);

  let state = assessment ? followStage(known, assessment, now) : known;
  const records: GangRecord[] = [];
  for (const part of [catchUp, advanceDisruptions, reportTransitions, recordSuccesses, trackFindings]) {
    const step = part(state, look);
    state = step.state;
    records.push(...step.records);
  }
  const own = records.filter(({ gang }) => gang.uid === state.last?.gang.uid);
  const recordedCause = own.reduce((cause, record) => afterEvent(cause, record, now), state.recordedCause);
  return { state: { ...state, recordedCause, existedAtStartup: false }, records };
}

/** When time alone next changes something. Undefined for a gang at rest. */
export function nextLookAt(state: GangState, settings: Settings): number | undefined {
  const [transition] = state.pendingTransitions;
  return earliest([
    transition && transition.seenAt + TRANSITION_SETTLE_MS,
    ...state.disruptions.flatMap((open) => disruptionDueTimes(open, state.last?.at ?? 0, settings)),
    ...findingDueTimes(state, settings),
    renewsSuccessesAt(state),
  ]);
}
