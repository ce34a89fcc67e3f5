// The line that `serve` logs for a write. `check` reads these lines back, so they are a stored format: fields may
// be added, but never renamed or removed.
import { z } from 'zod';
import { namespacedName } from '../common/object-meta.ts';
import { printable } from '../common/printable.ts';
import { type Checked, checkShape, isRecord } from '../common/shape.ts';
import { conditionOf } from '../model/conditions.ts';
import { dialectNamed } from '../model/dialects/index.ts';
import { NO_POD_GROUP, type PodGroupState } from '../model/state.ts';
import { GUARDED_NAMES } from '../model/vocabulary.ts';
import type { PodGroupWrite } from '../model/write.ts';
import type { Verdict } from '../policy/verdict.ts';
import type { Unjudged } from './replay.ts';

const MAX_PHASE_LENGTH = 64;
const MAX_NAME_LENGTH = 253;
const MAX_MESSAGE_LENGTH = 2048;
/** Well above what an identity provider puts in a token. */
const MAX_USER_GROUPS = 256;

const optionalText = z.string().optional();

const loggedStateSchema = z.object({
  isPhaseOmitted: z.boolean().optional(),
  minMember: z.number(),
  running: z.number(),
  succeeded: z.number(),
  failed: z.number(),
  reason: optionalText,
  message: optionalText,
  /** The `transitionID` of the Unschedulable condition, which is the only condition that a rule reads. */
  unschedulable: optionalText,
});

const detailsSchema = z.object({
  userGroups: z.array(z.string()),
  lacksClusterRights: z.boolean().optional(),
  fieldManager: optionalText,
  isFromManifest: z.boolean().optional(),
  subresource: z.literal('status').optional(),
  hasEnforceLabel: z.boolean().optional(),
  before: loggedStateSchema,
  after: loggedStateSchema,
  isTruncated: z.boolean().optional(),
});

const lineSchema = z.object({
  time: optionalText,
  dialect: z.enum(GUARDED_NAMES),
  group: z.string(),
  from: z.string().nullable(),
  to: z.string().nullable(),
  username: z.string(),
  dryRun: z.boolean(),
  /** Lines from 0.1.0 lack this. */
  write: detailsSchema.optional(),
});

type LoggedState = z.infer<typeof loggedStateSchema>;

function bounded(text: string | undefined, limit: number): string | undefined {
  return text === undefined ? undefined : printable(text, limit);
}

function encodeState(state: PodGroupState): LoggedState {
  const unschedulable = conditionOf(state.conditions, 'Unschedulable');
  const transitionId = typeof unschedulable?.transitionID === 'string' ? unschedulable.transitionID : '';
  return {
    isPhaseOmitted: state.isPhaseOmitted || undefined,
    minMember: state.minMember,
    running: state.running,
    succeeded: state.succeeded,
    failed: state.failed,
    reason: bounded(state.reason?.trim(), MAX_NAME_LENGTH),
    message: bounded(state.message, MAX_MESSAGE_LENGTH),
    unschedulable: unschedulable && printable(transitionId, MAX_NAME_LENGTH),
  };
}

function decodeState(phase: string | null, logged: LoggedState | undefined): PodGroupState {
  if (logged === undefined)
    return { ...NO_POD_GROUP, phase: phase ?? undefined, isPhaseOmitted: phase === null };
  const { unschedulable, isPhaseOmitted = false, ...fields } = logged;
  return {
    ...NO_POD_GROUP,
    ...fields,
    phase: phase ?? undefined,
    isPhaseOmitted,
    conditions: unschedulable === undefined ? [] : [{ type: 'Unschedulable', transitionID: unschedulable }],
  };
}

/** Whether the line loses something that a rule may read. */
function isTooLong({ username, userGroups, after }: PodGroupWrite): boolean {
  return (
    userGroups.length > MAX_USER_GROUPS ||
    [username, after.reason ?? '', ...userGroups].some((name) => name.length > MAX_NAME_LENGTH) ||
    (after.message ?? '').length > MAX_MESSAGE_LENGTH
  );
}

/** The fields of the log line. `action` and `rule` are absent when the write breaks no rule. */
export function encodeLoggedWrite(
  write: PodGroupWrite,
  { violation, writer, reason }: Verdict,
  dryRun: boolean,
  hasEnforceLabel = false,
) {
  const details: z.infer<typeof detailsSchema> = {
    userGroups: write.userGroups.slice(0, MAX_USER_GROUPS).map((name) => printable(name, MAX_NAME_LENGTH)),
    lacksClusterRights: write.lacksClusterRights || undefined,
    fieldManager: bounded(write.fieldManager, MAX_NAME_LENGTH),
    isFromManifest: write.isFromManifest || undefined,
    subresource: write.subresource,
    hasEnforceLabel: hasEnforceLabel || undefined,
    before: encodeState(write.before),
    after: encodeState(write.after),
    isTruncated: isTooLong(write) || undefined,
  };
  return {
    action: violation?.action,
    rule: violation?.rule,
    dialect: write.dialect.name,
    group: namespacedName(write),
    from: bounded(write.before.phase, MAX_PHASE_LENGTH) ?? null,
    to: bounded(write.after.phase, MAX_PHASE_LENGTH) ?? null,
    writer,
    username: printable(write.username, MAX_NAME_LENGTH),
    dryRun,
    reason: bounded(reason?.word, MAX_NAME_LENGTH),
    reasonText: bounded(reason?.text, MAX_NAME_LENGTH),
    write: details,
  };
}

export interface LoggedWrite {
  readonly write: PodGroupWrite;
  readonly time: string | undefined;
  readonly hasEnforceLabel: boolean;
  /** Why the line gets no verdict, if it gets none. */
  readonly unjudged: Unjudged | undefined;
}

function whyUnjudged({ dryRun, write }: z.infer<typeof lineSchema>): Unjudged | undefined {
  if (dryRun) return 'dry-run';
  if (write === undefined) return 'old-log-line';
  return write.isTruncated ? 'truncated' : undefined;
}

/** Whether a line of a log is about a write, as opposed to start-up, certificates or the observer's work. */
export function isLoggedWrite(line: unknown): boolean {
  return isRecord(line) && 'dialect' in line && 'group' in line && 'username' in line && 'dryRun' in line;
}

export function decodeLoggedWrite(line: unknown): Checked<LoggedWrite> {
  const checked = checkShape(lineSchema, line);
  if (!checked.ok) return { ok: false, error: `not a write as serve logs it: ${checked.error}` };
  const { time, dialect, group: podGroup, from, to, username, write: details } = checked.value;
  const slash = podGroup.indexOf('/');
  const write: PodGroupWrite = {
    dialect: dialectNamed(dialect),
    namespace: slash < 0 ? '' : podGroup.slice(0, slash),
    name: podGroup.slice(slash + 1),
    username,
    userGroups: details?.userGroups ?? [],
    lacksClusterRights: details?.lacksClusterRights,
    fieldManager: details?.fieldManager,
    isFromManifest: details?.isFromManifest,
    subresource: details?.subresource,
    before: decodeState(from, details?.before),
    after: decodeState(to, details?.after),
  };
  const hasEnforceLabel = details?.hasEnforceLabel ?? false;
  return { ok: true, value: { write, time, hasEnforceLabel, unjudged: whyUnjudged(checked.value) } };
}
