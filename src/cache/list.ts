// Fills a cache with one list of each kind.
import { errorMessage, InputError } from '../common/errors.ts';
import { oneOf } from '../common/words.ts';
import { hasEnded } from '../gang/member.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { byName, listEach, type Selection } from '../kube/list.ts';
import { NODES, PODS, RESOURCE_CLAIMS, resourceName } from '../kube/paths.ts';
import type { Store } from '../kube/reflector.ts';
import { type Dialect, podGroupsOf, queuesOf } from '../model/dialect.ts';
import type { Cache } from './cache.ts';
import type { Coverage } from './coverage.ts';
import { eventSelections } from './events.ts';
import { type Filter, onlyName } from './filter.ts';
import type { CachedGang } from './gang.ts';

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

async function listDialect(cluster: Cluster, cache: Cache, dialect: Dialect, filter: Filter): Promise<void> {
  const name = onlyName(filter);
  const selection = {
    resource: podGroupsOf(dialect),
    namespace: filter.namespace,
    fieldSelector: name && byName(name),
  };
  if (await listInto(cluster, selection, cache.podGroups(dialect)))
    cache.listed.push({ ...filter, dialects: [dialect] });
}

/**
 * Many users may read only the dialect that they use. So a refusal is an error only when none can be read, and no
 * warning when every name that was asked for is found. Gives the warnings.
 */
async function listPodGroups(cluster: Cluster, cache: Cache, filter: Filter): Promise<string[]> {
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
  const found = new Set(cache.keys.map((key) => cache.storedPodGroup(key)?.name));
  return filter.names?.every((name) => found.has(name))
    ? []
    : refusals.map((refusal) => `a dialect is left out: ${refusal}`);
}

/** A PodGroup that was asked for by name may wait for another one. */
async function listPartners(cluster: Cluster, cache: Cache, gangs: readonly CachedGang[], filter: Filter) {
  const partnered = gangs.find(({ podGroup }) => podGroup?.partners.length);
  if (partnered === undefined || filter.names === undefined) return;
  await listDialect(cluster, cache, partnered.ref.dialect, { ...filter, names: undefined });
}

async function listQueues(cluster: Cluster, cache: Cache, gangs: readonly CachedGang[]): Promise<void> {
  const resource = gangs.map(({ ref }) => queuesOf(ref.dialect)).find(Boolean);
  cache.hasQueues = resource !== undefined && (await listInto(cluster, { resource }, cache.queues));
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

/** `drainedNodes` are read even when no gang is on them. */
export async function fillFromCluster(
  cluster: Cluster,
  cache: Cache,
  filter: Filter,
  drainedNodes: readonly string[] = [],
): Promise<Coverage> {
  const coverage: Coverage = { errors: [], warnings: await listPodGroups(cluster, cache, filter) };
  const leaveOut = (what: string) => (error: unknown) => {
    coverage.warnings.push(`${what} are left out: ${errorMessage(error)}`);
  };
  // Few users may read Nodes and Queues, so that is not worth a warning.
  const unlessForbidden = (what: string) => (error: unknown) => {
    if (!hasCode(error, 403)) leaveOut(what)(error);
  };

  await listInto(cluster, { resource: PODS, namespace: filter.namespace }, cache.pods).catch((error) => {
    coverage.podListError = errorMessage(error);
    if (cache.keys.length === 0) unlessForbidden('Pods')(error);
  });
  const gangs = cache.gangs(filter);
  if (gangs.length === 0 && drainedNodes.length === 0) return coverage;
  const { namespace, names } = filter;
  const hasClaims = gangs.some(({ members }) => members.some(({ claims }) => claims));
  await Promise.all([
    listPartners(cluster, cache, gangs, filter).catch(unlessForbidden('Partner gangs')),
    listQueues(cluster, cache, gangs).catch(unlessForbidden('Queues')),
    listNodes(cluster, cache, gangs, drainedNodes).catch(unlessForbidden('Nodes')),
    hasClaims &&
      listInto(cluster, { resource: RESOURCE_CLAIMS, namespace }, cache.claims.store).catch(
        unlessForbidden('ResourceClaims'),
      ),
    ...eventSelections(namespace).map((selection, index) =>
      // Those of the gang itself come first, and are shown with a gang that is asked for by name.
      listInto(cluster, selection, cache.events.newStore()).catch(
        index === 0 && names ? leaveOut('Events') : unlessForbidden('Events'),
      ),
    ),
  ]);
  return coverage;
}
