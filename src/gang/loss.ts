// Which lost member a gang misses, and whether that is more than the end of its job. It goes by the pods' own times,
// so it gives the same answer to a watch, a list and a dump.
import { MINUTE, SECOND } from '../common/duration.ts';
import { groupBy } from '../common/group-by.ts';
import { earliest, latest, wholeSeconds } from '../common/time.ts';
import { type PodGroupRef, podGroupKey } from '../model/ref.ts';
import { type Resources, sumResources } from '../model/resources.ts';
import { blame, firstLost, reasonPriority, stoppedAt } from './causes/blame.ts';
import { type Cause, memberCause } from './causes/cause.ts';
import { type Census, tallyOf } from './census.ts';
import { countsForQuorum, hasEnded, isGone, isLive, isLost, type Member } from './member.ts';
import { isSpecificReason } from './pod/termination.ts';
import { isNeededFor, lacksMembers } from './quorum.ts';

/** A controller replaces a pod within this time. A Job waits for 6 minutes at most. */
const REPLACEMENT_MS = 10 * MINUTE;
/** A pod that comes this soon after the last one went shows that the gang was not meant to stop. */
const PROMPT_REPLACEMENT_MS = 2 * SECOND;
/** A controller that restarts a job for one lost pod deletes the rest within this time. */
const TEARDOWN_MS = 5 * SECOND;
/** And one whose job has ended on its launcher, within this time. */
const CLEAN_UP_MS = MINUTE;

/** Plain data, which the tracker keeps. */
export interface Loss {
  readonly cause: Cause;
  /** The `reasonPriority` of the cause. */
  readonly priority: number;
  /** The same for every observer. A node is lost as a whole, and one pod can crash many times. */
  readonly id: string;
  /** When the quorum broke: by the pods' own times, and as exactly as the cache knows. */
  readonly lostAt: number;
  readonly changedAt: number;
  /** Whether the gang is known to have had its quorum until then. */
  readonly brokeQuorum: boolean;
  /** Of the members that ran until then. */
  readonly requests: Resources;
  /** Whether pods were only deleted, as they are when a job ends, is suspended or is cancelled. */
  readonly isPlainDeletion: boolean;
  /** Whether a member had just succeeded, as a launcher does before its workers are deleted. */
  readonly followsSuccess: boolean;
  /** Whether members that ran then have not been deleted, and whether a new one came as the old ones went. */
  readonly hasSurvivors: boolean;
  readonly hasReplacement: boolean;
  /** When a member was last deleted, and when one last stopped or went. */
  readonly lastDeletionAt: number;
  readonly lastChangeAt: number;
}

/** Goes back through the members' starts and stops until the gang has its quorum. Gives the stops of that second. */
function lossesThatBrokeQuorum(census: Census): Member[] {
  const tally = tallyOf(census, census.members.filter(countsForQuorum));
  const started = census.members.filter(
    (member) => member.startedAt !== undefined && (isLost(member) || countsForQuorum(member)),
  );
  const stops = groupBy(started.filter(isLost), stoppedAt);
  const starts = groupBy(started, ({ startedAt = 0 }) => wholeSeconds(startedAt));
  for (const second of [...new Set([...stops.keys(), ...starts.keys()])].sort((a, b) => b - a)) {
    const shortfall = tally.shortfall();
    const stopped = stops.get(second) ?? [];
    if (tally.addAll(stopped).shortfall() === undefined)
      return stopped.filter((member) => isNeededFor(shortfall, member));
    for (const member of starts.get(second) ?? []) tally.add(member, -1);
  }
  return [];
}

/** For a gang that never had its quorum, or whose lost pod has left no trace: those that are not made up for. */
function unreplacedLosses({ members, shortfall }: Census): Member[] {
  const newest = latest(members.filter(countsForQuorum).map(({ createdAt }) => createdAt)) ?? 0;
  const wasReplaced = (member: Member) =>
    isGone(member) && stoppedAt(member) <= newest && (member.createdAt ?? 0) < newest;
  return members.filter((member) => isLost(member) && isNeededFor(shortfall, member) && !wasReplaced(member));
}

/** A pod that ended long before the waiting ones were created had been made up for by one that has gone since. */
function isLongReplaced({ live, shortfall, lacksPods }: Census): (member: Member) => boolean {
  const waiting = live.filter((member) => member.state === 'waiting' && isNeededFor(shortfall, member));
  const waitingSince = lacksPods
    ? undefined
    : earliest(waiting.map(({ createdAt, since }) => createdAt ?? since));
  return (member) =>
    waitingSince !== undefined &&
    (hasEnded(member) || isGone(member)) &&
    stoppedAt(member) < waitingSince - REPLACEMENT_MS;
}

function followsSuccess(members: readonly Member[], lostAt: number): boolean {
  const successes = members.filter(
    ({ state, since }) => state === 'succeeded' && wholeSeconds(since) <= lostAt,
  );
  const succeededAt = latest(successes.map(({ since }) => since));
  if (succeededAt === undefined || succeededAt < lostAt - CLEAN_UP_MS) return false;
  return !members.some(({ startedAt = 0 }) => startedAt > succeededAt && startedAt <= lostAt);
}

function idOf(podGroup: PodGroupRef, { termination, node, lostAt, uid, name, restartCount }: Member): string {
  return termination === 'NodeLost'
    ? `${podGroupKey(podGroup)}/${node}/${lostAt ?? uid}`
    : `${uid ?? name}/${restartCount}`;
}

function describeLoss(
  { podGroup, members, live, shortfall }: Census,
  first: Member,
  brokeQuorum: boolean,
): Loss {
  const lostAt = stoppedAt(first);
  const lost = members.filter((member) => isLost(member) && stoppedAt(member) >= lostAt);
  const ran = [...lost, ...members.filter(({ state }) => state === 'running')].filter(
    ({ startedAt }) => startedAt !== undefined && wholeSeconds(startedAt) <= lostAt,
  );
  // Spark also deletes executors that it does not need, and may starve when it later asks for more.
  const isStarved = shortfall !== undefined && !lacksMembers(shortfall);
  const hasSurvivors = !isStarved && ran.some((member) => !member.isDeleted && !isGone(member));
  const isAfterSuccess = followsSuccess(members, lostAt);

  const isDeletion = !isSpecificReason(first.termination);
  const isLostSpare = (member: Member) =>
    isLost(member) &&
    isSpecificReason(member.termination) &&
    stoppedAt(member) < lostAt &&
    stoppedAt(member) >= lostAt - TEARDOWN_MS;
  const spare =
    isDeletion && !hasSurvivors && !isAfterSuccess ? firstLost(members.filter(isLostSpare)) : undefined;
  const blamed = spare ?? blame(first, lost);
  // A drain may delete pods instead of evicting them. It deletes none on other nodes, as the end of a job does.
  const deleted = lost.filter(({ termination }) => !isSpecificReason(termination));
  const isDrain = !isAfterSuccess && deleted.every(({ statedReason }) => statedReason !== undefined);

  const firstChange = (some: readonly Member[]) => earliest(some.map((member) => member.changedAt)) ?? 0;
  const starvedAt = isStarved ? firstChange(live.filter(({ state }) => state === 'waiting')) : 0;
  const changedAt = Math.max(firstChange(lost.filter((member) => stoppedAt(member) === lostAt)), starvedAt);
  const lastChangeAt = latest(lost.map((member) => member.goneAt ?? member.changedAt)) ?? changedAt;
  // In a long teardown, members fail for want of their peers before their own turn comes.
  const deletions = lost.map((member) =>
    isSpecificReason(member.termination) ? member.goneAt : member.changedAt,
  );
  const replacesUntil = lost.some((member) => member.isDeleted && !isGone(member))
    ? Infinity
    : lastChangeAt + PROMPT_REPLACEMENT_MS;
  const survivors = new Set(ran);
  const isReplacement = (member: Member) => {
    const { createdAt = 0 } = member;
    return isLive(member) && !survivors.has(member) && createdAt >= lostAt && createdAt <= replacesUntil;
  };
  return {
    cause: memberCause(
      blamed,
      lost.filter((member) => member !== blamed),
    ),
    priority: reasonPriority(blamed),
    id: idOf(podGroup, spare ?? first),
    lostAt,
    changedAt,
    brokeQuorum,
    requests: sumResources(ran.map(({ requests }) => requests)),
    isPlainDeletion: isDeletion && spare === undefined && !isDrain,
    followsSuccess: isAfterSuccess,
    hasSurvivors,
    hasReplacement: members.some(isReplacement),
    lastDeletionAt: latest(deletions) ?? changedAt,
    lastChangeAt,
  };
}

export function findLoss(census: Census): Loss | undefined {
  if (!census.members.some(isLost)) return undefined;
  const breaking = census.shortfall === undefined ? [] : lossesThatBrokeQuorum(census);
  const wasMadeUpFor = isLongReplaced(census);
  const missed = breaking.length > 0 ? breaking : unreplacedLosses(census);
  const first = firstLost(missed.filter((member) => !wasMadeUpFor(member)));
  return first && describeLoss(census, first, breaking.length > 0);
}

/** Whether the gang was meant to go on: a pod says what took it, or others still run, or a deleted one is replaced. */
export function isUnwanted(loss: Loss): boolean {
  return !loss.isPlainDeletion || loss.hasReplacement || (loss.hasSurvivors && !loss.followsSuccess);
}
