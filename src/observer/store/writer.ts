// Writes GangDisruptions in the background. Nothing ever waits for it.
import { z } from 'zod';
import { MINUTE, SECOND } from '../../common/duration.ts';
import { errorMessage } from '../../common/errors.ts';
import { groupBy } from '../../common/group-by.ts';
import { metadataText, namespacedName } from '../../common/object-meta.ts';
import { pause } from '../../common/pause.ts';
import { combine } from '../../history/disruptions.ts';
import {
  decodeObject,
  encodeObject,
  GANG_DISRUPTIONS,
  objectNameOf,
  type StoredDisruption,
} from '../../history/object.ts';
import { type Retention, surplus } from '../../history/retention.ts';
import { ApiError, hasCode, isTransient, unlessMissing } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { pathOf } from '../../kube/paths.ts';
import type { Logger } from '../../telemetry/log.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { Contents } from './contents.ts';

/** At most 200 writes a second, so that a mass event does not flood the API server. */
const ROUND_MS = 100;
const WRITES_PER_ROUND = 20;
const RETRY_MS = 2 * SECOND;
const MAX_PENDING = 10_000;
/** A write that is refused, and not only unanswered, is tried this often. */
const MAX_REFUSALS = 5;
const TRIM_MS = MINUTE;

interface Pending {
  readonly disruption: StoredDisruption;
  readonly refusals: number;
}

interface Dependencies {
  readonly contents: Contents;
  readonly metrics: Metrics;
  readonly log: Logger;
  readonly now: () => number;
}

const namesOfStored = (disruption: StoredDisruption) => ({
  namespace: disruption.namespace,
  name: objectNameOf(disruption),
});

export class Writer {
  readonly pending = new Map<string, Pending>();
  /** When the newest object that had to go began. */
  trimmedUntil = 0;
  readonly #dependencies: Dependencies;
  readonly #retention: Retention;
  readonly #results;
  #trimAt = 0;
  #isFailing = false;

  constructor(dependencies: Dependencies, retention: Retention) {
    this.#dependencies = dependencies;
    this.#retention = retention;
    this.#results = dependencies.metrics.counter('history_writes_total');
    for (const result of ['written', 'failed', 'lost']) this.#results.inc({ result }, 0);
  }

  add(disruption: StoredDisruption): void {
    const key = namespacedName(namesOfStored(disruption));
    const known = this.pending.get(key)?.disruption;
    const pending = { disruption: known ? combine(known, disruption) : disruption, refusals: 0 };
    if (known !== undefined || this.pending.size < MAX_PENDING) this.pending.set(key, pending);
    else this.#results.inc({ result: 'lost' });
  }

  /** Runs until `signal` is aborted, and then counts what is left. It writes only while `isReady`. */
  async run(cluster: Cluster, isReady: () => boolean, signal: AbortSignal): Promise<void> {
    const api = cluster.withSignal(signal);
    while (await pause(this.#isFailing ? RETRY_MS : ROUND_MS, signal)) {
      if (isReady()) await this.#round(api).catch((error) => this.#noteFailure(error));
    }
    if (this.pending.size === 0 || !isReady()) return;
    this.#results.inc({ result: 'lost' }, this.pending.size);
    this.#dependencies.log.warn(
      { count: this.pending.size },
      'disruptions were not stored, and are only in this log',
    );
  }

  /** It trims before it creates, so that the writes cannot outrun the trimming. */
  async #round(cluster: Cluster): Promise<void> {
    const { contents, now } = this.#dependencies;
    const batch = [...this.pending].slice(0, Math.min(WRITES_PER_ROUND, this.#retention.historyLimit));
    const adding = batch.filter(([key]) => !contents.index.has(key)).length;
    if (contents.index.size + adding > this.#retention.historyLimit || now() >= this.#trimAt) {
      const byNamespace = groupBy([...contents.index.values()], ({ namespace }) => namespace);
      const going = surplus(byNamespace.values(), adding, now(), this.#retention);
      await Promise.all(
        going.slice(0, WRITES_PER_ROUND).map(async (entry) => {
          await cluster
            .call({ method: 'DELETE', path: pathOf(GANG_DISRUPTIONS, entry) }, z.unknown())
            .catch(unlessMissing);
          contents.forget(namespacedName(entry));
          this.trimmedUntil = Math.max(this.trimmedUntil, entry.at);
        }),
      );
      if (going.length > WRITES_PER_ROUND) return;
      this.#trimAt = now() + TRIM_MS;
    }
    await Promise.all(batch.map(([key, pending]) => this.#try(cluster, key, pending)));
  }

  async #try(cluster: Cluster, key: string, pending: Pending): Promise<void> {
    let retry: Pending | undefined;
    try {
      await this.#write(cluster, pending.disruption);
      this.#results.inc({ result: 'written' });
      this.#isFailing = false;
    } catch (error) {
      this.#noteFailure(error);
      // A conflict is another observer's write, which the next try reads.
      const mayPass = isTransient(error) || hasCode(error, 409, 'cancelled');
      retry = { ...pending, refusals: pending.refusals + Number(!mayPass) };
    }
    if (this.pending.get(key) !== pending) return;
    this.pending.delete(key);
    if (retry === undefined) return;
    if (retry.refusals < MAX_REFUSALS) this.pending.set(key, retry);
    else this.#results.inc({ result: 'lost' });
  }

  async #write(cluster: Cluster, own: StoredDisruption): Promise<void> {
    const { contents } = this.#dependencies;
    const names = namesOfStored(own);
    const path = pathOf(GANG_DISRUPTIONS, names);
    const mayExist = contents.index.has(namespacedName(names));
    const object = mayExist ? await cluster.call({ path }, z.unknown()).catch(unlessMissing) : undefined;
    const stored = decodeObject(object);
    const disruption = stored.ok ? combine(stored.value, own) : own;
    const body = encodeObject(disruption);
    if (object === undefined) {
      await cluster.call(
        { method: 'POST', path: pathOf(GANG_DISRUPTIONS, { namespace: own.namespace }), body },
        z.unknown(),
      );
    } else {
      const patch = [
        { op: 'add', path: '/metadata/resourceVersion', value: metadataText(object, 'resourceVersion') },
        { op: 'add', path: '/spec', value: body.spec },
        { op: 'add', path: '/status', value: body.status },
      ];
      await cluster.call({ method: 'PATCH', path, body: patch }, z.unknown());
    }
    contents.note(names, disruption);
  }

  #noteFailure(error: unknown): void {
    if (!(error instanceof ApiError)) throw error;
    if (hasCode(error, 409, 'cancelled')) return;
    this.#results.inc({ result: 'failed' });
    if (!this.#isFailing)
      this.#dependencies.log.error({ cause: errorMessage(error) }, 'a GangDisruption could not be written');
    this.#isFailing = true;
  }
}
