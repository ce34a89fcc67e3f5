import { RENEW_MS, Watches } from '../cache/watches.ts';
import type { Clock } from '../common/clock.ts';
import { SECOND } from '../common/duration.ts';
import { pause } from '../common/pause.ts';
import type { SignalRule } from '../gang/signals/rule.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { RecordEvent } from '../kube/events.ts';
import { resourceName } from '../kube/paths.ts';
import type { Reflector } from '../kube/reflector.ts';
import type { Dialect } from '../model/dialect.ts';
import { isGuarded } from '../model/dialect.ts';
import { DIALECTS } from '../model/dialects/index.ts';
import type { Policy } from '../policy/policy.ts';
import type { Logger } from '../telemetry/log.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { RecordConsumer } from '../tracker/record.ts';
import type { Settings } from '../tracker/state.ts';
import { countCategories, countDisruptions, countQuorumLosses } from './consumers/disruption-metrics.ts';
import { eventsFor } from './consumers/events.ts';
import { logRecords } from './consumers/log.ts';
import { Repairer } from './consumers/repair.ts';
import { countSuspectNodes } from './consumers/suspect-nodes.ts';
import { countTransitions } from './consumers/transition-metrics.ts';
import { Gangs, TICK_MS } from './gangs.ts';
import { exposeGangGauges, exposeWatchGauges } from './gauges.ts';
import { countGpuTime } from './gpu-time.ts';
import { labelPools } from './labels.ts';
import { HistoryStore, type StoreSettings } from './store/store.ts';
import { exposeWaitingGangs } from './waiting-gauge.ts';

export interface ObserverSettings extends Settings, StoreSettings {
  readonly repair?: boolean;
  readonly nodeSignal?: readonly SignalRule[];
  readonly maxNamespaces: number;
}

export interface ObserverDependencies {
  readonly cluster: Cluster;
  /** The observer's only source of time. The tracker is told the time, and never asks. */
  readonly clock: Clock;
  readonly policy: () => Policy;
  readonly recordEvent: RecordEvent;
  readonly metrics: Metrics;
  readonly log: Logger;
}

export interface Observer {
  whyNotReady(): string | undefined;
  /** Runs until `signal` is aborted, and then reports what was still waiting for its evidence. */
  run(signal: AbortSignal): Promise<void>;
}

function logWatchStatus(log: Logger, { options, failure, state }: Reflector): void {
  const resource = resourceName(options.resource);
  if (failure !== undefined) log.error({ resource, cause: failure.error.message }, 'the watch is stale');
  else if (state === 'forbidden') log.warn({ resource }, 'may not be read, so the observer does without');
  else if (state === 'fresh') log.info({ resource }, 'in sync');
  else if (state === 'not-installed' && !options.isOptional) log.info({ resource }, 'not installed');
}

/** Connects the parts: watches fill the cache, the tracker makes records of its gangs, and consumers act on those. */
export function createObserver(dependencies: ObserverDependencies, settings: ObserverSettings): Observer {
  const { cluster, policy, recordEvent, metrics, log } = dependencies;
  const { now: clock, toWallTime } = dependencies.clock;
  const pools = labelPools(settings.maxNamespaces, clock);
  const repairer = settings.repair ? new Repairer({ ...dependencies, clock }, settings.grace) : undefined;

  const consumers: RecordConsumer[] = [
    logRecords(log, toWallTime),
    countTransitions(metrics, pools),
    countDisruptions(metrics, pools),
    countCategories(metrics),
    countQuorumLosses(metrics, clock),
    countSuspectNodes(metrics, clock),
    (record) => eventsFor(record).forEach(recordEvent),
    (record) => store.consume(record),
    (record) => repairer?.consume(record),
  ];
  const consume: RecordConsumer = (record) => {
    for (const consumer of consumers) consumer(record);
  };
  // No gang is judged before the store has said which disruptions are open.
  const syncStateOf = (dialect: Dialect) => (store.isLoaded ? watches.syncStateOf(dialect) : undefined);
  const seenUntil = () => store.seenUntil;
  const gangs = new Gangs(
    { clock: dependencies.clock, policy, syncStateOf, consume, seenUntil, signalRules: settings.nodeSignal },
    settings,
  );
  const followed = () =>
    DIALECTS.filter((dialect) => isGuarded(dialect) || watches.dialects.includes(dialect));
  const freshDialects = () => followed().filter(syncStateOf);
  let hasLooked = false;
  function lookAtAll(): void {
    if (freshDialects().length === 0) return;
    store.handOver(true);
    gangs.tickAll();
    hasLooked = true;
  }
  function onStatus(reflector: Reflector): void {
    logWatchStatus(log, reflector);
    // At once, so that no scrape finds the watches fresh and the standing findings missing.
    lookAtAll();
  }
  const watches: Watches = new Watches(cluster, gangs.cache, {
    dialects: DIALECTS,
    namespace: settings.namespace,
    isObserver: true,
    // A finding is raised only after the watches have been heard from, so renew them twice in a grace period.
    renewMs: Math.max(SECOND, Math.min(settings.grace / 2, RENEW_MS)),
    onStatus,
  });
  const store: HistoryStore = new HistoryStore(
    { ...dependencies, gangs, consume, syncStateOf, followed, onStatus },
    settings,
  );
  for (const expose of [exposeGangGauges, exposeWaitingGangs])
    expose({ metrics, pools, gangs, freshDialects, resources: settings.resource });
  exposeWatchGauges(metrics, [...watches.all, store.reflector], clock);
  const onRunningTime = (namespace: string, gpuSeconds: number) =>
    store.addRunningTime(namespace, gpuSeconds);
  const countRunningTime = countGpuTime({ metrics, pools, gangs, freshDialects, onRunningTime });

  async function runTicks(signal: AbortSignal): Promise<void> {
    while (await pause(TICK_MS, signal)) {
      if (!hasLooked) lookAtAll();
      store.handOver();
      gangs.tick();
      countRunningTime();
    }
    gangs.tickAll(true);
  }

  return {
    whyNotReady: () =>
      watches.whyStale() ?? watches.whyStarting() ?? (hasLooked ? undefined : 'the history is not read yet'),
    async run(signal) {
      const repairs = repairer?.run((dialect) => syncStateOf(dialect) !== undefined, signal);
      await Promise.all([watches.run(signal), store.run(runTicks(signal), signal), repairs]);
    },
  };
}
