import { metadataOf } from '../common/object-meta.ts';
import { isRecord } from '../common/shape.ts';
import type { Phase } from './phase.ts';
import type { DialectName, RuleId, ShownWord, WriterKind } from './vocabulary.ts';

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

/** A label or an annotation. */
export interface MetadataKey {
  readonly in: 'labels' | 'annotations';
  readonly key: string;
}

/** Everything that differs between the PodGroup APIs. Code reads these fields and never a dialect's name. */
export interface Dialect {
  readonly name: DialectName;
  readonly apiGroup: string;
  readonly version: string;
  /** Whether a write to `podgroups` itself can change status, as it can on a CRD without the subresource. */
  readonly statusOnMainResource: boolean;
  /** Whether `crd-patch` can add `reason`, `message` and `conditions` to the CRD. */
  readonly canExtendStatus: boolean;
  /** Whether the stock CRD has `status.conditions`, which we then share with the scheduler. */
  readonly hasStockConditions: boolean;
  /** Whether the mutator writes 0 for a counter that the controller leaves out. */
  readonly needsZeroCounters: boolean;
  /** Whether `observe --repair` may move a PodGroup with no live pod to the waiting phase. */
  readonly canRepair: boolean;
  /** Whether `kubectl get` shows more than name and age with the stock CRD. */
  readonly hasPrinterColumns: boolean;
  /** Where a pod names its PodGroup. The first key found counts. */
  readonly membership: readonly MetadataKey[];
  /** For a scheduler that lets pods declare a gang with no PodGroup. */
  readonly podDeclaredGangs?: {
    /** Where a pod gives the gang's `minMember`. The first key found counts. */
    readonly minMember: readonly MetadataKey[];
    /** A pod with this key needs a PodGroup all the same. */
    readonly unless: MetadataKey;
  };
  /** The annotation that lists gangs which are only placed together, as JSON: `["namespace/name"]`. */
  readonly partnersAnnotation?: string;
  /** Where a pod names its task, for `minTaskMember`. The first key found counts. */
  readonly taskKeys: readonly MetadataKey[];
  /** Whether a PodGroup may have a `subGroupPolicy`, which selects pods by their labels. */
  readonly hasSubGroups: boolean;
  /** Whether its controller does not see pods end, and so leaves a finished PodGroup in Running. */
  readonly missesEndedPods?: boolean;
  /** For a scheduler whose PodGroups wait in Queue objects. */
  readonly queues?: {
    readonly defaultName: string;
    /** The scheduler's own gate. It reserves quota for pods under this one, and under no other. */
    readonly ownSchedulingGate: string;
  };
  readonly phases: readonly Phase[];
  /** The move by which a queue admits a job. No job starts without it, so a scheduler is never denied it. */
  readonly enqueueEdge?: Edge;
  /** The phases in which its queue has set quota aside for the PodGroup. */
  readonly quotaPhases: readonly string[];
  readonly closedEdges: readonly Edge[];
  readonly stepsBack: readonly Edge[];
  readonly counterNeeds: readonly CounterNeed[];
  /** The first match is the reason. */
  readonly shownReasons: readonly ShownReasonRule[];
  readonly warnOnly: readonly WarnOnlyCase[];
}

/** The dialect's PodGroups, as API paths name them. */
export function podGroupsOf({ apiGroup, version }: Dialect) {
  return { apiGroup, version, plural: 'podgroups' };
}

/** The dialect's Queues, as API paths name them. Undefined when it has none. */
export function queuesOf({ apiGroup, version, queues }: Dialect) {
  return queues && { apiGroup, version, plural: 'queues' };
}

/** The value of the first of `keys` that an object has. */
export function metadataValue(object: unknown, keys: readonly MetadataKey[]): string | undefined {
  const metadata = metadataOf(object);
  for (const { in: field, key } of keys) {
    const value = isRecord(metadata[field]) ? metadata[field][key] : undefined;
    if (typeof value === 'string' && value !== '') return value;
  }
  return undefined;
}
