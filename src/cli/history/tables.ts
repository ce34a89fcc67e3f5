import { stringify } from 'csv-stringify/sync';
import { printable } from '../../common/printable.ts';
import { tableLines } from '../../common/table.ts';
import type { Disruption } from '../../history/disruptions.ts';
import type { Grouping } from '../../history/grouping.ts';
import { disruptionReport, type TotalsReport } from '../../history/report.ts';
import { describeDowntime, describeLoss } from '../../history/words.ts';

const cell = (text: string | null | undefined) => (text ? printable(text) : '-');

function describeRecovery(recovered: boolean | null): string {
  if (recovered === null) return 'unknown';
  return recovered ? 'yes' : 'no';
}

export function disruptionTable(disruptions: readonly Disruption[]): Iterable<string> {
  return tableLines(function* () {
    yield ['TIME', 'NAMESPACE', 'NAME', 'CAUSE', 'CATEGORY', 'POD', 'NODE', 'RECOVERED', 'DOWN', 'LOST'];
    for (const disruption of disruptions) {
      const report = disruptionReport(disruption);
      const { time, namespace, name, cause, category, pod, node, suspectNode, recovered } = report;
      const texts = [time, namespace, name, cause, category, pod, suspectNode ?? node].map(cell);
      yield [...texts, describeRecovery(recovered), describeDowntime(report), describeLoss(report) ?? '-'];
    }
  });
}

export function totalsTable(
  groupings: readonly Grouping[],
  reports: readonly TotalsReport[],
): Iterable<string> {
  const isByNode = groupings.includes('node');
  const headings = groupings.map((grouping) => printable(grouping.replace(/^label:/, '').toUpperCase()));
  const rows = reports.map((totals) => [
    ...Object.values(totals.keys).map(cell),
    String(totals.disruptions),
    String(totals.gangs),
    describeDowntime(totals),
    describeLoss(totals) ?? '-',
    ...(isByNode
      ? [
          cell(
            Object.entries(totals.categories)
              .map((entry) => entry.join('='))
              .join(),
          ),
        ]
      : []),
  ]);
  return tableLines(() => [
    [...headings, 'DISRUPTIONS', 'GANGS', 'DOWN', 'LOST', ...(isByNode ? ['CATEGORIES'] : [])],
    ...rows,
  ]);
}

/** A text stays on its line, and one that a spreadsheet would run as a formula gets a quote before it. */
function csvLine(values: readonly unknown[]): string {
  const safe = values.map((value) =>
    typeof value === 'string' ? printable(value, 1024).trimStart() : value,
  );
  return stringify([safe], { eof: false, escape_formulas: true, cast: { boolean: String } });
}

const FIGURES = ['downSeconds', 'lostGpuSeconds', 'atLeast'] as const;
const DISRUPTION_COLUMNS = [
  ...(['time', 'namespace', 'name', 'dialect', 'queue', 'owner'] as const),
  ...(['cause', 'message', 'pod', 'node', 'exitCode', 'category', 'suspectNode', 'recovered'] as const),
  ...FIGURES,
];
const TOTALS_COLUMNS = ['disruptions', 'gangs', ...FIGURES] as const;

export function* disruptionCsv(disruptions: readonly Disruption[]): Generator<string> {
  yield csvLine(DISRUPTION_COLUMNS);
  for (const disruption of disruptions) {
    const report = disruptionReport(disruption);
    yield csvLine(DISRUPTION_COLUMNS.map((column) => report[column]));
  }
}

export function totalsCsv(groupings: readonly Grouping[], reports: readonly TotalsReport[]): string[] {
  const rows = reports.map((totals) => [
    ...Object.values(totals.keys),
    ...TOTALS_COLUMNS.map((column) => totals[column]),
  ]);
  return [[...groupings, ...TOTALS_COLUMNS], ...rows].map(csvLine);
}
