// The writes of a scheduler that the validator would answer with a bare allow, and so need not see.
import type { AdmissionRequest } from '../../admission/review.ts';
import type { GuardedDialect } from '../../model/dialect.ts';
import type { CounterNeed } from '../../model/phase-machine.ts';
import { RULE_IDS } from '../../model/vocabulary.ts';
import { resolvePolicy } from '../../policy/resolve.ts';
import { type Clause, isOneOf } from './cel.ts';
import {
  COUNTER_SHAPES,
  type Counters,
  MIN_MEMBER,
  movesWhere,
  requestOf,
  SCHEDULER,
  verdictOn,
} from './trials.ts';

/** Every rule is on, so that what passes here passes under any policy that does not forbid the edge. */
const STRICTEST_POLICY = resolvePolicy({ rules: Object.fromEntries(RULE_IDS.map((id) => [id, 'enforce'])) });

/** Whether the validator allows the request with no warning, no audit annotation and nothing to count. */
function isBareAllow(request: AdmissionRequest): boolean {
  const { reason, violation } = verdictOn(request, STRICTEST_POLICY);
  return reason === undefined && violation === undefined;
}

function meets({ sumOf, atLeast }: CounterNeed, counters: Counters): boolean {
  return (
    sumOf.reduce((total, counter) => total + counters[counter], 0) >=
    (atLeast === 'minMember' ? MIN_MEMBER : atLeast)
  );
}

/** `meets`, for a write into the need's phase. The counters are added as doubles, which cannot overflow. */
function meetsInCel({ phase, sumOf, atLeast }: CounterNeed): string {
  const sum = sumOf.map((counter) => `double(object.status.?${counter}.orValue(0))`).join(' + ');
  const least = atLeast === 'minMember' ? 'object.?spec.?minMember.orValue(0)' : atLeast;
  return `(object.status.phase != "${phase}" || ${sum} >= double(${least}))`;
}

/** On a move forward the mutator writes its own word into `status.reason`, and that states no reason. */
function statesNoReasonInStatus(dialect: GuardedDialect): string {
  const enough = { running: MIN_MEMBER, succeeded: MIN_MEMBER, failed: MIN_MEMBER };
  const ownWords = dialect.phases
    .filter(({ name, reason }) =>
      isBareAllow(requestOf(dialect, SCHEDULER, {}, { phase: name, reason, ...enough })),
    )
    .map(({ reason }) => reason);
  const isOwnWord = `object.status.?reason.orValue("") in ${JSON.stringify(['', ...ownWords])}`;
  return `(${isOwnWord} || object.status.?reason == oldObject.?status.?reason)`;
}

export function ordinaryMoveClause(dialect: GuardedDialect): Clause {
  const needs = dialect.counterNeeds;
  const moves = movesWhere(dialect, (from, to) =>
    COUNTER_SHAPES.filter((counters) =>
      needs.every((need) => need.phase !== to || meets(need, counters)),
    ).every((counters) =>
      isBareAllow(requestOf(dialect, SCHEDULER, { phase: from }, { phase: to, ...counters })),
    ),
  );
  const terms = [
    isOneOf(moves),
    ...needs.map(meetsInCel),
    ...(dialect.canExtendStatus ? [statesNoReasonInStatus(dialect)] : []),
  ];
  return { dialect: dialect.name, cel: terms.join('\n&& ') };
}
