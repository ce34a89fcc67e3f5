import type { PodGroup } from '../model/pod-group.ts';
import type { Queue } from '../model/queue.ts';
import type { PodGroupRef } from '../model/ref.ts';
import type { Resources } from '../model/resources.ts';
import type { Cause } from './causes/cause.ts';
import type { Member } from './member.ts';
import type { Signal } from './signals/signal.ts';

/** All that is known of a gang. `assess` says what follows from it. */
export interface Gang {
  readonly podGroup: PodGroup;
  /** The pods that name it, with the deleted ones that are remembered. */
  readonly members: readonly Member[];
  readonly evidence: Evidence;
}

/** A cause that the observer has put in an Event. It outlasts the pod. */
export interface RecordedCause extends Pick<Cause, 'reason' | 'message' | 'fault'> {
  readonly at: number;
  /** Whether it is that of a disruption, and not only of a step back. */
  readonly isDisruption: boolean;
}

/** How many members succeeded and were deleted, by task. Those with no task are under "". */
export type DeletedSuccesses = Readonly<Record<string, number>>;

/** Its texts are not yet safe to show. */
export interface SeenEvent {
  readonly name: string;
  readonly about: {
    readonly kind: string;
    readonly namespace: string;
    readonly name: string;
    readonly uid?: string;
  };
  readonly type: string | undefined;
  readonly reason: string | undefined;
  readonly message: string;
  readonly annotations: Readonly<Record<string, string>>;
  readonly count: number;
  /** When it first and last happened. */
  readonly firstAt: number | undefined;
  readonly at: number | undefined;
}

export interface NodeRecord {
  readonly isSpot: boolean;
  /** Those that last, and those of the recent past. */
  readonly signals: readonly Signal[];
}

/** What is known beyond a PodGroup and its pods. All of it is optional. */
export interface Evidence {
  /** Every Queue, by name. Undefined when they could not be listed. */
  readonly queues?: ReadonlyMap<string, Queue>;
  /** Those about the PodGroup, and those about any owner in its namespace. Oldest first. */
  readonly events?: readonly SeenEvent[];
  readonly findOwnerEvents?: () => readonly SeenEvent[];
  /** It gives undefined for a node of which nothing is known. */
  readonly findNode?: (name: string) => NodeRecord | undefined;
  /** What the Events of a member's pod say of its node. */
  readonly findPodSignals?: (name: string) => readonly Signal[];
  /** Unless the gang has recovered since. */
  readonly recordedCause?: RecordedCause;
  /** As the observer recorded them. */
  readonly deletedSuccesses?: DeletedSuccesses;
  /** Looks up a partner gang. It gives undefined where it cannot tell. */
  readonly findGang?: (ref: PodGroupRef) => Gang | 'absent' | undefined;
  /** Every gang of its dialect that the reader may see. It gives the same array until one of them changes. */
  readonly findGangs?: () => readonly Gang[];
  /** What all the Ready Nodes offer, if they are all known. */
  readonly findCapacity?: () => Resources | undefined;
  /** Looks for a gang of the same name in another namespace. */
  readonly findNamesake?: (ref: PodGroupRef) => PodGroupRef | undefined;
}
