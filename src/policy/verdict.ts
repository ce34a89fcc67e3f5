import { namespacedName } from '../common/object-meta.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import { describeEdge, hasEdge, isAdmission, isFinalPhase, isStepBack } from '../model/phase.ts';
import { shownReason } from '../model/shown-reason.ts';
import { type Reason, statedReason } from '../model/stated-reason.ts';
import {
  type Action,
  isStricter,
  type Mode,
  milder,
  type RuleId,
  type WriterKind,
} from '../model/vocabulary.ts';
import { omitsStoredPhase, type PodGroupWrite } from '../model/write.ts';
import { allowEntryFor, forWriter } from './edges.ts';
import { isForAnyone, type Policy, policyForNamespace, ruleMode } from './policy.ts';
import { remedyFor } from './remedy.ts';
import { RULES } from './rules/index.ts';
import type { Rule, RuleContext } from './rules/rule.ts';
import { isExempt, isSchedulerByDefault, writerKind } from './writers.ts';

export interface Violation {
  readonly rule: RuleId;
  readonly action: Action;
  /** One line that names the PodGroup, the edge and the rule, and says what would work. */
  readonly message: string;
}

export interface Verdict {
  readonly allowed: boolean;
  readonly writer: WriterKind;
  readonly reason: Reason | undefined;
  readonly violation: Violation | undefined;
}

interface Failure {
  readonly rule: Rule;
  readonly mode: Mode;
  readonly problem: string;
}

const ACTION_IN: Readonly<Record<Mode, Action>> = { enforce: 'denied', warn: 'warned', audit: 'audited' };

const VERB: Readonly<Record<Action, string>> = {
  denied: 'violates',
  warned: 'is allowed, but violates',
  audited: 'is allowed, but violates',
  exempted: 'is allowed for an exempt writer, but violates',
};

function contextOf(write: PodGroupWrite, policy: Policy): RuleContext {
  const from = write.before.phase;
  const to = write.after.phase;
  const writer = writerKind(policy, write);
  const mayShow = writer === 'scheduler' && isStepBack(write.dialect, from, to);
  const namespacePolicy = policyForNamespace(policy, write.namespace);
  const entry = allowEntryFor(namespacePolicy, write);
  return {
    write,
    from,
    to,
    writer,
    reason: statedReason(write) ?? (mayShow ? shownReason(write) : undefined),
    namespacePolicy: forWriter(namespacePolicy, write),
    isOpenToSome: hasEdge(namespacePolicy.edges[write.dialect.name].allow, from, to),
    isNamedForMove: entry !== undefined && !isForAnyone(entry),
    reasons: entry?.reasons ?? namespacePolicy.reasons,
    repairUser: policy.repairUser,
  };
}

/** The violation with the sentence that its writer is told. */
export function violationOf(write: PodGroupWrite, rule: RuleId, action: Action, detail: string): Violation {
  const edge = describeEdge(write.before.phase, write.after.phase);
  return {
    rule,
    action,
    message: `PodGroup ${namespacedName(write)}: ${edge} ${VERB[action]} [${rule}]: ${detail}`,
  };
}

/** Judges a write. It reads nothing but its arguments, so it answers the same online and offline. */
export function judge(write: PodGroupWrite, policy: Policy): Verdict {
  if (write.before.phase === write.after.phase) {
    return { allowed: true, writer: writerKind(policy, write), reason: undefined, violation: undefined };
  }
  const context = contextOf(write, policy);
  const { writer, reason } = context;
  const failures = failuresOf(context, policy);
  if (failures.length === 0) return { allowed: true, writer, reason, violation: undefined };

  // The first with the strictest mode, so that a rule that only warns never hides an enforced one.
  const { rule, mode, problem } = failures.reduce((a, b) => (isStricter(b.mode, a.mode) ? b : a));
  const action = isExempt(policy, write.namespace, write) ? 'exempted' : ACTION_IN[mode];
  const failed = failures.map((failure) => failure.rule);
  const remedy = action === 'exempted' ? [] : remedyFor(rule, failed, context);
  const violation = violationOf(write, rule.id, action, [problem, ...remedy].join(' '));
  return { allowed: action !== 'denied', writer, reason, violation };
}

/** The rules that judge the edge alone, so that a watch can apply them without knowing the writer. */
export const EDGE_RULES: readonly RuleId[] = [
  'phase-erased',
  'unknown-phase',
  'final-phase',
  'illegal-transition',
];

/** Whether the dialect lets its scheduler break the rule by choice, with no more than a warning. */
function isPermittedToScheduler(dialect: GuardedDialect, id: RuleId): boolean {
  return dialect.warnOnly.some(
    ({ rule, writers, onlyIfPhaseOmitted }) =>
      rule === id && writers.includes('scheduler') && !onlyIfPhaseOmitted,
  );
}

/**
 * The first of `EDGE_RULES` that a stored change of phase fails, in whatever mode. The writer is not known, so a
 * change passes if the scheduler or any named writer may make it.
 */
export function brokenEdgeRule(
  change: Omit<PodGroupWrite, 'username' | 'userGroups' | 'fieldManager'>,
  policy: Policy,
): RuleId | undefined {
  const write = { ...change, username: '', userGroups: [], fieldManager: undefined };
  const namespacePolicy = policyForNamespace(policy, write.namespace);
  const context = { ...contextOf(write, policy), namespacePolicy };
  const applies = (id: RuleId) =>
    EDGE_RULES.includes(id) &&
    namespacePolicy.rules[id] !== 'disabled' &&
    !isPermittedToScheduler(write.dialect, id);
  return RULES.find(({ id, check }) => applies(id) && check(context) !== undefined)?.id;
}

function failuresOf(context: RuleContext, policy: Policy): Failure[] {
  const failures: Failure[] = [];
  for (const rule of RULES) {
    const setting = ruleMode(context.namespacePolicy, rule.id);
    if (setting === 'disabled') continue;
    const problem = rule.check(context);
    if (problem === undefined) continue;
    const mode = isWarnOnly(rule.id, context, policy) ? milder(setting, 'warn') : setting;
    failures.push({ rule, mode, problem });
  }
  return failures;
}

function isWarnOnly(rule: RuleId, context: RuleContext, policy: Policy): boolean {
  const { write, writer, from, to } = context;
  // No job starts unless it is admitted, so a scheduler that `schedulers` has left out is not stopped there.
  if (rule === 'scheduler-only' || rule === 'self-admission') {
    return isAdmission(write.dialect, from, to) && isSchedulerByDefault(write);
  }
  const found = write.dialect.warnOnly.find((entry) => entry.rule === rule && entry.writers.includes(writer));
  if (found === undefined) return false;
  if (!found.onlyIfPhaseOmitted) return true;
  // With nothing to restore it, leaving a final phase out would be a way round final-phase.
  const escapesFinalPhase =
    !policy.mutations.restoreStatus && isFinalPhase(write.dialect, write.before.phase);
  return omitsStoredPhase(write) && !escapesFinalPhase;
}
