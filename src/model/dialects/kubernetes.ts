// Kubernetes' own PodGroup, from 1.36. It has no phase, no counters and no queue.
import * as z from 'zod';
import { checkShape, isRecord } from '../../common/shape.ts';
import { conditionOf, refusalIn, transitionTime } from '../conditions.ts';
import type { Dialect } from '../dialect.ts';
import { NO_POD_GROUP } from '../state.ts';

const podGroupSchema = z.object({
  // A `basic` policy has no minimum.
  spec: z
    .object({ schedulingPolicy: z.object({ gang: z.object({ minCount: z.int() }).nullish() }).nullish() })
    .nullish(),
  status: z.object({ conditions: z.array(z.record(z.string(), z.unknown())).nullish() }).nullish(),
});

export const kubernetes: Dialect = {
  name: 'kubernetes',
  apiGroup: 'scheduling.k8s.io',
  version: 'v1beta1',
  otherVersions: ['v1alpha3', 'v1alpha2'],
  schedulerName: /^default-scheduler$/,
  ignoresEndedPods: true,

  membership: [],
  groupOf(pod) {
    const group = isRecord(pod) && isRecord(pod.spec) ? pod.spec.schedulingGroup : undefined;
    return isRecord(group) && typeof group.podGroupName === 'string' ? group.podGroupName : undefined;
  },

  read(object) {
    const checked = checkShape(podGroupSchema, object);
    if (!checked.ok) return checked;
    const { spec, status } = checked.value;
    const conditions = status?.conditions ?? [];
    const scheduled =
      conditionOf(conditions, 'PodGroupInitiallyScheduled') ?? conditionOf(conditions, 'PodGroupScheduled');
    const value = {
      state: { ...NO_POD_GROUP, minMember: spec?.schedulingPolicy?.gang?.minCount ?? 0 },
      // True says only that it was placed once. It stays so when the gang dies.
      placedAt: scheduled?.status === 'True' ? transitionTime(scheduled) : undefined,
      refusal: refusalIn(scheduled, 'False'),
    };
    return { ok: true, value };
  },
};
