// The clauses come from trying writes on the real rules and the real mutator, so that the chart cannot disagree.
import { type AdmissionRequest, writeOf } from '../../admission/review.ts';
import type { GuardedDialect } from '../../model/dialect.ts';
import { phaseNames } from '../../model/phase.ts';
import type { Counter } from '../../model/phase-machine.ts';
import type { Policy } from '../../policy/policy.ts';
import { judge, type Verdict } from '../../policy/verdict.ts';
import { type Moves, NO_PHASE } from './cel.ts';

export const MIN_MEMBER = 2;

export type Counters = Readonly<Record<Counter, number>>;

/** Each counter below, at and above the quorum, and sums that reach it only together. */
const COUNTS = [0, 1, MIN_MEMBER, MIN_MEMBER + 1];
export const COUNTER_SHAPES: readonly Counters[] = COUNTS.flatMap((running) =>
  COUNTS.flatMap((succeeded) => COUNTS.map((failed) => ({ running, succeeded, failed }))),
);

export interface Writer {
  readonly username: string;
  readonly fieldManager?: string;
}

export const SCHEDULER: Writer = { username: 'system:kube-scheduler' };

export function withAndWithoutReason(username: string): Writer[] {
  return [{ username }, { username, fieldManager: 'reason=Stated' }];
}

export function requestOf(
  dialect: GuardedDialect,
  writer: Writer,
  stored: object,
  sent: object,
): AdmissionRequest {
  const spec = { minMember: MIN_MEMBER };
  return {
    uid: 'generated',
    operation: 'UPDATE',
    resource: { group: dialect.apiGroup, resource: 'podgroups' },
    subResource: dialect.statusOnMainResource ? undefined : 'status',
    userInfo: { username: writer.username },
    options: { fieldManager: writer.fieldManager },
    oldObject: { spec, status: stored },
    object: { spec, status: sent },
  };
}

export function verdictOn(request: AdmissionRequest, policy: Policy): Verdict {
  const write = writeOf(request);
  if (!write.ok || write.value === undefined)
    throw new Error('the generated request is not a PodGroup write');
  return judge(write.value, policy);
}

/** The moves into the dialect's phases for which `holds` is true. */
export function movesWhere(dialect: GuardedDialect, holds: (from: string, to: string) => boolean): Moves {
  const sourcesOf = (to: string) =>
    [NO_PHASE, ...phaseNames(dialect)].filter((from) => from !== to && holds(from, to));
  const moves = phaseNames(dialect).map((to) => [to, sourcesOf(to)] as const);
  return new Map(moves.filter(([, sources]) => sources.length > 0));
}
