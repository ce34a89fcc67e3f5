import { isRecord } from '../common/shape.ts';
import { parseTime } from '../common/time.ts';
import { gangKey } from '../model/ref.ts';
import { type Disruption, DisruptionCollector } from './disruptions.ts';
import { type HistoryFilter, isAskedFor, passes } from './filter.ts';
import { decodeLogRecord, type LogRecord, type LogRecordOf } from './log-record.ts';

export type TimelineRecord = LogRecordOf<'transition' | 'finding'>;

export interface History {
  /** Oldest first. */
  readonly disruptions: readonly Disruption[];
  /** Kept only when the filter has a target. */
  readonly otherRecords: readonly TimelineRecord[];
  /** Whether any record is about a gang that was asked for, even one from before `since`. */
  readonly isKnown: boolean;
}

/** Builds a history from the entries of the observer's log. They may come in any order. */
export class HistoryBuilder {
  /** Whether a record was seen, also one that the filter left out, or the observer's start. */
  isObserversLog = false;
  #isKnown = false;
  readonly #filter: HistoryFilter;
  readonly #disruptions = new DisruptionCollector();
  readonly #otherRecords = new Map<string, TimelineRecord>();

  constructor(filter: HistoryFilter) {
    this.#filter = filter;
  }

  /** Takes the parsed JSON of one line. Gives its time, and an error for a record that cannot be read. */
  add(entry: unknown): { time?: number; error?: string } {
    if (!isRecord(entry)) return {};
    const time = typeof entry.time === 'string' ? parseTime(entry.time) : undefined;
    if (entry.msg === 'observing' || entry.msg === 'in sync') this.isObserversLog = true;

    const decoded = decodeLogRecord(entry);
    if (decoded === undefined) return { time };
    if (!decoded.ok) return { time, error: decoded.error };
    const record = decoded.value;
    this.isObserversLog = true;
    const at = 'disruptedAt' in record ? record.disruptedAt : record.at;
    this.#isKnown ||= isAskedFor(record, this.#filter);
    if (passes({ ...record, at }, this.#filter)) this.#keep(record, time ?? record.at);
    return { time: time ?? record.at };
  }

  finish(): History {
    return {
      disruptions: this.#disruptions.finish(),
      isKnown: this.#isKnown,
      otherRecords: [...this.#otherRecords.values()],
    };
  }

  #keep(record: LogRecord, loggedAt: number): void {
    if (record.kind !== 'transition' && record.kind !== 'finding') {
      this.#disruptions.add(record, loggedAt);
    } else if (this.#filter.target !== undefined) {
      const key = `${gangKey(record)} ${record.kind} ${record.id}`;
      if (!this.#otherRecords.has(key)) this.#otherRecords.set(key, record);
    }
  }
}
