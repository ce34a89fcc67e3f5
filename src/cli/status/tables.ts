import { namespacedName } from '../../common/object-meta.ts';
import { counted } from '../../common/words.ts';
import { sumResources } from '../../model/resources.ts';
import { describeAmounts } from './amounts.ts';
import { colourOfReport, hasSeveralDialects, type Layout, overviewColumns } from './columns.ts';
import { detailsOf } from './details.ts';
import type { PodGroupReport } from './report.ts';
import { paint, paragraphs, table } from './table.ts';

function notes(report: PodGroupReport): string[] {
  const { findings, error, reason, message, pods } = report;
  return [
    ...(pods !== undefined && reason !== null ? [`${reason}: ${message}`] : []),
    ...findings.map((finding) => `${finding.type}: ${finding.message}`),
    ...(error === null ? [] : [`cannot be judged: ${error}`]),
  ].map((note) => `${namespacedName(report)}: ${note}`);
}

/** "Idle: 24 GPUs, held by 2 PodGroups." Empty when nothing is idle. */
export function idleLine(reports: readonly PodGroupReport[]): string {
  const held = reports.flatMap(({ idle }) => (idle && describeAmounts(idle) ? [idle] : []));
  const amounts = describeAmounts(sumResources(held));
  return amounts === undefined
    ? ''
    : paint(`Idle: ${amounts}, held by ${counted(held.length, 'PodGroup')}.`, 'red');
}

export function asTables(
  reports: readonly PodGroupReport[],
  showsNamespace: boolean,
  now: number,
  { isWide = false, headers = true } = {},
): string {
  const layoutOf = (shown: readonly PodGroupReport[]): Layout => ({
    showsNamespace,
    showsDialect: hasSeveralDialects(shown),
    isWide,
    now,
  });
  const overview = (shown: readonly PodGroupReport[]) =>
    table(overviewColumns(layoutOf(shown)), shown, { headers, colourOf: colourOfReport });
  if (!headers) return overview(reports);

  const summary = (shown: readonly PodGroupReport[]) => [overview(shown), shown.flatMap(notes).join('\n')];
  const isOneName = reports.every(({ name, pods }) => pods !== undefined && name === reports[0]?.name);
  const sections = isOneName
    ? reports.flatMap((report) => [
        ...summary([report]),
        ...(report.error === null ? detailsOf(report, layoutOf([report])) : []),
      ])
    : summary(reports);
  return paragraphs([...sections, idleLine(reports)]);
}
