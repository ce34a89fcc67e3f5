// What the scheduler says of the gang as a whole, and whether that still applies.

import { printable } from '../../common/printable.ts';
import { roleOf } from '../../model/phase.ts';
import type { PodGroup } from '../../model/pod-group.ts';
import type { Refusal } from '../../model/queue.ts';
import type { Cause } from '../causes/cause.ts';
import { hasPhases } from '../census.ts';
import type { SeenEvent } from '../gang.ts';
import { isUnplaced } from '../member.ts';
import type { Facts } from '../stage.ts';

export function isAdmitted({ dialect, state }: PodGroup): boolean {
  return state.phase !== undefined && roleOf(dialect, state.phase) !== 'waiting';
}

function awaitsPlacement(podGroup: PodGroup): boolean {
  return !isAdmitted(podGroup) || roleOf(podGroup.dialect, podGroup.state.phase) === 'queued';
}

/** Volcano's job controller creates no pod until the queue has admitted the PodGroup. */
export function needsScheduler({ podGroup, pods }: Facts): boolean {
  return pods.some(isUnplaced) || (pods.length === 0 && awaitsPlacement(podGroup));
}

/** The Warning of the same name only repeats the condition. */
export function isRefusal({ type, reason }: SeenEvent): boolean {
  return type === 'Normal' && reason === 'Unschedulable';
}

/** Conditions and Events stay when they no longer apply, so those from before the gang was last placed are void. */
export function currentRefusals(facts: Facts): Refusal[] {
  const { podGroup, evidence } = facts;
  if (!needsScheduler(facts) || !awaitsPlacement(podGroup)) return [];
  // With no phase, pods come before the queue, and the condition is not kept up once one of them is placed.
  if (!hasPhases(podGroup) && facts.lacksPods) return [];
  const isOutdated = !hasPhases(podGroup) && !facts.live.every(isUnplaced);
  const refusals = [
    (evidence.events ?? []).filter(isRefusal),
    (!isOutdated && podGroup.refusal) || [],
  ].flat();
  return refusals.filter(({ at = 0 }) => at >= (podGroup.placedAt ?? 0));
}

export function schedulerMessage(facts: Facts): Cause | undefined {
  const { podGroup, pods } = facts;
  const { refusal } = podGroup;
  // An admitted PodGroup with no pod has the condition too, and it would send the reader to look for capacity.
  if (refusal === undefined || (pods.length === 0 && isAdmitted(podGroup))) return undefined;
  if (!currentRefusals(facts).includes(refusal)) return undefined;
  return { reason: 'Unschedulable', message: `the scheduler says: ${printable(refusal.message, 512)}` };
}
