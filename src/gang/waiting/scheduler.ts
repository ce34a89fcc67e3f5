// What keeps the scheduler from taking up the gang as a whole.
import { printable } from '../../common/printable.ts';
import { parseTime } from '../../common/time.ts';
import { conditionOf, isTrue } from '../../model/conditions.ts';
import { roleOf } from '../../model/phase.ts';
import { type PodGroup, queueNameOf } from '../../model/pod-group.ts';
import type { Cause } from '../causes/cause.ts';
import { isUnplaced } from '../member.ts';
import type { Facts } from '../stage.ts';

/** Volcano's job controller creates no pod until the queue has admitted the PodGroup. */
function awaitsAdmission({ dialect, state }: PodGroup): boolean {
  const role = roleOf(dialect, state.phase);
  return state.phase === undefined || role === 'waiting' || role === 'queued';
}

function needsScheduler({ podGroup, pods }: Facts): boolean {
  return pods.some(isUnplaced) || (pods.length === 0 && awaitsAdmission(podGroup));
}

export function closedQueue(facts: Facts): Cause | undefined {
  const { podGroup, evidence } = facts;
  const name = podGroup.dialect.queues && queueNameOf(podGroup);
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

/** Volcano never clears this condition, so it counts only until the gang has been placed. */
export function schedulerMessage(facts: Facts): Cause | undefined {
  const { dialect, state } = facts.podGroup;
  if (
    !needsScheduler(facts) ||
    !awaitsAdmission(facts.podGroup) ||
    !isTrue(state.conditions, 'Unschedulable')
  )
    return undefined;
  // An admitted PodGroup with no pod has the condition too, and it would send the reader to look for capacity.
  if (facts.pods.length === 0 && roleOf(dialect, state.phase) === 'queued') return undefined;
  const timeOf = (type: string) => parseTime(String(conditionOf(state.conditions, type)?.lastTransitionTime));
  if ((facts.podGroup.placedAt ?? 0) > (timeOf('Unschedulable') ?? 0)) return undefined;
  const message = conditionOf(state.conditions, 'Unschedulable')?.message;
  if (typeof message !== 'string' || message === '') return undefined;
  return { reason: 'Unschedulable', message: `the scheduler says: ${printable(message, 512)}` };
}
