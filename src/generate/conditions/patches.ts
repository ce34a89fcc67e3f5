// The writes that the mutator may have to patch. It is asked before the schema is, so a new field may have any type.
import { mutate } from '../../admission/mutation.ts';
import type { AdmissionRequest } from '../../admission/review.ts';
import { REGRESSED } from '../../model/conditions.ts';
import type { GuardedDialect } from '../../model/dialect.ts';
import { phaseNames } from '../../model/phase.ts';
import { resolvePolicy } from '../../policy/resolve.ts';
import { type Clause, isOneOf, NEW_PHASE, NO_PHASE, OLD_PHASE } from './cel.ts';
import {
  COUNTER_SHAPES,
  MIN_MEMBER,
  movesWhere,
  requestOf,
  SCHEDULER,
  withAndWithoutReason,
} from './trials.ts';

/** Nothing is denied, so that the mutator patches all that it would patch under any policy. */
const MILDEST_POLICY = resolvePolicy({ mode: 'warn', exempt: { users: ['exempt'] } });
const WRITERS = [SCHEDULER.username, 'user', 'exempt'].flatMap(withAndWithoutReason);

/** A longer list is left to the webhook, so that the search stays cheap. */
const MAX_SEARCHED_CONDITIONS = 100;

function isPatched(request: AdmissionRequest): boolean {
  return mutate(request, MILDEST_POLICY, '2026-01-01T00:00:00Z').operations.length > 0;
}

/** The moves that set `Regressed`: they get a patch even when all counters are there and no condition is stored. */
function setsRegressed(dialect: GuardedDialect): string {
  const moves = movesWhere(dialect, (from, to) =>
    WRITERS.some((writer) =>
      COUNTER_SHAPES.some((counters) =>
        isPatched(requestOf(dialect, writer, { phase: from }, { phase: to, ...counters })),
      ),
    ),
  );
  if ([...moves.values()].flat().includes(NO_PHASE)) {
    throw new Error('a move from no phase is patched, so one from an unrecognised phase may be too');
  }
  return isOneOf(moves);
}

/** Whether the writer has added, changed or dropped `Regressed`, or a stored one is to be cleared. */
function correctsRegressed(dialect: GuardedDialect): string {
  const conditions = [{ type: REGRESSED, status: 'True' }];
  const recoveredPhases = phaseNames(dialect).filter((phase) => {
    const status = { phase, running: MIN_MEMBER, succeeded: 0, failed: 0, conditions };
    return isPatched(requestOf(dialect, SCHEDULER, status, status));
  });
  const sent = 'object.?status.?conditions.orValue([])';
  const stored = 'oldObject.?status.?conditions.orValue([])';
  const isOurs = `type(c) == map && c.?type.orValue("") == "${REGRESSED}"`;
  return [
    `type(${sent}) != list || size(${sent}) + size(${stored}) > ${MAX_SEARCHED_CONDITIONS}`,
    `${sent}.filter(c, ${isOurs}) != ${stored}.filter(c, ${isOurs})`,
    `${NEW_PHASE} in ${JSON.stringify(recoveredPhases)} && ${stored}.exists(c, ${isOurs} && c.?status.orValue("") == "True")`,
  ].join('\n|| ');
}

const extendedStatus = ({ name }: GuardedDialect) => `dialects.${name}.extendedStatus`;

/** A counter is left out of a write that is not a no-op. On an extended CRD only the mutator can tell a no-op. */
export function zeroCounterClauses(dialect: GuardedDialect): Clause[] {
  if (!dialect.needsZeroCounters) return [];
  const isLeftOut =
    '[object.status.?running, object.status.?succeeded, object.status.?failed].exists(n, n.orValue(null) == null)';
  const cel = `${NEW_PHASE} != "" && ${isLeftOut}\n&& object.?status != oldObject.?status`;
  return [{ dialect: dialect.name, when: 'mutations.zeroCounters', unless: extendedStatus(dialect), cel }];
}

export function patchClauses(dialect: GuardedDialect): Clause[] {
  const clauses = zeroCounterClauses(dialect);
  const add = (when: string, cel: string) => clauses.push({ dialect: dialect.name, when, cel });
  // Every move gets a reason, and any other write may have dropped the fields that the stock types lack.
  if (dialect.canExtendStatus) add(extendedStatus(dialect), 'has(object.status)');
  if (dialect.statusOnMainResource)
    add('mutations.restoreStatus', `${NEW_PHASE} == "" && ${OLD_PHASE} != ""`);
  if (dialect.hasStockConditions) {
    add('mutations.regressedCondition', setsRegressed(dialect));
    add('mutations.regressedCondition', correctsRegressed(dialect));
  }
  return clauses;
}
