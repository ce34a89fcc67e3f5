// Everything that the tracker says about a gang. A record is complete: its consumer never reads the gang.
import type { Cause } from '../gang/causes/cause.ts';
import type { FindingType } from '../gang/findings.ts';
import type { DeletedSuccesses } from '../gang/gang.ts';
import type { Resources } from '../model/resources.ts';
import type { DialectName, RuleId } from '../model/vocabulary.ts';

export interface GangInfo {
  readonly dialect: DialectName;
  readonly namespace: string;
  readonly name: string;
  /** Of its PodGroup object. */
  readonly uid: string | undefined;
  readonly queue?: string;
  /** As "Kind/name". */
  readonly owner?: string;
  readonly ownerUid?: string;
  readonly labels?: Readonly<Record<string, string>>;
}

/** A gang that had run lost its quorum before its work was done. */
export interface Disruption {
  /** The same for every observer. */
  readonly id: string;
  readonly at: number;
  /** As it was then. */
  readonly gang: GangInfo;
  readonly cause: Cause;
  /** Whether later evidence has changed the cause since it was first reported. */
  readonly isRevised?: boolean;
  /** What the gang requested at its last quorum, of the resources that are accounted for. */
  readonly requests: Resources;
  /** The last moment at which it is known to have been down, and how much of the time before that nobody saw. */
  readonly downUntil: number;
  readonly unseenMs: number;
  /** When the gang last stepped back or restarted. */
  readonly setbacks: readonly number[];
}

export interface End {
  readonly at: number;
  readonly isRecovered: boolean;
  /** Whether the gang may have stayed down after `at`, unseen. */
  readonly isLowerBound?: boolean;
}

/** A stored change of phase, with its cause. */
interface TransitionFields {
  /** The same for every observer. */
  readonly id: string;
  readonly at: number;
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly cause: Cause;
  /** A failure, or a step back other than the clean-up after a success. */
  readonly isWarning: boolean;
  /** Whether the cause is that of a disruption which goes on. */
  readonly isDisruption: boolean;
  readonly seenInRelist: boolean;
  /** The rule that forbids this change, if one does. */
  readonly brokenRule: RuleId | undefined;
  /** The time spent in `from`, if we saw the PodGroup enter it. */
  readonly phaseDurationMs: number | undefined;
  /** The time from creation, if we saw that and the PodGroup now runs for the first time. */
  readonly startDurationMs: number | undefined;
}

/** A finding has been true for the whole grace period. */
interface FindingFields {
  /** The same for every observer. */
  readonly id: string;
  readonly at: number;
  readonly finding: { readonly type: FindingType; readonly message: string };
  /** It was due before this observer started, so an earlier one has probably announced it. */
  readonly existedAtStartup: boolean;
  /** When the gang was last found to have a live member, if it ever was. */
  readonly lastLiveAt: number | undefined;
  /** Whether a member has succeeded, though its pod may have been cleaned up. */
  readonly hasSuccess: boolean;
}

interface RecordFields {
  transition: TransitionFields;
  disruption: { readonly disruption: Disruption };
  /** One that an earlier observer reported, from the store. */
  recalled: { readonly disruption: Disruption };
  /** A sign that it goes on, for a log that may never get its end. */
  'still-down': { readonly disruption: Disruption };
  /** A disruption has a better cause than `former`. */
  revision: { readonly disruption: Disruption; readonly former: Cause };
  /** A gang has been down for `ms` more. */
  downtime: { readonly disruption: Disruption; readonly ms: number };
  /** The same, once its category is final. */
  categorised: { readonly disruption: Disruption; readonly ms: number; readonly isFirst: boolean };
  /** A disruption has ended, whether or not the quorum is back. */
  recovery: { readonly disruption: Disruption } & End;
  /** A disruption or a step back from the running phase that an operator may have to act on. */
  alarm: { readonly at: number; readonly cause: Cause };
  /** No transition tells this PodGroup's readers of a disruption: its phase stayed, or it replaces the one that was hit. */
  'quorum-lost': { readonly id: string; readonly cause: Cause; readonly isOver: boolean };
  'successes-deleted': { readonly byTask: DeletedSuccesses };
  finding: FindingFields;
  'finding-cleared': { readonly type: FindingType };
  /** A PodGroup was stored in a form that we cannot read. */
  unreadable: { readonly error: string; readonly existedAtStartup: boolean };
}

/** `gang` has the PodGroup of now, which may be a later one than a disruption's own. */
export type RecordOf<Kind extends keyof RecordFields> = {
  readonly kind: Kind;
  readonly gang: GangInfo;
} & RecordFields[Kind];

export type GangRecord = { [Kind in keyof RecordFields]: RecordOf<Kind> }[keyof RecordFields];

export type RecordConsumer = (record: GangRecord) => void;
