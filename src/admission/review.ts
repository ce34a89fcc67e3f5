import { z } from 'zod';
import { metadataText } from '../common/object-meta.ts';
import { type Checked, checkShape } from '../common/shape.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import { guardedDialectOf } from '../model/dialects/index.ts';
import { isFromManifest } from '../model/manifest.ts';
import { readPodGroupState } from '../model/state.ts';
import type { PodGroupWrite } from '../model/write.ts';

const optionalText = z.string().nullish();

// z.array would make an error for each wrong item, and a body may hold half a million.
const textList = z.custom<string[]>(
  (list) => Array.isArray(list) && list.every((item) => typeof item === 'string'),
  'expected a list of strings',
);

const reviewSchema = z.compile(
  z.object({
    apiVersion: z.literal('admission.k8s.io/v1'),
    kind: z.literal('AdmissionReview'),
    request: z.object({
      uid: z.string().min(1, 'expected a string, got an empty one'),
      resource: z.object({ group: optionalText, resource: z.string() }),
      subResource: optionalText,
      name: optionalText,
      namespace: optionalText,
      operation: z.enum(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']),
      userInfo: z.object({ username: optionalText, groups: textList.nullish() }),
      object: z.unknown().optional(),
      oldObject: z.unknown().optional(),
      dryRun: z.boolean().nullish(),
      options: z.object({ fieldManager: optionalText }).nullish(),
    }),
  }),
);

/** The `request` of an AdmissionReview, with its objects still unread. */
export type AdmissionRequest = z.infer<typeof reviewSchema>['request'];

export function decodeAdmissionReview(body: unknown): Checked<AdmissionRequest> {
  const checked = checkShape(reviewSchema, body);
  if (checked.ok) return { ok: true, value: checked.value.request };
  return { ok: false, error: `not an AdmissionReview: ${checked.error}` };
}

/** The dialect of a review that may store a phase. Everything else passes untouched. */
function guardedDialect({ operation, resource, subResource }: AdmissionRequest): GuardedDialect | undefined {
  if (operation !== 'CREATE' && operation !== 'UPDATE') return undefined;
  if (resource.resource !== 'podgroups' || (subResource && subResource !== 'status')) return undefined;
  return guardedDialectOf(resource.group ?? '');
}

/** The write that a review asks about, or nothing when it is not ours to judge. */
export function writeOf(request: AdmissionRequest): Checked<PodGroupWrite | undefined> {
  const dialect = guardedDialect(request);
  if (dialect === undefined) return { ok: true, value: undefined };

  // Judging a missing object as an empty one would make up an edge that nobody asked for.
  const isUpdate = request.operation === 'UPDATE';
  const missing = !request.object ? 'object' : isUpdate && !request.oldObject ? 'oldObject' : undefined;
  if (missing)
    return { ok: false, error: `request.${missing}: expected a PodGroup, as this is ${request.operation}` };

  const after = readPodGroupState(request.object, ['request', 'object']);
  if (!after.ok) return after;
  const before = readPodGroupState(isUpdate ? request.oldObject : undefined, ['request', 'oldObject']);
  if (!before.ok) return before;

  const fieldManager = request.options?.fieldManager ?? undefined;
  const subresource = request.subResource ? 'status' : undefined;
  const write: PodGroupWrite = {
    dialect,
    namespace: request.namespace || (metadataText(request.object, 'namespace') ?? ''),
    name: request.name || (metadataText(request.object, 'name') ?? '(unnamed)'),
    username: request.userInfo.username ?? '',
    userGroups: request.userInfo.groups ?? [],
    fieldManager,
    isFromManifest: isFromManifest(request.object, { isCreate: !isUpdate, subresource, fieldManager }),
    subresource,
    before: before.value,
    after: after.value,
  };
  return { ok: true, value: write };
}
