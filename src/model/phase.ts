import { printable } from '../common/printable.ts';
import { type Dialect, type GuardedDialect, isGuarded } from './dialect.ts';
import type { Edge } from './phase-machine.ts';
import { type Phase, type Role, STATE_UNKNOWN } from './phase-machine.ts';

function phaseNamed(dialect: Dialect, name: string | undefined): Phase | undefined {
  return dialect.phases?.find((phase) => phase.name === name);
}

export function phaseNames(dialect: Pick<Dialect, 'phases'>): string[] {
  return dialect.phases?.map(({ name }) => name) ?? [];
}

export function isPhaseOf(dialect: Dialect, name: string | undefined): name is string {
  return phaseNamed(dialect, name) !== undefined;
}

/** Undefined when there is no phase, or one that the dialect does not have. */
export function roleOf(dialect: Dialect, name: string | undefined): Role | undefined {
  return phaseNamed(dialect, name)?.role;
}

/** Every guarded dialect has exactly one phase with each of these two roles. */
export function phaseWithRole(dialect: GuardedDialect, role: 'waiting' | 'running'): string {
  const phase = dialect.phases.find((candidate) => candidate.role === role);
  if (phase === undefined) throw new Error(`the dialect ${dialect.name} has no ${role} phase`);
  return phase.name;
}

export function isFinalPhase(dialect: Dialect, name: string | undefined): boolean {
  return phaseNamed(dialect, name)?.isFinal ?? false;
}

/** Whether the phase says that the work is over, however it went. */
export function isOverPhase(dialect: Dialect, name: string | undefined): boolean {
  const role = roleOf(dialect, name);
  return role === 'succeeded' || role === 'failed' || role === 'ended';
}

export function reasonOfPhase(dialect: Dialect, name: string | undefined): string {
  return phaseNamed(dialect, name)?.reason ?? STATE_UNKNOWN;
}

/** The statuses of kstatus, the library with which Flux and others tell whether an object is ready. */
export type Health = 'InProgress' | 'Current' | 'Failed' | 'Terminating';

/** The health that a phase claims. The pods may say otherwise. */
export function healthOfPhase(dialect: Dialect, name: string | undefined): Health {
  const role = roleOf(dialect, name);
  if (role === 'failed') return 'Failed';
  return role === 'running' || isOverPhase(dialect, name) ? 'Current' : 'InProgress';
}

/** A phase as a metric label. Most CRDs store any string, so those that the dialect lacks share one value. */
export function phaseLabel(dialect: Dialect, name: string | undefined): string {
  if (name === undefined) return 'None';
  return isPhaseOf(dialect, name) ? name : 'Other';
}

export function hasEdge(edges: readonly Edge[], from: string | undefined, to: string | undefined): boolean {
  return edges.some((edge) => edge.from === from && edge.to === to);
}

/** Whether the move goes to an earlier phase, as Running to Pending does. */
export function isStepBack(dialect: Dialect, from: string | undefined, to: string | undefined): boolean {
  return isGuarded(dialect) && hasEdge(dialect.stepsBack, from, to);
}

/** Whether the move gives the PodGroup a share of its queue, which it did not have. */
export function isAdmission(
  { quotaPhases }: GuardedDialect,
  from: string | undefined,
  to: string | undefined,
): boolean {
  const holdsQuota = (phase: string | undefined) => phase !== undefined && quotaPhases.includes(phase);
  return holdsQuota(to) && !holdsQuota(from);
}

/** Whether leaving this phase is routine: Volcano leaves Completed when a finished job's pods are cleaned up. */
export function isReopening(dialect: Dialect, from: string | undefined): boolean {
  return isOverPhase(dialect, from) && !isFinalPhase(dialect, from);
}

/** "Running -> Pending", safe to show. */
export function describeEdge(from: string | undefined, to: string | undefined): string {
  return `${printable(from ?? '(no phase)', 64)} -> ${printable(to ?? '(no phase)', 64)}`;
}
