// The GPUs of gangs that run, and of those that are down.
import { SECOND } from '../common/duration.ts';
import { gpusIn } from '../gang/counted-resources.ts';
import type { Dialect } from '../model/dialect.ts';
import { PooledCounter } from '../telemetry/labels.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { openDisruption } from '../tracker/state.ts';
import type { Gangs } from './gangs.ts';
import type { LabelPools } from './labels.ts';

const MAX_DOWN_GANGS = 20;
const COUNT_MS = 2 * SECOND;

interface Dependencies {
  readonly metrics: Metrics;
  readonly pools: LabelPools;
  readonly gangs: Gangs;
  readonly freshDialects: () => readonly Dialect[];
  readonly onRunningTime: (namespace: string, gpuSeconds: number) => void;
}

/** Gives a function to call at each tick. */
export function countGpuTime({
  metrics,
  pools,
  gangs,
  freshDialects,
  onRunningTime,
}: Dependencies): () => void {
  function freshStates() {
    const names = freshDialects().map(({ name }) => name);
    return [...gangs.states.values()].filter(({ last }) => last && names.includes(last.gang.dialect));
  }

  metrics.gauge('down_gang_gpus', (gauge) => {
    const down = freshStates()
      .flatMap((state) => openDisruption(state) ?? [])
      .filter(({ report, overSince }) => report !== undefined && overSince === undefined)
      .map(({ gang, loss }) => ({ gang, gpus: gpusIn(loss.requests) }))
      .sort((a, b) => b.gpus - a.gpus);
    gauge.reset();
    for (const { gang, gpus } of down.slice(0, MAX_DOWN_GANGS)) {
      gauge.set({ resource_namespace: gang.namespace, podgroup: gang.name }, gpus);
    }
  });

  const running = new PooledCounter(metrics.counter('running_gpu_seconds_total'), pools);
  let countedUntil = gangs.cache.clock.now();
  return () => {
    const now = gangs.cache.clock.now();
    if (now - countedUntil < COUNT_MS) return;
    for (const { last } of freshStates()) {
      if (!last?.runningGpus) continue;
      const { gang, runningGpus, runningSince = 0 } = last;
      const gpuSeconds = (runningGpus * Math.max(now - Math.max(countedUntil, runningSince), 0)) / SECOND;
      const queue = pools.queue.label(gang.queue ?? '');
      running.inc({ queue, resource_namespace: pools.resource_namespace.label(gang.namespace) }, gpuSeconds);
      onRunningTime(gang.namespace, gpuSeconds);
    }
    countedUntil = now;
  };
}
