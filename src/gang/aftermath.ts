// A job that ends, is suspended or is cancelled has its pods deleted with no mark. Only what goes on around such a
// deletion tells it from one that nobody wanted.
import { MINUTE, SECOND } from '../common/duration.ts';
import { latest, wholeSeconds } from '../common/time.ts';
import type { Census } from './census.ts';
import { isGone, type Member } from './member.ts';
import { isSpecificReason } from './pod/termination.ts';
import { isOnlyStarved } from './quorum.ts';

/** A pod that comes this soon after the last one went shows that the gang was not meant to stop. */
const PROMPT_REPLACEMENT_MS = 2 * SECOND;
/** A controller whose job has ended on its launcher deletes the workers within this time. */
const CLEAN_UP_MS = MINUTE;

export interface Aftermath {
  /** Whether a member had just succeeded, as a launcher does before its workers are deleted. */
  readonly followsSuccess: boolean;
  /** Whether members that ran until the loss have not been deleted. */
  readonly hasSurvivors: boolean;
  /** Whether a new pod came as the old ones went. */
  readonly hasReplacement: boolean;
  /** When a member was last deleted, and when one last stopped or went. */
  readonly lastDeletionAt: number;
  readonly lastChangeAt: number;
}

function followsSuccess(members: readonly Member[], lostAt: number): boolean {
  const successes = members
    .filter(({ state }) => state === 'succeeded')
    .map(({ since }) => wholeSeconds(since));
  const succeededAt = latest(successes.filter((at) => at <= lostAt && at >= lostAt - CLEAN_UP_MS));
  if (succeededAt === undefined) return false;
  return !members.some(({ startedAt = 0 }) => wholeSeconds(startedAt) > succeededAt && startedAt <= lostAt);
}

/** `ran` are the members that ran until `lostAt`, and `lost` are those that have been lost since. */
export function aftermathOf(
  { members, live, shortfall }: Census,
  lostAt: number,
  lost: readonly Member[],
  ran: readonly Member[],
): Aftermath {
  const lastChangeAt = latest(lost.map(({ goneAt, changedAt }) => goneAt ?? changedAt)) ?? lostAt;
  // In a long teardown, members fail for want of their peers before their own turn comes.
  const deletions = lost.map(({ termination, goneAt, changedAt }) =>
    isSpecificReason(termination) ? goneAt : changedAt,
  );
  const areStillGoing = lost.some((member) => member.isDeleted && !isGone(member));
  const isPrompt = ({ createdAt = 0 }: Member) =>
    createdAt >= lostAt && (areStillGoing || createdAt <= lastChangeAt + PROMPT_REPLACEMENT_MS);
  const old = new Set(ran);
  return {
    followsSuccess: followsSuccess(members, lostAt),
    // Spark also deletes executors that it does not need, and may starve when it later asks for more.
    hasSurvivors: !isOnlyStarved(shortfall) && ran.some((member) => !member.isDeleted && !isGone(member)),
    hasReplacement: live.some((member) => !old.has(member) && isPrompt(member)),
    lastDeletionAt: latest(deletions) ?? lostAt,
    lastChangeAt,
  };
}
