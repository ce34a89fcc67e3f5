import type { Dialect } from '../model/dialect.ts';
import type { PodGroupRef } from '../model/ref.ts';

/** A choice of PodGroups. What is left out matches any. */
export interface Filter {
  readonly dialects: readonly Dialect[];
  readonly namespace?: string;
  readonly name?: string;
}

export function isMatch({ dialects, namespace, name }: Filter, ref: PodGroupRef): boolean {
  return (
    dialects.includes(ref.dialect) &&
    (namespace ?? ref.namespace) === ref.namespace &&
    (name ?? ref.name) === ref.name
  );
}
