// The history in the cluster. The observer works without it, so nothing here makes it wait for long, or fail.
import { RENEW_MS } from '../../cache/watches.ts';
import type { Clock } from '../../common/clock.ts';
import { SECOND } from '../../common/duration.ts';
import type { NamespacedName } from '../../common/object-meta.ts';
import { pause } from '../../common/pause.ts';
import { earliest } from '../../common/time.ts';
import { gpusIn } from '../../gang/counted-resources.ts';
import { dayOf } from '../../history/checkpoint.ts';
import { GANG_DISRUPTIONS } from '../../history/object.ts';
import type { Retention } from '../../history/retention.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { Reflector } from '../../kube/reflector.ts';
import type { Dialect } from '../../model/dialect.ts';
import type { Logger } from '../../telemetry/log.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { GangRecord, RecordConsumer } from '../../tracker/record.ts';
import { type SyncState } from '../../tracker/state.ts';
import type { Gangs } from '../gangs.ts';
import { Checkpointer } from './checkpointer.ts';
import { Contents } from './contents.ts';
import { Handover } from './handover.ts';
import { toStored } from './translate.ts';
import { Writer } from './writer.ts';

/** How long a starting observer waits for the store. What comes later is still taken over. */
const LOAD_MS = 10 * SECOND;
const CHECKPOINT_MS = 10 * SECOND;
const HANDOVER_MS = SECOND;
/** With the Events' own, this fits in a pod's default grace period. */
const DRAIN_MS = 10 * SECOND;

export interface StoreSettings extends Retention {
  readonly namespace?: string;
  readonly checkpoint?: NamespacedName;
}

interface Dependencies {
  readonly cluster: Cluster;
  readonly clock: Clock;
  readonly metrics: Metrics;
  readonly log: Logger;
  readonly gangs: Gangs;
  readonly consume: RecordConsumer;
  /** Without the optional dialects that are not installed, or may not be read. */
  readonly followed: () => readonly Dialect[];
  readonly syncStateOf: (dialect: Dialect) => SyncState | undefined;
  readonly onStatus: (reflector: Reflector) => void;
}

export class HistoryStore {
  readonly reflector: Reflector;
  readonly #dependencies: Dependencies;
  readonly #settings: StoreSettings;
  readonly #writer: Writer;
  readonly #handover: Handover;
  readonly #checkpointer: Checkpointer | undefined;
  readonly #startedAt: number;
  #isCheckpointLoaded = false;
  #handedOverAt = 0;

  constructor(dependencies: Dependencies, settings: StoreSettings) {
    const { cluster, clock, log, onStatus } = dependencies;
    const { now } = clock;
    const contents = new Contents(now);
    this.#dependencies = dependencies;
    this.#settings = settings;
    this.#startedAt = now();
    this.#writer = new Writer({ ...dependencies, contents, now }, settings);
    this.#handover = new Handover({
      ...dependencies,
      contents,
      isPending: (key) => this.#writer.pending.has(key),
    });
    this.#checkpointer = settings.checkpoint && new Checkpointer(settings.checkpoint, log);
    const selection = { resource: GANG_DISRUPTIONS, namespace: settings.namespace };
    const options = { store: contents.store, isOptional: true, renewMs: RENEW_MS, clock: now, onStatus };
    this.reflector = new Reflector(cluster, { ...selection, ...options });
  }

  /** Whether it has answered, or been waited for long enough. */
  get isLoaded(): boolean {
    const { hasListed, failure, refusal } = this.reflector;
    const hasAnswered = this.#isCheckpointLoaded && Boolean(hasListed || failure || refusal);
    return hasAnswered || this.#dependencies.clock.now() - this.#startedAt > LOAD_MS;
  }

  get seenUntil(): number | undefined {
    return this.#checkpointer?.atStart?.seenUntil;
  }

  consume(record: GangRecord): void {
    if (record.kind === 'downtime') {
      const lost = (gpusIn(record.disruption.requests) * record.ms) / SECOND;
      if (lost > 0) this.#checkpointer?.add(record.gang.namespace, 0, lost);
    }
    const stored = toStored(record, this.#dependencies.clock.toWallTime);
    if (stored !== undefined && this.reflector.state !== 'not-installed') this.#writer.add(stored);
  }

  addRunningTime(namespace: string, gpuSeconds: number): void {
    this.#checkpointer?.add(namespace, gpuSeconds, 0);
  }

  /** Call it before the gangs are looked at. */
  handOver(isForced = false): void {
    const { clock, syncStateOf } = this.#dependencies;
    if (
      !this.#dependencies.followed().some(syncStateOf) ||
      (!isForced && clock.now() - this.#handedOverAt < HANDOVER_MS)
    )
      return;
    this.#handedOverAt = clock.now();
    this.#handover.step(this.#checkpointer?.atStart);
  }

  /** Runs until `ticks` has ended, which makes the last records, and those are written. */
  async run(ticks: Promise<void>, signal: AbortSignal): Promise<void> {
    const { cluster } = this.#dependencies;
    const done = new AbortController();
    const isReady = () => this.reflector.state === 'fresh';
    const checkpoints = async () => {
      await this.#checkpointer?.load(cluster.withSignal(signal));
      this.#isCheckpointLoaded = true;
      while (await pause(CHECKPOINT_MS, signal)) await this.#saveCheckpoint(signal);
    };
    const drain = async () => {
      await ticks;
      const deadline = AbortSignal.timeout(DRAIN_MS);
      while (this.#writer.pending.size > 0 && isReady() && (await pause(50, deadline)));
      await this.#saveCheckpoint(deadline);
    };
    await Promise.all([
      this.reflector.run(signal),
      this.#writer.run(cluster, isReady, done.signal),
      checkpoints(),
      drain().finally(() => done.abort()),
    ]);
  }

  async #saveCheckpoint(signal: AbortSignal): Promise<void> {
    const { cluster, clock, gangs, syncStateOf } = this.#dependencies;
    const syncs = this.#dependencies.followed().map(syncStateOf);
    const isWhole =
      this.reflector.state === 'fresh' && this.#writer.pending.size === 0 && this.#handover.isComplete;
    if (!isWhole || syncs.includes(undefined)) return;
    const seenUntil = earliest(syncs.map((sync) => sync?.lastSyncAt)) ?? 0;
    const now = clock.toWallTime(clock.now());
    await this.#checkpointer?.save(cluster.withSignal(signal), {
      now,
      seenUntil: clock.toWallTime(seenUntil),
      countedUntil: clock.toWallTime(gangs.countedUntil(seenUntil)),
      keptSince: Math.max(this.#writer.trimmedUntil, now - this.#settings.historyRetention),
      oldestDay: dayOf(now - this.#settings.historyRetention),
    });
  }
}
