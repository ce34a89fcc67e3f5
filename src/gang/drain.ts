// What draining some nodes would do to a gang: its assessment now, against that with the nodes' pods evicted.
import { printable } from '../common/printable.ts';
import { counted } from '../common/words.ts';
import { type Resources, sumResources } from '../model/resources.ts';
import { type Assessment, assess } from './assess.ts';
import type { Gang } from './gang.ts';
import { isLive, type Member } from './member.ts';
import { describeParts, describeStarvation, lacksMembers } from './quorum.ts';

/** Worst first. */
export const DRAIN_EFFECTS = ['Breaks', 'MayBreak', 'Unknown', 'AlreadyDown', 'Survives'] as const;

/** The field `drain` of `status --node NAME -o json`. */
export interface DrainReport {
  readonly effect: (typeof DRAIN_EFFECTS)[number];
  /** Why, as plain text. */
  readonly message: string;
  /** The names of the live members on the nodes. */
  readonly evicted: readonly string[];
  /** What would stop working: all that the gang has on any node if it breaks, or else what is evicted. */
  readonly atStake: Resources;
}

type Forecast = Pick<DrainReport, 'effect' | 'message'>;

/** A member that has ended loses no work in a drain. */
export function isEvictedFrom(nodes: readonly string[], member: Member): boolean {
  return isLive(member) && member.node !== undefined && nodes.includes(member.node);
}

/** At best, each evicted member is replaced by one that waits. */
function afterDrain(before: Assessment, nodes: readonly string[]): Assessment {
  const { podGroup, unseenSuccesses, evidence } = before;
  const members = before.members.map(
    (member): Member => (isEvictedFrom(nodes, member) ? { ...member, state: 'waiting' } : member),
  );
  const deletedSuccesses = evidence.deletedSuccesses ?? unseenSuccesses;
  return assess({ podGroup, members, evidence: { deletedSuccesses } });
}

function forecast(before: Assessment, nodes: readonly string[]): Forecast {
  const { podGroup, stage, lead, live } = before;
  if (podGroup.origin === 'missing') return { effect: 'Unknown', message: 'its PodGroup does not exist' };
  if (podGroup.isBeingDeleted || stage === 'Ended')
    return { effect: 'AlreadyDown', message: 'it has ended, or is being deleted' };
  if (lacksMembers(before.shortfall)) {
    const stopsWork = live.some((member) => member.state === 'running' && isEvictedFrom(nodes, member));
    const isKnownDown = stage === 'Down' && (before.loss ?? before.recordedCause) !== undefined;
    if (isKnownDown || !before.lacksPods || !stopsWork)
      return { effect: 'AlreadyDown', message: 'it has no quorum now' };
    const message =
      'cannot tell: it has too few pods for its quorum, and the missing ones may have succeeded and been deleted';
    return { effect: 'MayBreak', message };
  }
  if (lead?.role === 'driver' && isEvictedFrom(nodes, lead.member)) {
    return { effect: 'Breaks', message: `the job ends with its pod ${printable(lead.member.name)}` };
  }

  const { shortfall, counts, successes, requirements } = afterDrain(before, nodes);
  const left = counts.running + successes;
  const tally = `it needs ${counted(requirements.members, 'member')}, and would have ${left}`;
  if (shortfall !== undefined && lacksMembers(shortfall)) {
    return {
      effect: 'Breaks',
      message: left < shortfall.needs ? tally : `after the drain ${describeParts(shortfall)}`,
    };
  }
  // A gang that starves already is no worse off.
  if (shortfall === undefined || before.shortfall !== undefined)
    return { effect: 'Survives', message: tally };
  return { effect: 'Breaks', message: `it would have ${describeStarvation(shortfall)}` };
}

/** `assessment` is undefined for a gang that cannot be judged. */
export function drainReport(
  assessment: Assessment | undefined,
  members: Gang['members'],
  nodes: readonly string[],
): DrainReport {
  const { effect, message }: Forecast = assessment
    ? forecast(assessment, nodes)
    : { effect: 'Unknown', message: 'it cannot be judged' };
  const evicted = members.filter((member) => isEvictedFrom(nodes, member));
  const stopsAll = effect === 'Breaks' || effect === 'MayBreak';
  const stopped = stopsAll ? members.filter((member) => isLive(member) && member.node) : evicted;
  return {
    effect,
    message,
    evicted: evicted.map(({ name }) => name).sort(),
    atStake: sumResources(stopped.map(({ requests }) => requests)),
  };
}
