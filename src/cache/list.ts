// Fills a cache with one list of each kind.

import { errorMessage, InputError } from '../common/errors.ts';
import { oneOf } from '../common/words.ts';
import { assess } from '../gang/assess.ts';
import { hasEnded } from '../gang/member.ts';
import { isAdmitted } from '../gang/waiting/scheduler.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { byName, listEach, resolveSelection, type Selection } from '../kube/list.ts';
import { NODES, PODS, RESOURCE_CLAIMS, resourceName } from '../kube/paths.ts';
import type { Store } from '../kube/reflector.ts';
import { type Dialect, podGroupsOf, queuesOf } from '../model/dialect.ts';
import type { Cache } from './cache.ts';
import type { Coverage } from './coverage.ts';
import { eventSelections } from './events.ts';
import { type Filter } from './filter.ts';
import { chosenGangs, findGangs, type Request } from './find.ts';
import type { CachedGang } from './gang.ts';
import { currentGang } from './gang.ts';

/** Up to this many Nodes are read one by one. A list of all of them can take a hundred megabytes. */
const MAX_SINGLE_NODES = 16;

export function noCrdError(cluster: Cluster, { dialects }: Filter): InputError {
  const crds = oneOf(dialects.map((dialect) => resourceName(podGroupsOf(dialect))));
  return new InputError(`${cluster.server} has no PodGroup CRD: expected ${crds}`);
}

/** Gives whether the cluster has the resource. */
async function listInto(cluster: Cluster, selection: Selection, store: Store): Promise<boolean> {
  return (await listEach(cluster, selection, (object) => store.put(object, 'first-list'))) !== undefined;
}

async function listDialect(
  cluster: Cluster,
  cache: Cache,
  dialect: Dialect,
  { namespace, targets }: Request,
): Promise<void> {
  const fallbackName = targets?.length === 1 ? targets[0]?.name : undefined;
  const selection = await resolveSelection(cluster, {
    resource: podGroupsOf(dialect),
    namespace,
    fallbackName,
  });
  const isServed = selection !== undefined && (await listInto(cluster, selection, cache.podGroups(dialect)));
  if (!isServed) cache.absent.add(dialect);
  else cache.listed.push({ dialects: [dialect], namespace, name: selection.fieldSelector && fallbackName });
}

/**
 * Many users may read only the dialect that they use. So a refusal is an error only when none can be read, and no
 * warning when every name that was asked for is found. Gives the warnings.
 */
async function listPodGroups(cluster: Cluster, cache: Cache, filter: Request): Promise<string[]> {
  const refusals: string[] = [];
  const lists = filter.dialects.map((dialect) =>
    listDialect(cluster, cache, dialect, filter).catch((error) => {
      if (!hasCode(error, 403)) throw error;
      refusals.push(error.message);
    }),
  );
  await Promise.all(lists);
  refusals.sort();
  if (cache.listed.length === 0)
    throw refusals.length > 0 ? new InputError(refusals.join('\n')) : noCrdError(cluster, filter);
  if (refusals.length === 0) return [];
  const known = cache.known(filter);
  return filter.targets?.every((target) => findGangs(known, target).length > 0)
    ? []
    : refusals.map((refusal) => `a dialect is left out: ${refusal}`);
}

/** A gang that its queue holds back needs the queue's other gangs, and the Nodes if the queue has no limit of its own. */
async function listQueues(
  cluster: Cluster,
  cache: Cache,
  gangs: readonly CachedGang[],
  { namespace }: Filter,
): Promise<void> {
  const causes = (dialect: Dialect) =>
    gangs.flatMap(({ key, ref }) => {
      const cached = ref.dialect === dialect ? cache.gang(key) : undefined;
      const gang = cached && currentGang(cached);
      const asksForQuota =
        gang && !isAdmitted(gang.podGroup) && Object.keys(gang.podGroup.minRequests).length > 0;
      return (asksForQuota && assess(gang).cause) || [];
    });
  for (const dialect of new Set(gangs.map(({ ref }) => ref.dialect))) {
    const resource = queuesOf(dialect);
    if (resource === undefined) continue;
    const queues = cache.queues(dialect);
    queues.isComplete = await listInto(cluster, { resource }, queues.store);
    if (namespace !== undefined && causes(dialect).length > 0)
      await listInto(cluster, { resource: podGroupsOf(dialect) }, cache.podGroups(dialect));
    if (causes(dialect).some(({ reason, quota }) => reason === 'ClusterFull' || quota?.limit === null))
      cache.nodes.isComplete = await listInto(cluster, { resource: NODES }, cache.nodes.store);
  }
}

async function listNodes(
  cluster: Cluster,
  cache: Cache,
  gangs: readonly CachedGang[],
  more: readonly string[],
): Promise<void> {
  const members = gangs
    .flatMap((gang) => gang.members)
    .filter((member) => !hasEnded(member) || member.termination);
  const names = [...new Set([...more, ...members.flatMap(({ node }) => node ?? [])])];
  const selectors = names.length > MAX_SINGLE_NODES ? [undefined] : names.map((name) => byName(name));
  await Promise.all(
    selectors.map((fieldSelector) =>
      listInto(cluster, { resource: NODES, fieldSelector }, cache.nodes.store),
    ),
  );
}

/** PodGroups and pods, with no further evidence. */
export async function listGangs(cluster: Cluster, cache: Cache, request: Request): Promise<Coverage> {
  const coverage: Coverage = { errors: [], warnings: await listPodGroups(cluster, cache, request) };
  await listInto(cluster, { resource: PODS, namespace: request.namespace }, cache.pods).catch((error) => {
    coverage.podListError = errorMessage(error);
    if (cache.keys.length === 0 && !hasCode(error, 403))
      coverage.warnings.push(`Pods are left out: ${coverage.podListError}`);
  });
  return coverage;
}

/** `drainedNodes` are read even when no gang is on them. */
export async function fillFromCluster(
  cluster: Cluster,
  cache: Cache,
  filter: Request,
  drainedNodes: readonly string[] = [],
): Promise<Coverage> {
  const coverage = await listGangs(cluster, cache, filter);
  const leaveOut = (what: string) => (error: unknown) => {
    coverage.warnings.push(`${what} are left out: ${errorMessage(error)}`);
  };
  // Few users may read Nodes and Queues, so that is not worth a warning.
  const unlessForbidden = (what: string) => (error: unknown) => {
    if (!hasCode(error, 403)) leaveOut(what)(error);
  };

  const { namespace, targets } = filter;
  const gangs = chosenGangs(cache, filter);
  if (gangs.length === 0 && drainedNodes.length === 0) return coverage;
  const hasClaims = gangs.some(({ members }) => members.some(({ claims }) => claims));
  await Promise.all([
    listNodes(cluster, cache, gangs, drainedNodes).catch(unlessForbidden('Nodes')),
    hasClaims &&
      listInto(cluster, { resource: RESOURCE_CLAIMS, namespace }, cache.claims.store).catch(
        unlessForbidden('ResourceClaims'),
      ),
    ...eventSelections(namespace).map((selection, index) =>
      // Those of the gang itself come first, and are shown with a gang that is asked for by name.
      listInto(cluster, selection, cache.events.newStore()).catch(
        index === 0 && targets ? leaveOut('Events') : unlessForbidden('Events'),
      ),
    ),
  ]);
  await listQueues(cluster, cache, gangs, filter).catch(unlessForbidden('Queues'));
  return coverage;
}
