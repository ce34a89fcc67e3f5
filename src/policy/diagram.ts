import type { GuardedDialect } from '../model/dialect.ts';
import { isFinalPhase, phaseNames, roleOf } from '../model/phase.ts';
import { movesFrom, stateMachines, type Viewpoint } from './describe.ts';

const FREE = '-->';
const WITH_REASON = '-.->';

/** The Mermaid arrow for a move, or undefined when the move is not allowed. */
type ArrowBetween = (from: string, to: string) => string | undefined;

/** One phase, or several that have the same arrows to and from all other phases. */
interface Box {
  readonly id: string;
  readonly shape: string;
  readonly phases: readonly string[];
}

function haveSameArrows(phases: readonly string[], dialect: GuardedDialect, arrow: ArrowBetween): boolean {
  const others = phaseNames(dialect).filter((phase) => !phases.includes(phase));
  const arrowsOf = (phase: string) => others.flatMap((other) => [arrow(phase, other), arrow(other, phase)]);
  return new Set(phases.map((phase) => arrowsOf(phase).join())).size === 1;
}

function everyPair(phases: readonly string[], holds: (earlier: string, later: string) => boolean): boolean {
  return phases.every((earlier, index) => phases.slice(index + 1).every((later) => holds(earlier, later)));
}

/**
 * The starting phases share a box, and so do the final ones, which saves two arrows in three. When a policy
 * treats one of them differently, a shared box would hide that, so each phase then gets its own.
 */
function sharedBoxes(dialect: GuardedDialect, arrow: ArrowBetween): Box[] {
  const starting = phaseNames(dialect).filter((phase) => roleOf(dialect, phase) === 'starting');
  const final = phaseNames(dialect).filter((phase) => isFinalPhase(dialect, phase));
  const boxes: Box[] = [];
  if (everyPair(starting, (a, b) => arrow(a, b) === FREE && arrow(b, a) === WITH_REASON)) {
    boxes.push({ id: 'starting', shape: `["${starting.join(', then<br>')}"]`, phases: starting });
  }
  if (everyPair(final, (a, b) => arrow(a, b) === undefined && arrow(b, a) === undefined)) {
    boxes.push({ id: 'final', shape: `(["${final.join(' or ')}"])`, phases: final });
  }
  return boxes.filter(({ phases }) => phases.length > 1 && haveSameArrows(phases, dialect, arrow));
}

function ownBox(dialect: GuardedDialect, phase: string): Box {
  return { id: phase, shape: isFinalPhase(dialect, phase) ? `([${phase}])` : `[${phase}]`, phases: [phase] };
}

function flowchartLines(dialect: GuardedDialect, viewpoint: Viewpoint): string[] {
  const arrow: ArrowBetween = (from, to) => {
    const move = movesFrom(dialect, viewpoint, from).find((candidate) => candidate.to === to);
    if (move === undefined) return undefined;
    return (move.needsReason ? WITH_REASON : FREE) + (move.isForNamedWriters ? '|named writers|' : '');
  };
  const shared = sharedBoxes(dialect, arrow);
  const boxOf = (phase: string) =>
    shared.find(({ phases }) => phases.includes(phase)) ?? ownBox(dialect, phase);
  const idOf = (phase: string) => `${dialect.name}_${boxOf(phase).id}`;

  // The first phase in each box stands for the whole box.
  const drawn = phaseNames(dialect).filter((phase) => boxOf(phase).phases[0] === phase);
  const lines = drawn.map((phase) => idOf(phase) + boxOf(phase).shape);
  for (const from of drawn) {
    for (const to of drawn) {
      const style = arrow(from, to);
      if (style !== undefined) lines.push(`${idOf(from)} ${style} ${idOf(to)}`);
    }
  }
  return lines;
}

/** One Mermaid flowchart, with a frame for each state machine. */
export function mermaidDiagram(dialects: readonly GuardedDialect[], viewpoint: Viewpoint): string {
  const frames = stateMachines(dialects, viewpoint).flatMap(({ dialect, sharedBy }) => [
    `  subgraph ${dialect.name} ["${sharedBy.map(({ name }) => name).join(', ')}"]`,
    '    direction LR',
    ...flowchartLines(dialect, viewpoint).map((line) => `    ${line}`),
    '  end',
  ]);
  return [
    'flowchart LR',
    '  %% A dotted arrow is a step back, and needs a reason. So does a step back inside a box.',
    ...frames,
  ].join('\n');
}
