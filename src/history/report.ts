// The JSON output of `history`. Its fields are public.
import { timestamp } from '../common/time.ts';
import { gangKey } from '../model/ref.ts';
import type { Amounts, Disruption } from './disruptions.ts';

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
  /** Null when the log does not say how it ended. The two figures are then lower bounds. */
  readonly recovered: boolean | null;
  readonly downSeconds: number;
  readonly lostSeconds: Amounts;
}

export interface Totals {
  readonly disruptions: number;
  /** How many different gangs those were. */
  readonly gangs: number;
  readonly downSeconds: number;
  readonly lostSeconds: Amounts;
}

export interface TotalsReport extends Totals {
  /** Null for gangs that have no queue. */
  readonly key: string | null;
}

export type Grouping = 'cause' | 'node' | 'queue' | 'namespace';

/** Sums and products of fractions would otherwise show as 0.30000000000000004. */
const toMilliseconds = (seconds: number) => Math.round(seconds * 1000) / 1000;

export function lostSecondsOf({ requests, downSeconds }: Disruption): Amounts {
  return Object.fromEntries(
    Object.entries(requests).map(([resource, amount]) => [resource, toMilliseconds(amount * downSeconds)]),
  );
}

export function disruptionReport(disruption: Disruption): DisruptionReport {
  const { namespace, name, dialect, queue, owner, at, cause, message, pod, node, exitCode } = disruption;
  const { recovered, downSeconds } = disruption;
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
    recovered: recovered ?? null,
    downSeconds,
    lostSeconds: lostSecondsOf(disruption),
  };
}

class RunningTotals {
  #disruptions = 0;
  #downSeconds = 0;
  readonly #gangs = new Set<string>();
  readonly #lostSeconds = new Map<string, number>();

  add(disruption: Disruption): void {
    this.#disruptions++;
    this.#downSeconds += disruption.downSeconds;
    this.#gangs.add(gangKey(disruption));
    for (const [resource, amount] of Object.entries(disruption.requests)) {
      this.#lostSeconds.set(
        resource,
        (this.#lostSeconds.get(resource) ?? 0) + amount * disruption.downSeconds,
      );
    }
  }

  result(): Totals {
    const lost = [...this.#lostSeconds].map(
      ([resource, seconds]) => [resource, toMilliseconds(seconds)] as const,
    );
    return {
      disruptions: this.#disruptions,
      gangs: this.#gangs.size,
      downSeconds: toMilliseconds(this.#downSeconds),
      lostSeconds: Object.fromEntries(lost),
    };
  }
}

export function totalsOf(disruptions: Iterable<Disruption>): Totals {
  const totals = new RunningTotals();
  for (const disruption of disruptions) totals.add(disruption);
  return totals.result();
}

/** Most disruptions first. By node, those that no node is known to have caused are left out. */
export function totalsBy(grouping: Grouping, disruptions: Iterable<Disruption>): TotalsReport[] {
  const byKey = new Map<string | null, RunningTotals>();
  for (const disruption of disruptions) {
    const key = disruption[grouping] ?? null;
    if (key === null && grouping === 'node') continue;
    const totals = byKey.get(key) ?? new RunningTotals();
    byKey.set(key, totals);
    totals.add(disruption);
  }
  return [...byKey]
    .map(([key, totals]) => ({ key, ...totals.result() }))
    .sort((a, b) => b.disruptions - a.disruptions || b.downSeconds - a.downSeconds);
}
