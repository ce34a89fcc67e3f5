import { isRecord } from '../common/shape.ts';
import { parseTime } from '../common/time.ts';
import { gangKey } from '../model/ref.ts';
import { type Disruption, DisruptionCollector } from './disruptions.ts';
import { decodeLogRecord, type LogRecord, type LogRecordOf } from './log-record.ts';

export interface HistoryFilter {
  readonly namespace?: string;
  readonly name?: string;
  readonly dialect?: string;
  readonly since?: number;
}

export type TimelineRecord = LogRecordOf<'transition' | 'finding'>;

export interface History {
  readonly disruptions: Iterable<Disruption>;
  /** Kept only when the filter has a name. */
  readonly otherRecords: readonly TimelineRecord[];
}

function passes(record: LogRecord, filter: HistoryFilter): boolean {
  const startedAt = record.kind === 'recovery' ? record.disruptedAt : record.at;
  if (filter.since !== undefined && startedAt < filter.since) return false;
  return (['namespace', 'name', 'dialect'] as const).every(
    (field) => filter[field] === undefined || filter[field] === record[field],
  );
}

/** Builds a history from the entries of the observer's log. They may come in any order. */
export class HistoryBuilder {
  /** Whether any record was seen, also one that the filter left out. */
  hasRecords = false;
  readonly #filter: HistoryFilter;
  readonly #disruptions = new DisruptionCollector();
  readonly #otherRecords = new Map<string, TimelineRecord>();
  readonly #observerStarts = new Set<number>();

  constructor(filter: HistoryFilter) {
    this.#filter = filter;
  }

  /** Takes the parsed JSON of one line. Gives its time, and an error for a record that cannot be read. */
  add(entry: unknown): { time?: number; error?: string } {
    if (!isRecord(entry)) return {};
    const time = typeof entry.time === 'string' ? parseTime(entry.time) : undefined;
    if (entry.msg === 'observing' && time !== undefined) this.#observerStarts.add(time);

    const decoded = decodeLogRecord(entry);
    if (decoded === undefined) return { time };
    if (!decoded.ok) return { time, error: decoded.error };
    const record = decoded.value;
    this.hasRecords = true;
    if (passes(record, this.#filter)) this.#keep(record, time ?? record.at);
    return { time: time ?? record.at };
  }

  finish(logEnd: number): History {
    return {
      disruptions: this.#disruptions.finish(logEnd, [...this.#observerStarts]),
      otherRecords: [...this.#otherRecords.values()],
    };
  }

  #keep(record: LogRecord, loggedAt: number): void {
    if (record.kind === 'disruption' || record.kind === 'recovery') {
      this.#disruptions.add(record, loggedAt);
    } else if (this.#filter.name !== undefined) {
      const key = `${gangKey(record)} ${record.kind} ${record.id}`;
      if (!this.#otherRecords.has(key)) this.#otherRecords.set(key, record);
    }
  }
}
