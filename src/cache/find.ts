// Finds gangs by the names that users know.

import { hasEnded, isGone } from '../gang/member.ts';
import { podGroupWithoutObject } from '../model/pod-group.ts';
import { type GangNames, isOwnerOrPod, isOwnName, type Target } from '../model/target.ts';
import type { Cache } from './cache.ts';
import type { Filter } from './filter.ts';
import { type CachedGang, exists } from './gang.ts';

function namesOfGang({ ref, formerPodGroup, members }: CachedGang): GangNames {
  const owners = new Set([...(formerPodGroup?.owners ?? []), ...members.flatMap(({ owner }) => owner ?? [])]);
  return { name: ref.name, owners: [...owners], pods: members.map(({ name }) => name) };
}

/** A job's controller may delete the PodGroup at the end. The pods that it keeps then stand for the gang. */
function asEnded(gang: CachedGang): CachedGang | undefined {
  const pods = gang.members.filter((member) => !isGone(member));
  if (pods.length === 0 || !pods.every((member) => hasEnded(member) && !member.isDeleted)) return undefined;
  const podGroup = podGroupWithoutObject(gang.ref, undefined, undefined);
  return { ...gang, podGroup };
}

/** A PodGroup's own name wins over an owner's, and a gang that exists over one that has gone. */
export function findGangs(all: readonly CachedGang[], target: Target): CachedGang[] {
  const own = all.filter((gang) => exists(gang) && isOwnName(target, gang.ref));
  if (own.length > 0) return own;
  const related = all.filter((gang) => isOwnerOrPod(target, namesOfGang(gang)));
  return related.some(exists) ? related.filter(exists) : related.flatMap((gang) => asEnded(gang) ?? []);
}

export interface Request extends Filter {
  /** All gangs by default. */
  readonly targets?: readonly Target[];
}

/** In the order of the targets, each once. */
export function chosenGangs(cache: Cache, request: Request): CachedGang[] {
  if (request.targets === undefined) return cache.gangs(request);
  const known = cache.known(request);
  const found = request.targets.flatMap((target) => findGangs(known, target));
  return [...new Map(found.map((gang) => [gang.key, gang])).values()];
}
