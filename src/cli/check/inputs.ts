import { decodeAdmissionReview, writeOf } from '../../admission/review.ts';
import { InputError } from '../../common/errors.ts';
import { isRecord } from '../../common/shape.ts';
import type { Entry } from '../../files/entries.ts';
import { readLog } from '../../files/log.ts';
import { displayName } from '../../files/text.ts';
import type { PodGroupWrite } from '../../model/write.ts';
import { type AuditRecord, decodeAuditEvent, isAuditEvent } from '../../replay/audit-event.ts';
import { decodeLoggedWrite, isLoggedWrite, type LoggedWrite } from '../../replay/write-log.ts';
import { whyNotJudged } from './notes.ts';

export interface Place {
  readonly file: string;
  readonly line: number;
}

export type AuditInput = Place & AuditRecord & { readonly kind: 'audit' };

/** What one object in a file turned out to be. */
export type Input =
  /** A review that is not about a PodGroup has no write. */
  | (Place & { readonly kind: 'review'; readonly write: PodGroupWrite | undefined })
  | (Place & { readonly kind: 'manifest'; readonly write: PodGroupWrite })
  | (Place & { readonly kind: 'logged'; readonly logged: LoggedWrite })
  | AuditInput
  | { readonly kind: 'other-audit-event' | 'other-log-line' | 'converted-audit-event' }
  | (Place & { readonly kind: 'error'; readonly error: string })
  | { readonly kind: 'file-error'; readonly error: string };

const isWanted = (value: Record<string, unknown>) =>
  value.kind === 'AdmissionReview' || isLoggedWrite(value) || isAuditEvent(value);

/** A line with no record in it. Some log stores turn audit events into a form of their own, which has no bodies. */
function otherLine(value: Record<string, unknown>): Input | undefined {
  if ('level' in value && 'msg' in value) return { kind: 'other-log-line' };
  const text = JSON.stringify(value);
  if (/audit/i.test(text) && text.includes('podgroups')) return { kind: 'converted-audit-event' };
  return /time/i.test(text) && !text.includes('"dryRun"') ? { kind: 'other-log-line' } : undefined;
}

function inputsOf(entry: Entry, file: string): Input[] {
  const place = { file, line: entry.line };
  const failure = ({ error }: { error: string }): Input[] => [{ kind: 'error', error, ...place }];
  if (!entry.ok) return failure(entry);
  const { value } = entry;

  if (isAuditEvent(value)) {
    const records = decodeAuditEvent(value);
    if (!records.ok) return failure(records);
    if (records.value.length === 0) return [{ kind: 'other-audit-event' }];
    return records.value.map((record) => ({ kind: 'audit', ...record, ...place }));
  }
  if (isLoggedWrite(value)) {
    const logged = decodeLoggedWrite(value);
    return logged.ok ? [{ kind: 'logged', logged: logged.value, ...place }] : failure(logged);
  }
  if (isRecord(value) && value.kind === 'PodGroup') {
    const error =
      whyNotJudged(String(value.apiVersion)) ??
      'this is a PodGroup, and no write: compare two with --old and --new';
    return failure({ error });
  }
  const other = isRecord(value) && !('kind' in value || 'request' in value) ? otherLine(value) : undefined;
  if (other !== undefined) return [other];
  const request = decodeAdmissionReview(value);
  const write = request.ok ? writeOf(request.value) : request;
  return write.ok ? [{ kind: 'review', write: write.value, ...place }] : failure(write);
}

export async function* inputsIn(file: string): AsyncGenerator<Input[]> {
  const name = displayName(file);
  for await (const entries of readLog(file, isWanted))
    yield entries.flatMap((entry) => inputsOf(entry, name));
}

/** A file that cannot be read to its end gives an error, and the other files are still read. */
export async function* withFileErrors(source: AsyncIterable<Input[]>): AsyncGenerator<Input[]> {
  try {
    yield* source;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield [{ kind: 'file-error', error: error.message }];
  }
}
