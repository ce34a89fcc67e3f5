import { namesOf } from '../common/object-meta.ts';
import type { Store } from '../kube/reflector.ts';
import type { Dialect } from '../model/dialect.ts';
import type { Queue } from '../model/queue.ts';
import { keyedStore } from './keyed-store.ts';

/** The Queues of one dialect. */
export class Queues {
  /** Whether it holds them all, since one that is not among them is taken to be missing. */
  isComplete = false;
  readonly byName = new Map<string, Queue>();
  readonly store: Store;

  constructor({ queues }: Dialect, onChange: () => void) {
    this.store = keyedStore({
      keyOf: (object) => namesOf(object).name,
      put: (name, object) => {
        this.byName.set(name, { name, ...queues?.read(object) });
        onChange();
      },
      remove: (name) => this.byName.delete(name),
    });
  }
}
