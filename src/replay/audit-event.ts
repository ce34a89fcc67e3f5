// Reads the events of an API server's audit log (audit.k8s.io/v1) that write a PodGroup.
import { z } from 'zod';
import { metadataOf, metadataText } from '../common/object-meta.ts';
import { type Checked, checkShape, isRecord } from '../common/shape.ts';
import { parseTime } from '../common/time.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import { guardedDialectOf } from '../model/dialects/index.ts';
import { isFromManifest } from '../model/manifest.ts';
import type { PodGroupRef } from '../model/ref.ts';
import { readPodGroupState } from '../model/state.ts';
import type { PodGroupWrite } from '../model/write.ts';

const WRITING_VERBS: ReadonlySet<unknown> = new Set([
  'create',
  'update',
  'patch',
  'delete',
  'deletecollection',
]);
const CREATED = 201;
/** The API server stopped waiting for the write, which may have been stored all the same. */
const TIMED_OUT = 504;

const optionalText = z.string().nullish();
const time = z.string().refine((text) => parseTime(text) !== undefined, 'expected a time');
const userSchema = z.object({ username: optionalText, groups: z.array(z.string()).nullish() });

const eventSchema = z.compile(
  z.object({
    auditID: z.string(),
    requestURI: z.string(),
    verb: z.string(),
    user: userSchema,
    impersonatedUser: userSchema.nullish(),
    objectRef: z.object({
      namespace: optionalText,
      name: optionalText,
      subresource: optionalText,
      resourceVersion: optionalText,
    }),
    responseStatus: z.object({ code: z.int().nullish() }).nullish(),
    requestObject: z.unknown().optional(),
    responseObject: z.unknown().optional(),
    requestReceivedTimestamp: time.nullish(),
    stageTimestamp: time,
    annotations: z.object({ 'audit.k8s.io/truncated': optionalText }).nullish(),
  }),
);

const storedMetadataSchema = z.compile(
  z.object({
    name: z.string(),
    uid: z.string(),
    resourceVersion: z.string().regex(/^\d{1,20}$/, 'expected a whole number in quotes'),
    generation: z.int().nullish(),
  }),
);

type AuditEvent = z.infer<typeof eventSchema>;

/** A request that succeeded. The log has the object as it was stored, and never the one before. */
export interface StoredWrite {
  readonly kind: 'stored';
  readonly uid: string;
  readonly resourceVersion: bigint;
  readonly generation: number | undefined;
  /** The resourceVersion that the request required the old object to have, as every PUT does. */
  readonly basedOn: bigint | undefined;
  readonly isCreate: boolean;
  /** False when the request cannot have changed the phase, as with a patch of the labels. */
  readonly maySetPhase: boolean;
  readonly write: Omit<PodGroupWrite, 'before'>;
}

/** What a request did to one PodGroup. */
export type Effect =
  | StoredWrite
  | { readonly kind: 'deleted'; readonly uid: string }
  /** It may have stored something, and the log does not say what. */
  | { readonly kind: 'no-bodies' | 'truncated' | 'timed-out'; readonly podGroup: PodGroupRef }
  | { readonly kind: 'refused' | 'dry-run' };

export interface AuditRecord {
  readonly auditID: string;
  /** When the request arrived, as the log spells it. */
  readonly time: string;
  /** When it ended, in milliseconds with a fraction. A log is roughly in this order. */
  readonly endedAt: number;
  readonly effect: Effect;
}

export function isAuditEvent(value: unknown): value is Record<string, unknown> {
  if (!isRecord(value)) return false;
  return value.apiVersion === 'audit.k8s.io/v1' || ('auditID' in value && 'stage' in value);
}

/** The dialect of an event that ends a write to a PodGroup. */
function writtenDialect({ stage, verb, objectRef }: Record<string, unknown>): GuardedDialect | undefined {
  if (stage !== 'ResponseComplete' || !WRITING_VERBS.has(verb) || !isRecord(objectRef)) return undefined;
  const { resource, subresource, apiGroup } = objectRef;
  if (resource !== 'podgroups' || (subresource && subresource !== 'status')) return undefined;
  return typeof apiGroup === 'string' ? guardedDialectOf(apiGroup) : undefined;
}

/** `Date.parse` drops the microseconds, which tell a write from the no-op that follows it. */
function withMicroseconds(timestamp: string): number {
  const [, microseconds = '0'] = /\.\d{3}(\d+)/.exec(timestamp) ?? [];
  return Date.parse(timestamp) + Number(`0.${microseconds}`);
}

/** Whether a JSON patch or a merge patch names the phase, or all of status. */
function patchesPhase(patch: unknown): boolean {
  if (Array.isArray(patch)) {
    const isPhase = (path: unknown) => path === '' || path === '/status' || path === '/status/phase';
    return patch.some((step) => isRecord(step) && (isPhase(step.path) || isPhase(step.from)));
  }
  // A server-side apply, which has a kind, also removes the fields that it leaves out.
  if (!isRecord(patch) || 'kind' in patch) return true;
  return patch.status === null || (isRecord(patch.status) && 'phase' in patch.status);
}

function maySetPhase({ verb, objectRef, requestObject }: AuditEvent, dialect: GuardedDialect): boolean {
  if (verb.startsWith('delete')) return false;
  if (!objectRef.subresource && !dialect.statusOnMainResource) return false;
  return verb !== 'patch' || patchesPhase(requestObject);
}

function requiredVersion({ objectRef, requestObject }: AuditEvent): bigint | undefined {
  const version = metadataText(requestObject, 'resourceVersion') ?? objectRef.resourceVersion ?? '';
  return /^\d{1,20}$/.test(version) ? BigInt(version) : undefined;
}

/** An object with finalizers outlives its DELETE, until a later write removes the last of them. */
function isGoneAfter({ verb }: AuditEvent, object: unknown): boolean {
  const { finalizers, deletionTimestamp } = metadataOf(object);
  const hasFinalizers = Array.isArray(finalizers) && finalizers.length > 0;
  return !hasFinalizers && (verb.startsWith('delete') || Boolean(deletionTimestamp));
}

interface PodGroupRequest {
  readonly event: AuditEvent;
  readonly dialect: GuardedDialect;
  readonly query: URLSearchParams;
}

function effectsOnObject({ event, dialect, query }: PodGroupRequest, object: unknown): Checked<Effect[]> {
  const metadata = checkShape(storedMetadataSchema, metadataOf(object), ['responseObject', 'metadata']);
  if (!metadata.ok) return metadata;
  const after = readPodGroupState(object, ['responseObject']);
  if (!after.ok) return after;

  const { name, uid, resourceVersion, generation } = metadata.value;
  const user = event.impersonatedUser ?? event.user;
  const isCreate = event.verb === 'create' || event.responseStatus?.code === CREATED;
  const fieldManager = query.get('fieldManager') ?? undefined;
  const subresource = event.objectRef.subresource ? 'status' : undefined;
  const stored: StoredWrite = {
    kind: 'stored',
    uid,
    resourceVersion: BigInt(resourceVersion),
    generation: generation ?? undefined,
    basedOn: requiredVersion(event),
    isCreate,
    maySetPhase: maySetPhase(event, dialect),
    write: {
      dialect,
      namespace: metadataText(object, 'namespace') ?? event.objectRef.namespace ?? '',
      name,
      username: user.username ?? '',
      userGroups: user.groups ?? [],
      fieldManager,
      isFromManifest: isFromManifest(object, { isCreate, subresource, fieldManager }),
      subresource,
      after: after.value,
    },
  };
  return { ok: true, value: isGoneAfter(event, object) ? [stored, { kind: 'deleted', uid }] : [stored] };
}

/** The effect of a request that has no stored object in its response. */
function effectWithoutObject({ event, dialect, query }: PodGroupRequest): Effect | undefined {
  const { objectRef, requestObject, responseObject, responseStatus, annotations } = event;
  const code = responseStatus?.code ?? 200;
  const podGroup = { dialect, namespace: objectRef.namespace ?? '', name: objectRef.name ?? '' };
  // A DELETE has its options in the body.
  const options = isRecord(requestObject) && event.verb.startsWith('delete') ? requestObject : {};
  if (query.has('dryRun') || (Array.isArray(options.dryRun) && options.dryRun.length > 0)) {
    return { kind: 'dry-run' };
  }
  if (code === TIMED_OUT) return { kind: 'timed-out', podGroup };
  if (code >= 300) return { kind: 'refused' };
  if (!isRecord(responseObject)) {
    return { kind: annotations?.['audit.k8s.io/truncated'] ? 'truncated' : 'no-bodies', podGroup };
  }
  if (responseObject.kind !== 'Status') return undefined;
  if (responseObject.status === 'Failure') return { kind: 'refused' };
  const uid = isRecord(responseObject.details) ? responseObject.details.uid : undefined;
  return { kind: 'deleted', uid: typeof uid === 'string' ? uid : '' };
}

function effectsOf(request: PodGroupRequest): Checked<Effect[]> {
  const effect = effectWithoutObject(request);
  if (effect !== undefined) return { ok: true, value: [effect] };

  const { verb, responseObject } = request.event;
  const items = isRecord(responseObject) && Array.isArray(responseObject.items) ? responseObject.items : [];
  const effects: Effect[] = [];
  for (const object of verb === 'deletecollection' ? items : [responseObject]) {
    const onObject = effectsOnObject(request, object);
    if (!onObject.ok) return onObject;
    effects.push(...onObject.value);
  }
  return { ok: true, value: effects };
}

/** What an event says about PodGroups: nothing for another resource, a read, or an earlier stage of a request. */
export function decodeAuditEvent(value: Record<string, unknown>): Checked<AuditRecord[]> {
  const dialect = writtenDialect(value);
  if (dialect === undefined) return { ok: true, value: [] };
  const checked = checkShape(eventSchema, value);
  if (!checked.ok) return { ok: false, error: `not an audit event: ${checked.error}` };

  const event = checked.value;
  const query = new URLSearchParams(/\?.*/s.exec(event.requestURI)?.[0]);
  const effects = effectsOf({ event, dialect, query });
  if (!effects.ok) return effects;
  const shared = {
    auditID: event.auditID,
    time: event.requestReceivedTimestamp ?? event.stageTimestamp,
    endedAt: withMicroseconds(event.stageTimestamp),
  };
  return { ok: true, value: effects.value.map((effect) => ({ ...shared, effect })) };
}
