import { isDeepStrictEqual } from 'node:util';
import type { PatchOperation } from '../common/json-patch.ts';
import { namespacedName } from '../common/object-meta.ts';
import { isRecord } from '../common/shape.ts';
import { omitsStoredPhase, type PodGroupWrite } from '../model/write.ts';
import { type Policy, policyForNamespace } from '../policy/policy.ts';
import { judge } from '../policy/verdict.ts';
import { isExempt } from '../policy/writers.ts';
import { maintainedFields } from './maintained-fields.ts';
import { reasonFields } from './reason-fields.ts';
import { type AdmissionRequest, writeOf } from './review.ts';

type Status = Readonly<Record<string, unknown>>;

/** The whole of `status` in the new object and in the old one, with the fields that we do not know. */
interface RawStatus {
  readonly sent: unknown;
  readonly stored: unknown;
}

export interface Mutation {
  readonly operations: readonly PatchOperation[];
  readonly warning?: string;
}

const NOTHING: Mutation = { operations: [] };
const COUNTERS = ['running', 'succeeded', 'failed'] as const;
const PATCHED_FIELDS = [...COUNTERS, 'reason', 'message', 'conditions'];

const isAbsent = (value: unknown) => value === undefined || value === null;

/** No CRD's status goes nearly this deep, and comparing two that go far deeper would overflow the stack. */
const MAX_DEPTH = 32;

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(levels - 1, child));
}

/** The mutator sees an object before its schema does. What the schema would refuse is left for it to refuse. */
function hasWrongTypes({ reason, message, conditions }: Status): boolean {
  const isList = Array.isArray(conditions) && conditions.every(isRecord);
  return (
    [reason, message].some((text) => typeof (text ?? '') !== 'string') || !(isList || isAbsent(conditions))
  );
}

/** Puts the stored status back into an update that has left it out. */
function restoreStatus(write: PodGroupWrite, { stored }: RawStatus, policy: Policy, now: string): Mutation {
  const restoredWrite = { ...write, after: { ...write.before, minMember: write.after.minMember } };
  const { operations } = mutateWrite(restoredWrite, { sent: stored, stored }, policy, now);
  return {
    operations: [{ op: 'add', path: '/status', value: stored }, ...operations],
    warning: `PodGroup ${namespacedName(write)}: this update has no status.phase, so the stored status is kept`,
  };
}

/** Sets absent counters to 0. A write that changes nothing else gets only the zeros that are stored, so it stays a no-op. */
function withZeroCounters(status: Status, stored: Status): Status {
  const absent = COUNTERS.filter((counter) => isAbsent(status[counter]));
  if (absent.length === 0) return status;
  const zeroed = (counters: readonly string[]) => ({
    ...status,
    ...Object.fromEntries(counters.map((counter) => [counter, 0])),
  });
  const asStored = zeroed(absent.filter((counter) => stored[counter] === 0));
  return status.phase === stored.phase && isDeepStrictEqual(asStored, stored) ? asStored : zeroed(absent);
}

function mutateWrite(write: PodGroupWrite, status: RawStatus, policy: Policy, now: string): Mutation {
  const { dialect } = write;
  const { sent, stored } = status;
  if (policyForNamespace(policy, write.namespace).mode === 'audit') return NOTHING;
  // The API server is about to put the stored status back by itself.
  if (write.subresource === undefined && !dialect.statusOnMainResource) return NOTHING;
  if (omitsStoredPhase(write) && policy.mutations.restoreStatus)
    return restoreStatus(write, status, policy, now);
  if (!isRecord(sent) || hasWrongTypes(sent) || isDeeperThan(MAX_DEPTH, sent)) return NOTHING;

  const { allowed, reason } = judge(write, policy);
  if (!allowed) return NOTHING;

  const omitsConditions = isAbsent(sent.conditions);
  const why = reasonFields(write, {
    fields: maintainedFields(dialect, policy),
    reason,
    omitsConditions,
    isRestore: write.before.phase === undefined && isExempt(policy, write.namespace, write),
    now,
  });
  const wanted: Record<string, unknown> = { ...sent };
  if (why.reason !== undefined) wanted.reason = why.reason;
  if (why.message !== undefined) wanted.message = why.message;
  if (why.conditions !== undefined && (why.conditions.length > 0 || !omitsConditions)) {
    wanted.conditions = why.conditions;
  }
  if (policy.mutations.zeroCounters && dialect.needsZeroCounters && write.after.phase !== undefined) {
    Object.assign(wanted, withZeroCounters(wanted, isRecord(stored) ? stored : {}));
  }

  const operations = PATCHED_FIELDS.filter((field) => !isDeepStrictEqual(wanted[field], sent[field])).map(
    (field): PatchOperation => ({ op: 'add', path: `/status/${field}`, value: wanted[field] }),
  );
  return { operations };
}

const statusOf = (object: unknown) => (isRecord(object) ? object.status : undefined);

/**
 * The JSON patch for a request. It sets whole fields of a status that is there, so it always applies. An
 * object that cannot be read gets none: the schema or the validator will refuse it. `now` is in RFC 3339.
 */
export function mutate(request: AdmissionRequest, policy: Policy, now: string): Mutation {
  const write = writeOf(request);
  if (!write.ok || write.value === undefined) return NOTHING;
  const stored = request.operation === 'UPDATE' ? statusOf(request.oldObject) : undefined;
  return mutateWrite(write.value, { sent: statusOf(request.object), stored }, policy, now);
}
