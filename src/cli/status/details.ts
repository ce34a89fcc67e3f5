// What is shown below the row of one gang: what it holds, its members and its Events.
import { groupBy } from '../../common/group-by.ts';
import { printable } from '../../common/printable.ts';
import { describeAmounts } from './amounts.ts';
import { abridged, age, type Layout } from './columns.ts';
import type { EventReport, PodGroupReport, PodReport } from './report.ts';
import { type Colour, type Column, table } from './table.ts';
import { queueOf } from './totals.ts';

/** A gang of up to this many members is listed whole. A larger one has at most this many rows. */
const MAX_MEMBER_ROWS = 8;
const EVENTS_OF_A_LARGE_GANG = 5;
const MAX_NAMED_NODES = 6;

/** A lost member is the cause, and those that wait are often only its consequence. */
const WORST_FIRST: readonly PodReport['state'][] = [
  'failed',
  'crashing',
  'interrupted',
  'leaving',
  'waiting',
  'running',
  'succeeded',
];

const MEMBER_COLUMNS: readonly Column<PodReport>[] = [
  { heading: 'MEMBER', cell: ({ name }) => name },
  { heading: 'STATE', cell: ({ state }) => state },
  { heading: 'NODE', cell: ({ node }) => node },
  { heading: 'REASON', cell: ({ reason }) => reason },
  { heading: 'EXIT', cell: ({ exitCode }) => exitCode },
];

function isHealthy({ state }: PodReport): boolean {
  return state === 'running' || state === 'succeeded';
}

function colourOfMember(pod: PodReport): Colour {
  if (isHealthy(pod)) return undefined;
  return pod.state === 'waiting' ? 'yellow' : 'red';
}

/** "running", "waiting (Unschedulable)". */
function kindOf({ state, reason }: PodReport): string {
  return reason === null ? state : `${state} (${printable(reason, 64)})`;
}

/** Shares the rows among the kinds of trouble, so that 500 alike do not hide the one that differs. */
function examplesOfTrouble(pods: readonly PodReport[]): PodReport[] {
  const kinds = [
    ...groupBy(
      pods.filter((pod) => !isHealthy(pod)),
      kindOf,
    ).values(),
  ];
  const inTurns = Array.from({ length: MAX_MEMBER_ROWS }, (_, turn) =>
    kinds.flatMap((alike) => alike[turn] ?? []),
  );
  const chosen = new Set(inTurns.flat().slice(0, MAX_MEMBER_ROWS));
  return pods.filter((pod) => chosen.has(pod));
}

function membersText(pods: readonly PodReport[], listsAll: boolean): string {
  if (pods.length === 0) return 'No members.';
  const sorted = pods.toSorted((a, b) => WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state));
  const listed = listsAll ? sorted : examplesOfTrouble(sorted);
  const rows = table(MEMBER_COLUMNS, listed, { colourOf: colourOfMember });
  if (listsAll) return rows;

  const rest = sorted.filter((pod) => !listed.includes(pod));
  const sums = [...groupBy(rest, kindOf)].map(([kind, alike]) => `${alike.length} ${kind}`).join(', ');
  return listed.length === 0
    ? `Members: ${sums}. -o wide lists them.`
    : `${rows}\nOther members: ${sums}. -o wide lists them.`;
}

function eventsText(events: readonly EventReport[], now: number): string {
  const columns: Column<EventReport>[] = [
    { heading: 'LAST SEEN', cell: ({ time }) => age(time, now) },
    { heading: 'TYPE', cell: ({ type }) => type },
    { heading: 'REASON', cell: ({ reason }) => reason },
    { heading: 'COUNT', cell: ({ count }) => count },
    { heading: 'MESSAGE', cell: ({ message }) => message },
  ];
  const colourOf = ({ type }: EventReport) => (type === 'Warning' ? 'yellow' : undefined);
  return table(columns, events, { colourOf }) || 'No recent Events.';
}

function holdingsText(report: PodGroupReport, isWide: boolean): string {
  const nodes = report.nodes ?? [];
  const named = abridged(nodes, isWide ? nodes.length : MAX_NAMED_NODES).map((name) => printable(name));
  const requested = describeAmounts(report.requests ?? {});
  const allocated = describeAmounts(report.allocated ?? {}) ?? 'none';
  const facts = {
    Fault: report.category && [report.category, report.suspectNode].filter(Boolean).join(', on '),
    Queue: printable(queueOf(report) ?? ''),
    Owner: printable(report.owner ?? ''),
    Requests: requested && (allocated === requested ? requested : `${requested}, ${allocated} allocated`),
    Nodes: nodes.length > 0 && `${nodes.length} (${named.join(', ')})`,
  };
  return Object.entries(facts)
    .flatMap(([label, text]) => (text ? `${label}:`.padEnd(11) + text : []))
    .join('\n');
}

/** Paragraphs, some of which may be empty. */
export function detailsOf(report: PodGroupReport, { isWide, now }: Layout): string[] {
  const { pods = [], events = [] } = report;
  const listsAll = isWide || pods.length <= MAX_MEMBER_ROWS;
  return [
    membersText(pods, listsAll),
    holdingsText(report, isWide),
    eventsText(listsAll ? events : events.slice(-EVENTS_OF_A_LARGE_GANG), now),
  ];
}
