// How much of a queue is in use, and by whom, as Volcano adds it up.
import { roleOf } from '../../model/phase.ts';
import { type PodGroup, queueNameOf } from '../../model/pod-group.ts';
import type { Queue } from '../../model/queue.ts';
import { amountOf } from '../../model/resources.ts';
import type { Evidence, Gang } from '../gang.ts';
import { isLive, type Member } from '../member.ts';

export interface Usage {
  readonly used: number;
  /** The largest first. */
  readonly holders: readonly { readonly podGroup: PodGroup; readonly amount: number }[];
}

/** To admit a gang, Volcano counts each admitted one at its minimum. To place a pod, it counts the placed pods. */
export type Step = 'admission' | 'placement';

const MAX_HOLDERS = 10;

/** The queue, and then its ancestors. */
export function lineageOf(name: string | undefined, { queues }: Evidence): Queue[] {
  const lineage: Queue[] = [];
  let queue = queues?.get(name ?? '');
  while (queue !== undefined && !lineage.includes(queue)) {
    lineage.push(queue);
    queue = queues?.get(queue.parent ?? '');
  }
  return lineage;
}

function sharesOf({ podGroup, members }: Gang, resource: string): Record<Step, number> {
  const sumOf = (counts: (member: Member) => boolean) =>
    members
      .filter((member) => isLive(member) && counts(member))
      .reduce((sum, { requests }) => sum + amountOf(requests, resource), 0);
  const role = roleOf(podGroup.dialect, podGroup.state.phase);
  const minimum = amountOf(podGroup.minRequests, resource);
  // The pods of other namespaces may not have been read.
  const placed =
    members.length === 0 && role === 'running' ? minimum : sumOf(({ node }) => node !== undefined);
  const isReserved = role === 'queued' || role === 'running';
  const reserved = isReserved ? minimum - sumOf(({ gate }) => gate !== undefined) : 0;
  return { admission: Math.max(reserved, Math.min(placed, minimum)), placement: placed };
}

function addUp(
  name: string,
  resource: string,
  step: Step,
  gangs: readonly Gang[],
  evidence: Evidence,
): Usage {
  const isInQueue = ({ podGroup }: Gang) => {
    const own = queueNameOf(podGroup);
    return own === name || lineageOf(own, evidence).some((queue) => queue.name === name);
  };
  const shares = gangs
    .filter(isInQueue)
    .map((gang) => ({ podGroup: gang.podGroup, ...sharesOf(gang, resource) }));
  const total = (of: Step) => shares.reduce((sum, share) => sum + share[of], 0);
  // The Queue's status also counts the gangs that the reader may not see.
  const unseen = Math.max(
    amountOf(evidence.queues?.get(name)?.allocated ?? {}, resource) - total('placement'),
    0,
  );
  const holders = shares
    .map((share) => ({ podGroup: share.podGroup, amount: share[step] }))
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount);
  return { used: Math.round((unseen + total(step)) * 1000) / 1000, holders: holders.slice(0, MAX_HOLDERS) };
}

/** Thousands of gangs may wait in one queue, so each sum is made once for a state of the cluster. */
const sums = new WeakMap<readonly Gang[], Map<string, Usage>>();

export function usageOf(queue: string, resource: string, step: Step, evidence: Evidence): Usage {
  const gangs = evidence.findGangs?.() ?? [];
  const known = sums.get(gangs) ?? new Map<string, Usage>();
  const key = `${queue} ${resource} ${step}`;
  const usage = known.get(key) ?? addUp(queue, resource, step, gangs, evidence);
  sums.set(gangs, known.set(key, usage));
  return usage;
}
