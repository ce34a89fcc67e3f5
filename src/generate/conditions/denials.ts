// The moves that each rule may deny to someone who is no scheduler. Only those wait for a verdict in an outage.
import type { GuardedDialect } from '../../model/dialect.ts';
import { GUARDED_DIALECTS } from '../../model/dialects/index.ts';
import { phaseNames } from '../../model/phase.ts';
import { RULE_IDS, type RuleId } from '../../model/vocabulary.ts';
import { type Policy } from '../../policy/policy.ts';
import { resolvePolicy } from '../../policy/resolve.ts';
import type { PolicyDocument } from '../../policy/schema.ts';
import { type Clause, NO_PHASE } from './cel.ts';
import { COUNTER_SHAPES, requestOf, verdictOn, withAndWithoutReason } from './trials.ts';

/** Stands for every phase that the dialect does not have. */
const OTHER = '?';

/** A value for each key of the policy without which some rule denies nothing. */
const NEEDED_KEYS: PolicyDocument = { reasons: { allowed: ['Approved'] } };

/** The moves from any of some phases to any of some others. */
interface Block {
  readonly sources: string[];
  /** A phase that is missing may count either way, since it is the only source, and a move to itself is no move. */
  readonly isDenied: Map<string, boolean>;
}

function mayDeny(dialect: GuardedDialect, policy: Policy, from: string, to: string): boolean {
  const stored = { phase: from === OTHER ? 'Earlier' : from };
  return withAndWithoutReason('user').some((writer) =>
    COUNTER_SHAPES.some(
      (counters) =>
        !verdictOn(requestOf(dialect, writer, stored, { phase: to, ...counters }), policy).allowed,
    ),
  );
}

function blocksOf(dialect: GuardedDialect, policy: Policy, phases: readonly string[]): Block[] {
  const blocks: Block[] = [];
  for (const from of phases) {
    const targets = phases.filter((to) => to !== from || to === OTHER);
    const row = targets.map((to) => [to, mayDeny(dialect, policy, from, to)] as const);
    const block = blocks.find(({ isDenied }) => row.every(([to, denied]) => isDenied.get(to) !== !denied));
    if (block === undefined) {
      if (row.some(([, denied]) => denied)) blocks.push({ sources: [from], isDenied: new Map(row) });
      continue;
    }
    block.sources.push(from);
    for (const [to, denied] of row) block.isDenied.set(to, denied);
  }
  return blocks;
}

/** The test that `variable` is one of `wanted`. Every phase passes the empty list. */
function testsFor(variable: string, wanted: readonly string[], phases: readonly string[]): string[] {
  if (!wanted.includes(OTHER)) return [`${variable} in ${JSON.stringify(wanted)}`];
  const rest = phases.filter((phase) => !wanted.includes(phase));
  return rest.length === 0 ? [] : [`!(${variable} in ${JSON.stringify(rest)})`];
}

/** The clause reads the variables `from` and `to`, which differ. */
function clausesOf(dialect: GuardedDialect, policy: Policy): Clause[] {
  const phases = [NO_PHASE, OTHER, ...phaseNames(dialect)];
  const blocks = blocksOf(dialect, policy, phases).map(({ sources, isDenied }) => {
    const targets = phases.filter((to) => isDenied.get(to));
    return [...testsFor('from', sources, phases), ...testsFor('to', targets, phases)].join(' && ') || 'true';
  });
  return blocks.length === 0 ? [] : [{ dialect: dialect.name, cel: blocks.join(' || ') }];
}

function clausesUnder(rule: RuleId, document: PolicyDocument): Clause[] {
  const rules = Object.fromEntries(RULE_IDS.map((id) => [id, id === rule ? 'enforce' : 'disabled'] as const));
  return GUARDED_DIALECTS.flatMap((dialect) => clausesOf(dialect, resolvePolicy({ ...document, rules })));
}

/** `needs` is the key of the policy without which the rule denies nothing. */
export function denialClauses(rule: RuleId): { rule: RuleId; needs?: string; clauses: Clause[] } {
  const clauses = clausesUnder(rule, {});
  if (clauses.length > 0) return { rule, clauses };
  for (const [needs, value] of Object.entries(NEEDED_KEYS)) {
    const withKey = clausesUnder(rule, { [needs]: value });
    if (withKey.length > 0) return { rule, needs, clauses: withKey };
  }
  throw new Error(`${rule} denies none of the trial writes: add the key that it needs to NEEDED_KEYS`);
}
