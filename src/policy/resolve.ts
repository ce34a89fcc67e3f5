// From a policy as it is written, to one with every default filled in.
import { perGuardedDialect } from '../model/dialects/index.ts';
import { hasEdge } from '../model/phase.ts';
import type { Edge } from '../model/phase-machine.ts';
import {
  type ApprovedReasons,
  BREAK_GLASS_GROUP,
  DEFAULT_SCHEDULERS,
  isForAnyone,
  type NamespacePolicy,
  type Policy,
} from './policy.ts';
import type { NamespacePolicyDocument, PolicyDocument } from './schema.ts';

const DEFAULT_NAMESPACE_POLICY: NamespacePolicy = {
  mode: 'enforce',
  rules: {
    'phase-erased': 'enforce',
    'unknown-phase': 'enforce',
    'scheduler-only': 'disabled',
    'final-phase': 'enforce',
    'illegal-transition': 'enforce',
    'counters-contradict': 'enforce',
    'reason-required': 'enforce',
    'reason-rejected': 'enforce',
    'self-admission': 'enforce',
  },
  edges: perGuardedDialect(() => ({ allow: [], forbid: [] })),
  reasons: { allowed: undefined, pattern: undefined },
  exempt: { users: [], groups: [] },
};

function without<T extends Edge>(edges: readonly T[], removed: readonly Edge[]): T[] {
  return edges.filter(({ from, to }) => !hasEdge(removed, from, to));
}

function approvedReasons({
  allowed,
  pattern,
}: NonNullable<NamespacePolicyDocument['reasons']>): ApprovedReasons {
  return { allowed: allowed ?? undefined, pattern: pattern ?? undefined };
}

function withOverrides(under: NamespacePolicy, over: NamespacePolicyDocument): NamespacePolicy {
  return {
    mode: over.mode ?? under.mode,
    rules: { ...under.rules, ...over.rules },
    edges: perGuardedDialect(({ name }) => {
      const allow = (over.dialects?.[name]?.allow ?? []).map(({ reasons, ...edge }) => ({
        ...edge,
        reasons: reasons ? approvedReasons(reasons) : undefined,
      }));
      const forbid = over.dialects?.[name]?.forbid ?? [];
      // To open a forbidden edge for some writers leaves it forbidden to the rest.
      const noLongerForbidden = allow.filter(isForAnyone);
      return {
        allow: [...without(under.edges[name].allow, [...allow, ...forbid]), ...allow],
        forbid: [...without(under.edges[name].forbid, [...noLongerForbidden, ...forbid]), ...forbid],
      };
    }),
    reasons: over.reasons ? approvedReasons(over.reasons) : under.reasons,
    exempt: { users: over.exempt?.users ?? [], groups: over.exempt?.groups ?? [] },
  };
}

export function resolvePolicy(document: PolicyDocument): Policy {
  const { exempt, ...topLevel } = document;
  const base = withOverrides(DEFAULT_NAMESPACE_POLICY, topLevel);
  return {
    schedulers: document.schedulers ?? DEFAULT_SCHEDULERS,
    exempt: { users: exempt?.users ?? [], groups: exempt?.groups ?? [BREAK_GLASS_GROUP] },
    base,
    namespaces: (document.namespaces ?? []).map((entry) => ({
      match: entry.match,
      namespacePolicy: withOverrides(base, entry),
    })),
    mutations: { zeroCounters: true, regressedCondition: true, restoreStatus: true, ...document.mutations },
    extensions: perGuardedDialect(({ name }) => ({
      extendedStatus: document.dialects?.[name]?.extendedStatus ?? false,
      healthConditions: document.dialects?.[name]?.healthConditions ?? false,
    })),
    maxMode: 'enforce',
    repairUser: 'system:serviceaccount:*',
  };
}

export const DEFAULT_POLICY = resolvePolicy({});
