import { InputError } from '../../common/errors.ts';
import { printable } from '../../common/printable.ts';
import { unwrapEntries } from '../../files/wrapped-json.ts';
import { type History, HistoryBuilder, type HistoryFilter } from '../../history/builder.ts';
import { LOG_RECORD_FORMAT } from '../../history/log-record.ts';
import { warn } from '../output.ts';
import type { LogSource } from './sources.ts';

/** Every line that the observer writes has one of these. */
const ENTRY_KEYS = ['record', 'msg'];
const MAX_WARNINGS = 10;

/** The times of the first and the last line of a source. */
export interface TimeRange {
  readonly source: string;
  readonly from: number;
  readonly to: number;
}

export interface ReadResult {
  readonly history: History;
  readonly ranges: readonly TimeRange[];
  /** The sources that could not be read to their end. What came before the error counts. */
  readonly errors: readonly string[];
}

export async function readHistory(sources: readonly LogSource[], filter: HistoryFilter): Promise<ReadResult> {
  const builder = new HistoryBuilder(filter);
  const ranges: TimeRange[] = [];
  const errors: string[] = [];
  let damaged = 0;

  for (const source of sources) {
    const range = { source: source.name, from: Infinity, to: -Infinity };
    const passOver = (line: number, why: string) => {
      if (++damaged <= MAX_WARNINGS)
        warn(`warning: ${source.name}:${line}: a record is passed over: ${printable(why)}`);
    };
    try {
      for await (const lines of source.lines()) {
        for (const { text, number } of lines) {
          const entries = unwrapEntries(text, ENTRY_KEYS);
          if (entries.length === 0 && looksLikeRecord(text)) passOver(number, 'it is not valid JSON');
          for (const entry of entries) {
            const { time, error } = builder.add(entry);
            if (error !== undefined) passOver(number, error);
            range.from = Math.min(range.from, time ?? Infinity);
            range.to = Math.max(range.to, time ?? -Infinity);
          }
        }
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error.message);
    }
    if (range.from <= range.to) ranges.push({ ...range, to: Math.max(range.to, source.knownUntil ?? 0) });
  }

  if (damaged > MAX_WARNINGS) warn(`warning: ${damaged} records in all were passed over`);
  if (ranges.length > 0 && !builder.hasRecords) {
    warn('warning: the log holds no record at all. Is it the log of the observer, version 0.2.0 or later?');
  }
  return { history: builder.finish(Math.max(...ranges.map(({ to }) => to))), ranges, errors };
}

/** Grafana's export also lists each field of a line by itself, and those have no brace. */
function looksLikeRecord(text: string): boolean {
  return text.includes('{') && text.includes('record') && text.includes(LOG_RECORD_FORMAT);
}
