// Hands what is in the store to the tracker: the past day at the start, and any open disruption that nobody follows.
import type { Checkpoint } from '../../history/checkpoint.ts';
import { alsoDown, type StoredDisruption } from '../../history/object.ts';
import type { Dialect } from '../../model/dialect.ts';
import { dialectNamed } from '../../model/dialects/index.ts';
import type { RecordConsumer } from '../../tracker/record.ts';
import { isAlarming } from '../../tracker/report.ts';
import { endUnseen } from '../../tracker/resume.ts';
import type { SyncState } from '../../tracker/state.ts';
import { MAX_LAG_MS, RESTART_WAIT_MS } from '../../tracker/timing.ts';
import type { Gangs } from '../gangs.ts';
import type { Contents } from './contents.ts';
import { fromStored } from './translate.ts';

interface Dependencies {
  readonly contents: Contents;
  readonly gangs: Gangs;
  readonly consume: RecordConsumer;
  readonly syncStateOf: (dialect: Dialect) => SyncState | undefined;
  readonly followed: () => readonly Dialect[];
  /** Whether a write of this object is on its way. */
  readonly isPending: (key: string) => boolean;
}

export class Handover {
  /** The open objects that this observer does not follow, and since when it could have. */
  #waiting = new Map<string, number>();
  #hasStarted = false;
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  get isComplete(): boolean {
    return this.#hasStarted && this.#waiting.size === 0;
  }

  /** Call it before the gangs' first look, and then from time to time. The checkpoint is the earlier observer's. */
  step(checkpoint?: Pick<Checkpoint, 'countedUntil'>): void {
    const { contents, gangs, syncStateOf, followed, isPending, consume } = this.#dependencies;
    const now = gangs.cache.clock.now();
    for (const stored of contents.recent.splice(0).sort((a, b) => a.at - b.at)) this.#recall(stored);

    const waiting = new Map<string, number>();
    for (const [key, stored] of contents.open) {
      const disruption = fromStored(alsoDown(stored, 0, checkpoint?.countedUntil ?? 0));
      if (disruption === undefined || isPending(key) || gangs.tracks(disruption)) continue;
      const dialect = dialectNamed(disruption.gang.dialect);
      const sync = syncStateOf(dialect);
      const since =
        sync === undefined && followed().includes(dialect) ? now : (this.#waiting.get(key) ?? now);
      // Our watches may not yet have shown a loss that a second observer has stored.
      const isDue =
        sync !== undefined && (stored.at < sync.since || sync.lastSyncAt > stored.downUntil + MAX_LAG_MS);
      if (isDue && gangs.adopt(disruption, since)) continue;
      // A job that restarts has no PodGroup for a while.
      if (now - since >= RESTART_WAIT_MS) consume(endUnseen(disruption));
      else waiting.set(key, since);
    }
    this.#waiting = waiting;
    this.#hasStarted = true;
  }

  #recall(stored: StoredDisruption): void {
    const { gangs, consume } = this.#dependencies;
    const disruption = fromStored(stored);
    if (disruption === undefined) return;
    const { gang, at, cause } = disruption;
    gangs.recall(disruption);
    consume({ kind: 'recalled', gang, disruption });
    if (isAlarming(cause, stored.recovered ?? true)) consume({ kind: 'alarm', gang, at, cause });
  }
}
