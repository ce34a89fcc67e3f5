import { InputError } from '../../common/errors.ts';
import { printable } from '../../common/printable.ts';
import { timestamp } from '../../common/time.ts';
import { readLog } from '../../files/log.ts';
import { HistoryBuilder } from '../../history/builder.ts';
import { type HistoryFilter } from '../../history/filter.ts';
import { warn } from '../output.ts';
import type { Answer } from './answer.ts';
import { describeReach } from './coverage.ts';
import type { LogSource } from './sources.ts';

const MAX_WARNINGS = 10;

/** The times of the first and the last line of a source. */
interface TimeRange {
  readonly source: string;
  readonly from: number;
  readonly to: number;
}

export async function historyFromLogs(sources: readonly LogSource[], filter: HistoryFilter): Promise<Answer> {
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
      for await (const entries of readLog(source.name, (value) => 'record' in value, source.lines())) {
        for (const entry of entries) {
          const { time, error } = entry.ok ? builder.add(entry.value) : { ...entry, time: undefined };
          if (error !== undefined) passOver(entry.line, error);
          range.from = Math.min(range.from, time ?? Infinity);
          range.to = Math.max(range.to, time ?? -Infinity);
        }
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error.message);
    }
    if (range.from <= range.to) ranges.push(range);
  }

  if (damaged > MAX_WARNINGS) warn(`warning: ${damaged} records in all were passed over`);
  if (!builder.isObserversLog && (errors.length > 0 || sources.some(({ isFile }) => isFile))) {
    const names = sources.map((source) => source.name).join(', ');
    const empty = `there is no line of the observer's log in ${names}`;
    throw new InputError(errors.join('\n') || empty);
  }
  return { ...builder.finish(), coverage: describeRanges(ranges, filter.since), errors };
}

function describeRanges(ranges: readonly TimeRange[], since: number | undefined): string {
  const sorted = ranges.toSorted((a, b) => a.from - b.from);
  if (sorted[0] === undefined) return 'The observer has logged nothing yet.';
  const lines = sorted.map(({ source, from, to }) => `  ${source}: ${timestamp(from)} to ${timestamp(to)}`);
  return [describeReach('The log', sorted[0].from, since), ...lines].join('\n');
}
