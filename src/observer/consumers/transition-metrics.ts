import { SECOND } from '../../common/duration.ts';
import { dialectNamed } from '../../model/dialects/index.ts';
import { phaseLabel, phaseNames } from '../../model/phase.ts';
import { GUARDED_NAMES } from '../../model/vocabulary.ts';
import { EDGE_RULES } from '../../policy/verdict.ts';
import { PooledCounter } from '../../telemetry/labels.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { RecordConsumer } from '../../tracker/record.ts';
import { type LabelPools, reasonLabel } from '../labels.ts';

export function countTransitions(metrics: Metrics, pools: LabelPools): RecordConsumer {
  const transitions = new PooledCounter(metrics.counter('transitions_total'), pools);
  const illegal = metrics.counter('illegal_transitions_total');
  const phaseDuration = metrics.histogram('phase_duration_seconds');
  const startDuration = metrics.histogram('start_duration_seconds');
  // Start the series at 0: rate() misses the first increase of one that starts higher.
  for (const dialect of GUARDED_NAMES) {
    for (const phase of phaseNames(dialectNamed(dialect))) phaseDuration.zero({ dialect, phase });
    startDuration.zero({ dialect });
    for (const rule of EDGE_RULES) illegal.inc({ dialect, rule }, 0);
  }

  return (record) => {
    if (record.kind !== 'transition') return;
    const { gang, brokenRule, phaseDurationMs, startDurationMs } = record;
    const { dialect } = gang;
    const from = phaseLabel(dialectNamed(dialect), record.from);
    const to = phaseLabel(dialectNamed(dialect), record.to);
    const namespaces = pools.resource_namespace;
    const namespace = record.isWarning ? namespaces.claim(gang.namespace) : namespaces.label(gang.namespace);
    transitions.inc({ dialect, from, to, reason: reasonLabel(record.cause), resource_namespace: namespace });
    if (brokenRule !== undefined) illegal.inc({ dialect, rule: brokenRule });
    if (phaseDurationMs !== undefined)
      phaseDuration.observe({ dialect, phase: from }, phaseDurationMs / SECOND);
    if (startDurationMs !== undefined) startDuration.observe({ dialect }, startDurationMs / SECOND);
  };
}
