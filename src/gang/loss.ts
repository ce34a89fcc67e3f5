// Which lost member a gang misses, and whether that is more than the end of its job. It goes by the pods' own times,
// so it gives the same answer to a watch, a list and a dump.
import { MINUTE, SECOND } from '../common/duration.ts';
import { groupBy } from '../common/group-by.ts';
import { earliest, latest, wholeSeconds } from '../common/time.ts';
import { type PodGroupRef, podGroupKey } from '../model/ref.ts';
import { type Resources, sumResources } from '../model/resources.ts';
import { type Aftermath, aftermathOf } from './aftermath.ts';
import { blame, firstLost, reasonPriority, stoppedAt } from './causes/blame.ts';
import type { Cause, Witness } from './causes/cause.ts';
import { explainLoss, type Scene } from './causes/fault.ts';
import { type Census, tallyOf } from './census.ts';
import { countsForQuorum, hasEnded, isGone, isLost, type Member } from './member.ts';
import { isSpecificReason } from './pod/termination.ts';
import { isNeededFor, isOnlyStarved } from './quorum.ts';

/** A controller replaces a pod within this time. A Job waits for 6 minutes at most. */
const REPLACEMENT_MS = 10 * MINUTE;
/** A controller that restarts a job for one lost pod deletes the rest within this time. */
const TEARDOWN_MS = 5 * SECOND;

/** Plain data, which the tracker keeps. */
export interface Loss extends Aftermath {
  readonly cause: Cause;
  /** Undefined for one that an earlier observer saw. */
  readonly scene?: Scene;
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
  /** Whether it is a restart in place that was never seen down. */
  readonly wasOverWhenSeen?: boolean;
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

function idOf(podGroup: PodGroupRef, { termination, node, lostAt, uid, name, restartCount }: Member): string {
  return termination === 'NodeLost'
    ? `${podGroupKey(podGroup)}/${node}/${lostAt ?? uid}`
    : `${uid ?? name}/${restartCount}`;
}

/** A spare that was lost just before the rest were deleted: its controller has restarted the job for it. */
function lostSpare({ members }: Census, lostAt: number): Member | undefined {
  const isJustBefore = (at: number) => at < lostAt && at >= lostAt - TEARDOWN_MS;
  const specific = members.filter((member) => isLost(member) && isSpecificReason(member.termination));
  return firstLost(specific.filter((member) => isJustBefore(stoppedAt(member))));
}

function asWitness(member: Member): Witness {
  const { name, node, lostAt, exitCode, refusal, statedReason, lastWords, deviceFault } = member;
  const termination = isLost(member) ? member.termination : undefined;
  return { name, node, termination, lostAt, exitCode, refusal, statedReason, lastWords, deviceFault };
}

function describeLoss(census: Census, first: Member, brokeQuorum: boolean): Loss {
  const { podGroup, members, live, shortfall } = census;
  const lostAt = stoppedAt(first);
  const lost = members.filter((member) => isLost(member) && stoppedAt(member) >= lostAt);
  const ran = [...lost, ...live.filter(({ state }) => state === 'running')].filter(
    ({ startedAt }) => startedAt !== undefined && wholeSeconds(startedAt) <= lostAt,
  );
  const aftermath = aftermathOf(census, lostAt, lost, ran);

  const isDeletion = !isSpecificReason(first.termination);
  const mayBeRestart = isDeletion && !aftermath.hasSurvivors && !aftermath.followsSuccess;
  const spare = mayBeRestart ? lostSpare(census, lostAt) : undefined;
  const blamed = spare ?? blame(first, lost);
  // A drain may delete pods instead of evicting them. It deletes none on other nodes, as the end of a job does.
  const isDrain =
    !aftermath.followsSuccess &&
    lost.every((each) => each.statedReason || isSpecificReason(each.termination));

  const others = [...new Set([...lost, ...ran])].filter((member) => member !== blamed);
  const scene: Scene = { at: lostAt, witnesses: [asWitness(blamed), ...others.map(asWitness)] };
  const firstChange = (some: readonly Member[]) => earliest(some.map(({ changedAt }) => changedAt)) ?? 0;
  // A gang starves only from when pods wait.
  const starvedAt = isOnlyStarved(shortfall)
    ? firstChange(live.filter(({ state }) => state === 'waiting'))
    : 0;
  return {
    ...aftermath,
    cause: explainLoss(scene, census.evidence),
    scene,
    wasOverWhenSeen: first.isPastStop,
    priority: reasonPriority(blamed),
    id: idOf(podGroup, spare ?? first),
    lostAt,
    changedAt: Math.max(firstChange(lost.filter((member) => stoppedAt(member) === lostAt)), starvedAt),
    brokeQuorum,
    requests: sumResources(ran.map(({ requests }) => requests)),
    isPlainDeletion: isDeletion && spare === undefined && !isDrain,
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
