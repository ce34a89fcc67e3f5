// What a dialect that has phases says of them. The webhook guards only such a dialect.
import type { RuleId, ShownWord, WriterKind } from './vocabulary.ts';

/** What a phase means, whatever a dialect calls it. Code outside `src/model` asks for a role, never for a name. */
export type Role =
  /** Its pods do not all exist, or its queue has not admitted it. */
  | 'waiting'
  /** Its queue has admitted it, and sets quota aside for it. */
  | 'queued'
  /** Its pods exist, and are being scheduled or started. */
  | 'starting'
  | 'running'
  | 'succeeded'
  | 'failed'
  /** Its pods have ended, and the phase does not say how. */
  | 'ended'
  /** The phase that the dialects themselves call Unknown. */
  | 'unknown';

export interface Phase {
  readonly name: string;
  readonly role: Role;
  /** The reason that is given for a forward move into this phase. It is public, and may be stored. */
  readonly reason: string;
  /** Whether a PodGroup must stay in this phase once it has reached it. */
  readonly isFinal: boolean;
}

/** The reason for a phase that says nothing about the pods, or that the dialect does not have. */
export const STATE_UNKNOWN = 'StateUnknown';

export interface Edge {
  readonly from: string;
  readonly to: string;
}

export type Counter = 'running' | 'succeeded' | 'failed';

/** What the counters must say in the write that enters `phase`. */
export interface CounterNeed {
  readonly phase: string;
  readonly sumOf: readonly Counter[];
  readonly atLeast: 'minMember' | 1;
}

/** A scheduler's step back shows the reason `word` when it matches every other field that is given. */
export interface ShownReasonRule {
  readonly word: ShownWord;
  readonly from?: string;
  readonly to?: string;
  readonly evidence?: 'below-quorum' | 'fresh-unschedulable';
}

/** A case where a denial would do lasting harm, so the rule only warns, even in enforce mode. */
export interface WarnOnlyCase {
  readonly rule: RuleId;
  readonly writers: readonly WriterKind[];
  /** Limits the case to an update that leaves the phase out, which the mutator restores. Writing "" is a choice. */
  readonly onlyIfPhaseOmitted?: true;
  readonly why: string;
}

export interface PhaseMachine {
  readonly phases: readonly Phase[];
  /** The move by which a queue admits a job. No job starts without it, so a scheduler is never denied it. */
  readonly enqueueEdge?: Edge;
  /** The phases in which its queue has set quota aside for the PodGroup. */
  readonly quotaPhases: readonly string[];
  readonly closedEdges: readonly Edge[];
  readonly stepsBack: readonly Edge[];
  /** The moves that the unmodified controller makes when its cache is current. */
  readonly stockEdges: readonly Edge[];
  readonly counterNeeds: readonly CounterNeed[];
  /** The first match is the reason. */
  readonly shownReasons: readonly ShownReasonRule[];
  readonly warnOnly: readonly WarnOnlyCase[];
  /** Whether a write to `podgroups` itself can change status, as it can on a CRD without the subresource. */
  readonly statusOnMainResource: boolean;
  /** Whether `crd-patch` can add `reason`, `message` and `conditions` to the CRD. */
  readonly canExtendStatus: boolean;
  /** Whether the stock CRD has `status.conditions`, which we then share with the scheduler. */
  readonly hasStockConditions: boolean;
  /** Whether `kubectl get` shows more than name and age with the stock CRD. */
  readonly hasPrinterColumns: boolean;
  /** Whether the mutator writes 0 for a counter that the controller leaves out. */
  readonly needsZeroCounters: boolean;
  /** Whether `observe --repair` may move a PodGroup with no live pod to the waiting phase. */
  readonly canRepair: boolean;
}

/** Every move from one of `sources` to one of `targets`. */
export function edges(sources: readonly string[], targets: readonly string[]): Edge[] {
  return sources.flatMap((from) => targets.filter((to) => to !== from).map((to) => ({ from, to })));
}

/** For a CRD with no status subresource. */
export const STATUS_OVERWRITTEN: WarnOnlyCase = {
  rule: 'phase-erased',
  writers: ['scheduler', 'serviceaccount'],
  onlyIfPhaseOmitted: true,
  why: 'only when an update leaves the phase out. The mutator restores it, and a denial makes spark-submit delete its driver',
};
