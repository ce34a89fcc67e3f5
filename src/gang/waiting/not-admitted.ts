import { printable } from '../../common/printable.ts';
import { queueNameOf } from '../../model/pod-group.ts';
import type { Cause } from '../causes/cause.ts';
import type { Facts } from '../stage.ts';
import { currentRefusals, isAdmitted } from './scheduler.ts';

/** All that can be said when the Event with the queue's refusal was dropped. The condition only counts missing pods. */
export function notAdmitted(facts: Facts): Cause | undefined {
  const { podGroup, pods } = facts;
  const { dialect, minRequests } = podGroup;
  const asksForQuota = dialect.queues !== undefined && Object.keys(minRequests).length > 0;
  if (!asksForQuota || pods.length > 0 || isAdmitted(podGroup) || currentRefusals(facts).length === 0)
    return undefined;
  return {
    reason: 'NotAdmitted',
    message: `queue ${printable(queueNameOf(podGroup) ?? '')} has not admitted it, and no Event says why`,
  };
}
