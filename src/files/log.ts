// The one reader of logs. A record may stand after a prefix or inside an envelope, as an object or as a string.
import { isDeepStrictEqual, stripVTControlCharacters } from 'node:util';
import { jsonOrUndefined } from '../common/json.ts';
import { isRecord } from '../common/shape.ts';
import { MAX_DOCUMENT_BYTES, readDocuments } from './documents.ts';
import type { Entry } from './entries.ts';
import { type LinePart, readLineParts } from './lines.ts';

/** Every line of ours, and every audit event, has one of these keys, however its quotes are escaped. */
const RECORD_KEY = /"(msg|record|dryRun|auditID)[\\"]+:/;
const STARTS_DOCUMENT = /^(\s*\{(?!"level":)|\s*\[\s*(\{|$)|---|apiVersion:|kind:|\w+:$)/;
/** How much text may come before a log's first record: kubectl's notices, or the stack trace of a crash. */
const MAX_PREAMBLE_LINES = 1000;
const MAX_DEPTH = 32;

// A quote is "" in CSV and \" in JSON. A text that is cut short matches too, or each inner quote would start a new search.
const CSV_FIELD = /"[^"]*(?:""[^"]*)*"?/g;
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/g;

function quotedTexts(line: string, isCsv: boolean): string[] {
  if (isCsv) return (line.match(CSV_FIELD) ?? []).map((field) => field.slice(1, -1).replaceAll('""', '"'));
  const texts = (line.match(JSON_STRING) ?? []).filter((text) => text.includes('{\\"')).map(jsonOrUndefined);
  // One that is cut short has to give an error.
  return texts.map((text) => (typeof text === 'string' ? text : '{"'));
}

/** The texts of the objects in a line. They start at `{"`, since logcli prints labels as `{app="x"}`. */
function objectsIn(line: string, isWhole = true): string[] {
  const start = line.search(/\{\s*"/);
  const isCsv = start > 0 && line.startsWith('{""', start) && line.lastIndexOf('"', start) >= 0;
  if (start < 0 || isCsv) return quotedTexts(line, isCsv).flatMap((text) => objectsIn(text));
  const end = line.lastIndexOf('}');
  return [line.slice(start, isWhole && end > start ? end + 1 : undefined)];
}

/** Leaves only the objects of a log's lines. Any other file passes whole. */
async function* withoutPrefixes(lines: AsyncIterable<LinePart[]>): AsyncGenerator<LinePart[]> {
  let isLog: boolean | undefined;
  let held: LinePart[] = [];
  const strip = (part: LinePart) =>
    part.startsLine
      ? { ...part, text: objectsIn(stripVTControlCharacters(part.text), part.endsLine).join(' ') }
      : part;
  for await (const parts of lines) {
    held = held.concat(parts);
    const first =
      isLog === undefined
        ? parts.find(({ text }) => STARTS_DOCUMENT.test(text) || RECORD_KEY.test(text))
        : undefined;
    if (first !== undefined) isLog = !STARTS_DOCUMENT.test(first.text);
    if (held.length > MAX_PREAMBLE_LINES || held.at(-1)?.endsLine === false) isLog ??= false;
    if (isLog !== undefined) yield isLog ? held.splice(0).map(strip) : held.splice(0);
  }
  yield held;
}

function isOwnLine({ level, msg }: Record<string, unknown>): boolean {
  return level !== undefined && typeof msg === 'string' && !msg.startsWith('{');
}

/** Nothing is looked for inside a record, because its texts may come from a user. One that is cut short is undefined. */
function recordsIn(
  value: unknown,
  isWanted: (value: Record<string, unknown>) => boolean,
  depth = 0,
): unknown[] {
  const within = (inner: unknown) => (depth < MAX_DEPTH ? recordsIn(inner, isWanted, depth + 1) : []);
  if (typeof value === 'string') {
    const texts = RECORD_KEY.test(value) ? value.split('\n').flatMap((line) => objectsIn(line)) : [];
    return texts.map(jsonOrUndefined).flatMap((object) => (object ? within(object) : [undefined]));
  }
  if (!isRecord(value)) return Array.isArray(value) ? value.flatMap(within) : [];
  if (isWanted(value) || isOwnLine(value)) return [value];

  // An envelope may hold one line both as text and parsed, and may have taken its time out.
  const fields = Object.values(value)
    .map(within)
    .filter((records) => records.length > 0);
  const records = fields.filter((each, index) => index === 0 || !isDeepStrictEqual(each, fields[0])).flat();
  const { timestamp: time } = value;
  return typeof time === 'string'
    ? records.map((record) => (isRecord(record) ? { time, ...record } : record))
    : records;
}

/** The objects that `isWanted` picks, and our other lines. An object with none of those is given as it is. */
export async function* readLog(
  file: string,
  isWanted: (value: Record<string, unknown>) => boolean,
  lines: AsyncIterable<LinePart[]> = readLineParts(file),
): AsyncGenerator<Entry[]> {
  for await (const entries of readDocuments(file, {
    limit: MAX_DOCUMENT_BYTES,
    lines: withoutPrefixes(lines),
  })) {
    yield entries.flatMap((entry): Entry[] => {
      const records = entry.ok ? recordsIn(entry.value, isWanted) : [];
      const broken = { ok: false, error: 'a line inside it is not valid JSON', line: entry.line } as const;
      return records.length === 0
        ? [entry]
        : records.map((value) => (value ? { ok: true, value, line: entry.line } : broken));
    });
  }
}
