import { SECOND } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { pause } from '../common/pause.ts';
import type { Logger } from '../telemetry/log.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { isTransient } from './api-error.ts';
import type { Cluster } from './cluster.ts';
import { EventQueue, type ObjectEvent, type Series } from './event-queue.ts';
import { writeSeries } from './event-write.ts';

export type { ObjectEvent, ObjectReference } from './event-queue.ts';

export type RecordEvent = (event: ObjectEvent) => void;

export interface EventRecorder extends RecordEvent {
  /** Counts an Event that never reaches the recorder, or with 0 makes the series. */
  count(result: string, events?: number): void;
  /**
   * Writes what is queued as fast as it can, and counts and logs what is left after `timeoutMs`. Call it at
   * shutdown, before the recorder's signal is aborted. It never rejects.
   */
  drain(timeoutMs?: number): Promise<void>;
}

/** A round starts up to 5 writes, of which one may be a Normal Event: 100 Warnings a second, or 20 others. */
const ROUND_MS = 50;
const WRITES_PER_ROUND = 5;
const MAX_PARALLEL_WRITES = 16;
const RETRY_MS = 2 * SECOND;
/** With the webhook's shutdown delay, this fits in a pod's default grace period of 30 s. */
const DRAIN_MS = 5 * SECOND;
const DRAIN_ROUND_MS = 5;
const DROP_LOG_MS = 10 * SECOND;

/** Sums up dropped Events, so that a flood of them makes few log lines. */
function createDropLog(log: Logger) {
  let dropped = { Warning: 0, Normal: 0 };
  let loggedAt = -Infinity;
  return {
    add: ({ type }: ObjectEvent) => dropped[type]++,
    flush(cause: string, intervalMs = 0): void {
      if (dropped.Warning + dropped.Normal === 0 || performance.now() - loggedAt < intervalMs) return;
      log.warn({ warnings: dropped.Warning, normal: dropped.Normal, cause }, 'Events were dropped');
      dropped = { Warning: 0, Normal: 0 };
      loggedAt = performance.now();
    },
  };
}

/** Recording returns at once, so nothing ever waits for the API server. Writing stops when `signal` is aborted. */
export function createEventRecorder(
  cluster: Cluster,
  component: string,
  metrics: Metrics,
  log: Logger,
  signal: AbortSignal,
  maxQueued?: number,
): EventRecorder {
  const api = cluster.withSignal(signal);
  const results = metrics.counter('events_total');
  for (const result of ['written', 'failed', 'dropped']) results.inc({ result }, 0);
  const dropLog = createDropLog(log);
  const queue = new EventQueue((event) => {
    results.inc({ result: 'dropped' });
    dropLog.add(event);
  }, maxQueued);
  let isRunning = false;
  let isDraining = false;
  let retryAt = 0;
  let lastError: string | undefined;

  async function write(series: Series): Promise<void> {
    try {
      await writeSeries(api, component, series);
      results.inc({ result: 'written' });
      lastError = undefined;
    } catch (error) {
      if (signal.aborted) return;
      results.inc({ result: 'failed' });
      const cause = errorMessage(error);
      if (cause !== lastError) log.error({ cause }, 'an Event could not be written');
      lastError = cause;
      if (!isTransient(error)) return;
      retryAt = performance.now() + Math.max(RETRY_MS, error.retryAfterMs);
      queue.enqueue(series);
    } finally {
      queue.finish(series);
    }
  }

  function takeNext(isFirstOfRound: boolean): Series | undefined {
    const now = performance.now();
    if (now < retryAt || queue.writingCount >= MAX_PARALLEL_WRITES) return undefined;
    if (isDraining) return queue.take('Warning', now, 0) ?? queue.take('Normal', now, 0);
    return queue.take('Warning', now) ?? (isFirstOfRound ? queue.take('Normal', now) : undefined);
  }

  async function writeQueued(): Promise<void> {
    isRunning = true;
    while (!queue.isEmpty && (await pause(isDraining ? DRAIN_ROUND_MS : ROUND_MS, signal))) {
      for (let started = 0; started < WRITES_PER_ROUND; started++) {
        const series = takeNext(started === 0);
        if (series === undefined) break;
        void write(series);
      }
      dropLog.flush('the queue was full', DROP_LOG_MS);
    }
    dropLog.flush('the queue was full');
    isRunning = false;
  }

  function record(event: ObjectEvent): void {
    queue.add(event, Date.now());
    if (!isRunning) void writeQueued();
  }

  async function drain(timeoutMs = DRAIN_MS): Promise<void> {
    isDraining = true;
    const deadline = performance.now() + timeoutMs;
    while (!queue.isEmpty && performance.now() < deadline && (await pause(DRAIN_ROUND_MS, signal)));
    dropLog.flush('the queue was full');
    queue.dropAll();
    dropLog.flush('the process is shutting down');
  }

  return Object.assign(record, {
    drain,
    count: (result: string, events = 1) => results.inc({ result }, events),
  });
}
