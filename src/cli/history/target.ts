// `history NAME`: a record has only one owner and one pod of its gang, so the cluster is asked for the rest.
import { Cache } from '../../cache/cache.ts';
import { chosenGangs } from '../../cache/find.ts';
import { listGangs } from '../../cache/list.ts';
import { InputError } from '../../common/errors.ts';
import { quoted } from '../../common/printable.ts';
import type { HistoryFilter } from '../../history/filter.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { dialectsFor } from '../../model/dialects/index.ts';
import { isOwnName, type Target } from '../../model/target.ts';
import type { DialectName } from '../../model/vocabulary.ts';
import type { Answer } from './answer.ts';

/** The filter for the gangs that have this name now. A reader of the history need not be allowed to see those. */
export async function resolveTarget(
  cluster: Cluster,
  target: Target,
  namespace?: string,
  dialect?: DialectName,
): Promise<HistoryFilter> {
  const cache = new Cache();
  const request = { dialects: dialectsFor(dialect), namespace, targets: [target] };
  await listGangs(cluster, cache, request).catch((error) => {
    if (!(error instanceof InputError)) throw error;
  });
  return { target, keys: chosenGangs(cache, request).map(({ key }) => key) };
}

/** A PodGroup's own name wins over an owner's. A name that nothing has is an error, and no quiet night. */
export function forTarget(answer: Answer, { target, keys = [], namespace }: HistoryFilter): Answer {
  if (target === undefined) return answer;
  if (!answer.isKnown && keys.length === 0) {
    const where = namespace === undefined ? '' : ` in namespace ${quoted(namespace)}`;
    const problem = `no record or PodGroup has the name, owner or pod ${quoted(target.text, 320)}${where}`;
    throw new InputError([...answer.errors, `${problem}. ${answer.coverage}`].join('\n'));
  }
  const isOwn = (entry: { name: string }) => isOwnName(target, entry);
  const names = keys.map((key) => ({ name: key.slice(key.lastIndexOf('/') + 1) }));
  if (![names, answer.disruptions, answer.otherRecords].some((entries) => entries.some(isOwn))) return answer;
  return {
    ...answer,
    disruptions: answer.disruptions.filter(isOwn),
    otherRecords: answer.otherRecords.filter(isOwn),
  };
}
