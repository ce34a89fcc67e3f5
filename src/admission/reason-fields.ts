import { type Condition, conditionOf, REGRESSED } from '../model/conditions.ts';
import { type Reason, statusReason } from '../model/stated-reason.ts';
import {
  conditionReason,
  decodeReason,
  encodeReason,
  type ReasonAndMessage,
  wasEncodedFrom,
} from '../model/stored-reason.ts';
import type { BeforeAndAfter } from '../model/write.ts';
import { type DesiredCondition, toCondition, withCondition, withoutForeignRegressed } from './conditions.ts';
import { desiredHealth, desiredRegressed, HEALTH_TYPES } from './desired-conditions.ts';
import type { MaintainedFields } from './maintained-fields.ts';
import { missedChange } from './missed-change.ts';
import { reasonToStore } from './reason-to-store.ts';

/** The fields of status that say why. One that is undefined stays as the writer sent it. */
export interface ReasonFields {
  readonly reason?: string;
  readonly message?: string;
  readonly conditions?: readonly Condition[];
}

export interface ReasonFieldsOptions {
  readonly fields: MaintainedFields;
  /** The reason that the verdict found in the write. */
  readonly reason: Reason | undefined;
  /** Whether the write has no `conditions` at all, as from a typed client that does not know the field. */
  readonly omitsConditions: boolean;
  /** Whether an exempt writer gives the PodGroup its first phase, and so may bring our conditions from a backup. */
  readonly isRestore: boolean;
  readonly now: string;
}

/** The conditions that were sent, with ours put back as they are stored. */
function keptConditions({ before, after }: BeforeAndAfter, { fields, omitsConditions }: ReasonFieldsOptions) {
  if (omitsConditions && fields.reasonAndMessage) return before.conditions;
  const ourTypes = [
    ...(fields.regressedCondition ? [REGRESSED] : []),
    ...(fields.healthConditions ? HEALTH_TYPES : []),
  ];
  return ourTypes
    .map((type) => conditionOf(before.conditions, type))
    .filter((condition) => condition !== undefined)
    .reduce<readonly Condition[]>(withCondition, after.conditions);
}

/** In a write that keeps the phase, the stored reason and message stay unless the writer sends new ones. */
function keptReason({ before, after }: BeforeAndAfter): ReasonFields {
  if (statusReason({ before, after }) !== undefined) return {};
  const stored = decodeReason(before.reason ?? '', before.message);
  const isNewMessage =
    after.message !== undefined && after.reason === before.reason && !wasEncodedFrom(stored, after.message);
  return { reason: before.reason, message: isNewMessage ? undefined : before.message };
}

/** In a write that changes the phase, a `status.reason` of the writer's own stays, and its message gets the counters. */
function newReason(write: BeforeAndAfter, explanation: ReasonAndMessage): ReasonFields {
  const stated = statusReason(write);
  if (stated === undefined) return explanation;
  // The validator runs after us, and takes a message that equals the stored one for a leftover.
  const wouldLookLeftOver = stated.text !== undefined && explanation.message === write.before.message;
  return wouldLookLeftOver ? {} : { message: explanation.message };
}

/** Takes out the health conditions that we wrote before they were turned off. Stale ones would block a deploy. */
function withoutOurHealth(
  conditions: readonly Condition[],
  { before }: BeforeAndAfter,
): readonly Condition[] {
  if (before.reason === undefined) return conditions;
  const ourReason = conditionReason(before.reason.trim());
  if (!HEALTH_TYPES.every((type) => conditionOf(conditions, type)?.reason === ourReason)) return conditions;
  return conditions.filter(({ type }) => !HEALTH_TYPES.some((healthType) => healthType === type));
}

export function reasonFields(write: BeforeAndAfter, options: ReasonFieldsOptions): ReasonFields {
  const { fields, reason, isRestore, now } = options;
  if (!fields.reasonAndMessage && !fields.regressedCondition) return {};

  function onlyOurs(conditions: readonly Condition[], desired: readonly DesiredCondition[]) {
    const hasOurs =
      isRestore || [...write.before.conditions, ...desired].some(({ type }) => type === REGRESSED);
    return fields.regressedCondition ? withoutForeignRegressed(conditions, hasOurs) : conditions;
  }

  const kept = keptConditions(write, options);
  if (write.after.phase === undefined) return { conditions: onlyOurs(kept, []) };
  const change = write.before.phase === write.after.phase ? missedChange(write, fields) : write;
  if (change === undefined)
    return { ...(fields.reasonAndMessage && keptReason(write)), conditions: onlyOurs(kept, []) };

  const explanation = encodeReason(reasonToStore(change, reason), change.after);
  const desired = [
    ...(fields.regressedCondition ? desiredRegressed(change, reason, explanation) : []),
    ...(fields.healthConditions ? desiredHealth(change, explanation) : []),
  ];
  const isHealthTurnedOff = fields.reasonAndMessage && !fields.healthConditions;
  const conditions = desired
    .map((condition) => toCondition(condition, write, now))
    .reduce(withCondition, isHealthTurnedOff ? withoutOurHealth(kept, write) : kept);
  return {
    ...(fields.reasonAndMessage && newReason(write, explanation)),
    conditions: onlyOurs(conditions, desired),
  };
}
