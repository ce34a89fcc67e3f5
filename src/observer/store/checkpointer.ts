// Keeps the checkpoint: how far the observer has seen, and the GPU time of each day.
import { z } from 'zod';
import { errorMessage } from '../../common/errors.ts';
import type { NamespacedName } from '../../common/object-meta.ts';
import {
  CHECKPOINT_KEY,
  type Checkpoint,
  checkpointObjectSchema,
  dayOf,
  decodeCheckpoint,
  encodeCheckpoint,
  type Usage,
} from '../../history/checkpoint.ts';
import { hasCode } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { CONFIG_MAPS, pathOf } from '../../kube/paths.ts';
import type { Logger } from '../../telemetry/log.ts';

/** A ConfigMap holds a MiB. Past this, the oldest days go. */
const MAX_USAGE_BYTES = 512 * 1024;

interface Progress {
  readonly now: number;
  readonly seenUntil: number;
  readonly countedUntil: number;
  /** Nothing from before this is kept. */
  readonly keptSince: number;
  readonly oldestDay: string;
}

export class Checkpointer {
  /** As the earlier observer left it. */
  atStart: Checkpoint | undefined;
  #unsaved = new Map<string, Usage>();
  #isFailing = false;
  readonly #path: string;
  readonly #log: Logger;

  constructor(configMap: NamespacedName, log: Logger) {
    this.#path = pathOf(CONFIG_MAPS, configMap);
    this.#log = log;
  }

  add(namespace: string, running: number, lost: number): void {
    const [allRunning = 0, allLost = 0] = this.#unsaved.get(namespace) ?? [];
    this.#unsaved.set(namespace, [allRunning + running, allLost + lost]);
  }

  /** It never rejects, and neither does `save`. */
  async load(cluster: Cluster): Promise<void> {
    this.atStart = decodeCheckpoint(await cluster.call({ path: this.#path }, z.unknown()).catch(this.#fail));
  }

  async save(cluster: Cluster, progress: Progress): Promise<void> {
    const path = this.#path;
    const unsaved = this.#unsaved;
    this.#unsaved = new Map();
    try {
      const object = await cluster.call({ path }, checkpointObjectSchema);
      const data = {
        [CHECKPOINT_KEY]: encodeCheckpoint(advance(decodeCheckpoint(object), unsaved, progress)),
      };
      await cluster.call({ method: 'PATCH', path, body: { metadata: object.metadata, data } }, z.unknown());
      this.#isFailing = false;
    } catch (error) {
      for (const [namespace, [running, lost]] of unsaved) this.add(namespace, running, lost);
      this.#fail(error);
    }
  }

  readonly #fail = (error: unknown): void => {
    if (hasCode(error, 409, 'cancelled')) return;
    if (!this.#isFailing)
      this.#log.error({ cause: errorMessage(error) }, 'the checkpoint cannot be read or written');
    this.#isFailing = true;
  };
}

/** Two observers that overlap both add their time. That leaves the share that was lost as it is. */
function advance(
  stored: Checkpoint | undefined,
  added: ReadonlyMap<string, Usage>,
  progress: Progress,
): Checkpoint {
  const { now, seenUntil, countedUntil, keptSince, oldestDay } = progress;
  const today = new Map(Object.entries(stored?.usage[dayOf(now)] ?? {}));
  for (const [namespace, [running, lost]] of added) {
    const [allRunning = 0, allLost = 0] = today.get(namespace) ?? [];
    today.set(namespace, [Math.round(allRunning + running), Math.round(allLost + lost)]);
  }
  const days = Object.entries({ ...stored?.usage, [dayOf(now)]: Object.fromEntries(today) }).filter(
    ([day]) => day >= oldestDay,
  );
  while (JSON.stringify(days).length > MAX_USAGE_BYTES) days.shift();
  return {
    since: Math.max(stored?.since ?? now, keptSince),
    seenUntil,
    countedUntil,
    usage: Object.fromEntries(days),
  };
}
