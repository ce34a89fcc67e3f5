// A review is an attempt, and anyone can send one. Only the stored PodGroup can show that its write took place.
import { createHash } from 'node:crypto';
import { metadataText } from '../common/object-meta.ts';
import { managedFieldsOf, ownsPhase } from '../model/managed-fields.ts';
import { readPodGroupState } from '../model/state.ts';
import type { AdmissionRequest } from './review.ts';

/** How the PodGroup will look once a write is stored. It is small, as a review may be megabytes. */
export interface ExpectedWrite {
  /** The resourceVersion that the write replaces. Undefined for a create. */
  readonly replaces: string | undefined;
  readonly digest: string;
}

/** Stands for the PodGroup, its phase and reason, and who wrote that phase when. `fieldManager` overrides the who. */
function digestOf(object: unknown, fieldManager?: string): string {
  const state = readPodGroupState(object);
  const owners = managedFieldsOf(object).filter(ownsPhase);
  const facts = [
    metadataText(object, 'uid'),
    state.ok && [state.value.phase, state.value.reason, state.value.message],
    owners.map(({ manager, time }) => [fieldManager ?? manager, time]),
  ];
  return createHash('sha256').update(JSON.stringify(facts)).digest('base64');
}

export function expectedWriteOf({ object, oldObject, options }: AdmissionRequest): ExpectedWrite {
  const replaces = metadataText(oldObject, 'resourceVersion')?.slice(0, 32);
  return {
    replaces: structuredClone(replaces),
    digest: digestOf(object, options?.fieldManager || undefined),
  };
}

/** `stored` is undefined when there is no such PodGroup. `pending` means that the write may still be on its way. */
export function outcomeOfWrite(
  expected: ExpectedWrite,
  stored: unknown,
): 'stored' | 'pending' | 'not-stored' {
  if (metadataText(stored, 'resourceVersion') === expected.replaces) return 'pending';
  return stored !== undefined && digestOf(stored) === expected.digest ? 'stored' : 'not-stored';
}
