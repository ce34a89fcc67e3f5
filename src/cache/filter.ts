import type { Dialect } from '../model/dialect.ts';
import type { PodGroupRef } from '../model/ref.ts';

/** A choice of PodGroups. What is left out matches any. */
export interface Filter {
  readonly dialects: readonly Dialect[];
  readonly namespace?: string;
  readonly names?: readonly string[];
}

export function isMatch({ dialects, namespace, names }: Filter, ref: PodGroupRef): boolean {
  return (
    dialects.includes(ref.dialect) &&
    (namespace ?? ref.namespace) === ref.namespace &&
    (names?.includes(ref.name) ?? true)
  );
}

/** A field selector can match only one name. */
export function onlyName({ names }: Filter): string | undefined {
  return names?.length === 1 ? names[0] : undefined;
}
