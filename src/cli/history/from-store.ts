import { Cache } from '../../cache/cache.ts';
import { currentGang } from '../../cache/gang.ts';
import { fillFromCluster } from '../../cache/list.ts';
import { InputError } from '../../common/errors.ts';
import { namesOf, namespacedName } from '../../common/object-meta.ts';
import { earliest } from '../../common/time.ts';
import { assess } from '../../gang/assess.ts';
import { CHECKPOINT_LABEL, type Checkpoint, decodeCheckpoint } from '../../history/checkpoint.ts';
import { inOrder } from '../../history/disruptions.ts';
import { type HistoryFilter, isAskedFor, passes } from '../../history/filter.ts';
import { alsoDown, decodeObject, GANG_DISRUPTIONS, type StoredDisruption } from '../../history/object.ts';
import { hasCode } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { listEach } from '../../kube/list.ts';
import { CONFIG_MAPS } from '../../kube/paths.ts';
import { DIALECTS } from '../../model/dialects/index.ts';
import { gangKey } from '../../model/ref.ts';
import { knownDownSince } from '../../tracker/resume.ts';
import { warn } from '../output.ts';
import type { Answer } from './answer.ts';
import { describeReach, describeTime } from './coverage.ts';
import { USUAL_NAMESPACE } from './sources.ts';

const isOpen = ({ recovered }: StoredDisruption) => recovered === undefined;

/** Few users may read it, and `history` does without. */
async function findCheckpoint(cluster: Cluster, namespace?: string): Promise<Checkpoint | undefined> {
  let found: Checkpoint | undefined;
  try {
    await listEach(
      cluster,
      { resource: CONFIG_MAPS, namespace, labelSelector: CHECKPOINT_LABEL },
      (object) => {
        found ??= decodeCheckpoint(object);
      },
    );
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    if (namespace === undefined) return findCheckpoint(cluster, USUAL_NAMESPACE);
  }
  return found;
}

/** An open object is not written again while its gang stays down. Without the checkpoint, the pods have to show that. */
async function untilNow(cluster: Cluster, namespace: string, stored: readonly StoredDisruption[]) {
  const cache = new Cache();
  await fillFromCluster(cluster, cache, { dialects: DIALECTS, namespace }).catch((error) => {
    if (!(error instanceof InputError)) throw error;
  });
  return stored.map((disruption) => {
    const cached = isOpen(disruption) ? cache.gang(gangKey(disruption)) : undefined;
    const gang = cached && currentGang(cached);
    const assessment = gang && assess(gang);
    const since = assessment?.stage === 'Down' ? knownDownSince(assessment, disruption.id) : undefined;
    return since === undefined ? disruption : alsoDown(disruption, since, Date.now());
  });
}

function describeCoverage(
  oldest: number | undefined,
  checkpoint: Checkpoint | undefined,
  since?: number,
): string {
  const from = earliest([oldest, checkpoint?.since]);
  if (from === undefined)
    return 'The store holds no disruption. Only the observer can tell since when it has watched.';
  const reach = describeReach('The store', from, since);
  return checkpoint ? `${reach}\nThe observer has seen up to ${describeTime(checkpoint.seenUntil)}.` : reach;
}

/** Undefined for a cluster with no store. */
export async function historyFromStore(cluster: Cluster, filter: HistoryFilter): Promise<Answer | undefined> {
  const { namespace } = filter;
  // It is read first: a disruption that ends in between must not count up to a later checkpoint.
  const checkpoint = await findCheckpoint(cluster);
  const all: StoredDisruption[] = [];
  const version = await listEach(cluster, { resource: GANG_DISRUPTIONS, namespace }, (object) => {
    const decoded = decodeObject(object);
    if (decoded.ok) all.push(decoded.value);
    else warn(`warning: GangDisruption ${namespacedName(namesOf(object))} is passed over: ${decoded.error}`);
  });
  if (version === undefined) return undefined;

  let stored = all.filter((disruption) => passes(disruption, filter));
  if (checkpoint !== undefined)
    stored = stored.map((each) => (isOpen(each) ? alsoDown(each, 0, checkpoint.countedUntil) : each));
  else if (namespace !== undefined && stored.some(isOpen))
    stored = await untilNow(cluster, namespace, stored);
  const coverage = describeCoverage(earliest(all.map(({ at }) => at)), checkpoint, filter.since);
  return {
    disruptions: inOrder(stored),
    otherRecords: [],
    isKnown: all.some((each) => isAskedFor(each, filter)),
    coverage,
    errors: [],
    checkpoint,
  };
}
