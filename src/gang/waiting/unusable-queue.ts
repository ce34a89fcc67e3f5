// A queue that takes no gang, whatever room it has.
import { printable } from '../../common/printable.ts';
import { queueNameOf } from '../../model/pod-group.ts';
import type { Cause } from '../causes/cause.ts';
import type { Facts } from '../stage.ts';
import { isAdmitted, needsScheduler } from './scheduler.ts';

const MAX_NAMED_CHILDREN = 5;

export function closedQueue(facts: Facts): Cause | undefined {
  const { podGroup, evidence } = facts;
  const name = queueNameOf(podGroup);
  if (name === undefined || evidence.queues === undefined || !needsScheduler(facts)) return undefined;
  const queue = evidence.queues.get(name);
  if (queue === undefined)
    return { reason: 'QueueMissing', message: `the queue ${printable(name)} does not exist` };
  if (queue.closedState === undefined) return undefined;
  return {
    reason: 'QueueClosed',
    message: `the queue ${printable(name)} is closed (state ${queue.closedState})`,
  };
}

export function parentQueue(facts: Facts): Cause | undefined {
  const { podGroup, evidence } = facts;
  const name = queueNameOf(podGroup);
  if (name === undefined || isAdmitted(podGroup) || !needsScheduler(facts)) return undefined;
  const all = [...(evidence.queues?.values() ?? [])];
  const children =
    evidence.queues?.get(name)?.children ?? all.flatMap((queue) => (queue.parent === name ? queue.name : []));
  if (children.length === 0) return undefined;
  const named = printable(children.slice(0, MAX_NAMED_CHILDREN).join(', '));
  return {
    reason: 'QueueHasChildren',
    message: `the queue ${printable(name)} has child queues (${named}), and only a leaf queue takes gangs`,
  };
}
