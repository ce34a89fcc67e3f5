import { remember } from '../../common/bounded.ts';
import { MINUTE, SECOND } from '../../common/duration.ts';
import { gpusIn } from '../../gang/counted-resources.ts';
import { isClusterDisruption } from '../../gang/pod/termination.ts';
import { gangKey } from '../../model/ref.ts';
import { CATEGORIES, DIALECT_NAMES } from '../../model/vocabulary.ts';
import { PooledCounter } from '../../telemetry/labels.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { Disruption, RecordConsumer } from '../../tracker/record.ts';
import { type LabelPools, reasonLabel } from '../labels.ts';

const RECENT_LOSS_MS = 5 * MINUTE;
const MAX_RECENT_LOSSES = 20_000;

export function countDisruptions(metrics: Metrics, pools: LabelPools): RecordConsumer {
  const disruptions = new PooledCounter(metrics.counter('disruptions_total'), pools);
  const lostSeconds = new PooledCounter(metrics.counter('lost_resource_seconds_total'), pools);
  const lostGpuSeconds = new PooledCounter(metrics.counter('lost_gpu_seconds_total'), pools);
  const recoveryDuration = metrics.histogram('recovery_duration_seconds');
  // Start the series at 0: rate() misses the first increase of one that starts higher.
  for (const dialect of DIALECT_NAMES) recoveryDuration.zero({ dialect });

  function count({ gang, cause }: Disruption): void {
    const labels = {
      dialect: gang.dialect,
      reason: reasonLabel(cause),
      queue: pools.queue.claim(gang.queue ?? ''),
      resource_namespace: pools.resource_namespace.claim(gang.namespace),
    };
    disruptions.inc(labels);
  }

  function addDowntime({ gang, cause, requests }: Disruption, ms: number): void {
    const queue = pools.queue.claim(gang.queue ?? '');
    if (gpusIn(requests) > 0) {
      const labels = {
        queue,
        reason: reasonLabel(cause),
        resource_namespace: pools.resource_namespace.claim(gang.namespace),
      };
      lostGpuSeconds.inc(labels, (gpusIn(requests) * ms) / SECOND);
    }
    for (const [name, amount] of Object.entries(requests)) {
      const labels = { queue, resource: pools.resource.claim(name), reason: reasonLabel(cause) };
      lostSeconds.inc(labels, (amount * ms) / SECOND);
    }
  }

  return (record) => {
    if (record.kind === 'disruption') count(record.disruption);
    if (record.kind === 'downtime') addDowntime(record.disruption, record.ms);
    if (record.kind === 'recovery' && record.isRecovered && record.disruption.unseenMs === 0) {
      const seconds = (record.at - record.disruption.at) / SECOND;
      recoveryDuration.observe({ dialect: record.gang.dialect }, seconds);
    }
  };
}

/** A counter cannot be corrected, so these count a disruption only once its category is final. */
export function countCategories(metrics: Metrics): RecordConsumer {
  const disruptions = metrics.counter('category_disruptions_total');
  const lostGpuSeconds = metrics.counter('category_lost_gpu_seconds_total');
  for (const category of CATEGORIES)
    for (const counter of [disruptions, lostGpuSeconds]) counter.inc({ category }, 0);
  return (record) => {
    if (record.kind !== 'categorised') return;
    const { cause, requests } = record.disruption;
    const category = cause.fault?.category ?? 'Unknown';
    disruptions.inc({ category }, Number(record.isFirst));
    lostGpuSeconds.inc({ category }, (gpusIn(requests) * Math.max(record.ms, 0)) / SECOND);
  };
}

/** Counts gangs and not losses, so that one gang that flaps does not look like an outage. */
export function countQuorumLosses(metrics: Metrics, clock: () => number): RecordConsumer {
  /** The last loss of each gang. */
  const losses = new Map<string, { at: number; labels: { dialect: string; reason: string } }>();

  metrics.gauge('recent_quorum_losses', (gauge) => {
    const since = clock() - RECENT_LOSS_MS;
    gauge.reset();
    for (const [key, { at, labels }] of losses) {
      if (at >= since) gauge.inc(labels);
      else losses.delete(key);
    }
  });

  return (record) => {
    if (record.kind === 'alarm') {
      const labels = { dialect: record.gang.dialect, reason: reasonLabel(record.cause) };
      remember(losses, gangKey(record.gang), { at: record.at, labels }, MAX_RECENT_LOSSES);
    }
    // The job has turned out to have failed for good, and by itself.
    if (
      record.kind === 'recovery' &&
      !record.isRecovered &&
      !isClusterDisruption(record.disruption.cause.member?.termination)
    ) {
      const key = gangKey(record.gang);
      if (losses.get(key)?.at === record.disruption.at) losses.delete(key);
    }
  };
}
