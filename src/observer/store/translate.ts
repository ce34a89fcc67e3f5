// Between the tracker's disruptions and the store's.
import { SECOND } from '../../common/duration.ts';
import type { Cause } from '../../gang/causes/cause.ts';
import { isTerminationReason } from '../../gang/pod/termination.ts';
import { disruptionOf } from '../../history/disruptions.ts';
import type { StoredDisruption } from '../../history/object.ts';
import { gangKey, podGroupRefOf } from '../../model/ref.ts';
import { CATEGORIES } from '../../model/vocabulary.ts';
import type { Disruption, GangRecord } from '../../tracker/record.ts';
import { logRecordFor } from '../consumers/log.ts';

/** What a record writes to the store: when a disruption begins, when its cause changes, and when it ends. */
export function toStored(
  record: GangRecord,
  toWallTime: (time: number) => number,
): StoredDisruption | undefined {
  if (record.kind !== 'disruption' && record.kind !== 'revision' && record.kind !== 'recovery')
    return undefined;
  const line = logRecordFor(record, toWallTime);
  if (line?.kind !== 'disruption' && line?.kind !== 'recovery') return undefined;
  const { gang, downUntil, setbacks } = record.disruption;
  const times = { downUntil: toWallTime(downUntil), setbacks: setbacks.map(toWallTime) };
  return { ...disruptionOf(line, 0), uid: gang.uid, ownerUid: gang.ownerUid, ...times };
}

function causeOf(stored: StoredDisruption): Cause {
  const { cause: reason, message, pod, node, exitCode, stated, suspectNode, evidence = [] } = stored;
  const termination = isTerminationReason(reason) ? reason : 'Evicted';
  const member = pod === undefined ? undefined : { name: pod, node, exitCode, termination };
  const category = CATEGORIES.find((known) => known === stored.category);
  return {
    reason,
    message,
    isStated: stated,
    member,
    fault: category && { category, suspectNode, evidence },
  };
}

/** Undefined for a dialect that only a later release knows. */
export function fromStored(stored: StoredDisruption): Disruption | undefined {
  const dialect = podGroupRefOf(gangKey(stored))?.dialect.name;
  const { id, at, namespace, name, uid, queue, owner, ownerUid, labels, requests, downUntil, setbacks } =
    stored;
  return (
    dialect && {
      id,
      at,
      gang: { dialect, namespace, name, uid, queue, owner, ownerUid, labels },
      cause: causeOf(stored),
      isRevised: stored.revised,
      requests,
      downUntil,
      unseenMs: Math.round(downUntil - at - stored.downSeconds * SECOND),
      setbacks,
    }
  );
}
