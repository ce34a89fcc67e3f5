import { printable } from '../../common/printable.ts';
import { tableLines } from '../../common/table.ts';
import { timestamp } from '../../common/time.ts';
import type { Disruption } from '../../history/disruptions.ts';
import { type Grouping, lostSecondsOf, type TotalsReport } from '../../history/report.ts';
import { describeLostTime, describeSeconds } from './words.ts';

const cell = (text: string | null | undefined) => (text ? printable(text) : '-');

function describeRecovery(recovered: boolean | undefined): string {
  if (recovered === undefined) return 'unknown';
  return recovered ? 'yes' : 'no';
}

export function disruptionTable(disruptions: Iterable<Disruption>): Iterable<string> {
  return tableLines(function* () {
    yield ['TIME', 'NAMESPACE', 'NAME', 'CAUSE', 'POD', 'NODE', 'RECOVERED', 'DOWN', 'LOST'];
    for (const disruption of disruptions) {
      const { at, namespace, name, cause, pod, node, recovered, downSeconds } = disruption;
      yield [
        timestamp(at),
        ...[namespace, name, cause, pod, node].map(cell),
        describeRecovery(recovered),
        describeSeconds(downSeconds),
        describeLostTime(lostSecondsOf(disruption)) ?? '-',
      ];
    }
  });
}

export function totalsTable(grouping: Grouping, reports: readonly TotalsReport[]): Iterable<string> {
  const rows = reports.map((totals) => [
    cell(totals.key),
    String(totals.disruptions),
    String(totals.gangs),
    describeSeconds(totals.downSeconds),
    describeLostTime(totals.lostSeconds) ?? '-',
  ]);
  return tableLines(() => [[grouping.toUpperCase(), 'DISRUPTIONS', 'GANGS', 'DOWN', 'LOST'], ...rows]);
}
