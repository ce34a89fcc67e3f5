import { z } from 'zod';
import { InputError } from '../../common/errors.ts';
import { namespacedName } from '../../common/object-meta.ts';
import { checkShape } from '../../common/shape.ts';
import { MAX_DOCUMENT_BYTES, readDocuments } from '../../files/documents.ts';
import { displayName } from '../../files/text.ts';
import { guardedDialectOf } from '../../model/dialects/index.ts';
import { isFromManifest } from '../../model/manifest.ts';
import { readPodGroupState } from '../../model/state.ts';
import { fieldManagerFor } from '../../model/stated-reason.ts';
import { impersonate } from '../../policy/writers.ts';
import type { CheckFlags } from './flags.ts';
import type { Input } from './inputs.ts';
import { whyNotJudged } from './notes.ts';

const manifestSchema = z.object({
  apiVersion: z.string(),
  kind: z.literal('PodGroup'),
  metadata: z.object({ name: z.string(), namespace: z.string().nullish() }),
});

async function manifestsIn(file: string) {
  const manifests = [];
  for await (const entries of readDocuments(file, { limit: MAX_DOCUMENT_BYTES })) {
    for (const entry of entries) {
      const inputError = (error: string) => new InputError(`${displayName(file)}:${entry.line}: ${error}`);
      if (!entry.ok) throw inputError(entry.error);
      const head = checkShape(manifestSchema, entry.value);
      const state = readPodGroupState(entry.value);
      if (!head.ok) throw inputError(head.error);
      if (!state.ok) throw inputError(state.error);
      const { apiVersion, metadata } = head.value;
      const dialect = guardedDialectOf(apiVersion);
      if (dialect === undefined) throw inputError(`apiVersion: ${whyNotJudged(apiVersion)}`);
      const identity = { dialect, name: metadata.name, namespace: metadata.namespace ?? 'default' };
      manifests.push({
        identity,
        key: `${dialect.name} PodGroup ${namespacedName(identity)}`,
        object: entry.value,
        state: state.value,
        line: entry.line,
      });
    }
  }
  if (manifests.length === 0) throw new InputError(`${displayName(file)} holds no PodGroup`);
  return manifests;
}

/** Pairs each PodGroup in the new file with the one of that name in the old one. */
export async function* changesBetween(
  oldFile: string,
  newFile: string,
  flags: CheckFlags,
): AsyncGenerator<Input[]> {
  const oldStates = new Map((await manifestsIn(oldFile)).map(({ key, state }) => [key, state]));
  const writer = {
    ...impersonate(flags.as, flags.asGroup),
    fieldManager: fieldManagerFor(flags.reason),
  };
  yield (await manifestsIn(newFile)).map(({ identity, key, object, state, line }): Input => {
    const where = { file: displayName(newFile), line };
    const before = oldStates.get(key);
    if (before === undefined)
      return { ...where, kind: 'error', error: `${displayName(oldFile)} has no ${key}` };
    const write = { ...identity, ...writer, before, after: state };
    const request = { isCreate: false, subresource: undefined, fieldManager: writer.fieldManager };
    return {
      ...where,
      kind: 'manifest',
      write: { ...write, isFromManifest: isFromManifest(object, request) },
    };
  });
}
