// Public words: they appear in messages, metric labels, policy files and stored status.

/** In the order in which the rules are tried. */
export const RULE_IDS = [
  'phase-erased',
  'unknown-phase',
  'scheduler-only',
  'final-phase',
  'illegal-transition',
  'counters-contradict',
  'reason-required',
  'reason-rejected',
  'self-admission',
] as const;
export type RuleId = (typeof RULE_IDS)[number];

/** From the strictest to the mildest. */
export const MODES = ['enforce', 'warn', 'audit'] as const;
export type Mode = (typeof MODES)[number];

export const ACTIONS = ['denied', 'warned', 'audited', 'exempted'] as const;
export type Action = (typeof ACTIONS)[number];

export const WRITER_KINDS = ['scheduler', 'serviceaccount', 'user'] as const;
export type WriterKind = (typeof WRITER_KINDS)[number];

/** The dialects that have phases. */
export const GUARDED_NAMES = ['coscheduling', 'koordinator', 'volcano'] as const;
export type GuardedName = (typeof GUARDED_NAMES)[number];

export const DIALECT_NAMES = [...GUARDED_NAMES, 'kai', 'kubernetes'] as const;
export type DialectName = (typeof DIALECT_NAMES)[number];

export const SHOWN_REASONS = [
  'Reopened',
  'BelowQuorum',
  'Unschedulable',
  'MembersGone',
  'Rescheduling',
] as const;
export type ShownWord = (typeof SHOWN_REASONS)[number];

/** Whose fault a disruption was. */
export const CATEGORIES = [
  'Hardware',
  'Node',
  'Spot',
  'Maintenance',
  'Preemption',
  'Application',
  'Unknown',
] as const;
export type Category = (typeof CATEGORIES)[number];

/** Stamped on a step back that passed with no reason. It never counts as one. */
export const UNEXPLAINED = 'Unexplained';

export function isStricter(mode: Mode, than: Mode): boolean {
  return MODES.indexOf(mode) < MODES.indexOf(than);
}

export function milder(a: Mode, b: Mode): Mode {
  return isStricter(a, b) ? b : a;
}

/** Why a policy cannot name a dialect that is only observed. Undefined for any other word. */
export function whyNotGuarded(name: unknown): string | undefined {
  const isObserved =
    DIALECT_NAMES.some((each) => each === name) && !GUARDED_NAMES.some((each) => each === name);
  return isObserved
    ? `the PodGroups of ${String(name)} have no phase, so they are only observed, and no policy applies to them`
    : undefined;
}
