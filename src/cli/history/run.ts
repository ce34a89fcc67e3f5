import { formatDuration } from '../../common/duration.ts';
import { InputError } from '../../common/errors.ts';
import { printableJson, quoted } from '../../common/printable.ts';
import { timestamp } from '../../common/time.ts';
import type { History, HistoryFilter } from '../../history/builder.ts';
import { disruptionReport, totalsBy, totalsOf } from '../../history/report.ts';
import { connect } from '../../kube/cluster.ts';
import { podGroupName } from '../group-name.ts';
import { EXIT, type ExitCode, print, printLines, warn } from '../output.ts';
import type { HistoryFlags } from './flags.ts';
import { readHistory, type TimeRange } from './read.ts';
import { fileSource, observerLogs } from './sources.ts';
import { disruptionTable, totalsTable } from './tables.ts';
import { timelines } from './timeline.ts';
import { describeTotals } from './words.ts';

/** Says what the log covers, so that an empty answer is not taken for a quiet night. */
function describeRanges(ranges: readonly TimeRange[], since: number | undefined, now: number): string {
  const from = Math.min(...ranges.map((range) => range.from));
  const lines = [`The log reaches back to ${timestamp(from)} (${formatDuration(now - from)} ago).`];
  if (since !== undefined && since < from)
    lines.push('That is later than --since: nothing is known of the time before.');
  for (const range of ranges.toSorted((a, b) => a.from - b.from)) {
    lines.push(`  ${range.source}: ${timestamp(range.from)} to ${timestamp(range.to)}`);
  }
  return lines.join('\n');
}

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

function jsonLines({ disruptions }: History, { by }: HistoryFlags): Iterable<string> {
  if (by === undefined) return jsonArray(disruptions, disruptionReport);
  return jsonArray(totalsBy(by, disruptions), (totals) => totals);
}

function* textLines(history: History, filter: HistoryFilter, { by }: HistoryFlags): Generator<string> {
  const { disruptions, otherRecords } = history;
  const totals = totalsOf(disruptions);
  if (filter.name !== undefined && by === undefined && totals.disruptions + otherRecords.length > 0) {
    yield* timelines(history);
    return;
  }
  yield '';
  if (totals.disruptions === 0) {
    const what = filter.name === undefined ? 'No disruptions' : `No record of ${quoted(filter.name, 253)}`;
    const where = filter.namespace === undefined ? '' : ` in namespace ${quoted(filter.namespace)}`;
    yield `${what}${where} in that time.`;
    return;
  }
  if (by === undefined) {
    yield* disruptionTable(disruptions);
    yield `\n${describeTotals(totals)}`;
    return;
  }
  const rows = totalsBy(by, disruptions);
  const leftOut = totals.disruptions - rows.reduce((sum, row) => sum + row.disruptions, 0);
  yield* totalsTable(by, rows);
  yield `\n${describeTotals(totals)}${leftOut === 0 ? '' : ` (${leftOut} on no known ${by})`}`;
}

export async function history(name: string | undefined, flags: HistoryFlags): Promise<ExitCode> {
  const now = Date.now();
  const cluster = flags.filename === undefined ? await connect(flags) : undefined;
  const filter: HistoryFilter = {
    namespace: flags.allNamespaces ? undefined : flags.namespace || cluster?.namespace,
    name: name === undefined ? undefined : podGroupName(name),
    dialect: flags.dialect,
    since: flags.since,
  };
  const sources = cluster
    ? await observerLogs(cluster, flags.observerNamespace)
    : (flags.filename ?? []).map(fileSource);
  const { history, ranges, errors } = await readHistory(sources, filter);

  if (ranges.length === 0) {
    const names = sources.map((source) => source.name).join(', ');
    const empty = `there is no line of the observer's log in ${names}: expected one JSON object on each line`;
    throw new InputError(errors.join('\n') || empty);
  }
  for (const error of errors) warn(`error: ${error}`);
  const isJson = flags.output === 'json';
  (isJson ? warn : print)(describeRanges(ranges, flags.since, now));
  await printLines(isJson ? jsonLines(history, flags) : textLines(history, filter, flags));
  return errors.length > 0 ? EXIT.badInput : EXIT.ok;
}
