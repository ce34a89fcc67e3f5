import type { Cache } from '../../cache/cache.ts';
import type { Coverage } from '../../cache/coverage.ts';
import { fillFromDump } from '../../cache/dump.ts';
import { chosenGangs, findGangs } from '../../cache/find.ts';
import { fillFromCluster } from '../../cache/list.ts';
import { InputError } from '../../common/errors.ts';
import { selects } from '../../common/label-selector.ts';
import { printableJson } from '../../common/printable.ts';
import { isEvictedFrom } from '../../gang/drain.ts';
import { connect } from '../../kube/cluster.ts';
import { noSuchGang } from '../../model/target.ts';
import { EXIT, type ExitCode, print, warn } from '../output.ts';
import { drainColumns, fullLayout, hasSeveralDialects, overviewColumns, totalsColumns } from './columns.ts';
import { checkNodes, describeNodeReasons, drainText, unseenGangs, worstFirst } from './drain.ts';
import type { StatusFlags } from './flags.ts';
import { printableYaml, resourceNames } from './formats.ts';
import {
  cacheFor,
  inContext,
  nothingFound,
  parseQuery,
  passesFindingsFlag,
  type Query,
  sortFieldIn,
  whereClause,
} from './query.ts';
import { type PodGroupReport, reportOn } from './report.ts';
import { checkSortPath, sortRows } from './sort.ts';
import { paragraphs, table } from './table.ts';
import { asTables, idleLine } from './tables.ts';
import { type Grouping, totalsBy } from './totals.ts';

/** The reports that a query asks for, and what went wrong on the way to them. */
interface Answer {
  readonly reports: readonly PodGroupReport[];
  readonly errors: readonly string[];
  readonly now: number;
}

function missingNames(query: Query, cache: Cache): string[] {
  const { targets = [] } = query.filter;
  const known = targets.length > 0 ? cache.known(query.filter) : [];
  return targets
    .filter((target) => findGangs(known, target).length === 0)
    .map((target) => noSuchGang(target, whereClause(query)));
}

function answer(query: Query, cache: Cache, coverage: Coverage): Answer {
  const { filter, selector, flags } = query;
  const found = chosenGangs(cache, filter);
  if (found.length === 0 && coverage.errors.length > 0) throw new InputError(coverage.errors.join('\n'));
  const errors = [...coverage.errors, ...missingNames(query, cache)];
  if (found.length === 0 && errors.length > 0) throw new InputError(errors.join('\n'));

  let shown = found.filter(({ stored }) => selects(selector, stored?.labels ?? {}));
  const drainedNodes = flags.node;
  if (drainedNodes !== undefined) {
    checkNodes(cache, coverage, drainedNodes);
    errors.push(...unseenGangs(cache, filter, drainedNodes));
    shown = shown.filter(({ members }) => members.some((member) => isEvictedFrom(drainedNodes, member)));
  }
  const now = Date.now();
  const { podListError } = coverage;
  const options = {
    now,
    grace: flags.grace,
    podListError,
    isDetailed: filter.targets !== undefined,
    drainedNodes,
  };
  const reports = shown
    .map((gang) => reportOn(gang, options))
    .filter((report) => passesFindingsFlag(query, report));
  return { reports, errors, now };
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

function reportsOutput(query: Query, cache: Cache, { reports: unsorted, errors, now }: Answer): string {
  const { filter, order, flags } = query;
  const { node: nodes, headers } = flags;
  checkSortPath(unsorted, order, sortFieldIn(cache));
  const reports =
    nodes === undefined
      ? sortRows(unsorted, order, overviewColumns(fullLayout(now)), sortFieldIn(cache))
      : sortRows(worstFirst(unsorted), order, drainColumns(fullLayout(now)), sortFieldIn(cache));

  const data = flags.output === 'name' ? resourceNames(reports) : asData(reports, flags);
  if (data !== undefined && nodes !== undefined) warn(describeNodeReasons(cache, nodes));
  if (data !== undefined) return data;

  const showsNamespace = filter.namespace === undefined;
  const isWide = flags.output === 'wide';
  if (nodes === undefined) return asTables(reports, showsNamespace, now, { isWide, headers });
  const isNarrowed = [filter.namespace, filter.targets, flags.dialect, flags.selector, flags.findings].some(
    Boolean,
  );
  const layout = { showsNamespace, showsDialect: hasSeveralDialects(reports), isWide, now };
  return drainText(reports, cache, {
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
    drain ? drain.effect === 'Breaks' || drain.effect === 'MayBreak' : findings.length > 0;
  return reports.some(isProblem) ? EXIT.no : EXIT.ok;
}

function show(query: Query, cache: Cache, coverage: Coverage): ExitCode {
  const { by, node } = query.flags;
  for (const warning of coverage.warnings) warn(`warning: ${warning}`);
  const result = answer(query, cache, coverage);
  for (const error of result.errors) warn(`error: ${error}`);
  if (result.reports.length === 0 && node === undefined) warn(nothingFound(query));

  const output = by === undefined ? reportsOutput(query, cache, result) : totalsOutput(by, query, result);
  if (output !== '') print(output);
  return exitCodeOf(result);
}

export async function status(names: readonly string[], flags: StatusFlags): Promise<ExitCode> {
  const asked = parseQuery(names, flags);
  const cache = cacheFor(asked);
  if (flags.filename !== undefined) return show(asked, cache, await fillFromDump(cache, flags.filename));

  const cluster = await connect(flags);
  const query = inContext(asked, cluster.namespace);
  if (flags.watch) return (await import('./watch.ts')).watch(cluster, query, cache);
  return show(query, cache, await fillFromCluster(cluster, cache, query.filter, flags.node));
}
