import type { Cache } from '../../cache/cache.ts';
import { chosenGangs } from '../../cache/find.ts';
import { noCrdError } from '../../cache/list.ts';
import { RENEW_MS, Watches } from '../../cache/watches.ts';
import { SECOND } from '../../common/duration.ts';
import { selects } from '../../common/label-selector.ts';
import { pause } from '../../common/pause.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { EXIT, type ExitCode, warn } from '../output.ts';
import { stopSignal, withLifetime } from '../signals.ts';
import { fullLayout, overviewColumns } from './columns.ts';
import { nothingFound, passesFindingsFlag, type Query, sortFieldIn } from './query.ts';
import { type PodGroupReport, reportOn } from './report.ts';
import { sortRows } from './sort.ts';
import { WatchPrinter } from './watch-printer.ts';

/** Changes that come together, such as a pod's and its PodGroup's, then give one row. */
const BATCH_MS = 200;
/** Evidence changes, and a finding outlasts its grace period, with no change to a pod or a PodGroup. */
const RECHECK_MS = 2 * SECOND;
/** In a large cluster, rest this many times as long as the last pass took. */
const REST_FACTOR = 5;

/** Remembers the rows that were printed, and prints those that have changed since. */
class ChangedRows {
  readonly #query: Query;
  readonly #cache: Cache;
  readonly #printer: WatchPrinter;
  #printed = new Map<string, { report: PodGroupReport; fingerprint: string }>();
  #isFirst = true;

  constructor(query: Query, cache: Cache, dialectCount: number) {
    this.#query = query;
    this.#cache = cache;
    this.#printer = new WatchPrinter(query.flags, {
      showsNamespace: query.filter.namespace === undefined,
      // A PodGroup of any dialect that the cluster has may come later.
      showsDialect: dialectCount > 1,
    });
  }

  print(): void {
    const { filter, selector, order, flags } = this.#query;
    const cache = this.#cache;
    const now = Date.now();
    const before = this.#printed;
    this.#printed = new Map();
    const changed: PodGroupReport[] = [];
    for (const gang of chosenGangs(cache, filter)) {
      const { key, stored } = gang;
      const report = reportOn(gang, { now, grace: flags.grace });
      const last = before.get(key);
      before.delete(key);
      const isWanted = selects(selector, stored?.labels ?? {}) && passesFindingsFlag(this.#query, report);
      if (!isWanted && last === undefined) continue;
      // A row that stops being wanted is printed once more, which shows that its finding has cleared.
      const fingerprint = this.#printer.fingerprint(report);
      if (fingerprint !== last?.fingerprint) changed.push(report);
      if (isWanted) this.#printed.set(key, { report, fingerprint });
    }
    for (const { report } of before.values())
      changed.push({ ...report, health: 'Deleted', findings: [], idle: {} });

    if (this.#isFirst && changed.length === 0) warn(nothingFound(this.#query));
    this.#isFirst = false;
    this.#printer.print(sortRows(changed, order, overviewColumns(fullLayout(now)), sortFieldIn(cache)), now);
  }
}

async function printChanges(
  cluster: Cluster,
  watches: Watches,
  query: Query,
  cache: Cache,
  signal: AbortSignal,
): Promise<void> {
  let rows: ChangedRows | undefined;
  let isOutage = false;
  let lastPass = { version: -1, at: 0, tookMs: 0 };
  while (await pause(Math.max(BATCH_MS, lastPass.tookMs * REST_FACTOR), signal)) {
    watches.throwIfPermanent();
    cache.trim();
    const isFresh = watches.whyStale() === undefined;
    if (isFresh && watches.dialects.length === 0) throw noCrdError(cluster, query.filter);
    if (!isOutage && watches.failure !== undefined) {
      warn(`warning: no rows until the watch is back: ${watches.failure}`);
      isOutage = true;
    } else if (isOutage && isFresh) {
      warn('The watch is back.');
      isOutage = false;
    }

    const { version } = cache;
    const at = performance.now();
    const isDue = version !== lastPass.version || at - lastPass.at >= RECHECK_MS;
    if (!isFresh || watches.whyStarting() !== undefined || !isDue) continue;
    if (rows === undefined) {
      for (const name of watches.forbidden)
        warn(`warning: a dialect is left out: you may not list and watch ${name}`);
      rows = new ChangedRows(query, cache, watches.dialects.length);
    }
    rows.print();
    lastPass = { version, at, tookMs: performance.now() - at };
  }
}

/** Runs until a signal comes, or a write shows that the reader of the output has gone. */
export async function watch(cluster: Cluster, query: Query, cache: Cache): Promise<ExitCode> {
  const closedPipe = new AbortController();
  process.stdout.once('error', () => closedPipe.abort());
  const watches = new Watches(cluster, cache, { ...query.filter, renewMs: RENEW_MS });
  await withLifetime(async (lifetime) => {
    const signal = AbortSignal.any([lifetime, stopSignal(), closedPipe.signal]);
    await Promise.all([watches.run(signal), printChanges(cluster, watches, query, cache, signal)]);
  });
  return EXIT.ok;
}
