import { jsonOrUndefined } from '../common/json.ts';
import { isRecord } from '../common/shape.ts';

// Inside a quoted text, a quote is written \" in JSON and "" in CSV. One that is cut short matches too, or each of its
// inner quotes would start another search to the end of the line.
const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/g;
const CSV_FIELD = /"[^"]*(?:""[^"]*)*"/g;

/** Not just `{`, because logcli prints a stream's labels as `{app="x"}` before the line. */
const OBJECT_START = /\{\s*"/;

function quotedTexts(line: string): unknown[] {
  if (line.includes('{""')) {
    return (line.match(CSV_FIELD) ?? []).map((field) => field.slice(1, -1).replaceAll('""', '"'));
  }
  return (line.match(JSON_STRING) ?? []).filter((text) => text.includes('\\"')).map(jsonOrUndefined);
}

/**
 * The JSON log entries in one line of text, however it was exported. An entry may stand after a prefix (kubectl,
 * logcli, a node's log file), or be quoted inside JSON (Loki's API, Docker) or CSV (Grafana). An entry is an object
 * with one of `keys`. Nothing is looked for inside an entry, because its texts may come from a user.
 */
export function unwrapEntries(line: string, keys: readonly string[]): Record<string, unknown>[] {
  if (!keys.some((key) => line.includes(key))) return [];
  const start = line.search(OBJECT_START);
  const object = start < 0 ? undefined : jsonOrUndefined(line.slice(start, line.lastIndexOf('}') + 1));
  if (isRecord(object) && keys.some((key) => key in object)) return [object];
  return quotedTexts(line).flatMap((text) => (typeof text === 'string' ? unwrapEntries(text, keys) : []));
}
