import { SECOND } from '../../common/duration.ts';
import { selects } from '../../common/label-selector.ts';
import { pause } from '../../common/pause.ts';
import type { PodGroupReport } from '../../diagnosis/report.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { EXIT, type ExitCode, warn } from '../output.ts';
import { stopSignal, withLifetime } from '../signals.ts';
import { fullLayout, overviewColumns } from './columns.ts';
import { gangsIn, keyOfReport, matching, reportsOn, sortFieldIn } from './gangs.ts';
import { LiveSnapshot } from './live-snapshot.ts';
import { nothingFound, passesFindingsFlag, type Query } from './query.ts';
import type { Snapshot } from './snapshot.ts';
import { sortRows } from './sort.ts';
import { WatchPrinter } from './watch-printer.ts';

/** Changes that come together, such as a pod's and its PodGroup's, then give one row. */
const BATCH_MS = 200;
/** A finding outlasts its grace period with no change to any object. */
const RECHECK_MS = 2 * SECOND;
/** In a large cluster, rest this many times as long as the last pass took. */
const REST_FACTOR = 5;

/** Remembers the rows that were printed, and prints those that have changed since. */
class ChangedRows {
  readonly #query: Query;
  readonly #snapshot: Snapshot;
  readonly #printer: WatchPrinter;
  #printed = new Map<string, { report: PodGroupReport; fingerprint: string }>();
  #isFirst = true;

  constructor(query: Query, snapshot: Snapshot) {
    this.#query = query;
    this.#snapshot = snapshot;
    this.#printer = new WatchPrinter(query.flags, {
      showsNamespace: query.filter.namespace === undefined,
      // A PodGroup of any dialect that the cluster has may come later.
      showsDialect: snapshot.listed.flatMap(({ dialects }) => dialects).length > 1,
    });
  }

  print(): void {
    const { filter, selector, order, flags } = this.#query;
    const snapshot = this.#snapshot;
    const now = Date.now();
    const gangs = gangsIn(snapshot);
    const found = matching(gangs, filter);
    const reports = reportsOn(found, gangs, snapshot, { now, grace: flags.grace, isDetailed: false });

    const before = this.#printed;
    this.#printed = new Map();
    const changed: PodGroupReport[] = [];
    for (const report of reports) {
      const key = keyOfReport(report);
      const last = before.get(key);
      before.delete(key);
      const isWanted =
        selects(selector, gangs.get(key)?.podGroup.labels ?? {}) && passesFindingsFlag(this.#query, report);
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
    this.#printer.print(
      sortRows(changed, order, overviewColumns(fullLayout(now)), sortFieldIn(snapshot)),
      now,
    );
  }
}

async function printChanges(
  live: LiveSnapshot,
  query: Query,
  snapshot: Snapshot,
  signal: AbortSignal,
): Promise<void> {
  let rows: ChangedRows | undefined;
  let isOutage = false;
  let lastPass = { version: -1, at: 0, tookMs: 0 };
  while (await pause(Math.max(BATCH_MS, lastPass.tookMs * REST_FACTOR), signal)) {
    live.throwIfHopeless();
    if (!isOutage && live.failure !== undefined) {
      warn(`warning: no rows until the watch is back: ${live.failure}`);
      isOutage = true;
    } else if (isOutage && live.isFresh) {
      warn('The watch is back.');
      isOutage = false;
    }

    const { version } = live;
    const at = performance.now();
    const isDue = version !== lastPass.version || at - lastPass.at >= RECHECK_MS;
    if (!live.hasStarted || !live.isFresh || !isDue) continue;
    if (rows === undefined) {
      for (const name of live.forbidden)
        warn(`warning: a dialect is left out: you may not list and watch ${name}`);
      rows = new ChangedRows(query, snapshot);
    }
    rows.print();
    lastPass = { version, at, tookMs: performance.now() - at };
  }
}

/** Runs until a signal comes, or a write shows that the reader of the output has gone. */
export async function watch(cluster: Cluster, query: Query, snapshot: Snapshot): Promise<ExitCode> {
  const closedPipe = new AbortController();
  process.stdout.once('error', () => closedPipe.abort());
  const live = new LiveSnapshot(cluster, query.filter, snapshot);
  await withLifetime(async (lifetime) => {
    const signal = AbortSignal.any([lifetime, stopSignal(), closedPipe.signal]);
    await Promise.all([live.run(signal), printChanges(live, query, snapshot, signal)]);
  });
  return EXIT.fine;
}
