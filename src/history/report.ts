// The JSON output of `history`. Its fields are public.
import { groupBy } from '../common/group-by.ts';
import { timestamp } from '../common/time.ts';
import { gpusIn } from '../gang/counted-resources.ts';
import { gangKey } from '../model/ref.ts';
import { type Resources, sumResources } from '../model/resources.ts';
import type { Disruption } from './disruptions.ts';
import { categoryOf, type Grouping, type NamespaceLabels, valueFor } from './grouping.ts';

export interface DisruptionReport {
  readonly namespace: string;
  readonly name: string;
  readonly dialect: string;
  readonly queue: string | null;
  readonly owner: string | null;
  readonly time: string;
  readonly cause: string;
  readonly message: string;
  readonly pod: string | null;
  readonly node: string | null;
  readonly exitCode: number | null;
  readonly category: string;
  readonly suspectNode: string | null;
  readonly evidence: readonly string[];
  /** Null while no end is known. */
  readonly recovered: boolean | null;
  readonly downSeconds: number;
  readonly lostSeconds: Resources;
  readonly lostGpuSeconds: number;
  /** Whether the figures leave out time in which the gang was not seen. */
  readonly atLeast: boolean;
}

export interface Totals {
  readonly disruptions: number;
  /** How many different gangs those were. */
  readonly gangs: number;
  readonly downSeconds: number;
  readonly lostSeconds: Resources;
  readonly lostGpuSeconds: number;
  readonly atLeast: boolean;
}

export interface TotalsReport extends Totals {
  /** The values of `keys`, with commas between them. Null where none has one. */
  readonly key: string | null;
  readonly keys: Readonly<Record<string, string | null>>;
  /** How many of its disruptions have each category. */
  readonly categories: Readonly<Record<string, number>>;
}

/** Sums and products of fractions would otherwise show as 0.30000000000000004. */
const toMilliseconds = (seconds: number) => Math.round(seconds * 1000) / 1000;

export function lostSecondsOf({
  requests,
  downSeconds,
}: Pick<Disruption, 'requests' | 'downSeconds'>): Resources {
  return Object.fromEntries(
    Object.entries(requests).map(([resource, amount]) => [resource, toMilliseconds(amount * downSeconds)]),
  );
}

export function disruptionReport(disruption: Disruption): DisruptionReport {
  const { namespace, name, dialect, queue, owner, at, cause, message, pod, node, exitCode } = disruption;
  const { recovered, downSeconds, atLeast } = disruption;
  const lostSeconds = lostSecondsOf(disruption);
  return {
    namespace,
    name,
    dialect,
    queue: queue ?? null,
    owner: owner ?? null,
    time: timestamp(at),
    cause,
    message,
    pod: pod ?? null,
    node: node ?? null,
    exitCode: exitCode ?? null,
    category: categoryOf(disruption),
    suspectNode: disruption.suspectNode ?? null,
    evidence: disruption.evidence ?? [],
    recovered: recovered ?? null,
    downSeconds: toMilliseconds(downSeconds),
    lostSeconds,
    lostGpuSeconds: toMilliseconds(gpusIn(lostSeconds)),
    atLeast,
  };
}

export function totalsOf(disruptions: readonly Disruption[]): Totals {
  const lostSeconds = sumResources(disruptions.map(lostSecondsOf));
  return {
    disruptions: disruptions.length,
    gangs: new Set(disruptions.map(gangKey)).size,
    downSeconds: toMilliseconds(disruptions.reduce((sum, { downSeconds }) => sum + downSeconds, 0)),
    lostSeconds,
    lostGpuSeconds: toMilliseconds(gpusIn(lostSeconds)),
    atLeast: disruptions.some(({ atLeast }) => atLeast),
  };
}

/** Most disruptions first. By node, those that count against no node are left out. */
export function totalsBy(
  groupings: readonly Grouping[],
  disruptions: readonly Disruption[],
  namespaceLabels?: NamespaceLabels,
): TotalsReport[] {
  const valuesOf = (disruption: Disruption) =>
    groupings.map((each) => valueFor(each, disruption, namespaceLabels));
  const counted = groupings.includes('node')
    ? disruptions.filter((each) => valueFor('node', each))
    : disruptions;
  return [...groupBy(counted, (disruption) => JSON.stringify(valuesOf(disruption))).values()]
    .map((alike) => {
      const values = alike.slice(0, 1).flatMap(valuesOf);
      const keys = Object.fromEntries(groupings.map((grouping, index) => [grouping, values[index] ?? null]));
      const categories = Object.fromEntries(
        Array.from(groupBy(alike, categoryOf), ([name, { length }]) => [name, length]),
      );
      return { categories, key: values.some(Boolean) ? values.join() : null, keys, ...totalsOf(alike) };
    })
    .sort((a, b) => b.disruptions - a.disruptions || b.downSeconds - a.downSeconds);
}
