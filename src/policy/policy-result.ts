import { timestamp } from '../common/time.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import type { Edge } from '../model/phase-machine.ts';
import type { GuardedName, Mode, RuleId, WriterKind } from '../model/vocabulary.ts';
import { movesFrom, needsOf, viewedWriter } from './describe.ts';
import { forWriter } from './edges.ts';
import { hasEnded } from './exemptions.ts';
import { policyHash } from './hash.ts';
import {
  type ApprovedReasons,
  acceptsAnyReason,
  type NamespacePolicy,
  type Policy,
  type RuleSetting,
  ruleMode,
} from './policy.ts';
import { RULES } from './rules/index.ts';
import type { PolicyView } from './view.ts';
import { policyWarnings } from './warnings.ts';

interface ReasonsResult {
  readonly allowed: readonly string[] | null;
  readonly pattern: string | null;
}

/** What the top level and a namespace override both have. */
interface NamespacePolicyResult {
  readonly mode: Mode;
  /** By rule id, with the mode's cap applied. */
  readonly rules: Readonly<Record<string, RuleSetting>>;
  /** Null when any reason is accepted. */
  readonly reasons: ReasonsResult | null;
  /** `users` and `groups` are both empty for an edge that is open to anyone. */
  readonly allow: readonly (DialectEdge & {
    readonly users: readonly string[];
    readonly groups: readonly string[];
    /** Null when the namespace's hold. */
    readonly reasons: ReasonsResult | null;
  })[];
  readonly forbid: readonly DialectEdge[];
}

interface DialectEdge extends Edge {
  readonly dialect: GuardedName;
}

interface DialectResult {
  readonly name: GuardedName;
  readonly apiGroup: string;
  readonly extendedStatus: boolean;
  readonly healthConditions: boolean;
  readonly phases: readonly {
    readonly name: string;
    readonly final: boolean;
    readonly needs: readonly string[];
    readonly moves: readonly {
      readonly to: string;
      readonly needsReason: boolean;
      readonly namedWritersOnly: boolean;
      readonly schedulerOnly: boolean;
    }[];
  }[];
  readonly warnOnly: readonly {
    readonly rule: RuleId;
    readonly writers: readonly WriterKind[];
    readonly why: string;
  }[];
}

/** The output of `policy -o json`. Programs read it, so fields may be added but never renamed or removed. */
export interface PolicyResult extends NamespacePolicyResult {
  readonly hash: string;
  readonly namespace: string | null;
  readonly writer: { readonly username: string; readonly kind: WriterKind; readonly exempt: boolean } | null;
  readonly maxMode: Mode;
  readonly schedulers: readonly string[];
  readonly exemptions: readonly {
    readonly kind: 'user' | 'group';
    readonly name: string;
    readonly match: readonly string[] | null;
    readonly until: string | null;
    readonly ended: boolean;
  }[];
  readonly mutations: Policy['mutations'];
  readonly dialects: readonly DialectResult[];
  readonly namespaces: readonly (NamespacePolicyResult & { readonly match: readonly string[] })[];
  readonly warnings: readonly string[];
}

function reasonsResult({ allowed, pattern }: ApprovedReasons): ReasonsResult {
  return { allowed: allowed ?? null, pattern: pattern?.source ?? null };
}

function namespacePolicyResult(
  namespacePolicy: NamespacePolicy,
  dialects: readonly GuardedDialect[],
): NamespacePolicyResult {
  const { mode, reasons, edges } = namespacePolicy;
  return {
    mode,
    rules: Object.fromEntries(RULES.map(({ id }) => [id, ruleMode(namespacePolicy, id)])),
    reasons: acceptsAnyReason(reasons) ? null : reasonsResult(reasons),
    allow: dialects.flatMap(({ name }) =>
      edges[name].allow.map(({ from, to, users = [], groups = [], reasons: own }) => ({
        dialect: name,
        from,
        to,
        users,
        groups,
        reasons: own ? reasonsResult(own) : null,
      })),
    ),
    forbid: dialects.flatMap(({ name }) =>
      edges[name].forbid.map(({ from, to }) => ({ dialect: name, from, to })),
    ),
  };
}

function dialectResult(dialect: GuardedDialect, view: PolicyView): DialectResult {
  const { policy, namespacePolicy } = view;
  const { extendedStatus, healthConditions } = policy.extensions[dialect.name];
  return {
    name: dialect.name,
    apiGroup: dialect.apiGroup,
    extendedStatus,
    healthConditions,
    phases: dialect.phases.map(({ name, isFinal }) => ({
      name,
      final: isFinal,
      needs: needsOf(dialect, namespacePolicy, name),
      moves: movesFrom(dialect, view, name).map(({ to, needsReason, isForNamedWriters, isForScheduler }) => ({
        to,
        needsReason,
        namedWritersOnly: isForNamedWriters,
        schedulerOnly: isForScheduler,
      })),
    })),
    warnOnly: dialect.warnOnly.map(({ rule, writers, why }) => ({ rule, writers, why })),
  };
}

export function policyResultOf(view: PolicyView): PolicyResult {
  const { policy, namespacePolicy, dialects, namespace, now } = view;
  const { zeroCounters, regressedCondition, restoreStatus } = policy.mutations;
  const writer = viewedWriter(view);
  const overrides = namespace === undefined ? policy.namespaces : [];
  return {
    hash: policyHash(policy),
    namespace: namespace ?? null,
    writer: writer ? { username: writer.username, kind: writer.kind, exempt: writer.isExempt } : null,
    maxMode: policy.maxMode,
    ...namespacePolicyResult(
      view.writer ? forWriter(namespacePolicy, view.writer) : namespacePolicy,
      dialects,
    ),
    schedulers: policy.schedulers,
    exemptions: view.exemptions.map(({ kind, name, match, until }) => ({
      kind,
      name,
      match: match ?? null,
      until: until === undefined ? null : timestamp(until),
      ended: hasEnded({ until }, now),
    })),
    mutations: { zeroCounters, regressedCondition, restoreStatus },
    dialects: dialects.map((dialect) => dialectResult(dialect, view)),
    namespaces: overrides.map((override) => ({
      match: override.match,
      ...namespacePolicyResult(override.namespacePolicy, dialects),
    })),
    warnings: policyWarnings(policy),
  };
}
