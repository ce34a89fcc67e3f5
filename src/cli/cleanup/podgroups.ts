import { z } from 'zod';
import { crdSchema, isAddedField } from '../../admission/crd-extension.ts';
import {
  ADDED_FIELDS,
  type AddedField,
  type StatusCleanup,
  statusCleanup,
} from '../../admission/status-cleanup.ts';
import { hasCode, unlessMissing } from '../../kube/api-error.ts';
import { type Cluster } from '../../kube/cluster.ts';
import { listEach } from '../../kube/list.ts';
import { crdPath, pathOf, resourceName } from '../../kube/paths.ts';
import { type GuardedDialect, podGroupsOf } from '../../model/dialect.ts';
import type { Leftover } from './leftover.ts';

const ATTEMPTS = 10;

const podGroupSchema = z.object({
  metadata: z.object({ namespace: z.string(), name: z.string(), resourceVersion: z.string() }),
  status: z
    .object({
      reason: z.unknown().optional(),
      message: z.unknown().optional(),
      conditions: z.array(z.record(z.string(), z.unknown())).nullish(),
    })
    .default({}),
});

interface Target {
  readonly path: string;
  readonly statusPath: string;
  readonly addedFields: readonly AddedField[];
}

/** Patches only the version that was read, so that no write in between is lost. After a conflict it reads again. */
async function clean(
  cluster: Cluster,
  target: Target,
  read: { resourceVersion: string; cleanup: StatusCleanup },
  attempt = 1,
): Promise<void> {
  const body = { metadata: { resourceVersion: read.resourceVersion }, status: read.cleanup.patch };
  const query = { fieldManager: 'podgroup-guard' };
  try {
    await cluster.call({ method: 'PATCH', path: target.statusPath, query, body }, z.unknown());
  } catch (error) {
    if (!hasCode(error, 409) || attempt === ATTEMPTS) throw error;
    const { metadata, status } = await cluster.call({ path: target.path }, podGroupSchema);
    const cleanup = statusCleanup(status, target.addedFields);
    if (cleanup === undefined) return;
    await clean(cluster, target, { resourceVersion: metadata.resourceVersion, cleanup }, attempt + 1);
  }
}

/** The PodGroups of a dialect, in every namespace, whose status holds something of ours. */
export async function leftoversInPodGroups(cluster: Cluster, dialect: GuardedDialect): Promise<Leftover[]> {
  const resource = podGroupsOf(dialect);
  const crd = await cluster.call({ path: crdPath(resource) }, crdSchema).catch(unlessMissing);
  const version = crd?.spec.versions.find(({ name }) => name === dialect.version);
  if (version === undefined) return [];
  const addedFields = ADDED_FIELDS.filter((field) => isAddedField(version, field));
  const subresource = version.subresources?.status === undefined ? '' : '/status';

  const leftovers: Leftover[] = [];
  await listEach(cluster, { resource }, (object) => {
    const { metadata, status } = podGroupSchema.parse(object);
    const cleanup = statusCleanup(status, addedFields);
    if (cleanup === undefined) return;
    const { namespace, name, resourceVersion } = metadata;
    const path = pathOf(resource, { namespace, name });
    const target = { path, statusPath: path + subresource, addedFields };
    leftovers.push({
      object: `${resourceName(resource)} ${namespace}/${name}`,
      action: `remove ${cleanup.removed.join(', ')}`,
      remove: () => clean(cluster, target, { resourceVersion, cleanup }),
    });
  });
  return leftovers;
}
