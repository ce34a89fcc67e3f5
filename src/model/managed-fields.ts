import { metadataOf } from '../common/object-meta.ts';
import { isRecord } from '../common/shape.ts';

/** An entry of `metadata.managedFields`: what one field manager has written. */
type Entry = Readonly<Record<string, unknown>>;

export function managedFieldsOf(object: unknown): Entry[] {
  const { managedFields } = metadataOf(object);
  return Array.isArray(managedFields) ? managedFields.filter(isRecord) : [];
}

export function ownsPhase({ fieldsV1 }: { readonly fieldsV1?: unknown }): boolean {
  return isRecord(fieldsV1) && isRecord(fieldsV1['f:status']) && 'f:phase' in fieldsV1['f:status'];
}
