// KAI's PodGroup, as read from 0.16 to 0.19. Older CRDs have a phase, which nothing writes.
import * as z from 'zod';
import { ownersOf } from '../../common/object-meta.ts';
import { checkShape } from '../../common/shape.ts';
import { parseTime } from '../../common/time.ts';
import { type Dialect, metadataValue } from '../dialect.ts';
import type { Refusal } from '../queue.ts';
import { readLimits, readResources, resourceListSchema } from '../resources.ts';
import { NO_POD_GROUP } from '../state.ts';
import { fewestPods, readTree } from '../task-tree.ts';

const text = z.string().nullish();
const count = z.int().nullish();

const figuresSchema = z.object({
  name: z.string(),
  podGroupRequestedResources: resourceListSchema,
  queueDeservedResources: resourceListSchema,
  queueAllocatedNonPreemptibleResources: resourceListSchema,
  queueResourceLimits: resourceListSchema,
  queueAllocatedResources: resourceListSchema,
});

const conditionSchema = z.object({
  status: text,
  message: text,
  lastTransitionTime: text,
  reasons: z
    .array(z.object({ reason: text, details: z.object({ queueDetails: figuresSchema.nullish() }).nullish() }))
    .nullish(),
});

const podGroupSchema = z.object({
  spec: z
    .object({
      minMember: count,
      minSubGroup: count,
      subGroups: z
        .array(z.object({ name: z.string(), parent: text, minMember: count, minSubGroup: count }))
        .nullish(),
    })
    .nullish(),
  status: z
    .object({
      schedulingConditions: z.array(conditionSchema).nullish(),
      resourcesStatus: z.object({ requested: resourceListSchema }).nullish(),
    })
    .nullish(),
});

const queueSchema = z.object({
  spec: z.object({ parentQueue: text }).nullish(),
  status: z.object({ childQueues: z.array(z.string()).nullish() }).nullish(),
});

const annotation = (object: unknown, key: string) => metadataValue(object, [{ in: 'annotations', key }]);

/** Work that may not be preempted has to fit the queue's quota, and any other its limit. */
function refusalOf({ message, lastTransitionTime, reasons }: z.infer<typeof conditionSchema>): Refusal {
  const { reason, details } = reasons?.find((each) => each.details?.queueDetails) ?? {};
  const queue = details?.queueDetails ?? undefined;
  const isOverQuota = reason === 'NonPreemptibleOverQuota';
  const figures = queue && {
    queue: queue.name,
    needed: readResources(queue.podGroupRequestedResources),
    used: readResources(
      isOverQuota ? queue.queueAllocatedNonPreemptibleResources : queue.queueAllocatedResources,
    ),
    limits: readLimits(isOverQuota ? queue.queueDeservedResources : queue.queueResourceLimits),
    note: isOverQuota ? '; that is its quota for non-preemptible work' : undefined,
  };
  return { message: message ?? '', at: parseTime(lastTransitionTime), figures };
}

/** The annotation is a few lines of YAML. */
function topOwnerOf(object: unknown): string[] {
  const described = annotation(object, 'kai.scheduler/top-owner-metadata') ?? '';
  const [kind, name] = [/^kind: "?([\w.-]+)/m, /^name: "?([\w.-]+)/m].map(
    (field) => field.exec(described)?.[1],
  );
  return kind && name ? [`${kind}/${name}`] : [];
}

export const kai: Dialect = {
  name: 'kai',
  apiGroup: 'scheduling.run.ai',
  version: 'v2alpha2',
  schedulerName: /kai|runai/,
  ignoresEndedPods: true,

  membership: [{ in: 'annotations', key: 'pod-group-name' }],
  taskKeys: [{ in: 'labels', key: 'kai.scheduler/subgroup-name' }],
  gpuShareOf(pod) {
    const share =
      Number(annotation(pod, 'gpu-fraction')) * Number(annotation(pod, 'gpu-fraction-num-devices') ?? 1);
    if (Number.isFinite(share) && share > 0) return share;
    return annotation(pod, 'gpu-memory') === undefined ? undefined : 'unsized';
  },

  queues: {
    version: 'v2',
    read(object) {
      const { spec, status } = queueSchema.safeParse(object).data ?? {};
      return { parent: spec?.parentQueue || undefined, children: status?.childQueues ?? undefined };
    },
    refusals: { queue: /NonPreemptibleOverQuota|OverLimit/ },
  },

  read(object) {
    const checked = checkShape(podGroupSchema, object);
    if (!checked.ok) return checked;
    const { spec, status } = checked.value;
    const tree = readTree(spec?.subGroups ?? [], spec?.minSubGroup);
    if (!tree.ok) return tree;
    const condition = status?.schedulingConditions?.findLast(
      (each) => each.status !== 'False' && each.message,
    );
    const value = {
      state: { ...NO_POD_GROUP, minMember: tree.value ? fewestPods(tree.value) : (spec?.minMember ?? 1) },
      taskTree: tree.value,
      placedAt: parseTime(annotation(object, 'kai.scheduler/last-start-timestamp')),
      refusal: condition && refusalOf(condition),
      statedRequests: readResources(status?.resourcesStatus?.requested),
      owners: [...ownersOf(object), ...topOwnerOf(object)],
    };
    return { ok: true, value };
  },
};
