// What the tracker remembers of a gang. It is plain data: it survives JSON, and no function here changes it in place.
import type { Assessment } from '../gang/assess.ts';
import type { Cause } from '../gang/causes/cause.ts';
import type { Finding } from '../gang/findings.ts';
import type { DeletedSuccesses, RecordedCause } from '../gang/gang.ts';
import type { Loss } from '../gang/loss.ts';
import type { Stage } from '../gang/stage.ts';
import { type PodGroup, queueNameOf } from '../model/pod-group.ts';
import type { PodGroupState } from '../model/state.ts';
import type { Reason } from '../model/stated-reason.ts';
import type { Policy } from '../policy/policy.ts';
import type { End, GangInfo, GangRecord } from './record.ts';

export interface Settings {
  /** How many milliseconds a finding must be true before it is raised. */
  readonly grace: number;
  /** A gang starts Flapping when it has stepped back or restarted this many times within `flapWindow` milliseconds. */
  readonly flapCount: number;
  readonly flapWindow: number;
  /** The resources that are accounted for. None means the default ones. */
  readonly resource: readonly string[];
  /** After this many milliseconds a disruption ends as not recovered. */
  readonly recoveryTimeout: number;
}

/** The state of the watches behind a gang, while all of them are working. */
export interface SyncState {
  /** When they last all came into sync. */
  readonly since: number;
  /** When the one that has been quiet the longest last heard from the API server. */
  readonly lastSyncAt: number;
}

/** What the tracker is told each time that it looks at a gang. */
export interface Look {
  readonly now: number;
  /** Of the gang as it was last known, even if its PodGroup has gone. Undefined if nothing has ever defined it. */
  readonly assessment: Assessment | undefined;
  /** Of the gang as `status` shows it now. As a rule it is the same. */
  readonly current: Assessment | undefined;
  /** Undefined while a watch is stale. */
  readonly sync: SyncState | undefined;
  readonly policy: Policy;
  readonly settings: Settings;
  /** Up to when an earlier observer saw the cluster, if one has said so. */
  readonly seenUntil?: number;
  /** The observer is stopping, so nothing can wait for more evidence. */
  readonly isLast?: boolean;
}

export type GangLook = Look & { readonly assessment: Assessment };

/** How far a disruption has been reported. */
export interface Report {
  readonly cause: Cause;
  readonly isRevised?: boolean;
  readonly accountedUntil: number;
  /** When it was last said to go on. */
  readonly toldAt: number;
  /** Whether the cause can no longer be revised. */
  readonly isFinal: boolean;
  /** The time down that has been counted under its category. */
  readonly categorisedMs?: number;
  readonly hasAlarmed?: boolean;
  /** The uid of the last PodGroup that has an Event with the cause. */
  readonly eventRecordedFor?: string;
}

/** A gang that ran has lost its quorum. That may still turn out to be the end of its job. */
export interface OpenDisruption {
  /** As it was then. */
  readonly gang: GangInfo;
  readonly at: number;
  /** Later than `at` after a gap in a watch. */
  readonly seenAt: number;
  readonly loss: Loss;
  /** Whether the gang has had a new PodGroup since. */
  readonly isRestarted?: boolean;
  /** Time between two observers in which the gang is not known to have been down. */
  readonly unseenMs?: number;
  /** Whether it has waited for its evidence. */
  readonly isSettled?: boolean;
  /** Undefined until it is known to be a disruption. */
  readonly report?: Report;
  /** Since when the gang has looked ended, if it does. */
  readonly overSince?: number;
  /** Whether it came to look so during a gap in a watch. */
  readonly isOverUnseen?: boolean;
  readonly end?: End;
  /** Whether its end has been reported. It is then kept for late signals, and to explain a step back that arrives late. */
  readonly isClosed?: boolean;
}

/** What is remembered of one PodGroup object's past. */
export interface PhaseHistory {
  readonly uid: string | undefined;
  readonly state: PodGroupState;
  /** When it entered its phase, if we saw that. */
  readonly enteredAt?: number;
  /** When it was created, if we saw that and it has not run yet. */
  readonly waitingSince?: number;
  /** When it last entered the running phase, or else when it was created, as far as we saw. */
  readonly startedAt: number;
  readonly minMemberRaise?: { readonly from: number; readonly at: number };
  readonly wasLastStepBack?: boolean;
  /** Whether the last move of the PodGroup that it replaces was a step back. */
  readonly followsStepBack?: boolean;
}

/** A stored change of phase. */
export interface Transition {
  readonly id: string;
  readonly gang: GangInfo;
  readonly at: number;
  readonly seenAt: number;
  /** The history up to the change. Its `state` is the state before. */
  readonly history: PhaseHistory;
  readonly after: PodGroupState;
  readonly managerReason: Reason | undefined;
  /** By the API server's clock, where the object tells. */
  readonly writtenAt: number | undefined;
  /** Other phases may then lie between the two. */
  readonly seenInRelist: boolean;
}

/** A finding that is true now. It is raised only once it has been true for the grace period. */
export interface TrackedFinding extends Finding {
  readonly graceSince: number;
  /** When the watches had come into sync, as of the last look. */
  readonly syncedSince: number | undefined;
  readonly isRaised: boolean;
}

/** A gang outlives its PodGroup when a new one with the same owner takes that one's place. */
export interface GangState {
  /** Whether it was there before the observer, and the first sync has not ended. */
  readonly existedAtStartup: boolean;
  /** As of the last look. */
  readonly last?: {
    readonly at: number;
    readonly gang: GangInfo;
    readonly exists: boolean;
    readonly minimum: string;
    readonly stage: Stage;
    /** Whether it had succeeded, or successes alone filled its quorum. */
    readonly isDone: boolean;
    readonly runningSince: number | undefined;
    /** Those of its running members, while it is Running. */
    readonly runningGpus: number;
  };
  /** When a look last found a live member, and when one last found that the gang had succeeded until then. */
  readonly lastLiveAt?: number;
  readonly succeededUntil?: number;
  /** Oldest first. Only the last can be without an end. */
  readonly disruptions: readonly OpenDisruption[];
  readonly history?: PhaseHistory;
  /** Those that are still waiting for their evidence, oldest first. */
  readonly pendingTransitions: readonly Transition[];
  /** When it stepped back or restarted, oldest first. */
  readonly setbacks: readonly number[];
  readonly isFlapping?: boolean;
  /** The findings, and the PodGroup that they are about. */
  readonly findings: readonly TrackedFinding[];
  readonly findingsOf?: GangInfo;
  /** What its Events say, so that the observer goes by the same evidence as `status`. */
  readonly recordedCause?: RecordedCause;
  readonly recordedSuccesses?: { readonly byTask: DeletedSuccesses; readonly at: number };
}

export interface Step {
  readonly state: GangState;
  readonly records: readonly GangRecord[];
}

export function newGangState(existedAtStartup: boolean): GangState {
  return { existedAtStartup, disruptions: [], pendingTransitions: [], setbacks: [], findings: [] };
}

export function infoOf(podGroup: PodGroup): GangInfo {
  const { dialect, namespace, name, uid, owner, ownerUid, labels } = podGroup;
  return {
    dialect: dialect.name,
    namespace,
    name,
    uid,
    queue: queueNameOf(podGroup),
    owner,
    ownerUid,
    labels,
  };
}

/** The one for which the gang is down now. */
export function openDisruption({ disruptions }: GangState): OpenDisruption | undefined {
  return disruptions.find(({ end }) => end === undefined);
}

/** Keeps memory bounded for a gang that never stops flapping. */
const MAX_SETBACKS = 100;

export function withSetback(state: GangState, at: number): GangState {
  return { ...state, setbacks: [...state.setbacks, at].slice(-MAX_SETBACKS) };
}
