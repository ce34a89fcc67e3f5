import type { Action, GuardedName, RuleId, WriterKind } from '../model/vocabulary.ts';
import type { PodGroupWrite } from '../model/write.ts';
import type { Prediction } from '../policy/prediction.ts';

/** What a log adds to a write. */
export interface LogStamp {
  /** The ID of the audit event. It is null for a line of `serve`'s log. */
  readonly auditID: string | null;
  /** When the request arrived, as the log spells it. */
  readonly time: string | null;
}

/** A write, its verdict, and where it was read. */
export interface JudgedWrite {
  readonly file: string;
  readonly line: number;
  /** Both are undefined for a review that is not about a PodGroup. */
  readonly write: PodGroupWrite | undefined;
  readonly verdict: Prediction | undefined;
  readonly stamp?: LogStamp;
}

/**
 * One line of `check -o json`. Programs read it, so fields may be added but never renamed or removed.
 * A review that is not about a PodGroup is allowed, and has only `file` and `line` besides. Only a write from a
 * log has `auditID` and `time`.
 */
export interface CheckResult extends Partial<LogStamp> {
  readonly allowed: boolean;
  /** The rule that the write breaks, even when it is allowed. */
  readonly rule: RuleId | null;
  /** The phase before the write. */
  readonly from: string | null;
  /** The phase after the write. */
  readonly to: string | null;
  /** What the policy does about the broken rule. */
  readonly action: Action | null;
  /** The one-word reason that the writer stated, or that the write shows. */
  readonly reason: string | null;
  /** What the writer is told about the broken rule. */
  readonly message: string | null;
  readonly dialect: GuardedName | null;
  readonly namespace: string | null;
  readonly name: string | null;
  /** How the policy classes `username`. */
  readonly writer: WriterKind | null;
  readonly username: string | null;
  readonly file: string;
  readonly line: number;
}

export function checkResultOf({ file, line, write, verdict, stamp }: JudgedWrite): CheckResult {
  return {
    allowed: verdict?.allowed ?? true,
    rule: verdict?.violation?.rule ?? null,
    from: write?.before.phase ?? null,
    to: write?.after.phase ?? null,
    action: verdict?.violation?.action ?? null,
    reason: verdict?.reason?.word ?? null,
    message: verdict?.violation?.message ?? null,
    dialect: write?.dialect.name ?? null,
    namespace: write?.namespace ?? null,
    name: write?.name ?? null,
    writer: verdict?.writer ?? null,
    username: write?.username ?? null,
    file,
    line,
    ...stamp,
  };
}
