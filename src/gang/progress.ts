// How far a gang is from what `wait` waits for.
import { isReservedWord } from '../model/stored-reason.ts';
import type { Assessment } from './assess.ts';
import { type Cause, NO_EVIDENCE } from './causes/cause.ts';
import { failureBesideSuccess } from './causes/failure-beside-success.ts';
import { isUnplaced } from './member.ts';
import { describeParts } from './quorum.ts';

export type Goal = 'running' | 'succeeded';

export interface Progress {
  readonly state: 'met' | 'failed' | 'waiting';
  /** "3/8 running; worker-5: ImagePullBackOff". */
  readonly text: string;
}

const joined = (parts: readonly (string | false | undefined)[]) => parts.filter(Boolean).join('; ');

function describeTally(
  goal: Goal,
  { requirements: { members }, counts: { running }, successes }: Assessment,
): string {
  return goal === 'running'
    ? `${running}/${members} running${successes === 0 ? '' : `, ${successes} succeeded`}`
    : `${successes}/${members} succeeded${running === 0 ? '' : `, ${running} running`}`;
}

/** The reason of a phase only repeats the tally. */
function describeCause(cause: Cause | undefined): string | undefined {
  if (cause === undefined || cause.message.includes(`: ${cause.reason}`)) return cause?.message;
  const isOfPhase =
    !cause.isStated && isReservedWord(cause.reason) && /^\d+ of \d+ members/.test(cause.message);
  return isOfPhase ? undefined : `${cause.reason}: ${cause.message}`;
}

export function progressTo(goal: Goal, assessment: Assessment): Progress {
  const { outcome, stage, cause, shortfall, live } = assessment;
  if (outcome === 'Failed') {
    const { reason, message } = cause ?? NO_EVIDENCE;
    return { state: 'failed', text: `${reason}: ${message}` };
  }
  const tally = describeTally(goal, assessment);
  if (outcome === 'Succeeded')
    return { state: 'met', text: joined([tally, failureBesideSuccess(assessment)?.message]) };
  if (goal === 'running' && stage === 'Running') return { state: 'met', text: tally };

  const unplaced = live.filter(isUnplaced).length;
  const missing = assessment.requirements.members - live.length - assessment.successes;
  const text = joined([
    tally,
    shortfall && describeParts(shortfall),
    Boolean(shortfall?.starvedOf.length) && 'what runs is less than minResources',
    unplaced > 0 && `${unplaced} not placed`,
    missing > 0 && `${missing} missing`,
    describeCause(cause),
  ]);
  return { state: 'waiting', text };
}
