import { z } from 'zod';
import { namesOf } from '../common/object-meta.ts';
import { printable } from '../common/printable.ts';
import { isRecord } from '../common/shape.ts';
import { parseTime } from '../common/time.ts';
import { metadataValue } from '../model/dialect.ts';
import { UNEXPLAINED } from '../model/vocabulary.ts';
import { isLive, type Member } from './member.ts';

export const NODE_REASON_ANNOTATION = 'podgroup-guard.dev/reason';

/** The little that is kept of a Node. */
export interface Node {
  readonly name: string;
  /** Undefined when the Node does not say. */
  readonly isReady: boolean | undefined;
  /** When `isReady` last changed. */
  readonly since: number | undefined;
  readonly isCordoned: boolean;
  /** Why pods are evicted or deleted from it while it is cordoned, as its annotation states. */
  readonly reason: Member['statedReason'];
}

const text = z.string().nullish();

const nodeSchema = z.object({
  status: z.object({ conditions: z.array(z.object({ type: text, status: text, lastTransitionTime: text })) }),
});

/** "Word" or "Word: free text". Other text is still a reason that somebody gave, so it is kept under "Stated". */
function readReason(annotation: string | undefined): Node['reason'] {
  const stated = annotation?.trim();
  if (!stated) return undefined;
  const [, word, detail] = /^([A-Za-z][\w-]{0,127})\s*(?::(.*))?$/s.exec(stated) ?? [];
  if (word === UNEXPLAINED) return undefined;
  const freeText = word === undefined ? stated : detail?.trim();
  return { word: word ?? 'Stated', text: freeText ? printable(freeText, 512) : undefined };
}

/** It never fails: a Node that cannot be read is no evidence. */
export function readNode(object: unknown): Node {
  const ready = nodeSchema.safeParse(object).data?.status.conditions.find(({ type }) => type === 'Ready');
  return {
    name: namesOf(object).name,
    isReady: ready && ready.status === 'True',
    isCordoned: isRecord(object) && isRecord(object.spec) && object.spec.unschedulable === true,
    since: parseTime(ready?.lastTransitionTime),
    reason: readReason(metadataValue(object, [{ in: 'annotations', key: NODE_REASON_ANNOTATION }])),
  };
}

function wasRemoved({ termination }: Member): boolean {
  return termination === 'Evicted' || termination === 'Deleted';
}

function wentDownWith(member: Member, { isReady, since = 0 }: Node): boolean {
  if (isReady !== false) return false;
  if (isLive(member)) return true;
  // Observers agree on the time, and so on the id, whichever of the two objects they saw first.
  if (member.termination === 'NodeLost') return member.state === 'leaving' && since <= (member.lostAt ?? 0);
  // A pod that has ended was stopped by a kubelet that still worked.
  return member.state === 'leaving' && wasRemoved(member) && since <= (member.lostAt ?? member.since);
}

/** Some kubelets never set Ready again on their pods after a short outage. */
function cameBackWith({ state, termination, isDeleted, since }: Member, node: Node): boolean {
  const isCutOff = state === 'leaving' && termination === 'NodeLost' && !isDeleted;
  return isCutOff && node.isReady === true && node.since !== undefined && node.since > since;
}

/** A reason that someone forgot to remove must not explain, and so silence, the evictions of a node that is in use. */
export function withStatedReason(member: Member, node: Node | undefined): Member {
  const reason = node?.isCordoned ? node.reason : undefined;
  return reason && wasRemoved(member) ? { ...member, statedReason: reason } : member;
}

/** Adds what a member's Node tells of it. Gives the same object when that is nothing. */
export function withNode(member: Member, node: Node | undefined): Member {
  if (node === undefined) return member;
  const changedAt = Math.max(node.since ?? member.since, member.createdAt ?? 0);
  if (wentDownWith(member, node)) {
    const lost = {
      state: 'leaving',
      termination: 'NodeLost',
      lostAt: changedAt,
      since: changedAt,
      changedAt,
    } as const;
    return { ...member, ...lost, exitCode: undefined, waitingReason: undefined, statedReason: undefined };
  }
  if (!cameBackWith(member, node)) return withStatedReason(member, node);
  return { ...member, state: 'running', termination: undefined, lostAt: undefined, changedAt };
}
