// A queue that has no room. The scheduler's word gives the fact, and our sum the amounts.
import { printable } from '../../common/printable.ts';
import { roleOf } from '../../model/phase.ts';
import { queueNameOf } from '../../model/pod-group.ts';
import type { Queue, Refusal } from '../../model/queue.ts';
import { amountOf, type Resources, subtractResources, sumResources } from '../../model/resources.ts';
import type { Cause } from '../causes/cause.ts';
import { isExtendedResource } from '../counted-resources.ts';
import type { Evidence } from '../gang.ts';
import { isUnplaced, requestsOfAll } from '../member.ts';
import type { Facts } from '../stage.ts';
import { memberThatIsRefused } from './member.ts';
import { lineageOf, type Step, usageOf } from './queue-usage.ts';
import { currentRefusals, isAdmitted, needsScheduler } from './scheduler.ts';
import { causeOfShortage, describeAmount, type Shortage, worstOf } from './shortage.ts';

function againstLimits(
  queue: string,
  limits: Resources,
  needs: Resources,
  step: Step,
  evidence: Evidence,
): Shortage[] {
  return Object.entries(needs)
    .filter(([resource]) => Object.hasOwn(limits, resource))
    .map(([resource, needed]) => ({
      queue,
      resource,
      needed,
      limit: amountOf(limits, resource),
      ...usageOf(queue, resource, step, evidence),
    }));
}

function inLineage({ podGroup, evidence }: Facts, needs: Resources, step: Step): Shortage | undefined {
  const lineage = lineageOf(queueNameOf(podGroup), evidence);
  return worstOf(
    lineage.flatMap(({ name, limits = {} }) => againstLimits(name, limits, needs, step, evidence)),
  );
}

/** A queue with no limit of its own still has only what the nodes offer, less what other queues are guaranteed. */
function onNodes({ podGroup: { minRequests }, evidence }: Facts, queue: string): Shortage | undefined {
  const capacity = evidence.findCapacity?.();
  if (capacity === undefined || evidence.queues === undefined) return undefined;
  const all = [...evidence.queues.values()];
  const isOtherLeaf = ({ name }: Queue) => name !== queue && !all.some(({ parent }) => parent === name);
  const guaranteed = all
    .filter(({ guarantee = {} }) => Object.keys(guarantee).length > 0)
    .filter(isOtherLeaf);
  const offered = subtractResources(
    capacity,
    sumResources(guaranteed.map(({ guarantee = {} }) => guarantee)),
  );
  const limits = Object.fromEntries(Object.keys(minRequests).map((name) => [name, amountOf(offered, name)]));
  const shortage = worstOf(againstLimits(queue, limits, minRequests, 'admission', evidence));
  return shortage && { ...shortage, note: "; today's nodes offer the queue no more" };
}

function stated({ figures }: Refusal): Shortage | undefined {
  if (figures === undefined) return undefined;
  const { queue, needed, used, limits, note } = figures;
  return worstOf(
    Object.entries(limits)
      .map(([resource, limit]) => ({
        queue,
        resource,
        limit,
        note,
        needed: amountOf(needed, resource),
        used: amountOf(used, resource),
        holders: [],
      }))
      .filter((each) => each.needed > 0),
  );
}

/** For a reader who may not see the Queue, or all that is in it. */
function withoutFigures({ podGroup: { minRequests } }: Facts, queue: string, { message }: Refusal): Cause {
  const short = Object.keys(minRequests).filter((name) => message.includes(`insufficient ${name}`));
  const resource = short.find(isExtendedResource) ?? short[0] ?? null;
  const needed = resource === null ? null : amountOf(minRequests, resource);
  const detail =
    resource === null
      ? `the scheduler says: ${message}`
      : `it needs ${describeAmount(resource, needed ?? 0)} ${resource}`;
  return {
    reason: 'QueueFull',
    message: printable(`queue ${queue} has no room: ${detail}`, 512),
    quota: { queue, resource, needed, used: null, limit: null, holders: [] },
  };
}

/** Volcano only logs that an admitted gang's pods do not fit its queue. */
function afterAdmission(facts: Facts): Shortage | undefined {
  const { podGroup, live } = facts;
  if (
    roleOf(podGroup.dialect, podGroup.state.phase) !== 'queued' ||
    facts.lacksPods ||
    memberThatIsRefused(facts)
  )
    return undefined;
  const needs = subtractResources(
    podGroup.minRequests,
    requestsOfAll(live.filter((member) => !isUnplaced(member))),
  );
  return inLineage(facts, needs, 'placement');
}

export function fullQueue(facts: Facts): Cause | undefined {
  const { podGroup } = facts;
  const { refusals } = podGroup.dialect.queues ?? {};
  const queue = queueNameOf(podGroup);
  if (refusals === undefined || queue === undefined || !needsScheduler(facts)) return undefined;

  // An Event may have been dropped, so the queue's own limit is enough.
  const shortage = isAdmitted(podGroup)
    ? afterAdmission(facts)
    : inLineage(facts, podGroup.minRequests, 'admission');
  if (shortage !== undefined || isAdmitted(podGroup)) return shortage && causeOfShortage(shortage);

  const isAboutRoom = ({ message }: Refusal) =>
    Object.values(refusals).some((pattern) => pattern.test(message));
  const refusal = currentRefusals(facts).findLast(isAboutRoom);
  if (refusal === undefined) return undefined;
  const says = `the scheduler says: ${printable(refusal.message, 512)}`;
  if (refusals.namespace?.test(refusal.message))
    return { reason: 'NamespaceQuotaFull', message: `the namespace's ResourceQuota has no room: ${says}` };
  const known = stated(refusal) ?? onNodes(facts, queue);
  if (refusals.cluster?.test(refusal.message) && (known === undefined || known.needed <= known.limit))
    return { reason: 'ClusterFull', message: `the cluster has no room: ${says}` };
  return known ? causeOfShortage(known) : withoutFigures(facts, queue, refusal);
}
