// The calls of a repair: read the PodGroups again, then their pods, and then write.
import { z } from 'zod';
import { metadataText } from '../../common/object-meta.ts';
import { type Member } from '../../gang/member.ts';
import { podGroupsNamedBy } from '../../gang/membership.ts';
import { readMember } from '../../gang/read-member.ts';
import { hasCode, unlessMissing } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { listEach } from '../../kube/list.ts';
import { PODS, pathOf } from '../../kube/paths.ts';
import { type Dialect, type GuardedDialect, podGroupsOf } from '../../model/dialect.ts';
import { dialectNamed } from '../../model/dialects/index.ts';
import { type PodGroup, readPodGroup } from '../../model/pod-group.ts';
import { podGroupKey } from '../../model/ref.ts';
import { REPAIR_FIELD_MANAGER } from '../../model/stated-reason.ts';
import type { GangInfo } from '../../tracker/record.ts';

const MAX_LABEL_VALUE = 63;

export interface CurrentPodGroup {
  readonly podGroup: PodGroup;
  readonly resourceVersion: string | undefined;
}

/** Gives undefined when it is gone, replaced or unreadable. */
export async function readAgain(cluster: Cluster, known: GangInfo): Promise<CurrentPodGroup | undefined> {
  const dialect = dialectNamed(known.dialect);
  const path = pathOf(podGroupsOf(dialect), known);
  const object = await cluster.call({ path }, z.unknown()).catch(unlessMissing);
  const podGroup = readPodGroup(dialect, object);
  if (!podGroup.ok || podGroup.value.uid !== known.uid) return undefined;
  return { podGroup: podGroup.value, resourceVersion: metadataText(object, 'resourceVersion') };
}

/** The one label in which a dialect's pods name their PodGroup. Without one, no selector can find them all. */
export function membershipLabel({ membership }: Dialect): string | undefined {
  const [only, ...others] = membership;
  return only?.in === 'labels' && others.length === 0 ? only.key : undefined;
}

/** Takes PodGroups of one dialect and namespace, and gives their members by key, with one list. */
export async function listMembers(
  cluster: Cluster,
  podGroups: readonly PodGroup[],
): Promise<Map<string, Member[]>> {
  const members = new Map(podGroups.map((podGroup): [string, Member[]] => [podGroupKey(podGroup), []]));
  const [first] = podGroups;
  if (first === undefined) return members;
  const label = membershipLabel(first.dialect);
  // No pod can name a PodGroup whose name is too long for a label, and a selector with it would be refused.
  const names = podGroups.map(({ name }) => name).filter(({ length }) => length <= MAX_LABEL_VALUE);
  if (label !== undefined && names.length === 0) return members;

  const labelSelector = label && `${label} in (${names.join(',')})`;
  await listEach(cluster, { resource: PODS, namespace: first.namespace, labelSelector }, (pod) => {
    for (const ref of podGroupsNamedBy(pod)) members.get(podGroupKey(ref))?.push(readMember(pod));
  });
  return members;
}

/** Fails with a conflict if the PodGroup has been written since it was read. */
export async function writePhase(
  cluster: Cluster,
  dialect: GuardedDialect,
  stored: CurrentPodGroup,
  phase: string,
): Promise<void> {
  const { podGroup, resourceVersion } = stored;
  const path = pathOf(podGroupsOf(dialect), podGroup);
  const body = { metadata: { resourceVersion }, status: { phase, running: 0 } };
  const query = { fieldManager: REPAIR_FIELD_MANAGER };
  const patch = (target: string) => cluster.call({ method: 'PATCH', path: target, query, body }, z.unknown());
  await patch(`${path}/status`).catch((error) => {
    if (hasCode(error, 404) && dialect.statusOnMainResource) return patch(path);
    throw error;
  });
}
