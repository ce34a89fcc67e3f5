// The gauges that are read from the current state at each scrape. What is counted from records is in consumers/.
import type { StoredPodGroup } from '../cache/gang.ts';
import { SECOND } from '../common/duration.ts';
import { isPlannedDrain } from '../gang/causes/cause.ts';
import { countedResources, gpusIn } from '../gang/counted-resources.ts';
import { resourceName } from '../kube/paths.ts';
import type { Reflector } from '../kube/reflector.ts';
import type { Dialect } from '../model/dialect.ts';
import { phaseLabel } from '../model/phase.ts';
import { podGroupRefOf } from '../model/ref.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { type GangState, openDisruption, type TrackedFinding } from '../tracker/state.ts';
import type { Gangs } from './gangs.ts';
import type { LabelPools } from './labels.ts';

export interface GangGaugeDependencies {
  readonly metrics: Metrics;
  readonly pools: LabelPools;
  readonly gangs: Gangs;
  /** Gangs behind a stale watch are left out, because a 0 would say that all is well. */
  readonly freshDialects: () => readonly Dialect[];
  readonly resources: readonly string[];
}

interface Row {
  readonly dialect: string;
  readonly namespace: string;
  readonly stored: StoredPodGroup | undefined;
  readonly state: GangState;
  /** Those that are raised. */
  readonly findings: readonly TrackedFinding[];
}

function isDrained(state: GangState): boolean {
  const cause = openDisruption(state)?.report?.cause;
  return cause !== undefined && isPlannedDrain(cause);
}

export function exposeGangGauges({
  metrics,
  pools,
  gangs,
  freshDialects,
  resources,
}: GangGaugeDependencies): void {
  function freshRows(): Row[] {
    const dialects = freshDialects();
    return [...gangs.states].flatMap(([key, state]) => {
      const stored = gangs.cache.storedPodGroup(key);
      const findings = state.findings.filter(({ isRaised }) => isRaised);
      const ref = stored ?? (findings.length > 0 ? podGroupRefOf(key) : undefined);
      if (ref === undefined || !dialects.includes(ref.dialect)) return [];
      return [{ dialect: ref.dialect.name, namespace: ref.namespace, stored, state, findings }];
    });
  }

  /** `seriesOf` gives the labels, beyond dialect and namespace, of each series that counts the gang. */
  function countGangs(
    name: 'podgroups' | 'unjudged_podgroups' | 'findings' | 'planned_findings',
    seriesOf: (row: Row) => object[],
  ): void {
    metrics.gauge(name, (gauge) => {
      const rows = freshRows();
      // The namespace labels go to those that need them most.
      const namespacesOf = (some: readonly Row[]) => new Set(some.map(({ namespace }) => namespace));
      const namespaces = namespacesOf(rows);
      const inTrouble = rows.filter(({ stored, findings }) => stored?.ok === false || findings.length > 0);
      pools.resource_namespace.update(namespaces, namespacesOf(inTrouble));
      const labelOf = new Map(
        [...namespaces].map((namespace) => [namespace, pools.resource_namespace.label(namespace)]),
      );
      gauge.reset();
      for (const row of rows) {
        for (const labels of seriesOf(row))
          gauge.inc({ dialect: row.dialect, resource_namespace: labelOf.get(row.namespace), ...labels });
      }
    });
  }

  const typesOf = ({ findings }: Row) => findings.map(({ type }) => ({ type }));
  countGangs('podgroups', ({ stored }) =>
    stored?.ok ? [{ phase: phaseLabel(stored.dialect, stored.value.state.phase) }] : [],
  );
  countGangs('unjudged_podgroups', ({ stored }) => (stored?.ok === false ? [{}] : []));
  countGangs('findings', typesOf);
  countGangs('planned_findings', (row) => (isDrained(row.state) ? typesOf(row) : []));

  metrics.gauge('idle_gpus', (gauge) => {
    gauge.reset();
    for (const { state, findings } of freshRows()) {
      const gpus = findings.reduce((sum, { idle }) => sum + gpusIn(idle), 0);
      if (gpus > 0) gauge.inc({ queue: pools.queue.claim(state.findingsOf?.queue ?? '') }, gpus);
    }
  });

  metrics.gauge('idle_resources', (gauge) => {
    const holdings = freshRows().flatMap(({ state, findings }) => {
      const queue = state.findingsOf?.queue ?? '';
      return findings.flatMap(({ type, idle }) =>
        Object.entries(countedResources(idle, resources)).map(([resource, amount]) => ({
          queue,
          resource,
          type,
          amount,
        })),
      );
    });
    const queues = new Set(holdings.map(({ queue }) => queue));
    const names = new Set(holdings.map(({ resource }) => resource));
    pools.queue.update(queues, queues);
    pools.resource.update(names, names);
    gauge.reset();
    for (const { queue, resource, type, amount } of holdings) {
      gauge.inc({ queue: pools.queue.label(queue), resource: pools.resource.label(resource), type }, amount);
    }
  });
}

/** A watch that is optional has no series while it is not installed or may not be read, since that is no error. */
export function exposeWatchGauges(
  metrics: Metrics,
  reflectors: readonly Reflector[],
  clock: () => number,
): void {
  const startedAt = clock();
  const exposed = () =>
    reflectors.filter(
      ({ options, isServed, state }) => !options.isOptional || (isServed && state !== 'forbidden'),
    );
  metrics.gauge('watch_fresh', (gauge) => {
    gauge.reset();
    // Several watches may share a resource, and the worst one has the last word.
    for (const { options, isFresh } of exposed().sort((a, b) => Number(b.isFresh) - Number(a.isFresh))) {
      gauge.set({ resource: resourceName(options.resource) }, Number(isFresh));
    }
  });
  metrics.gauge('watch_age_seconds', (gauge) => {
    gauge.reset();
    for (const { options, lastSyncAt } of exposed().sort((a, b) => b.lastSyncAt - a.lastSyncAt)) {
      const ageMs = clock() - Math.max(lastSyncAt, startedAt);
      gauge.set({ resource: resourceName(options.resource) }, ageMs / SECOND);
    }
  });
}
