import { InputError } from '../../common/errors.ts';
import { selects } from '../../common/label-selector.ts';
import { printableJson, quoted } from '../../common/printable.ts';
import { isEvictedFrom } from '../../diagnosis/drain.ts';
import type { PodGroupReport } from '../../diagnosis/report.ts';
import { type Grouping, totalsBy } from '../../diagnosis/totals.ts';
import { connect } from '../../kube/cluster.ts';
import { EXIT, type ExitCode, print, warn } from '../output.ts';
import { drainColumns, fullLayout, hasSeveralDialects, overviewColumns, totalsColumns } from './columns.ts';
import { checkNodes, describeNodeReasons, drainText, unseenGangs, worstFirst } from './drain.ts';
import type { StatusFlags } from './flags.ts';
import { printableYaml, resourceNames } from './formats.ts';
import { fromCluster } from './from-cluster.ts';
import { fromDump } from './from-dump.ts';
import { type Gang, gangsIn, matching, reportsOn, sortFieldIn } from './gangs.ts';
import { inContext, nothingFound, parseQuery, passesFindingsFlag, type Query, whereClause } from './query.ts';
import { emptySnapshot, type Snapshot } from './snapshot.ts';
import { checkSortPath, sortRows } from './sort.ts';
import { paragraphs, table } from './table.ts';
import { asTables, idleLine } from './tables.ts';

/** The reports that a query asks for, and what went wrong on the way to them. */
interface Answer {
  readonly reports: readonly PodGroupReport[];
  readonly errors: readonly string[];
  readonly now: number;
}

function missingNames(query: Query, found: readonly Gang[]): string[] {
  return (query.filter.names ?? [])
    .filter((name) => !found.some(({ podGroup }) => podGroup.name === name))
    .map((name) => `no PodGroup ${quoted(name, 253)}${whereClause(query)}`);
}

function answer(query: Query, snapshot: Snapshot): Answer {
  const { filter, selector, flags } = query;
  const gangs = gangsIn(snapshot);
  const found = matching(gangs, filter);
  if (found.length === 0 && snapshot.errors.length > 0) throw new InputError(snapshot.errors.join('\n'));
  const errors = [...snapshot.errors, ...missingNames(query, found)];
  if (found.length === 0 && errors.length > 0) throw new InputError(errors.join('\n'));

  let shown = found.filter(({ podGroup }) => selects(selector, podGroup.labels));
  const drainedNodes = flags.node;
  if (drainedNodes !== undefined) {
    checkNodes(snapshot, drainedNodes);
    errors.push(...unseenGangs(snapshot, gangs, filter, drainedNodes));
    shown = shown.filter(({ members }) => members.some((member) => isEvictedFrom(drainedNodes, member)));
  }
  const options = {
    now: Date.now(),
    grace: flags.grace,
    isDetailed: filter.names !== undefined,
    drainedNodes,
  };
  const reports = reportsOn(shown, gangs, snapshot, options).filter((report) =>
    passesFindingsFlag(query, report),
  );
  return { reports, errors, now: options.now };
}

/** Undefined when the output is not JSON or YAML. */
function asData(rows: readonly unknown[], { output }: StatusFlags): string | undefined {
  if (output === 'json') return printableJson(rows, 2);
  return output === 'yaml' ? printableYaml(rows) : undefined;
}

function totalsOutput(by: Grouping, { order, flags }: Query, { reports }: Answer): string {
  const columns = totalsColumns(by);
  const totals = sortRows(totalsBy(by, reports), order, columns);
  checkSortPath(totals, order);
  const { headers } = flags;
  return (
    asData(totals, flags) ??
    paragraphs([table(columns, totals, { headers }), headers ? idleLine(reports) : ''])
  );
}

function reportsOutput(query: Query, snapshot: Snapshot, { reports: unsorted, errors, now }: Answer): string {
  const { filter, order, flags } = query;
  const { node: nodes, headers } = flags;
  checkSortPath(unsorted, order, sortFieldIn(snapshot));
  const reports =
    nodes === undefined
      ? sortRows(unsorted, order, overviewColumns(fullLayout(now)), sortFieldIn(snapshot))
      : sortRows(worstFirst(unsorted), order, drainColumns(fullLayout(now)), sortFieldIn(snapshot));

  const data = flags.output === 'name' ? resourceNames(reports) : asData(reports, flags);
  if (data !== undefined && nodes !== undefined) warn(describeNodeReasons(snapshot, nodes));
  if (data !== undefined) return data;

  const showsNamespace = filter.namespace === undefined;
  const isWide = flags.output === 'wide';
  if (nodes === undefined) return asTables(reports, showsNamespace, now, { isWide, headers });
  const isNarrowed = [filter.namespace, filter.names, flags.dialect, flags.selector, flags.findings].some(
    Boolean,
  );
  const layout = { showsNamespace, showsDialect: hasSeveralDialects(reports), isWide, now };
  return drainText(reports, snapshot, {
    ...layout,
    headers,
    nodes,
    isNarrowed,
    isComplete: errors.length === 0,
  });
}

function exitCodeOf({ reports, errors }: Answer): ExitCode {
  const isUnjudged = ({ error, drain }: PodGroupReport) => error !== null || drain?.effect === 'Unknown';
  if (errors.length > 0 || reports.some(isUnjudged)) return EXIT.badInput;
  const isProblem = ({ findings, drain }: PodGroupReport) =>
    drain ? drain.effect === 'Breaks' : findings.length > 0;
  return reports.some(isProblem) ? EXIT.no : EXIT.fine;
}

function show(query: Query, snapshot: Snapshot): ExitCode {
  const { by, node } = query.flags;
  for (const warning of snapshot.warnings) warn(`warning: ${warning}`);
  const result = answer(query, snapshot);
  for (const error of result.errors) warn(`error: ${error}`);
  if (result.reports.length === 0 && node === undefined) warn(nothingFound(query));

  const output = by === undefined ? reportsOutput(query, snapshot, result) : totalsOutput(by, query, result);
  if (output !== '') print(output);
  return exitCodeOf(result);
}

export async function status(names: readonly string[], flags: StatusFlags): Promise<ExitCode> {
  const asked = parseQuery(names, flags);
  const snapshot = emptySnapshot(asked.order && 'path' in asked.order ? asked.order.path : undefined);
  if (flags.filename !== undefined) return show(asked, await fromDump(flags.filename, snapshot));

  const cluster = await connect(flags);
  const query = inContext(asked, cluster.namespace);
  if (flags.watch) return (await import('./watch.ts')).watch(cluster, query, snapshot);
  return show(query, await fromCluster(cluster, query.filter, snapshot, flags.node));
}
