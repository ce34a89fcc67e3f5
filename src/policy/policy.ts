import { remember } from '../common/bounded.ts';
import { matchesAny } from '../common/patterns.ts';
import type { Edge } from '../model/phase-machine.ts';
import { type GuardedName, type Mode, milder, type RuleId } from '../model/vocabulary.ts';
import type { TextPattern } from './text-pattern.ts';

export type RuleSetting = Mode | 'disabled';

/** An edge that the policy opens: for these writers, or for anyone when it names none. */
export interface AllowedEdge extends Edge {
  readonly users?: readonly string[] | undefined;
  readonly groups?: readonly string[] | undefined;
  /** Takes the place of the namespace's, for this move. */
  readonly reasons?: ApprovedReasons | undefined;
}

/** An edge is in both lists when it is forbidden to all but the writers that `allow` names. */
export interface EdgeOverrides {
  readonly allow: readonly AllowedEdge[];
  readonly forbid: readonly Edge[];
}

/** A name or a pattern, alone or with the time at which its exemption ends, in milliseconds. */
export type ExemptName = string | { readonly name: string; readonly until: number };

export interface ExemptWriters {
  readonly users: readonly ExemptName[];
  readonly groups: readonly ExemptName[];
}

/** What the stated reason for a step back must be. With neither set, any will do. */
export interface ApprovedReasons {
  readonly allowed: readonly string[] | undefined;
  readonly pattern: TextPattern | undefined;
}

/** What holds in one namespace. */
export interface NamespacePolicy {
  readonly mode: Mode;
  readonly rules: Readonly<Record<RuleId, RuleSetting>>;
  readonly edges: Readonly<Record<GuardedName, EdgeOverrides>>;
  readonly reasons: ApprovedReasons;
  /** Those who are exempt here, besides the ones in the policy's own `exempt`. */
  readonly exempt: ExemptWriters;
}

export interface NamespaceOverride {
  readonly match: readonly string[];
  readonly namespacePolicy: NamespacePolicy;
}

/** A policy with every default filled in, and every namespace override laid over the top level. */
export interface Policy {
  readonly schedulers: readonly string[];
  readonly exempt: ExemptWriters;
  readonly base: NamespacePolicy;
  readonly namespaces: readonly NamespaceOverride[];
  readonly mutations: Readonly<Record<'zeroCounters' | 'regressedCondition' | 'restoreStatus', boolean>>;
  readonly extensions: Readonly<Record<GuardedName, { extendedStatus: boolean; healthConditions: boolean }>>;
  /** The cap that `capMode` has applied. It is kept so that no namespace label raises a mode above it. */
  readonly maxMode: Mode;
  /** A pattern for the user name under which `observe --repair` writes. */
  readonly repairUser: string;
  /** Set by `policyInForce`: the policy that this one was made from. */
  readonly configured?: Policy;
}

/** Kubernetes keeps the prefix `system:` for its components and for service accounts, so this fits no person. */
export const DEFAULT_SCHEDULERS: readonly string[] = ['system:*scheduler*'];

/** The user group that is exempt by default. The chart gives it the right to write PodGroups. */
export const BREAK_GLASS_GROUP = 'podgroup-guard:break-glass';

export function isForAnyone({ users, groups }: Pick<AllowedEdge, 'users' | 'groups'>): boolean {
  return users === undefined && groups === undefined;
}

export function acceptsAnyReason({ allowed, pattern }: ApprovedReasons): boolean {
  return allowed === undefined && pattern === undefined;
}

/** The policy with `change` applied to the top level and to every namespace override. */
export function mapNamespacePolicies(
  policy: Policy,
  change: (namespacePolicy: NamespacePolicy) => NamespacePolicy,
): Policy {
  const namespaces = policy.namespaces.map(({ match, namespacePolicy }) => ({
    match,
    namespacePolicy: change(namespacePolicy),
  }));
  return { ...policy, base: change(policy.base), namespaces };
}

/** The policy with no namespace stricter than `maxMode`. */
export function capMode(policy: Policy, maxMode: Mode): Policy {
  const capped = mapNamespacePolicies(policy, (namespacePolicy) => ({
    ...namespacePolicy,
    mode: milder(namespacePolicy.mode, maxMode),
  }));
  return { ...capped, maxMode: milder(policy.maxMode, maxMode) };
}

export const MAX_NAMESPACE_LENGTH = 63;
const MAX_REMEMBERED_NAMESPACES = 10_000;

/** To try a thousand overrides takes longer than the rest of a review, so each policy remembers what it found. */
const foundOverrides = new WeakMap<Policy, Map<string, NamespaceOverride | undefined>>();

/** The first namespace override that matches. */
export function overrideFor(policy: Policy, namespace: string): NamespaceOverride | undefined {
  const found = foundOverrides.get(policy) ?? new Map<string, NamespaceOverride | undefined>();
  if (found.has(namespace)) return found.get(namespace);

  const override = policy.namespaces.find(({ match }) => matchesAny(match, namespace));
  if (namespace.length <= MAX_NAMESPACE_LENGTH) {
    remember(found, namespace, override, MAX_REMEMBERED_NAMESPACES);
    foundOverrides.set(policy, found);
  }
  return override;
}

export function policyForNamespace(policy: Policy, namespace: string): NamespacePolicy {
  return overrideFor(policy, namespace)?.namespacePolicy ?? policy.base;
}

/** A rule's own setting, capped by the mode of the namespace. */
export function ruleMode(namespacePolicy: NamespacePolicy, rule: RuleId): RuleSetting {
  const setting = namespacePolicy.rules[rule];
  return setting === 'disabled' ? setting : milder(setting, namespacePolicy.mode);
}
