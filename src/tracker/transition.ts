import type { Assessment } from '../gang/assess.ts';
import { isPlannedDrain } from '../gang/causes/cause.ts';
import { isUnwanted } from '../gang/loss.ts';
import { isClusterDisruption } from '../gang/pod/termination.ts';
import { isStepBack, roleOf } from '../model/phase.ts';
import { brokenEdgeRule } from '../policy/verdict.ts';
import type { GangRecord, RecordOf } from './record.ts';
import type { GangState, Look, OpenDisruption, Step, Transition } from './state.ts';
import { MAX_LAG_MS, STALE_WAIT_MS, TRANSITION_SETTLE_MS } from './timing.ts';
import { changeOf, type Explanation, explainTransition } from './transition-cause.ts';

function recordOf(
  transition: Transition,
  { cause, isWarning, disruption }: Explanation,
  { policy }: Look,
): RecordOf<'transition'> {
  const { id, at, gang, history, seenInRelist } = transition;
  const change = changeOf(transition);
  // Across a relist we know neither when the change happened nor which edge it took.
  const timeSince = (start: number | undefined) =>
    seenInRelist || start === undefined ? undefined : Math.max(at - start, 0);
  const isStart = roleOf(change.dialect, change.after.phase) === 'running';
  return {
    kind: 'transition',
    id,
    at,
    gang,
    from: change.before.phase,
    to: change.after.phase,
    cause,
    isWarning,
    isDisruption: disruption?.report !== undefined && !disruption.end?.isRecovered,
    seenInRelist,
    brokenRule: seenInRelist ? undefined : brokenEdgeRule({ ...gang, ...change }, policy),
    phaseDurationMs: timeSince(history.enteredAt),
    startDurationMs: isStart ? timeSince(history.waitingSince) : undefined,
  };
}

/** Whether leaving the running phase is an alarm by itself. Where the pods showed a lost quorum, that decides. */
function isAlarming(
  transition: Transition,
  { cause, isWarning, disruption }: Explanation,
  { live }: Assessment,
): boolean {
  const { dialect, before, after } = changeOf(transition);
  if (
    !isWarning ||
    disruption !== undefined ||
    roleOf(dialect, before.phase) !== 'running' ||
    isPlannedDrain(cause)
  )
    return false;
  const termination = cause.member?.termination;
  // A job that fails by itself has not lost its quorum. One that fails because its pods were taken has.
  if (!isStepBack(dialect, before.phase, after.phase)) return isClusterDisruption(termination);
  return termination !== 'Deleted' || live.length > 0;
}

/** Whether it is not known yet if a lost quorum is a disruption. */
function isUndecided({ isSettled, report, loss, end, overSince }: OpenDisruption): boolean {
  return !isSettled || (report === undefined && isUnwanted(loss) && (end ?? overSince) === undefined);
}

/** Undefined while the transition still waits for its evidence. */
function recordsOf(transition: Transition, state: GangState, look: Look): GangRecord[] | undefined {
  const { assessment, now, sync, isLast } = look;
  const waitedMs = isLast ? Number.POSITIVE_INFINITY : now - transition.seenAt;
  if (assessment === undefined) return [];
  if (waitedMs < (sync === undefined ? STALE_WAIT_MS : TRANSITION_SETTLE_MS)) return undefined;
  const explanation = explainTransition(transition, state, assessment);
  if (explanation.isGuess && waitedMs < MAX_LAG_MS) return undefined;
  if (explanation.disruption && isUndecided(explanation.disruption) && waitedMs < STALE_WAIT_MS)
    return undefined;

  const record = recordOf(transition, explanation, look);
  const { at, gang, cause } = record;
  return isAlarming(transition, explanation, assessment)
    ? [record, { kind: 'alarm', at, gang, cause }]
    : [record];
}

/** Transitions are reported in their order, so one that waits holds up those behind it. */
export function reportTransitions(state: GangState, look: Look): Step {
  const records: GangRecord[] = [];
  let reportedCount = 0;
  for (const transition of state.pendingTransitions) {
    const reported = recordsOf(transition, state, look);
    if (reported === undefined) break;
    records.push(...reported);
    reportedCount++;
  }
  return { state: { ...state, pendingTransitions: state.pendingTransitions.slice(reportedCount) }, records };
}
