import { z } from 'zod';
import { InputError } from '../../common/errors.ts';
import type { Labels } from '../../common/label-selector.ts';
import { labelsOf, namesOf } from '../../common/object-meta.ts';
import { printableJson, quoted } from '../../common/printable.ts';
import { lostShare } from '../../history/checkpoint.ts';
import type { HistoryFilter } from '../../history/filter.ts';
import type { NamespaceLabels } from '../../history/grouping.ts';
import { disruptionReport, type TotalsReport, totalsBy, totalsOf } from '../../history/report.ts';
import { describeTotals } from '../../history/words.ts';
import { type Cluster, connect } from '../../kube/cluster.ts';
import { listEach } from '../../kube/list.ts';
import { NAMESPACES, pathOf } from '../../kube/paths.ts';
import { parseTarget } from '../../model/target.ts';
import { EXIT, type ExitCode, print, printLines, warn } from '../output.ts';
import type { Answer } from './answer.ts';
import type { HistoryFlags } from './flags.ts';
import { historyFromLogs } from './from-logs.ts';
import { historyFromStore } from './from-store.ts';
import { fileSource, observerLogs } from './sources.ts';
import { disruptionCsv, disruptionTable, totalsCsv, totalsTable } from './tables.ts';
import { forTarget, resolveTarget } from './target.ts';
import { timelines } from './timeline.ts';

/** One item on each line, so that a long array is never held as one text. */
function* jsonArray<Item>(items: Iterable<Item>, toReport: (item: Item) => unknown): Generator<string> {
  yield '[';
  let previous: string | undefined;
  for (const item of items) {
    if (previous !== undefined) yield `${previous},`;
    previous = `  ${printableJson(toReport(item))}`;
  }
  if (previous !== undefined) yield previous;
  yield ']';
}

/** It is known for whole days of a namespace or of the cluster, to those who may read the observer's checkpoint. */
function shareLine({ checkpoint }: Answer, filter: HistoryFilter): string[] {
  const lost = checkpoint && !filter.target && !filter.dialect ? lostShare(checkpoint, filter) : undefined;
  if (lost === undefined) return [];
  const percent = Number((lost.share * 100).toPrecision(2));
  return [`${percent}% of the GPU time that the observer saw from ${lost.firstDay} on was lost.`];
}

function* textLines(
  answer: Answer,
  filter: HistoryFilter,
  { by }: HistoryFlags,
  rows: readonly TotalsReport[],
) {
  const { disruptions, otherRecords } = answer;
  const totals = totalsOf(disruptions);
  if (filter.target !== undefined && by === undefined && totals.disruptions + otherRecords.length > 0) {
    yield* timelines(answer);
    return;
  }
  yield '';
  if (totals.disruptions === 0) {
    const of = filter.target === undefined ? '' : ` of ${quoted(filter.target.name, 253)}`;
    const where = filter.namespace === undefined ? '' : ` in namespace ${quoted(filter.namespace)}`;
    yield `No disruptions${of}${where} in that time.`;
    return;
  }
  yield* by ? totalsTable(by, rows) : disruptionTable(disruptions);
  const leftOut = by ? totals.disruptions - rows.reduce((sum, row) => sum + row.disruptions, 0) : 0;
  yield `\n${describeTotals(totals)}${leftOut === 0 ? '' : ` (${leftOut} against no node)`}`;
  yield* shareLine(answer, filter);
}

async function readNamespaceLabels(cluster: Cluster, name: string | undefined): Promise<NamespaceLabels> {
  const labels = new Map<string, Labels>();
  const add = (object: unknown) => labels.set(namesOf(object).name, labelsOf(object));
  try {
    // The stock `view` role may get its own namespace, and list none.
    if (name === undefined) await listEach(cluster, { resource: NAMESPACES }, add);
    else add(await cluster.call({ path: pathOf(NAMESPACES, { name }) }, z.unknown()));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    warn(`warning: the labels of namespaces are left out: ${error.message}`);
  }
  return labels;
}

async function read(
  cluster: Cluster | undefined,
  filter: HistoryFilter,
  flags: HistoryFlags,
): Promise<Answer> {
  const { filename = [], observerNamespace } = flags;
  if (cluster === undefined) return historyFromLogs(filename.map(fileSource), filter);
  const stored = observerNamespace === undefined ? await historyFromStore(cluster, filter) : undefined;
  return stored ?? historyFromLogs(await observerLogs(cluster, observerNamespace), filter);
}

export async function history(name: string | undefined, flags: HistoryFlags): Promise<ExitCode> {
  const { by, output, dialect, since } = flags;
  const cluster = flags.filename === undefined ? await connect(flags) : undefined;
  const namespace = flags.allNamespaces ? undefined : flags.namespace || cluster?.namespace;
  const target = name === undefined ? undefined : parseTarget(name);
  const found = cluster && target && (await resolveTarget(cluster, target, namespace, dialect));
  const filter: HistoryFilter = { namespace, target, dialect, since, ...found };
  const answer = forTarget(await read(cluster, filter, flags), filter);
  const { disruptions, coverage, errors } = answer;
  for (const error of errors) warn(`error: ${error}`);
  const needsLabels = cluster !== undefined && by?.some((grouping) => grouping.startsWith('label:'));
  const namespaceLabels = needsLabels ? await readNamespaceLabels(cluster, filter.namespace) : undefined;
  const rows = by ? totalsBy(by, disruptions, namespaceLabels) : [];

  (output === 'table' ? print : warn)(coverage);
  const formats = {
    table: () => textLines(answer, filter, flags, rows),
    json: () => (by ? jsonArray(rows, (row) => row) : jsonArray(disruptions, disruptionReport)),
    csv: () => (by ? totalsCsv(by, rows) : disruptionCsv(disruptions)),
  };
  await printLines(formats[output]());
  return errors.length > 0 ? EXIT.badInput : EXIT.ok;
}
