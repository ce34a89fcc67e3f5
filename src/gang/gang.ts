import type { PodGroup } from '../model/pod-group.ts';
import type { Queue } from '../model/queue.ts';
import type { PodGroupRef } from '../model/ref.ts';
import type { Member } from './member.ts';

/** All that is known of a gang. `assess` says what follows from it. */
export interface Gang {
  readonly podGroup: PodGroup;
  /** The pods that name it, with the deleted ones that are remembered. */
  readonly members: readonly Member[];
  readonly evidence: Evidence;
}

/** A cause that the observer has put in an Event. It outlasts the pod. */
export interface RecordedCause {
  readonly reason: string;
  readonly message: string;
  readonly at: number;
  /** Whether it is that of a disruption, and not only of a step back. */
  readonly isDisruption: boolean;
}

/** How many members succeeded and were deleted, by task. Those with no task are under "". */
export type DeletedSuccesses = Readonly<Record<string, number>>;

/** What is known beyond a PodGroup and its pods. All of it is optional. Nodes come in through `withNode`. */
export interface Evidence {
  /** Every Queue, by name. Undefined when they could not be listed. */
  readonly queues?: ReadonlyMap<string, Queue>;
  /** Unless the gang has recovered since. */
  readonly recordedCause?: RecordedCause;
  /** As the observer recorded them. */
  readonly deletedSuccesses?: DeletedSuccesses;
  /** Looks up a partner gang. It gives undefined where it cannot tell. */
  readonly findGang?: (ref: PodGroupRef) => Gang | 'absent' | undefined;
  /** Looks for a gang of the same name in another namespace. */
  readonly findNamesake?: (ref: PodGroupRef) => PodGroupRef | undefined;
}
