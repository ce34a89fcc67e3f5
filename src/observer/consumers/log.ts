import { SECOND } from '../../common/duration.ts';
import { printable } from '../../common/printable.ts';
import type { Cause } from '../../gang/causes/cause.ts';
import { encodeLogRecord, type LogRecord } from '../../history/log-record.ts';
import { lostSecondsOf } from '../../history/report.ts';
import type { Logger } from '../../telemetry/log.ts';
import type { Disruption, GangInfo, GangRecord, RecordConsumer } from '../../tracker/record.ts';

type ToWallTime = (time: number) => number;

function safe(text: string | undefined): string | undefined {
  return text === undefined ? undefined : printable(text);
}

function gangFields({ namespace, name, dialect, queue, owner }: GangInfo) {
  return { namespace, name, dialect, queue: safe(queue), owner: safe(owner) };
}

function causeFields({ reason, message, member, isStated, fault }: Cause) {
  return {
    cause: reason,
    message,
    pod: member?.name,
    node: member?.node,
    exitCode: member?.exitCode,
    stated: isStated,
    ...(fault && { ...fault, evidence: [...fault.evidence] }),
  };
}

/** A PodGroup may have any number of labels, and a record has to stay small. */
const MAX_LABELS = 32;

function disruptionFields({ id, at, gang, cause, isRevised, requests, downUntil, unseenMs }: Disruption) {
  const labels = Object.entries(gang.labels ?? {}).slice(0, MAX_LABELS);
  return {
    id,
    ...gangFields(gang),
    ...causeFields(cause),
    revised: isRevised,
    requests,
    labels: labels.length > 0 ? Object.fromEntries(labels) : undefined,
    downSeconds: Math.max(downUntil - at - unseenMs, 0) / SECOND,
  };
}

/** The line that stores a record, for the kinds that are stored. */
export function logRecordFor(record: GangRecord, toWallTime: ToWallTime): LogRecord | undefined {
  const { kind } = record;
  switch (kind) {
    case 'transition': {
      const { id, at, gang, from, to, cause } = record;
      return {
        kind,
        id,
        at: toWallTime(at),
        ...gangFields(gang),
        from: safe(from),
        to: safe(to),
        ...causeFields(cause),
      };
    }
    case 'disruption':
    case 'revision':
      return {
        kind: 'disruption',
        at: toWallTime(record.disruption.at),
        ...disruptionFields(record.disruption),
      };
    case 'still-down': {
      const { at, downUntil } = record.disruption;
      return {
        kind: 'down',
        at: toWallTime(downUntil),
        ...disruptionFields(record.disruption),
        disruptedAt: toWallTime(at),
      };
    }
    case 'recovery': {
      const { at, disruption, isRecovered, isLowerBound } = record;
      const fields = disruptionFields(disruption);
      return {
        kind,
        at: toWallTime(at),
        ...fields,
        disruptedAt: toWallTime(disruption.at),
        recovered: isRecovered,
        atLeast: isLowerBound || disruption.unseenMs > 0 || undefined,
        lostSeconds: lostSecondsOf(fields),
      };
    }
    case 'finding': {
      const { id, at, gang, finding, existedAtStartup } = record;
      return existedAtStartup ? undefined : { kind, id, at: toWallTime(at), ...gangFields(gang), ...finding };
    }
    case 'recalled':
    case 'categorised':
    case 'downtime':
    case 'alarm':
    case 'quorum-lost':
    case 'successes-deleted':
    case 'finding-cleared':
    case 'unreadable':
      return undefined;
  }
}

export function logRecords(log: Logger, toWallTime: ToWallTime): RecordConsumer {
  // The records are the history that users export, so --log-level does not apply to them.
  const recordLog = log.child({}, { level: 'info' });
  return (record) => {
    const logRecord = logRecordFor(record, toWallTime);
    if (logRecord !== undefined) recordLog.info(encodeLogRecord(logRecord), logRecord.kind);
  };
}
