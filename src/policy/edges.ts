// These functions take every edge in `allow` as open. `forWriter` first narrows a policy to one writer.
import type { GuardedDialect } from '../model/dialect.ts';
import { GUARDED_DIALECTS, perGuardedDialect } from '../model/dialects/index.ts';
import { hasEdge, isAdmission, isFinalPhase, phaseNames, phaseWithRole } from '../model/phase.ts';
import type { PodGroupWrite } from '../model/write.ts';
import { type AllowedEdge, isForAnyone, type NamespacePolicy } from './policy.ts';
import { isNamed, type Writer } from './writers.ts';

/** The policy as it holds for a writer: `allow` keeps only the edges open to them. With no writer, to anyone. */
export function forWriter(namespacePolicy: NamespacePolicy, writer: Writer | undefined): NamespacePolicy {
  const namesNobody = GUARDED_DIALECTS.every(({ name }) =>
    namespacePolicy.edges[name].allow.every(isForAnyone),
  );
  if (namesNobody) return namespacePolicy;
  const edges = perGuardedDialect(({ name }) => {
    const { allow, forbid } = namespacePolicy.edges[name];
    const open = allow.filter((edge) => isForAnyone(edge) || (writer !== undefined && isNamed(edge, writer)));
    return { allow: open.map(({ from, to, reasons }) => ({ from, to, reasons })), forbid };
  });
  return { ...namespacePolicy, edges };
}

/**
 * The entry of `allow` that opens this move to this writer. One that names the writer comes before one for anyone.
 * A PodGroup with no phase counts as Pending here, since anyone may make it that.
 */
export function allowEntryFor({ edges }: NamespacePolicy, write: PodGroupWrite): AllowedEdge | undefined {
  const { dialect, before, after } = write;
  const from = before.phase ?? phaseWithRole(dialect, 'waiting');
  const entries = edges[dialect.name].allow.filter(
    (entry) => entry.from === from && entry.to === after.phase,
  );
  return entries.find((entry) => isNamed(entry, write)) ?? entries.find(isForAnyone);
}

/** Whether the move leaves a final phase, and no `allow` lifts that. */
export function leavesFinalPhase(
  dialect: GuardedDialect,
  namespacePolicy: NamespacePolicy,
  from: string,
  to: string,
): boolean {
  return isFinalPhase(dialect, from) && !hasEdge(namespacePolicy.edges[dialect.name].allow, from, to);
}

/** Whether a rule keeps the move for the scheduler, and for the writers that `allow` names. */
export function isKeptForScheduler(
  dialect: GuardedDialect,
  { rules }: NamespacePolicy,
  from: string,
  to: string,
): boolean {
  if (rules['scheduler-only'] !== 'disabled') return true;
  return rules['self-admission'] !== 'disabled' && isAdmission(dialect, from, to);
}

/** What closes the edge, if anything does. */
export function closedBy(
  dialect: GuardedDialect,
  namespacePolicy: NamespacePolicy,
  from: string,
  to: string,
): 'policy' | 'dialect' | undefined {
  const { allow, forbid } = namespacePolicy.edges[dialect.name];
  if (hasEdge(allow, from, to)) return undefined;
  if (hasEdge(forbid, from, to)) return 'policy';
  return hasEdge(dialect.closedEdges, from, to) ? 'dialect' : undefined;
}

/** The phases that `from` leads to. A rule that is disabled closes nothing. */
export function nextPhases(
  dialect: GuardedDialect,
  namespacePolicy: NamespacePolicy,
  from: string,
): string[] {
  const { rules } = namespacePolicy;
  return phaseNames(dialect).filter(
    (to) =>
      to !== from &&
      (rules['final-phase'] === 'disabled' || !leavesFinalPhase(dialect, namespacePolicy, from, to)) &&
      (rules['illegal-transition'] === 'disabled' ||
        closedBy(dialect, namespacePolicy, from, to) === undefined),
  );
}
