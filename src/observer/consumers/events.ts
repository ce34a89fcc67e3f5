import { causeAnnotations, successAnnotations } from '../../cache/recorded.ts';
import { formatDuration } from '../../common/duration.ts';
import { counted } from '../../common/words.ts';
import type { ObjectEvent, ObjectReference } from '../../kube/events.ts';
import { dialectNamed } from '../../model/dialects/index.ts';
import { describeEdge } from '../../model/phase.ts';
import { objectReference } from '../../model/ref.ts';
import { conditionReason } from '../../model/stored-reason.ts';
import type { GangInfo, GangRecord, RecordOf } from '../../tracker/record.ts';

/** The API server's limit for an Event's reason. */
const MAX_REASON = 128;

type EventFields = Omit<ObjectEvent, 'involvedObject'>;

function transitionEvents(record: RecordOf<'transition'>): EventFields[] {
  const { from, to, cause, isWarning, seenInRelist, brokenRule } = record;
  const edge = describeEdge(from, to);
  const gap = seenInRelist ? ' (while the watch was down; other phases may lie between)' : '';
  const reason = conditionReason(cause.reason).slice(0, MAX_REASON);
  const message = `${edge}${gap}: ${cause.reason}: ${cause.message}`;
  // A Warning has no subject, so that two failures share an Event only when their messages are the same.
  const transition: EventFields = isWarning
    ? {
        type: 'Warning',
        reason,
        message,
        annotations: causeAnnotations(cause, record.isDisruption ? 'Down' : undefined),
      }
    : { type: 'Normal', reason, message, subject: edge };
  if (brokenRule === undefined) return [transition];

  const violation = `${edge} was stored, and violates [${brokenRule}]. The writer may be exempt, the rule may only warn or audit, or the webhook may not have been reached`;
  return [transition, { type: 'Warning', reason: 'IllegalTransition', message: violation }];
}

function fieldsFor(record: GangRecord): EventFields[] {
  switch (record.kind) {
    case 'transition':
      return transitionEvents(record);
    case 'quorum-lost': {
      const { id, cause, isOver } = record;
      const message = `${cause.reason}: ${cause.message}`;
      return [
        {
          type: 'Warning',
          reason: 'QuorumLost',
          subject: id,
          message,
          annotations: causeAnnotations(cause, isOver ? 'Over' : 'Down'),
        },
      ];
    }
    case 'recovery': {
      const message = `the quorum is back after ${formatDuration(record.at - record.disruption.at)}`;
      return record.isRecovered ? [{ type: 'Normal', reason: 'Recovered', subject: 'quorum', message }] : [];
    }
    case 'successes-deleted': {
      const count = Object.values(record.byTask).reduce((sum, each) => sum + each, 0);
      const message = `the quorum counts ${counted(count, 'deleted pod')} that had succeeded`;
      const annotations = successAnnotations(record.byTask);
      return [{ type: 'Normal', reason: 'SuccessesDeleted', subject: 'successes', message, annotations }];
    }
    case 'finding': {
      const { type, message } = record.finding;
      // A standing finding gets an Event only if no earlier observer gave it one.
      const identity = { subject: type, hasStableName: true, onlyIfAbsent: record.existedAtStartup };
      return [{ type: 'Warning', reason: type, message, ...identity }];
    }
    case 'unreadable': {
      const message = `podgroup-guard cannot judge this group: ${record.error}`;
      const identity = { hasStableName: true, onlyIfAbsent: record.existedAtStartup };
      return [{ type: 'Warning', reason: 'CannotJudge', message, ...identity }];
    }
    case 'disruption':
    case 'recalled':
    case 'categorised':
    case 'still-down':
    case 'revision':
    case 'downtime':
    case 'alarm':
    case 'finding-cleared':
      return [];
  }
}

export function referenceTo(gang: GangInfo): ObjectReference {
  return objectReference({ ...gang, dialect: dialectNamed(gang.dialect) });
}

/** The Kubernetes Events that tell a record. */
export function eventsFor(record: GangRecord): ObjectEvent[] {
  const { gang } = record;
  return fieldsFor(record).map((fields) => ({ involvedObject: referenceTo(gang), ...fields }));
}
