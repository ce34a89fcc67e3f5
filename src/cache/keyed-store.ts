import { namesOf } from '../common/object-meta.ts';
import type { Source, Store } from '../kube/reflector.ts';

interface Target {
  readonly keyOf: (object: unknown) => string;
  readonly put: (key: string, object: unknown, source: Source, notBefore?: number) => void;
  readonly remove: (key: string) => void;
}

/** A store for objects that are kept under a key. A list does not say what was deleted, so it notes what there was. */
export function keyedStore({ keyOf, put, remove }: Target): Store {
  const uids = new Map<string, string>();
  const drop = (key: string) => {
    if (uids.delete(key)) remove(key);
  };
  return {
    put(object, source, notBefore) {
      const key = keyOf(object);
      uids.set(key, namesOf(object).uid ?? '');
      put(key, object, source, notBefore);
    },
    remove: (object) => drop(keyOf(object)),
    retain(listed) {
      for (const [key, uid] of uids) if (!listed.has(uid)) drop(key);
    },
  };
}
