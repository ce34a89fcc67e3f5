import { matches, matchesAny } from '../common/patterns.ts';
import { quoted } from '../common/printable.ts';
import { keyPath } from '../common/shape.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import { GUARDED_DIALECTS } from '../model/dialects/index.ts';
import { describeEdge, hasEdge, isFinalPhase } from '../model/phase.ts';
import type { Edge } from '../model/phase-machine.ts';
import { isKeptForScheduler } from './edges.ts';
import { nameOf } from './exemptions.ts';
import type { KeyPath, Mistake } from './mistakes.ts';
import { isForAnyone, MAX_NAMESPACE_LENGTH, type NamespacePolicy, type Policy } from './policy.ts';
import { impersonate, isNamed, type NamedWriters } from './writers.ts';

/** The edges that `namespacePolicy` itself has, and does not inherit from the top level, which has had its warning. */
function ownEdges(policy: Policy, namespacePolicy: NamespacePolicy, { name }: GuardedDialect) {
  const { allow, forbid } = namespacePolicy.edges[name];
  if (namespacePolicy === policy.base) return { allow, forbid };
  const inherited = policy.base.edges[name];
  return {
    allow: allow.filter((edge) => !inherited.allow.includes(edge)),
    forbid: forbid.filter((edge) => !inherited.forbid.includes(edge)),
  };
}

/** Whether the list names a scheduler. Either side may be the pattern, and the other the name. */
function namesScheduler({ schedulers }: Policy, named: NamedWriters): boolean {
  return (
    (named.users ?? []).some((user) => matchesAny(schedulers, nameOf(user))) ||
    schedulers.some((scheduler) => isNamed(named, impersonate(scheduler, [])))
  );
}

function isOpenToScheduler(
  policy: Policy,
  namespacePolicy: NamespacePolicy,
  dialect: GuardedDialect,
  { from, to }: Edge,
) {
  const forSchedulers = namespacePolicy.edges[dialect.name].allow.filter((edge) =>
    namesScheduler(policy, edge),
  );
  return hasEdge(forSchedulers, from, to);
}

function isKeptForSchedulerSomewhere(
  { base, namespaces }: Policy,
  dialect: GuardedDialect,
  { from, to }: Edge,
) {
  const namespacePolicies = [base, ...namespaces.map(({ namespacePolicy }) => namespacePolicy)];
  return namespacePolicies.some((namespacePolicy) => isKeptForScheduler(dialect, namespacePolicy, from, to));
}

function* edgeWarnings(policy: Policy, namespacePolicy: NamespacePolicy, at: KeyPath): Generator<Mistake> {
  for (const dialect of GUARDED_DIALECTS) {
    const { allow, forbid } = ownEdges(policy, namespacePolicy, dialect);
    for (const edge of namespacePolicy.rules['illegal-transition'] === 'disabled' ? [] : forbid) {
      const { from, to } = edge;
      if (!hasEdge(dialect.stockEdges, from, to) || isOpenToScheduler(policy, namespacePolicy, dialect, edge))
        continue;
      yield {
        path: [...at, 'dialects', dialect.name, 'forbid'],
        message: `the stock ${dialect.name} scheduler takes ${describeEdge(from, to)}. Once denied, it retries for ever and the phase stays wrong. Remove the edge, or open it for the scheduler with allow and users`,
      };
    }
    const closed = [...dialect.closedEdges, ...namespacePolicy.edges[dialect.name].forbid];
    for (const edge of allow) {
      const { from, to } = edge;
      if (isForAnyone(edge) || isFinalPhase(dialect, from) || hasEdge(closed, from, to)) continue;
      if (edge.reasons !== undefined || isKeptForSchedulerSomewhere(policy, dialect, edge)) continue;
      yield {
        path: [...at, 'dialects', dialect.name, 'allow'],
        message: `${describeEdge(from, to)} is open to anyone already, so naming writers keeps nobody out. Add it to forbid as well`,
      };
    }
  }
}

/** A namespace's name is a DNS label. */
function whyNoNamespaceFits(pattern: string): string | undefined {
  if (/[^a-z0-9*-]/.test(pattern)) return 'a name has only a-z, 0-9 and -, and the only wildcard is *';
  if (pattern.startsWith('-') || pattern.endsWith('-')) return 'a name neither starts nor ends with -';
  const shortestFit = pattern.replace(/^\*+-/, 'x-').replace(/-\*+$/, '-x').replaceAll('*', '');
  if (shortestFit.length > MAX_NAMESPACE_LENGTH)
    return `a name has at most ${MAX_NAMESPACE_LENGTH} characters`;
  return undefined;
}

function* matchWarnings({ namespaces }: Policy): Generator<Mistake> {
  for (const [index, { match }] of namespaces.entries()) {
    const path = ['namespaces', index, 'match'];
    for (const pattern of match) {
      const why = whyNoNamespaceFits(pattern);
      if (why !== undefined) {
        yield { path, message: `no namespace can fit ${quoted(pattern, 128)}: ${why}` };
        continue;
      }
      // A pattern that fits the very text of another, stars included, fits every name that the other does.
      const first = namespaces.findIndex((entry) => entry.match.some((other) => matches(other, pattern)));
      if (first < index) {
        yield { path, message: `${quoted(pattern, 128)} never applies: namespaces[${first}] matches first` };
      }
    }
  }
}

/** What is legal in a policy but does harm, or not what its writer meant. Each is one line: `key: what and why`. */
export function policyWarnings(policy: Policy): string[] {
  const warnings = [
    ...edgeWarnings(policy, policy.base, []),
    ...policy.namespaces.flatMap(({ namespacePolicy }, index) => [
      ...edgeWarnings(policy, namespacePolicy, ['namespaces', index]),
    ]),
    ...matchWarnings(policy),
  ];
  return warnings.map(({ path, message }) => `${keyPath(path)}: ${message}`);
}
