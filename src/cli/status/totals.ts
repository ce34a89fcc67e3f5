import { groupBy } from '../../common/group-by.ts';
import { dialectNamed } from '../../model/dialects/index.ts';
import { type Resources, sumResources } from '../../model/resources.ts';
import type { PodGroupReport } from './report.ts';

export type Grouping = 'queue' | 'namespace';

/** One element of `status --by KEY -o json`. Fields may be added but never renamed or removed. */
export interface Totals {
  /** Null for the PodGroups that have no queue. */
  readonly key: string | null;
  readonly podGroups: number;
  /** PodGroups that are Current and have not ended. */
  readonly running: number;
  /** PodGroups that are InProgress. */
  readonly waiting: number;
  /** PodGroups that have a finding. */
  readonly findings: number;
  readonly requests: Resources;
  readonly allocated: Resources;
  readonly idle: Resources;
}

/** The queue that a PodGroup is in, which may be its scheduler's default. */
export function queueOf({ queue, dialect, origin }: PodGroupReport): string | null {
  return origin === 'object' ? (queue ?? dialectNamed(dialect).queues?.defaultName ?? null) : null;
}

function totalsOf(key: string | null, reports: readonly PodGroupReport[]): Totals {
  return {
    key,
    podGroups: reports.length,
    running: reports.filter(({ health, outcome }) => health === 'Current' && outcome === null).length,
    waiting: reports.filter(({ health }) => health === 'InProgress').length,
    findings: reports.filter(({ findings }) => findings.length > 0).length,
    requests: sumResources(reports.map(({ requests }) => requests ?? {})),
    allocated: sumResources(reports.map(({ allocated }) => allocated ?? {})),
    idle: sumResources(reports.map(({ idle }) => idle ?? {})),
  };
}

/** Sorted by key. */
export function totalsBy(grouping: Grouping, reports: readonly PodGroupReport[]): Totals[] {
  return [...groupBy(reports, (report) => (grouping === 'queue' ? queueOf(report) : report.namespace))]
    .map(([key, alike]) => totalsOf(key, alike))
    .sort((a, b) => (a.key ?? '').localeCompare(b.key ?? '', 'en'));
}
