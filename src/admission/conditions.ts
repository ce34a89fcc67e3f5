import { isDeepStrictEqual } from 'node:util';
import { type Condition, conditionOf, REGRESSED } from '../model/conditions.ts';
import { encodeCondition, type ReasonAndMessage } from '../model/stored-reason.ts';
import type { BeforeAndAfter } from '../model/write.ts';

/** A condition that the mutator wants the PodGroup to have. */
export interface DesiredCondition extends ReasonAndMessage {
  readonly type: string;
  readonly isTrue: boolean;
}

/** Puts `condition` in the place of the one of its type, or last. */
export function withCondition(conditions: readonly Condition[], condition: Condition): Condition[] {
  const index = conditions.findIndex(({ type }) => type === condition.type);
  return index < 0 ? [...conditions, condition] : conditions.with(index, condition);
}

/** Only we write `Regressed`. `withCondition` puts ours in the place of the first, so any other is the writer's. */
export function withoutForeignRegressed(conditions: readonly Condition[], hasOurs: boolean): Condition[] {
  const ours = hasOurs ? conditions.findIndex(({ type }) => type === REGRESSED) : -1;
  return conditions.filter(({ type }, index) => type !== REGRESSED || index === ours);
}

function transitionTimeOf(condition: Condition | undefined): string | undefined {
  return typeof condition?.lastTransitionTime === 'string' ? condition.lastTransitionTime : undefined;
}

/**
 * The condition as it is stored. Its time moves only when its status does. `now` is in whole seconds, because
 * a Go client drops the rest, and its next write would then differ from what is stored.
 */
export function toCondition(
  desired: DesiredCondition,
  { before, after }: BeforeAndAfter,
  now: string,
): Condition {
  const { type } = desired;
  const content = { status: desired.isTrue ? 'True' : 'False', ...encodeCondition(desired) };

  const stored = conditionOf(before.conditions, type);
  const storedTime = stored?.status === content.status ? transitionTimeOf(stored) : undefined;

  // The API server may call the mutator again with the object that it has just patched.
  const sent = conditionOf(after.conditions, type);
  const sentContent = { status: sent?.status, reason: sent?.reason, message: sent?.message };
  const sentTime = isDeepStrictEqual(sentContent, content) ? transitionTimeOf(sent) : undefined;

  return { type, ...content, lastTransitionTime: storedTime ?? sentTime ?? now };
}
