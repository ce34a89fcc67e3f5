import { MINUTE } from '../common/duration.ts';
import { podGroupKey } from '../model/ref.ts';
import { NO_POD_GROUP } from '../model/state.ts';
import type { PodGroupWrite } from '../model/write.ts';
import type { AuditRecord, StoredWrite } from './audit-event.ts';

/** Between API servers, and between a write being stored and being logged. */
const MAX_CLOCK_SKEW = MINUTE;

/** Why a write in a log gets no verdict. */
export type Unjudged =
  | 'no-old-object'
  | 'gap'
  | 'late'
  | 'no-bodies'
  | 'truncated'
  | 'timed-out'
  | 'old-log-line'
  | 'refused'
  | 'dry-run';

/** A stored change of phase, or why a record cannot be judged. It is undefined for a record that keeps the phase. */
export type Replayed = PodGroupWrite | Unjudged | undefined;

/** Whether the log lacks a write between these two, so that the change from one to the other may never have happened. */
function hasGap(last: StoredWrite, next: StoredWrite): boolean {
  if (!next.maySetPhase) return true;
  const { basedOn, resourceVersion, generation } = next;
  if (basedOn !== undefined && basedOn < resourceVersion) return basedOn > last.resourceVersion;
  // One write adds at most 1. Without a status subresource, every change of status does.
  return generation !== undefined && last.generation !== undefined && generation > last.generation + 1;
}

/** Rebuilds the old side of each write from the write before it. It keeps one state for each PodGroup that exists. */
export class Replay {
  readonly #lastByUid = new Map<string, StoredWrite>();
  /** An event with no bodies gives only the name. */
  readonly #uidByName = new Map<string, string>();
  #latestTime = -Infinity;

  /** How many PodGroups it remembers. */
  get size(): number {
    return this.#lastByUid.size;
  }

  /** Takes the records that a `ReorderBuffer` gives, in that order. */
  next({ effect, endedAt }: AuditRecord): Replayed {
    const isBehind = endedAt < this.#latestTime - MAX_CLOCK_SKEW;
    this.#latestTime = Math.max(this.#latestTime, endedAt);
    if (effect.kind === 'stored') {
      const replayed = this.#store(effect);
      // Its PodGroup may have been replayed without it, and then deleted.
      return replayed === 'no-old-object' && isBehind ? 'late' : replayed;
    }
    if (effect.kind === 'deleted') {
      this.#forget(effect.uid);
      return undefined;
    }
    // The log does not say what this write left behind, so the next one has no old side.
    if ('podGroup' in effect) this.#forget(this.#uidByName.get(podGroupKey(effect.podGroup)) ?? '');
    return effect.kind;
  }

  #store(stored: StoredWrite): Replayed {
    const last = this.#lastByUid.get(stored.uid);
    if (last !== undefined && stored.resourceVersion <= last.resourceVersion) {
      return stored.resourceVersion === last.resourceVersion ? undefined : 'late';
    }
    this.#lastByUid.set(stored.uid, stored);
    if (last === undefined) this.#uidByName.set(podGroupKey(stored.write), stored.uid);

    if (last === undefined && !stored.isCreate) return stored.maySetPhase ? 'no-old-object' : undefined;
    const before = last?.write.after ?? NO_POD_GROUP;
    if (before.phase === stored.write.after.phase) return undefined;
    return last !== undefined && hasGap(last, stored) ? 'gap' : { ...stored.write, before };
  }

  #forget(uid: string): void {
    const last = this.#lastByUid.get(uid);
    if (last === undefined) return;
    this.#lastByUid.delete(uid);
    const key = podGroupKey(last.write);
    if (this.#uidByName.get(key) === uid) this.#uidByName.delete(key);
  }
}
