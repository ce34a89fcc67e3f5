import { printable } from './printable.ts';
import { isRecord } from './shape.ts';

export interface NamespacedName {
  readonly namespace: string;
  readonly name: string;
}

/** "ml/train", safe to show. */
export function namespacedName({ namespace, name }: NamespacedName): string {
  return namespace === '' ? printable(name) : `${printable(namespace)}/${printable(name)}`;
}

export function metadataOf(object: unknown): Readonly<Record<string, unknown>> {
  return isRecord(object) && isRecord(object.metadata) ? object.metadata : {};
}

/** A field of an object's metadata, when it is text. */
export function metadataText(object: unknown, field: string): string | undefined {
  const value = metadataOf(object)[field];
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** It never fails, so that even an object that cannot be read can be named. */
export function namesOf(object: unknown): NamespacedName & { uid: string | undefined } {
  return {
    namespace: metadataText(object, 'namespace') ?? 'default',
    name: metadataText(object, 'name') ?? '(unnamed)',
    uid: metadataText(object, 'uid'),
  };
}

/** Those that are text. */
export function labelsOf(object: unknown): Readonly<Record<string, string>> {
  const { labels } = metadataOf(object);
  const entries = Object.entries(isRecord(labels) ? labels : {});
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
}

/** As "Kind/name". */
export function ownersOf(object: unknown): string[] {
  const { ownerReferences } = metadataOf(object);
  return (Array.isArray(ownerReferences) ? ownerReferences : [])
    .filter(isRecord)
    .flatMap(({ kind, name }) =>
      typeof kind === 'string' && typeof name === 'string' ? `${kind}/${name}` : [],
    );
}
