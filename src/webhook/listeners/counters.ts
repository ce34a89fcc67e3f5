import { phaseLabel } from '../../model/phase.ts';
import { ACTIONS, GUARDED_NAMES, RULE_IDS, WRITER_KINDS } from '../../model/vocabulary.ts';
import { LabelPool, PooledCounter } from '../../telemetry/labels.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { VerdictListener } from '../validator.ts';

export function countViolations(metrics: Metrics, maxNamespaces: number): VerdictListener {
  const namespaces = new LabelPool(maxNamespaces);
  const pools = { resource_namespace: namespaces };
  const rejected = new PooledCounter(metrics.counter('rejected_transitions_total'), pools);
  const allowed = new PooledCounter(metrics.counter('allowed_violations_total'), pools);
  const violations = metrics.counter('violations_total');

  // A series that first appears at 1 does not move increase(), so the first violation would go unseen.
  for (const dialect of GUARDED_NAMES)
    for (const rule of RULE_IDS)
      for (const writer of WRITER_KINDS)
        for (const action of ACTIONS) violations.inc({ dialect, rule, writer, action }, 0);

  return ({ request, write, verdict: { writer, violation } }) => {
    if (violation === undefined || request.dryRun) return;
    const { dialect, namespace, before, after } = write;
    const { rule, action } = violation;
    const labels = { dialect: dialect.name, rule, writer, action };
    violations.inc(labels);
    if (action === 'denied') {
      rejected.inc({
        dialect: dialect.name,
        from: phaseLabel(dialect, before.phase),
        to: phaseLabel(dialect, after.phase),
        rule,
        resource_namespace: namespaces.claim(namespace),
      });
    } else if (action !== 'exempted') {
      allowed.inc({ ...labels, resource_namespace: namespaces.claim(namespace) });
    }
  };
}
