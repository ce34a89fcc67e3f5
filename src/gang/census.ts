// The first step of `assess`: which pods are the gang's own, and how many of them count.

import { groupBy } from '../common/group-by.ts';
import { isGuarded } from '../model/dialect.ts';
import { isOverPhase, roleOf } from '../model/phase.ts';
import { type PodGroup, quorumOf } from '../model/pod-group.ts';
import { amountOf } from '../model/resources.ts';
import { withEvictions } from './causes/evictions.ts';
import type { DeletedSuccesses, Gang } from './gang.ts';
import {
  countMembers,
  countsForQuorum,
  hasFailed,
  isGone,
  isLive,
  isUnplaced,
  type Member,
  type MemberCounts,
} from './member.ts';
import {
  type Lead,
  lacksMembers,
  type Requirements,
  requirementsOf,
  type Shortfall,
  Tally,
} from './quorum.ts';

export interface Census extends Gang {
  /** Without the pods of an earlier PodGroup of its name. */
  readonly members: readonly Member[];
  readonly hasLeftovers: boolean;
  /** The members that still exist, and how many of those are in each state. */
  readonly pods: readonly Member[];
  readonly counts: MemberCounts;
  readonly live: readonly Member[];
  readonly lead: Lead | undefined;
  /** All that succeeded, whether or not their pods still exist. */
  readonly successes: number;
  /** Those that are not among `members`, and are known from the status or from an Event. */
  readonly unseenSuccesses: DeletedSuccesses;
  readonly requirements: Requirements;
  /** What the members that run or have succeeded fall short of. */
  readonly shortfall: Shortfall | undefined;
  /** Whether it would still be short of members if every live pod ran. */
  readonly lacksPods: boolean;
  /** What its live pods fall short of, where that keeps the waiting ones from being placed though others succeeded. */
  readonly shutOutBy: Shortfall | undefined;
  /** Whether the phase says that the work is over, and the pods show that it cannot be so. */
  readonly isPhaseWrong: boolean;
}

/** A gang that its pods declare has no phase, and neither has every PodGroup API. */
export function hasPhases({ origin, dialect }: PodGroup): boolean {
  return origin === 'object' && isGuarded(dialect);
}

/** Whether it stopped under an earlier PodGroup. A job that is resumed or restarted keeps its pods. */
function isLeftover({ ownerUid, createdAt = 0 }: PodGroup, member: Member): boolean {
  if (isLive(member)) return false;
  if (ownerUid !== undefined && (member.ownerUid === ownerUid || member.uid === ownerUid)) return false;
  if (member.predatesPodGroup) return true;
  return member.createdAt !== undefined && Math.max(member.since, member.changedAt) < createdAt;
}

function leadOf({ owner }: PodGroup, members: readonly Member[]): Lead | undefined {
  const isOwner = ({ name }: Member) => owner === `Pod/${name}`;
  const marked = members.filter((member) => (owner?.startsWith('Pod/') ? isOwner(member) : member.leadRole));
  // A launcher that failed is run again, so the one that counts is the newest.
  const [member] = marked.sort(
    (a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0) || Number(isGone(a)) - Number(isGone(b)),
  );
  if (member === undefined) return undefined;
  const role = isOwner(member) ? 'driver' : (member.leadRole ?? 'driver');
  // Applications that share a PodGroup do not end with each other.
  const isShared = role === 'driver' && marked.filter((each) => !isGone(each)).length > 1;
  return isShared ? undefined : { member, role };
}

/**
 * A controller never looks at a final phase again, and coscheduling's counts the pods of a namesake in any namespace.
 * `hasEnoughPods` is about the gang's own.
 */
function contradictsPhase(podGroup: PodGroup, members: readonly Member[], hasEnoughPods: boolean): boolean {
  const { dialect, state, hasInitialStatus } = podGroup;
  if (!isOverPhase(dialect, state.phase)) return false;
  const hasLive = members.some(isLive);
  if (roleOf(dialect, state.phase) === 'failed')
    return hasEnoughPods && (hasLive || !members.some(hasFailed));
  if (hasInitialStatus && members.every(isLive)) return true;
  return hasLive && hasEnoughPods && countMembers(members).succeeded < quorumOf(state);
}

/** The successes that the status counts, and whose pods have been deleted. It takes every pod, as a controller does. */
function successesInStatus({ podGroup: { dialect, state }, members }: Gang): number {
  const counts = countMembers(members);
  const isUpToDate =
    counts.running > 0 && counts.waiting === 0 && state.running === counts.running + counts.crashing;
  if (!isUpToDate && !isOverPhase(dialect, state.phase)) return 0;
  const known = members.filter((member) => member.startedAt !== undefined || hasFailed(member)).length;
  const deleted = state.running + state.succeeded + state.failed - known;
  return Math.max(0, Math.min(deleted, state.succeeded - counts.succeeded - counts.interrupted));
}

export function deletedSuccessesAmong(members: readonly Member[]): DeletedSuccesses {
  const deleted = members.filter((member) => isGone(member) && member.state === 'succeeded');
  const byTask = groupBy(deleted, ({ task }) => task ?? '');
  return Object.fromEntries(Array.from(byTask, ([task, alike]) => [task, alike.length]));
}

/** The observer's count, less what is remembered here too. */
function recordedSuccesses({ evidence }: Gang, members: readonly Member[]): DeletedSuccesses {
  if (evidence.deletedSuccesses === undefined) return {};
  const remembered = deletedSuccessesAmong(members);
  const recorded = Object.entries(evidence.deletedSuccesses);
  return Object.fromEntries(
    recorded.map(([task, count]) => [task, Math.max(count - amountOf(remembered, task), 0)]),
  );
}

const total = (successes: DeletedSuccesses) =>
  Object.values(successes).reduce((sum, count) => sum + count, 0);

function liveShortfall(
  { dialect }: PodGroup,
  live: readonly Member[],
  requirements: Requirements,
): Shortfall | undefined {
  const free = live.filter(({ gate }) => gate === undefined);
  return dialect.ignoresEndedPods && free.some(isUnplaced)
    ? new Tally(requirements).addAll(free).shortfall()
    : undefined;
}

export function takeCensus(gang: Gang): Census {
  const { podGroup, evidence } = gang;
  const members = withEvictions(gang).filter((member) => !isLeftover(podGroup, member));
  const pods = members.filter((member) => !isGone(member));
  const live = pods.filter(isLive);
  const counted = members.filter(countsForQuorum);
  const lead = leadOf(podGroup, members);
  const all = requirementsOf(podGroup, pods, lead);
  const hopeful = [...counted, ...live.filter((member) => !countsForQuorum(member))];

  const recorded = recordedSuccesses(gang, members);
  const hasEnoughPods = !lacksMembers(new Tally(all, recorded).addAll(hopeful).shortfall());
  const isPhaseWrong = contradictsPhase(podGroup, members, hasEnoughPods);
  const inStatus = isPhaseWrong ? 0 : successesInStatus(gang);
  // The status does not say which tasks its successes had, so only the driver can still be known to be missing.
  const goesByStatus = inStatus > total(recorded);
  const unseenSuccesses = goesByStatus ? { '': inStatus } : recorded;
  const requirements = goesByStatus
    ? { ...all, parts: all.parts.filter(({ kind }) => kind === 'driver') }
    : all;
  const shortfallOf = (some: readonly Member[]) =>
    new Tally(requirements, unseenSuccesses).addAll(some).shortfall();
  const successes = counted.filter(({ state }) => state === 'succeeded').length + total(unseenSuccesses);
  const shutOutBy = successes > 0 ? liveShortfall(podGroup, live, requirements) : undefined;

  return {
    podGroup,
    evidence,
    members,
    hasLeftovers: members.length < gang.members.length,
    pods,
    counts: countMembers(pods),
    live,
    lead,
    successes,
    unseenSuccesses,
    requirements,
    shortfall: shortfallOf(counted) ?? shutOutBy,
    shutOutBy,
    lacksPods: goesByStatus ? lacksMembers(shortfallOf(hopeful)) : !hasEnoughPods,
    isPhaseWrong,
  };
}

/** A count of `members` against what the gang needs, whatever state those are in. */
export function tallyOf({ requirements, unseenSuccesses }: Census, members: readonly Member[]): Tally {
  return new Tally(requirements, unseenSuccesses).addAll(members);
}

/** When a member came to count. One that has succeeded did so when it started. */
function countedSince({ state, startedAt, changedAt }: Member): number {
  return state === 'succeeded' ? Math.min(startedAt ?? changedAt, changedAt) : changedAt;
}

/** The member with which those that count now became enough. */
export function lastNeededMember(census: Census): Member | undefined {
  const tally = tallyOf(census, []);
  const inOrder = census.members.filter(countsForQuorum).sort((a, b) => countedSince(a) - countedSince(b));
  return inOrder.find((member) => tally.addAll([member]).shortfall() === undefined);
}

export function quorumMetAt(census: Census): number | undefined {
  const member = lastNeededMember(census);
  return member && countedSince(member);
}

/** Brings back the pods that do not count, latest first, until nothing is short. Pods that are gone leave no time. */
export function shortSince(census: Census): number | undefined {
  // A replacement has been missing from its gang since it was created, however recently it was placed.
  const absentSince = ({ state, createdAt, since }: Member) =>
    state === 'waiting' ? (createdAt ?? since) : since;
  const absent = census.members.filter((member) => !countsForQuorum(member) && !isGone(member));
  const tally = tallyOf(census, census.members.filter(countsForQuorum));
  for (const member of absent.sort((a, b) => absentSince(b) - absentSince(a))) {
    if (tally.addAll([member]).shortfall() === undefined) return absentSince(member);
  }
  return undefined;
}
