import type { Labels } from '../common/label-selector.ts';
import type { Checked } from '../common/shape.ts';
import type { Evidence, Gang, SeenEvent } from '../gang/gang.ts';
import type { Member } from '../gang/member.ts';
import { isLive } from '../gang/member.ts';
import type { PodGroup } from '../model/pod-group.ts';
import type { PodGroupRef } from '../model/ref.ts';

/** A PodGroup object, or why it could not be read. Either way it has a name. */
export type StoredPodGroup = Checked<PodGroup> &
  PodGroupRef & {
    readonly uid: string | undefined;
    readonly resourceVersion: string | undefined;
    readonly labels: Labels;
    readonly pickedField: unknown;
  };

/** All that the cache has under one PodGroup's name. Its pods may come before the PodGroup, and outlast it. */
export interface CachedGang {
  readonly key: string;
  readonly ref: PodGroupRef;
  readonly stored: StoredPodGroup | undefined;
  /** What defines the gang now: a PodGroup that can be read, or else the one that its pods imply. */
  readonly podGroup: PodGroup | undefined;
  /** What last defined it. That outlasts its PodGroup, or the pods that declared it. */
  readonly formerPodGroup: PodGroup | undefined;
  readonly members: readonly Member[];
  readonly evidence: Evidence;
  /** Oldest first. */
  readonly events: readonly SeenEvent[];
}

export function currentGang({ podGroup, members, evidence }: CachedGang): Gang | undefined {
  return podGroup && { podGroup, members, evidence };
}

/** For whoever follows a gang to its end: its pods' last changes may come after its PodGroup has gone. */
export function lastKnownGang(cached: CachedGang): Gang | undefined {
  const { podGroup, formerPodGroup, stored, members, evidence } = cached;
  const isAwaited = podGroup?.origin === 'missing' && (formerPodGroup !== undefined || members.some(isLive));
  if (podGroup !== undefined && !isAwaited) return currentGang(cached);
  return (
    formerPodGroup && {
      podGroup: { ...formerPodGroup, isBeingDeleted: stored === undefined },
      members,
      evidence,
    }
  );
}

/** Whether it is there now: as an object, even one that cannot be read, or by what its pods say. */
export function exists({ stored, podGroup }: CachedGang): boolean {
  return (stored ?? podGroup) !== undefined;
}
