import { createHash } from 'node:crypto';
import { CompressedList } from '../common/compressed-list.ts';
import { SECOND } from '../common/duration.ts';
import { gangKey } from '../model/ref.ts';
import type { LogRecordOf } from './log-record.ts';

type DisruptionRecord = LogRecordOf<'disruption' | 'recovery'>;

/** By the name of the resource. */
export type Amounts = Readonly<Record<string, number>>;

/** What a disruption's record and its recovery's both say. */
type Details = Omit<LogRecordOf<'disruption'>, 'kind' | 'id' | 'stated' | 'revised'>;

/** A disruption joined with its recovery. */
export interface Disruption extends Details {
  /** Undefined when the log does not say how it ended. */
  readonly recovered: boolean | undefined;
  readonly downSeconds: number;
}

function detailsOf(record: DisruptionRecord): Details {
  const { namespace, name, dialect, queue, owner, cause, message, pod, node, exitCode, requests } = record;
  const at = record.kind === 'recovery' ? record.disruptedAt : record.at;
  return { at, namespace, name, dialect, queue, owner, cause, message, pod, node, exitCode, requests };
}

/** The same for a disruption and its recovery, from any observer. It is a digest, to take less memory. */
function keyOf(record: DisruptionRecord): string {
  return createHash('sha256')
    .update(`${gangKey(record)}/${record.id}`)
    .digest()
    .toString('latin1', 0, 16);
}

/**
 * Collects disruptions from records that come in any order, and any number of times. A million of them would not fit
 * in 300 MB as objects, so each is an index into the lists below.
 */
export class DisruptionCollector {
  readonly #indexByKey = new Map<string, number>();
  readonly #details = new CompressedList<Details>();
  /** The few whose cause was revised, with the time of the line that says so. */
  readonly #revisions = new Map<number, { details: Details; loggedAt: number }>();
  readonly #startedAt: number[] = [];
  readonly #recovered: (boolean | undefined)[] = [];
  /** With no recovery yet: until its record was last written. */
  readonly #downSeconds: number[] = [];

  /** `loggedAt` is when the line was written. */
  add(record: DisruptionRecord, loggedAt: number): void {
    const key = keyOf(record);
    const index = this.#indexByKey.get(key) ?? this.#append(key, detailsOf(record));
    if (record.revised && loggedAt >= (this.#revisions.get(index)?.loggedAt ?? 0)) {
      this.#revisions.set(index, { details: detailsOf(record), loggedAt });
    }
    if (this.#recovered[index] !== undefined) return;
    if (record.kind === 'recovery') {
      this.#recovered[index] = record.recovered;
      this.#downSeconds[index] = record.downSeconds;
    } else {
      this.#downSeconds[index] = Math.max(this.#downSeconds[index] ?? 0, (loggedAt - record.at) / SECOND);
    }
  }

  /**
   * All of them, oldest first, to iterate over as often as needed. One with no recovery counts as down until the
   * log ends, or until an observer next started, since it may have ended while none was running.
   */
  finish(logEnd: number, observerStarts: readonly number[]): Iterable<Disruption> {
    this.#indexByKey.clear();
    const startedAt = this.#startedAt;
    const order = Uint32Array.from(startedAt.keys()).sort(
      (a, b) => (startedAt[a] ?? 0) - (startedAt[b] ?? 0) || a - b,
    );
    const starts = observerStarts.toSorted((a, b) => a - b);
    const knownUntil = (loggedAt: number) => starts.find((start) => start > loggedAt) ?? logEnd;
    return { [Symbol.iterator]: () => this.#inOrder(order, knownUntil) };
  }

  *#inOrder(order: Uint32Array, knownUntil: (loggedAt: number) => number): Generator<Disruption> {
    for (const index of order) {
      const details = this.#revisions.get(index)?.details ?? this.#details.at(index);
      const recovered = this.#recovered[index];
      let downSeconds = this.#downSeconds[index] ?? 0;
      if (recovered === undefined) {
        const end = knownUntil(details.at + downSeconds * SECOND);
        downSeconds = Math.round(Math.max(end - details.at, 0) / SECOND);
      }
      yield Object.assign(details, { recovered, downSeconds });
    }
  }

  #append(key: string, details: Details): number {
    const index = this.#startedAt.length;
    this.#indexByKey.set(key, index);
    this.#details.push(details);
    this.#startedAt.push(details.at);
    this.#recovered.push(undefined);
    this.#downSeconds.push(0);
    return index;
  }
}
