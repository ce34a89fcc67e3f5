import { z } from 'zod';
import { SECOND } from '../common/duration.ts';
import { labelsOf, type NamespacedName, namesOf, ownersOf } from '../common/object-meta.ts';
import { type Checked, checkShape, isRecord } from '../common/shape.ts';
import { latest, parseTime } from '../common/time.ts';
import { conditionOf, REGRESSED, refusalIn, transitionTime } from './conditions.ts';
import { type Dialect, isGuarded } from './dialect.ts';
import { ownsPhase } from './managed-fields.ts';
import { readPartners } from './partners.ts';
import type { Refusal } from './queue.ts';
import type { PodGroupRef } from './ref.ts';
import { NO_RESOURCES, type Resources, readMinResources, resourceListSchema } from './resources.ts';
import { NO_POD_GROUP, type PodGroupState, readPodGroupState } from './state.ts';
import { fieldManagerReason, type Reason } from './stated-reason.ts';
import { type SubGroupPolicy, subGroupPoliciesSchema } from './sub-groups.ts';
import type { TaskTree } from './task-tree.ts';

/**
 * What defines a gang. `object` is a PodGroup that the API server holds. `pods` is a gang that its pods
 * declare, and that needs no PodGroup. `missing` is a PodGroup that pods name, and that does not exist.
 */
export type Origin = 'object' | 'pods' | 'missing';

/** A PodGroup as the API server holds it, or as its pods imply it. */
export interface PodGroup extends PodGroupRef {
  readonly origin: Origin;
  readonly uid: string | undefined;
  readonly labels: Readonly<Record<string, string>>;
  readonly state: PodGroupState;
  readonly createdAt: number | undefined;
  /** When the writer of the phase last wrote, or else when the PodGroup was created. */
  readonly writtenAt: number;
  /** The latest time at which the status is known to have changed. Unrelated writes do not move it. */
  readonly changedAt: number;
  /** When its scheduler last placed it as a whole, if it says. */
  readonly placedAt?: number;
  /** It may be old: not every scheduler clears it. */
  readonly refusal?: Refusal;
  /** Whether its status came with its creation, as from a manifest or a backup, and not from its controller. */
  readonly hasInitialStatus: boolean;
  readonly isBeingDeleted: boolean;
  /** What the writer of the phase gave as its field manager. */
  readonly managerReason: Reason | undefined;
  readonly queue: string | undefined;
  /** "Job/train". */
  readonly owner: string | undefined;
  readonly ownerUid: string | undefined;
  /** All of them, for finding it by name. */
  readonly owners: readonly string[];
  /** As it is written. */
  readonly minResources: Readonly<Record<string, string | number>> | undefined;
  /** `minResources` as amounts that compare with pods' requests. */
  readonly minRequests: Resources;
  readonly minTaskMember: Readonly<Record<string, number>>;
  readonly subGroupPolicy: readonly SubGroupPolicy[];
  readonly taskTree?: TaskTree;
  /** What its scheduler says that its pods ask for. */
  readonly statedRequests?: Resources;
  /** The gangs that it is placed together with. It may list itself. */
  readonly partners: readonly NamespacedName[];
}

const text = z.string().nullish();

const managedFieldsSchema = z.object({
  manager: text,
  subresource: text,
  time: text,
  fieldsV1: z.unknown().optional(),
});
type ManagedFields = z.infer<typeof managedFieldsSchema>;

const podGroupSchema = z.object({
  metadata: z.object({
    creationTimestamp: text,
    generation: z.number().nullish(),
    deletionTimestamp: text,
    ownerReferences: z
      .array(z.object({ kind: z.string(), name: z.string(), uid: text, controller: z.boolean().nullish() }))
      .nullish(),
    managedFields: z.array(managedFieldsSchema).nullish(),
  }),
  spec: z
    .object({
      queue: text,
      minResources: resourceListSchema,
      minTaskMember: z.record(z.string(), z.int()).nullish(),
      subGroupPolicy: subGroupPoliciesSchema.nullish(),
    })
    .nullish(),
});

/** A scheduler stamps a condition during its cycle, and writes it at the end. */
const CYCLE_MS = 10 * SECOND;

/**
 * A field manager has one time for all its fields. It is no sign of a new phase when the manager also writes
 * the spec or metadata, or when it refreshed a condition, as Volcano up to 1.8.0 does every minute.
 */
function statusChangedAt({ time, fieldsV1 }: ManagedFields, state: PodGroupState): number | undefined {
  const writtenAt = parseTime(time);
  if (writtenAt === undefined || !isRecord(fieldsV1)) return undefined;
  if ('f:spec' in fieldsV1 || 'f:metadata' in fieldsV1) return undefined;
  const refreshedAt = transitionTime(conditionOf(state.conditions, 'Unschedulable'));
  return refreshedAt !== undefined && writtenAt - refreshedAt <= CYCLE_MS ? undefined : writtenAt;
}

export function readPodGroup(dialect: Dialect, object: unknown): Checked<PodGroup> {
  const rest = checkShape(podGroupSchema, object);
  if (!rest.ok) return rest;
  const state = readPodGroupState(object);
  if (!state.ok) return state;
  const own = dialect.read?.(object);
  if (own?.ok === false) return own;

  const { metadata, spec } = rest.value;
  const phaseWriters = (metadata.managedFields ?? []).filter(ownsPhase);
  const owner =
    metadata.ownerReferences?.find(({ controller }) => controller) ?? metadata.ownerReferences?.[0];
  const createdAt = parseTime(metadata.creationTimestamp);
  const changes = [
    createdAt,
    transitionTime(conditionOf(state.value.conditions, REGRESSED)),
    ...phaseWriters.map((writer) => statusChangedAt(writer, state.value)),
  ];
  const podGroup: PodGroup = {
    dialect,
    ...namesOf(object),
    origin: 'object',
    labels: labelsOf(object),
    state: state.value,
    createdAt,
    writtenAt: latest([createdAt, ...phaseWriters.map(({ time }) => parseTime(time))]) ?? 0,
    changedAt: latest(changes) ?? 0,
    placedAt: transitionTime(conditionOf(state.value.conditions, 'Scheduled')),
    refusal: refusalIn(conditionOf(state.value.conditions, 'Unschedulable'), 'True'),
    // With no subresource, each write of the status raises the generation.
    hasInitialStatus:
      isGuarded(dialect) &&
      dialect.statusOnMainResource &&
      metadata.generation === 1 &&
      !phaseWriters.some(({ subresource }) => subresource),
    isBeingDeleted: Boolean(metadata.deletionTimestamp),
    managerReason: phaseWriters.flatMap(({ manager }) => fieldManagerReason(manager ?? undefined) ?? [])[0],
    queue: spec?.queue || undefined,
    owner: owner && `${owner.kind}/${owner.name}`,
    ownerUid: owner?.uid || undefined,
    owners: ownersOf(object),
    minResources: spec?.minResources ?? undefined,
    minRequests: readMinResources(spec?.minResources),
    minTaskMember: spec?.minTaskMember ?? {},
    subGroupPolicy: spec?.subGroupPolicy ?? [],
    partners: readPartners(dialect, object),
    ...own?.value,
  };
  return { ok: true, value: podGroup };
}

/** What a pod says of a gang that needs no PodGroup. */
export interface DeclaredGang {
  readonly minMember: number;
  readonly partners: readonly NamespacedName[];
}

/** Stands in for a PodGroup that has no object. Without `declared` it is a missing one. */
export function podGroupWithoutObject(
  { dialect, namespace, name }: PodGroupRef,
  declared: DeclaredGang | undefined,
  createdAt: number | undefined,
): PodGroup {
  return {
    dialect,
    namespace,
    name,
    origin: declared === undefined ? 'missing' : 'pods',
    uid: undefined,
    labels: {},
    state: { ...NO_POD_GROUP, minMember: declared?.minMember ?? 0 },
    createdAt,
    writtenAt: createdAt ?? 0,
    changedAt: createdAt ?? 0,
    hasInitialStatus: false,
    isBeingDeleted: false,
    managerReason: undefined,
    queue: undefined,
    owner: undefined,
    ownerUid: undefined,
    owners: [],
    minResources: undefined,
    minRequests: NO_RESOURCES,
    minTaskMember: {},
    subGroupPolicy: [],
    partners: declared?.partners ?? [],
  };
}

/** The queue that the PodGroup waits in, which may be its scheduler's default. */
export function queueNameOf({ queue, dialect }: PodGroup): string | undefined {
  return queue ?? dialect.queues?.defaultName;
}

/** A `minMember` of 0 would call a gang with no pod at all running, or a success. */
export function quorumOf({ minMember }: { readonly minMember: number }): number {
  return Math.max(minMember, 1);
}

/** A text that differs when the gang needs something else to run. */
export function minimumOf({ state, minTaskMember, subGroupPolicy, taskTree, minRequests }: PodGroup): string {
  return JSON.stringify([quorumOf(state), minTaskMember, subGroupPolicy, taskTree, minRequests]);
}
