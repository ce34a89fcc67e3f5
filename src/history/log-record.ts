// A STORED FORMAT. The observer logs one line for each record, and `history` reads those lines back, also the
// ones of an earlier release. Fields and kinds may be added, but never renamed, removed or made required.
// docs/formats.md describes them, and log-record.test.ts pins them.
import { z } from 'zod';
import { type Checked, checkShape, isRecord } from '../common/shape.ts';

/** The value of the field `record`, which tells these lines from the rest of a log. */
const LOG_RECORD_FORMAT = 'podgroup-guard/v1';

const LOG_RECORD_KINDS: readonly unknown[] = ['transition', 'disruption', 'down', 'recovery', 'finding'];

/** RFC 3339 in the log, and milliseconds since 1970 in memory. */
export const time = z.codec(z.iso.datetime({ offset: true }), z.number(), {
  decode: (text) => Date.parse(text),
  encode: (milliseconds) => new Date(milliseconds).toISOString(),
});

/** Beyond these, a figure is damage. Ten years, and an exabyte for each of their seconds. */
export const seconds = z.number().nonnegative().max(3.2e8);
export const amounts = z.record(z.string(), z.number().nonnegative().max(1e27));

const commonFields = {
  /** Taken from the objects, so every observer gives a record the same one. Unique together with `kind`. */
  id: z.string(),
  /** When it happened. The line's own `time` is when it was written. */
  at: time,
  namespace: z.string(),
  name: z.string(),
  dialect: z.string(),
  queue: z.string().optional(),
  /** As "Kind/name". */
  owner: z.string().optional(),
};

export const causeFields = {
  cause: z.string(),
  message: z.string(),
  pod: z.string().optional(),
  node: z.string().optional(),
  exitCode: z.int().optional(),
  /** Whether a person gave the cause, in a write or on a node. */
  stated: z.boolean().optional(),
  category: z.string().optional(),
  suspectNode: z.string().optional(),
  evidence: z.array(z.string()).optional(),
};

const disruptionFields = {
  ...commonFields,
  ...causeFields,
  /** Whether later evidence has changed the cause since the first line with this id. */
  revised: z.boolean().optional(),
  /** What the gang requested at its last quorum. */
  requests: amounts,
  /** Of the PodGroup. */
  labels: z.record(z.string(), z.string()).optional(),
};

const logRecordSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('transition'),
    ...commonFields,
    from: z.string().optional(),
    to: z.string().optional(),
    ...causeFields,
  }),
  z.object({ kind: z.literal('disruption'), ...disruptionFields, downSeconds: seconds.optional() }),
  // It is still down. This bounds a disruption whose recovery the log has lost.
  z.object({ kind: z.literal('down'), ...disruptionFields, disruptedAt: time, downSeconds: seconds }),
  // A recovery has the id of its disruption and repeats its fields, so it is whole without that line.
  z.object({
    kind: z.literal('recovery'),
    ...disruptionFields,
    disruptedAt: time,
    recovered: z.boolean(),
    downSeconds: seconds,
    /** Whether it may have been down for longer, unseen. */
    atLeast: z.boolean().optional(),
    lostSeconds: amounts,
  }),
  z.object({ kind: z.literal('finding'), ...commonFields, type: z.string(), message: z.string() }),
]);

export type LogRecord = z.output<typeof logRecordSchema>;
export type LogRecordOf<Kind extends LogRecord['kind']> = Extract<LogRecord, { kind: Kind }>;

/** The fields of a record's log line. */
export function encodeLogRecord(record: LogRecord): Record<string, unknown> {
  return { record: LOG_RECORD_FORMAT, ...z.encode(logRecordSchema, record) };
}

/** Takes the parsed JSON of a line. Gives undefined for any other line, and for a kind that a later release added. */
export function decodeLogRecord(line: unknown): Checked<LogRecord> | undefined {
  if (!isRecord(line) || line.record !== LOG_RECORD_FORMAT) return undefined;
  return LOG_RECORD_KINDS.includes(line.kind) ? checkShape(logRecordSchema, line) : undefined;
}
