import { parseTime } from '../common/time.ts';
import type { Refusal } from './queue.ts';

/** The condition that we set while a PodGroup has stepped back and not recovered. */
export const REGRESSED = 'Regressed';

/** A condition as it arrived. It may be another writer's, with any fields. */
export type Condition = Readonly<Record<string, unknown>>;

export function conditionOf(conditions: readonly Condition[], type: string): Condition | undefined {
  return conditions.find((condition) => condition.type === type);
}

export function isTrue(conditions: readonly Condition[], type: string): boolean {
  return conditionOf(conditions, type)?.status === 'True';
}

/** The limits of `metav1.Condition`, which the extended CRD enforces too. */
export const CONDITION_LIMITS = {
  reasonPattern: '^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$',
  reasonLength: 1024,
  messageLength: 32_768,
} as const;

export function transitionTime(condition: Condition | undefined): number | undefined {
  const time = condition?.lastTransitionTime;
  return typeof time === 'string' ? parseTime(time) : undefined;
}

/** What a scheduler's condition says, while it has this status. */
export function refusalIn(condition: Condition | undefined, status: 'True' | 'False'): Refusal | undefined {
  const { message } = condition ?? {};
  if (condition?.status !== status || typeof message !== 'string' || message === '') return undefined;
  return { message, at: transitionTime(condition) };
}
