// Any pod can send a review, so an Event is written only after the API server has borne it out.
import PQueue from 'p-queue';
import { z } from 'zod';
import { type ExpectedWrite, outcomeOfWrite } from '../admission/stored-write.ts';
import { remember } from '../common/bounded.ts';
import { SECOND } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { metadataText } from '../common/object-meta.ts';
import { pause } from '../common/pause.ts';
import { isTransient, unlessMissing } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { boundedCopy } from '../kube/event-queue.ts';
import { createEventRecorder, type ObjectEvent } from '../kube/events.ts';
import { pathOf, type Resource } from '../kube/paths.ts';
import type { Logger } from '../telemetry/log.ts';
import type { Metrics } from '../telemetry/metrics.ts';

/** For each of the two queues. Fewer than the observer's, to keep the webhook small. Each Event is in the log too. */
const MAX_QUEUED = 2000;
const READS = { concurrency: 8, interval: SECOND, intervalCap: 200 };

/** The first read comes soon, because Volcano's scheduler undoes a step back within a second. */
const READ_AFTER_MS = [10, 40, 200, SECOND, 2 * SECOND];

/** A denied controller retries every few milliseconds, so its PodGroup is read once in this time. */
const EXISTS_FOR_MS = 10 * SECOND;

const DRAIN_MS = 2 * SECOND;

export interface ConfirmedEvents {
  /** Returns at once. With `expected`, the PodGroup must show that write. Without, it must exist with the Event's uid. */
  record(event: ObjectEvent, resource: Resource, expected?: ExpectedWrite): void;
  /** Call it at shutdown. It never rejects. */
  drain(): Promise<void>;
}

interface Options {
  readonly cluster: Cluster;
  readonly metrics: Metrics;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

export function createConfirmedEvents({ cluster, metrics, log, signal }: Options): ConfirmedEvents {
  const api = cluster.withSignal(signal);
  const recorder = createEventRecorder(cluster, 'podgroup-guard', metrics, log, signal, MAX_QUEUED);
  recorder.count('unconfirmed', 0);
  const reads = new PQueue(READS);
  const pending = new Set<Promise<void>>();
  const existence = new Map<string, { readonly until: number; readonly exists: Promise<boolean> }>();
  let isFailing = false;

  /** Reads the PodGroup until `decide` can tell. A write goes first, since the signs of it soon pass. */
  async function confirm(path: string, priority: number, decide: (stored: unknown) => boolean | undefined) {
    for (const delayMs of READ_AFTER_MS) {
      if (!(await pause(delayMs, signal))) break;
      try {
        const read = () => api.call({ path, maxRetries: 0 }, z.unknown()).catch(unlessMissing);
        const answer = decide(await reads.add(read, { priority }));
        isFailing = false;
        if (answer !== undefined) return answer;
      } catch (error) {
        if (!isTransient(error) || delayMs === READ_AFTER_MS.at(-1)) throw error;
      }
    }
    return false;
  }

  function isStored(path: string, expected: ExpectedWrite): Promise<boolean> {
    return confirm(path, 1, (stored) => {
      const outcome = outcomeOfWrite(expected, stored);
      return outcome === 'pending' ? undefined : outcome === 'stored';
    });
  }

  function exists(path: string, uid: string | undefined): Promise<boolean> {
    const key = `${path} ${uid}`;
    const known = existence.get(key);
    if (known !== undefined && performance.now() < known.until) return known.exists;
    const answer = confirm(path, 0, (stored) => stored !== undefined && metadataText(stored, 'uid') === uid);
    remember(existence, key, { until: performance.now() + EXISTS_FOR_MS, exists: answer }, MAX_QUEUED);
    return answer;
  }

  async function recordOnceConfirmed(
    event: ObjectEvent,
    resource: Resource,
    expected: ExpectedWrite | undefined,
  ) {
    try {
      const path = pathOf(resource, event.involvedObject);
      const isConfirmed = await (expected
        ? isStored(path, expected)
        : exists(path, event.involvedObject.uid));
      if (isConfirmed) recorder(event);
      else recorder.count('unconfirmed');
    } catch (error) {
      if (signal.aborted) return;
      recorder.count('failed');
      if (!isFailing)
        log.error(
          { cause: errorMessage(error) },
          'no Event is written, because its PodGroup could not be read',
        );
      isFailing = true;
    }
  }

  return {
    record(event, resource, expected) {
      if (pending.size >= MAX_QUEUED) return recorder.count('dropped');
      const work = recordOnceConfirmed(boundedCopy(event), resource, expected).finally(() =>
        pending.delete(work),
      );
      pending.add(work);
    },
    async drain() {
      await Promise.race([Promise.all(pending), pause(DRAIN_MS, signal)]);
      await recorder.drain();
    },
  };
}
