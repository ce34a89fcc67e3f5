import { keyedStore } from '../../cache/keyed-store.ts';
import { DAY } from '../../common/duration.ts';
import { type NamespacedName, namesOf, namespacedName } from '../../common/object-meta.ts';
import { decodeObject, type StoredDisruption } from '../../history/object.ts';
import type { Indexed } from '../../history/retention.ts';

/** What the store holds. Of a closed disruption only the name and time are kept, so that a full store takes little memory. */
export class Contents {
  readonly index = new Map<string, Indexed>();
  readonly open = new Map<string, StoredDisruption>();
  /** Those of the last day that were there at the start, until they have been recalled. */
  readonly recent: StoredDisruption[] = [];
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  readonly store = keyedStore({
    keyOf: (object) => namespacedName(namesOf(object)),
    put: (_key, object, source) => {
      const decoded = decodeObject(object);
      if (!decoded.ok) return;
      const { namespace, name } = namesOf(object);
      this.note({ namespace, name }, decoded.value);
      if (source === 'first-list' && this.#now() - decoded.value.at < DAY) this.recent.push(decoded.value);
    },
    remove: (key) => this.forget(key),
  });

  /** Our own writes are noted at once, since the watch shows them late. */
  note(names: NamespacedName, disruption: StoredDisruption): void {
    const key = namespacedName(names);
    // An end is final, so an open one that comes after it is an old version.
    const wasClosed = this.index.has(key) && !this.open.has(key);
    this.index.set(key, { ...names, at: disruption.at });
    if (disruption.recovered === undefined && !wasClosed) this.open.set(key, disruption);
    else this.open.delete(key);
  }

  forget(key: string): void {
    this.index.delete(key);
    this.open.delete(key);
  }
}
