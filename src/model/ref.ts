import type { NamespacedName } from '../common/object-meta.ts';
import type { Dialect } from './dialect.ts';
import { DIALECTS } from './dialects/index.ts';

/** Names a PodGroup. Two dialects may each have one with the same namespace and name. */
export interface PodGroupRef extends NamespacedName {
  readonly dialect: Dialect;
}

/** A key for maps. A PodGroup that is deleted and created again has the same key. */
export function podGroupKey({ dialect, namespace, name }: PodGroupRef): string {
  return `${dialect.name}/${namespace}/${name}`;
}

/** A PodGroup as the `involvedObject` of an Event. */
export function objectReference({
  dialect,
  namespace,
  name,
  uid,
}: PodGroupRef & { uid: string | undefined }) {
  return { apiVersion: `${dialect.apiGroup}/${dialect.version}`, kind: 'PodGroup', namespace, name, uid };
}

/** The reverse of `podGroupKey`. */
export function podGroupRefOf(key: string): PodGroupRef | undefined {
  const [dialectName, namespace = '', ...name] = key.split('/');
  const dialect = DIALECTS.find((candidate) => candidate.name === dialectName);
  return dialect && { dialect, namespace, name: name.join('/') };
}

/** `podGroupKey`, for plain data that has only the name of the dialect. */
export function gangKey({ dialect, namespace, name }: NamespacedName & { readonly dialect: string }): string {
  return `${dialect}/${namespace}/${name}`;
}
