// The problems that a gang can have. Each check says whether its problem holds, since when, and what it keeps idle.
import { printable } from '../common/printable.ts';
import { earliest, latest } from '../common/time.ts';
import { counted } from '../common/words.ts';
import { isFinalPhase, roleOf } from '../model/phase.ts';
import { type PodGroup, queueNameOf } from '../model/pod-group.ts';
import { NO_RESOURCES, type Resources, subtractResources } from '../model/resources.ts';
import { hasPhases, shortSince } from './census.ts';
import { isLive, isUnplaced, type Member, requestsOfAll } from './member.ts';
import { describeParts, describeStarvation, lacksMembers } from './quorum.ts';
import { isFault } from './signals/signal.ts';
import type { Facts } from './stage.ts';
import { pendingReason } from './waiting/index.ts';
import { closedQueue } from './waiting/unusable-queue.ts';

/** Public words: they appear in `status`, Events and metric labels. */
export const FINDING_TYPES = [
  'RunningWithoutMembers',
  'PartialGang',
  'MembersNotStarting',
  'PhaseBehindPods',
  'IdleReservation',
  'StuckInqueue',
  'NeverReconciled',
  'PodGroupMissing',
  'MemberOnFaultyNode',
  'Flapping',
] as const;
export type FindingType = (typeof FINDING_TYPES)[number];

/** Flapping has a window of its own, and a warning of a fault has to come before the crash. */
export function needsGrace(type: FindingType): boolean {
  return type !== 'Flapping' && type !== 'MemberOnFaultyNode';
}

export interface Finding {
  readonly type: FindingType;
  /** Plain text, safe to show. */
  readonly message: string;
  /** When it began, as far as the objects tell. 0 when they do not. */
  readonly since: number;
  /** What it holds and does no work with. No two findings count the same resources. */
  readonly idle: Resources;
}

interface Found {
  readonly message: string;
  /** The times before which it cannot have been true. */
  readonly notBefore: readonly (number | undefined)[];
  readonly idle?: Resources;
}

const timesOf = (members: readonly Member[]) => members.map(({ since }) => since);
const runningOf = ({ live }: Facts) => live.filter(({ state }) => state === 'running');
const placedOf = ({ live }: Facts) => live.filter(({ node }) => node !== undefined);
const lastEndOf = ({ pods }: Facts) => latest(timesOf(pods.filter((member) => !isLive(member))));
const saysRunning = ({ dialect, state }: PodGroup) => roleOf(dialect, state.phase) === 'running';
const awaitsScheduler = (member: Member) => isUnplaced(member) && member.gate === undefined;

function hasNoStatus({ state: { phase, running, succeeded, failed, conditions } }: PodGroup): boolean {
  return phase === undefined && running + succeeded + failed + conditions.length === 0;
}

function withPendingReason(message: string, facts: Facts): string {
  const pending = pendingReason(facts);
  return pending === undefined ? message : `${message}; ${pending.message}`;
}

/** The quota that its queue sets aside for it, if any: `minResources`, less what gated pods ask for. */
function reservedFor({ podGroup, live }: Facts): Resources | undefined {
  if (roleOf(podGroup.dialect, podGroup.state.phase) !== 'queued') return undefined;
  const reserved = subtractResources(
    podGroup.minRequests,
    requestsOfAll(live.filter(({ gate }) => gate !== undefined)),
  );
  return Object.keys(reserved).length > 0 ? reserved : undefined;
}

/** Flapping needs a history, which only the observer has. */
const CHECKS: Readonly<Record<Exclude<FindingType, 'Flapping'>, (facts: Facts) => Found | undefined>> = {
  RunningWithoutMembers(facts) {
    const { podGroup, pods, live, loss, outcome } = facts;
    if (!saysRunning(podGroup) || live.length > 0) return undefined;
    // Koordinator leaves every successful PodGroup in Running. Elsewhere that means that the controller is down.
    if (podGroup.dialect.missesEndedPods && outcome === 'Succeeded') return undefined;
    const left =
      ['the group has no pod', 'its pod is not live'][pods.length] ??
      `none of its ${pods.length} pods is live`;
    const message = `the phase is ${podGroup.state.phase}, and ${left}${loss ? `; ${loss.cause.message}` : ''}`;
    return { message, notBefore: [podGroup.changedAt, lastEndOf(facts)] };
  },

  PartialGang(facts) {
    const { podGroup, counts, shortfall, outcome } = facts;
    if (counts.running === 0 || shortfall === undefined || outcome === 'Succeeded') return undefined;
    if (podGroup.origin === 'missing') return undefined;
    const parts = describeParts(shortfall);
    const message = lacksMembers(shortfall)
      ? `${counts.running} of ${podGroup.state.minMember} members run, ${parts ? `and ${parts}` : 'too few for the quorum'}`
      : `what runs has ${describeStarvation(shortfall)}, with ${counted(counts.waiting, 'pod')} waiting`;
    return {
      message: withPendingReason(message, facts),
      notBefore: [earliest(timesOf(runningOf(facts))), shortSince(facts) ?? podGroup.changedAt],
      idle: requestsOfAll(placedOf(facts)),
    };
  },

  MembersNotStarting(facts) {
    const { podGroup, live, counts, shortfall } = facts;
    if (counts.running > 0 || podGroup.origin === 'missing') return undefined;
    const placed = placedOf(facts);
    // One whose init containers are at work is still starting.
    const isStuck = placed.some(
      ({ waitingReason }) => waitingReason !== undefined && waitingReason !== 'PodInitializing',
    );
    const isNotPlaced = saysRunning(podGroup) && lacksMembers(shortfall) && live.some(awaitsScheduler);
    if (!isStuck && !isNotPlaced) return undefined;
    const crashes = timesOf(live.filter(({ state }) => state === 'crashing'));
    return {
      message: withPendingReason(`it has ${counted(live.length, 'live pod')}, and none runs`, facts),
      notBefore: [earliest(timesOf(placed.length > 0 ? placed : live)), latest(crashes)],
      idle: requestsOfAll(placed),
    };
  },

  PhaseBehindPods(facts) {
    const { podGroup, counts, requirements, stage } = facts;
    const { dialect, state } = podGroup;
    if (stage !== 'Running' || hasNoStatus(podGroup) || !hasPhases(podGroup)) return undefined;
    if (saysRunning(podGroup) || isFinalPhase(dialect, state.phase)) return undefined;
    // A controller counts only the pods that exist, so it rightly steps back when successes are deleted.
    if (counts.running + counts.succeeded < requirements.members) return undefined;
    const firstStarts = timesOf(runningOf(facts))
      .sort((a, b) => a - b)
      .slice(0, requirements.members);
    const message = `${counts.running} of ${state.minMember} members run, and the phase is ${printable(state.phase ?? 'missing', 64)}`;
    return { message, notBefore: [podGroup.changedAt, latest(firstStarts)] };
  },

  IdleReservation(facts) {
    const { podGroup, live } = facts;
    const idle = reservedFor(facts);
    if (idle === undefined || live.length > 0) return undefined;
    const { owner = 'none', minResources = {} } = podGroup;
    const amounts = Object.entries(minResources).map(([resource, amount]) => `${resource}=${amount}`);
    const reservation = `queue ${queueNameOf(podGroup)}, owner ${owner}, minResources ${amounts.join(',')}`;
    const message = `it holds quota with no live pod: ${printable(reservation, 768)}`;
    return { message, notBefore: [podGroup.changedAt, lastEndOf(facts)], idle };
  },

  StuckInqueue(facts) {
    const { podGroup, live } = facts;
    const idle = reservedFor(facts);
    if (idle === undefined || live.length === 0 || !live.every(isUnplaced)) return undefined;
    const message = withPendingReason(
      `it holds quota, and none of its ${counted(live.length, 'live pod')} is placed`,
      facts,
    );
    return { message, notBefore: [podGroup.changedAt, earliest(timesOf(live))], idle };
  },

  NeverReconciled(facts) {
    const { podGroup } = facts;
    if (!hasNoStatus(podGroup) || !hasPhases(podGroup)) return undefined;
    // Volcano passes over a PodGroup whose queue does not exist.
    const queue = closedQueue(facts);
    const question = `is the ${podGroup.dialect.name} controller running, and does it know this group?`;
    const why = queue?.reason === 'QueueMissing' ? queue.message : question;
    return { message: `no status was ever written: ${why}`, notBefore: [] };
  },

  PodGroupMissing(facts) {
    const { podGroup, live } = facts;
    // Pods that are placed already do not need their PodGroup any more.
    if (podGroup.origin !== 'missing' || !live.some(awaitsScheduler)) return undefined;
    const message = withPendingReason('its pods are not being placed', facts);
    return { message, notBefore: [earliest(timesOf(live.filter(isUnplaced)))] };
  },

  MemberOnFaultyNode(facts) {
    if (facts.stage !== 'Running') return undefined;
    for (const { name, node = '', deviceFault } of runningOf(facts)) {
      const fault = facts.evidence
        .findNode?.(node)
        ?.signals.find((signal) => isFault(signal) && signal.until === undefined);
      const text = deviceFault ?? fault?.text;
      if (text !== undefined)
        return {
          message: `pod ${printable(name)} runs on ${printable(node)}, which ${text}`,
          notBefore: [fault?.since],
        };
    }
    return undefined;
  },
};

export function findingsOf(facts: Facts): Finding[] {
  if (facts.podGroup.isBeingDeleted) return [];
  return FINDING_TYPES.flatMap((type) => {
    const found = type === 'Flapping' ? undefined : CHECKS[type](facts);
    if (found === undefined) return [];
    const { message, notBefore, idle = NO_RESOURCES } = found;
    return [{ type, message, since: latest([facts.podGroup.createdAt, ...notBefore]) ?? 0, idle }];
  });
}
