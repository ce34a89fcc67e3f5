import { printable } from '../common/printable.ts';
import type { Rows } from '../common/table.ts';
import { timestamp } from '../common/time.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import { describeEdge, hasEdge, isStepBack, phaseNames } from '../model/phase.ts';
import { forWriter, isKeptForScheduler, nextPhases } from './edges.ts';
import { type Exemption, exemptionsIn, hasEnded, withoutEnded } from './exemptions.ts';
import { type ApprovedReasons, isForAnyone, type NamespacePolicy, ruleMode } from './policy.ts';
import { describeNeed } from './rules/counters-contradict.ts';
import { RULES } from './rules/index.ts';
import { MAX_PATTERN_LENGTH } from './text-pattern.ts';
import type { PolicyView } from './view.ts';
import { isNamed, writerKind } from './writers.ts';

const list = (words: readonly string[] = []) => words.map((word) => printable(word)).join(', ') || '-';

/** What the policy makes of the writer that was asked about. */
export function viewedWriter({ policy, namespacePolicy, writer, now }: PolicyView) {
  if (writer === undefined) return undefined;
  const isExempt = [policy, namespacePolicy].some(({ exempt }) => isNamed(withoutEnded(exempt, now), writer));
  return { username: writer.username, kind: writerKind(policy, writer), isExempt };
}

function describeExemption({ name, until }: Exemption, now: number): string {
  if (until === undefined) return name;
  return `${name} (${hasEnded({ until }, now) ? 'ended' : 'until'} ${timestamp(until)})`;
}

function describeReasons(reasons: ApprovedReasons): string {
  const words = reasons.allowed === undefined ? 'any word' : list(reasons.allowed);
  if (reasons.pattern === undefined) return words;
  return `${words}, with text that matches /${printable(reasons.pattern.source, MAX_PATTERN_LENGTH)}/`;
}

export function settingRows(view: PolicyView): Rows {
  const { policy, namespacePolicy, now } = view;
  const exemptHere = [...exemptionsIn(policy.exempt), ...exemptionsIn(namespacePolicy.exempt)];
  const exempt = (kind: Exemption['kind']) =>
    list(exemptHere.filter((entry) => entry.kind === kind).map((entry) => describeExemption(entry, now)));
  const rows = [
    ['Setting', 'Value'],
    ['mode', namespacePolicy.mode],
    ['schedulers', list(policy.schedulers)],
    ['exempt users', exempt('user')],
    ['exempt groups', exempt('group')],
    ['approved reasons', describeReasons(namespacePolicy.reasons)],
  ];
  if (policy.maxMode !== 'enforce') rows.push(['max mode', policy.maxMode]);
  const writer = viewedWriter(view);
  if (writer !== undefined) {
    rows.push([
      'writer',
      `${printable(writer.username)} (${writer.kind}${writer.isExempt ? ', exempt' : ''})`,
    ]);
  }
  return rows;
}

export function overrideRows({ policy, now }: PolicyView): Rows {
  return [
    ['Namespaces with their own settings', 'Mode', 'Approved reasons', 'Also exempt'],
    ...policy.namespaces.map(({ match, namespacePolicy }) => [
      list(match),
      namespacePolicy.mode,
      describeReasons(namespacePolicy.reasons),
      list(
        exemptionsIn(namespacePolicy.exempt).map((entry) => `${entry.kind} ${describeExemption(entry, now)}`),
      ),
    ]),
  ];
}

/** The entries of `allow` that say more than the table of phases can. */
export function namedEdgeRows({ dialects, namespacePolicy, writer }: PolicyView): Rows {
  return [
    ['Open to named writers', 'Dialect', 'Users', 'Groups', 'Approved reasons'],
    ...dialects.flatMap(({ name }) =>
      namespacePolicy.edges[name].allow
        .filter((edge) => writer === undefined || isForAnyone(edge) || isNamed(edge, writer))
        .filter((edge) => !isForAnyone(edge) || edge.reasons !== undefined)
        .map(({ from, to, users, groups, reasons = namespacePolicy.reasons }) => [
          describeEdge(from, to),
          name,
          list(users),
          list(groups),
          describeReasons(reasons),
        ]),
    ),
  ];
}

export function ruleRows(namespacePolicy: NamespacePolicy): Rows {
  return [
    ['Rule', 'Mode', 'Fails when'],
    ...RULES.map(({ id, failsWhen }) => [id, ruleMode(namespacePolicy, id), failsWhen]),
  ];
}

export function warnOnlyRows(dialects: readonly GuardedDialect[]): Rows {
  return [
    ['Only warns', 'Dialect', 'Writer', 'Why'],
    ...dialects.flatMap(({ name, warnOnly }) =>
      warnOnly.map(({ rule, writers, why }) => [rule, name, list(writers), why]),
    ),
  ];
}

/** A change of phase that the policy lets through. */
export interface Move {
  readonly to: string;
  readonly needsReason: boolean;
  readonly isForNamedWriters: boolean;
  /** Whether only a scheduler may make it, and the writers that `allow` names. */
  readonly isForScheduler: boolean;
}

/** Whose moves are shown. With no writer, everybody's, and those that are not open to all are marked. */
export type Viewpoint = Pick<PolicyView, 'policy' | 'namespacePolicy' | 'writer'>;

export function movesFrom(
  dialect: GuardedDialect,
  { policy, namespacePolicy, writer }: Viewpoint,
  from: string,
): Move[] {
  const open = nextPhases(dialect, forWriter(namespacePolicy, writer), from);
  const moves = nextPhases(dialect, namespacePolicy, from).map((to) => ({
    to,
    needsReason: namespacePolicy.rules['reason-required'] !== 'disabled' && isStepBack(dialect, from, to),
    isForNamedWriters: !open.includes(to),
    isForScheduler: isKeptForScheduler(dialect, namespacePolicy, from, to),
  }));
  if (writer === undefined) return moves;

  const isScheduler = writerKind(policy, writer) === 'scheduler';
  const named = namespacePolicy.edges[dialect.name].allow.filter((edge) => isNamed(edge, writer));
  return moves
    .filter(({ isForNamedWriters }) => !isForNamedWriters)
    .filter(({ to, isForScheduler }) => !isForScheduler || isScheduler || hasEdge(named, from, to))
    .map((move) => ({ ...move, isForScheduler: false }));
}

function describeMove({ to, isForNamedWriters, isForScheduler }: Move): string {
  if (isForNamedWriters) return `${to} (named writers)`;
  return isForScheduler ? `${to} (scheduler)` : to;
}

/** What the counters must say in a write that enters the phase. */
export function needsOf(dialect: GuardedDialect, namespacePolicy: NamespacePolicy, phase: string): string[] {
  if (namespacePolicy.rules['counters-contradict'] === 'disabled') return [];
  return dialect.counterNeeds.filter((need) => need.phase === phase).map(describeNeed);
}

export function phaseRows(dialect: GuardedDialect, viewpoint: Viewpoint): Rows {
  const targets = (moves: readonly Move[]) => list(moves.map(describeMove));
  return [
    ['Phase', 'Leads to', 'With a reason, to', 'Entering it needs'],
    ...phaseNames(dialect).map((from) => {
      const moves = movesFrom(dialect, viewpoint, from);
      return [
        from,
        targets(moves.filter(({ needsReason }) => !needsReason)),
        targets(moves.filter(({ needsReason }) => needsReason)),
        list(needsOf(dialect, viewpoint.namespacePolicy, from)),
      ];
    }),
  ];
}

export interface StateMachine {
  /** The first of `sharedBy`, which stands for them all. */
  readonly dialect: GuardedDialect;
  readonly sharedBy: readonly GuardedDialect[];
}

/** Joins the dialects that have the same phase table under this policy, so that it is shown once. */
export function stateMachines(dialects: readonly GuardedDialect[], viewpoint: Viewpoint): StateMachine[] {
  const byTable = new Map<string, StateMachine>();
  for (const dialect of dialects) {
    const table = JSON.stringify(phaseRows(dialect, viewpoint));
    const machine = byTable.get(table) ?? { dialect, sharedBy: [] };
    byTable.set(table, { ...machine, sharedBy: [...machine.sharedBy, dialect] });
  }
  return [...byTable.values()];
}
