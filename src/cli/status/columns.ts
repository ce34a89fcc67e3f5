// The columns of the tables whose rows are PodGroups, or sums of them.
import { formatDuration } from '../../common/duration.ts';
import { parseTime } from '../../common/time.ts';
import { gpuColumn } from './amounts.ts';
import type { PodGroupReport } from './report.ts';
import type { Cell, Colour, Column } from './table.ts';
import { type Grouping, queueOf, type Totals } from './totals.ts';

export type ReportColumn = Column<PodGroupReport>;

export interface Layout {
  readonly showsNamespace: boolean;
  readonly showsDialect: boolean;
  readonly isWide: boolean;
  readonly now: number;
}

export function hasSeveralDialects(reports: readonly PodGroupReport[]): boolean {
  return new Set(reports.map(({ dialect }) => dialect)).size > 1;
}

export function age(time: string | null, now: number): Cell {
  const then = parseTime(time);
  return then === undefined ? null : formatDuration(now - then);
}

/** The first few names, and "+5" for the rest. */
export function abridged(names: readonly string[], limit: number): string[] {
  return names.length > limit ? [...names.slice(0, limit), `+${names.length - limit}`] : [...names];
}

export function colourOfReport({ health, outcome, findings }: PodGroupReport): Colour {
  if (findings.length > 0 || health === 'Failed' || health === 'Unknown') return 'red';
  if (health === 'InProgress') return 'yellow';
  return health === 'Current' && outcome === null ? undefined : 'dim';
}

function nameColumns({ showsNamespace, showsDialect }: Layout): ReportColumn[] {
  const columns: ReportColumn[] = [{ heading: 'NAME', cell: ({ name }) => name }];
  if (showsNamespace) columns.unshift({ heading: 'NAMESPACE', cell: ({ namespace }) => namespace });
  if (showsDialect) columns.push({ heading: 'DIALECT', cell: ({ dialect }) => dialect });
  return columns;
}

const countOf = ({ members }: PodGroupReport) => members && members.running + members.succeeded;

const MEMBERS: ReportColumn = {
  heading: 'MEMBERS',
  cell: (report) => report.members && `${countOf(report)}/${report.minMember ?? '?'}`,
  sortKey: countOf,
};

const WIDE_COLUMNS: readonly ReportColumn[] = [
  { heading: 'QUEUE', cell: queueOf },
  gpuColumn('GPUS', ({ requests }) => requests),
  gpuColumn('IDLE', ({ idle }) => idle),
  {
    heading: 'NODES',
    cell: ({ nodes }) => abridged(nodes ?? [], 3).join(','),
    sortKey: ({ nodes }) => nodes?.length ?? null,
  },
  { heading: 'OWNER', cell: ({ owner }) => owner },
];

/** Scripts read these by position, so a new column belongs among the wide ones. */
export function overviewColumns(layout: Layout): ReportColumn[] {
  return [
    ...nameColumns(layout),
    { heading: 'PHASE', cell: ({ phase }) => phase?.slice(0, 64) ?? null, usualWidth: 10 },
    MEMBERS,
    { heading: 'HEALTH', cell: ({ health }) => health, usualWidth: 11 },
    { heading: 'OUTCOME', cell: ({ outcome }) => outcome, usualWidth: 9 },
    { heading: 'REASON', cell: ({ reason }) => reason?.slice(0, 64) ?? null, usualWidth: 16 },
    {
      heading: 'FINDINGS',
      cell: ({ findings }) => findings.map(({ type }) => type).join(',') || null,
      usualWidth: 15,
    },
    {
      heading: 'AGE',
      cell: ({ created }) => age(created, layout.now),
      sortKey: ({ created }) => (created === null ? null : layout.now - Date.parse(created)),
      usualWidth: 4,
    },
    ...(layout.isWide ? WIDE_COLUMNS : []),
  ];
}

export function drainColumns(layout: Layout): ReportColumn[] {
  return [
    ...nameColumns(layout),
    MEMBERS,
    { heading: 'EVICTED', cell: ({ drain }) => drain?.evicted.length ?? null },
    { heading: 'EFFECT', cell: ({ drain }) => drain?.effect ?? null },
    gpuColumn('GPUS-AT-STAKE', ({ drain }) => drain?.atStake ?? null),
    ...(layout.isWide ? WIDE_COLUMNS : []),
  ];
}

export function totalsColumns(grouping: Grouping): Column<Totals>[] {
  return [
    { heading: grouping.toUpperCase(), cell: ({ key }) => key },
    { heading: 'PODGROUPS', cell: ({ podGroups }) => podGroups },
    { heading: 'RUNNING', cell: ({ running }) => running },
    { heading: 'WAITING', cell: ({ waiting }) => waiting },
    { heading: 'FINDINGS', cell: ({ findings }) => findings },
    gpuColumn('GPUS', ({ requests }) => requests),
    gpuColumn('ALLOCATED', ({ allocated }) => allocated),
    gpuColumn('IDLE', ({ idle }) => idle),
  ];
}

/** `--sort-by` also takes a column that is not shown. */
export function fullLayout(now: number): Layout {
  return { showsNamespace: true, showsDialect: true, isWide: true, now };
}

/** The headings that `--sort-by` takes with these flags. */
export function headingsFor({ by, node }: { by?: Grouping; node?: readonly string[] }): string[] {
  const reportColumns = node === undefined ? overviewColumns : drainColumns;
  const columns = by === undefined ? reportColumns(fullLayout(0)) : totalsColumns(by);
  return columns.map(({ heading }) => heading);
}
