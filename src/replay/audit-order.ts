import type { AuditRecord, Effect } from './audit-event.ts';

/** A write may come this many PodGroup writes after its place in the log. It bounds the memory of a replay. */
export const REORDER_WINDOW = 10_000;

function uidOf(effect: Effect): string | undefined {
  return 'uid' in effect ? effect.uid : undefined;
}

/** The order in which one PodGroup's writes were stored. A no-op has the resourceVersion of the write before it. */
function inStoredOrder({ effect: first }: AuditRecord, { effect: second }: AuditRecord): number {
  if (first.kind !== 'stored' || second.kind !== 'stored') {
    return Number(first.kind === 'deleted') - Number(second.kind === 'deleted');
  }
  if (first.resourceVersion !== second.resourceVersion) {
    return first.resourceVersion < second.resourceVersion ? -1 : 1;
  }
  const mayBeTheWrite = ({ isCreate, maySetPhase, basedOn, resourceVersion }: typeof first) =>
    isCreate || (maySetPhase && basedOn !== resourceVersion);
  return Number(mayBeTheWrite(second)) - Number(mayBeTheWrite(first));
}

/** Overlapping copies of a log hold the same event twice. A client may choose its auditID, so the time counts too. */
function withoutDuplicates<Item extends AuditRecord>(items: readonly Item[]): Item[] {
  const seen = new Set<string>();
  return items.filter(({ auditID, endedAt, effect }, index) => {
    if (endedAt !== items[index - 1]?.endedAt) seen.clear();
    const key = `${auditID} ${effect.kind} ${uidOf(effect)}`;
    const isNew = !seen.has(key);
    seen.add(key);
    return isNew;
  });
}

/** By time, except that each PodGroup's writes trade places until they are in the order in which they were stored. */
function sorted<Item extends AuditRecord>(items: readonly Item[]): Item[] {
  const byTime = withoutDuplicates(items.toSorted((first, second) => first.endedAt - second.endedAt));
  const byPodGroup = new Map<string | undefined, Item[]>();
  for (const item of byTime) {
    const uid = uidOf(item.effect);
    if (uid !== undefined && !byPodGroup.has(uid)) byPodGroup.set(uid, []);
    byPodGroup.get(uid)?.push(item);
  }
  for (const writes of byPodGroup.values()) writes.sort(inStoredOrder).reverse();
  return byTime.map((item) => byPodGroup.get(uidOf(item.effect))?.pop() ?? item);
}

/** Puts records in order. It holds between one and two windows of them, so each is sorted about twice. */
export class ReorderBuffer<Item extends AuditRecord> {
  readonly #window: number;
  #held: Item[] = [];

  constructor(window = REORDER_WINDOW) {
    this.#window = window;
  }

  /** Gives the records that have left the window, which is usually none. */
  add(item: Item): Item[] {
    this.#held.push(item);
    if (this.#held.length < 2 * this.#window) return [];
    const items = sorted(this.#held);
    this.#held = items.splice(-this.#window);
    return items;
  }

  /** Gives the rest, at the end of the log. */
  end(): Item[] {
    return sorted(this.#held.splice(0));
  }
}
