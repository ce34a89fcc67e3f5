import { metadataOf } from '../common/object-meta.ts';
import type { Checked } from '../common/shape.ts';
import { isRecord } from '../common/shape.ts';
import type { PhaseMachine } from './phase-machine.ts';
import type { Queue, Refusal } from './queue.ts';
import type { Resources } from './resources.ts';
import type { PodGroupState } from './state.ts';
import type { TaskTree } from './task-tree.ts';
import type { DialectName, GuardedName } from './vocabulary.ts';

/** A label or an annotation. */
export interface MetadataKey {
  readonly in: 'labels' | 'annotations';
  readonly key: string;
}

/** The fields of a `PodGroup` that a dialect with no phase has to read in its own way. */
interface OwnFields {
  readonly state: PodGroupState;
  readonly placedAt: number | undefined;
  readonly refusal: Refusal | undefined;
  readonly taskTree?: TaskTree;
  readonly statedRequests?: Resources;
  readonly owners?: readonly string[];
}

/** Everything that differs between the PodGroup APIs. Code reads these fields and never a dialect's name. */
export interface Dialect {
  readonly name: DialectName;
  readonly apiGroup: string;
  readonly version: string;
  /** To try in turn where the cluster does not serve `version`. */
  readonly otherVersions?: readonly string[];
  /** Fits the usual `schedulerName` of its pods. It decides for a pod that names PodGroups of several dialects. */
  readonly schedulerName: RegExp;
  readonly read?: (object: unknown) => Checked<OwnFields>;
  /** Where a pod names its PodGroup. The first key found counts. */
  readonly membership: readonly MetadataKey[];
  /** For a name that is no label or annotation. */
  readonly groupOf?: (pod: unknown) => string | undefined;
  /** The share of GPUs that a pod asks for with no resource. It is `unsized` where that depends on the device. */
  readonly gpuShareOf?: (pod: unknown) => number | 'unsized' | undefined;
  /** Whether its scheduler counts only live pods, and so never places the rest of a gang that is partly done. */
  readonly ignoresEndedPods?: boolean;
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
  readonly taskKeys?: readonly MetadataKey[];
  /** Whether a PodGroup may have a `subGroupPolicy`, which selects pods by their labels. */
  readonly hasSubGroups?: boolean;
  /** Whether its controller does not see pods end, and so leaves a finished PodGroup in Running. */
  readonly missesEndedPods?: boolean;
  /** For a scheduler whose PodGroups wait in Queue objects. */
  readonly queues?: {
    readonly version: string;
    readonly read: (object: unknown) => Omit<Queue, 'name'>;
    readonly defaultName?: string;
    /** How it says that there is no room: in the queue, in the cluster, or under the namespace's ResourceQuota. */
    readonly refusals: { readonly queue: RegExp; readonly cluster?: RegExp; readonly namespace?: RegExp };
    /** The scheduler's own gate. It reserves quota for pods under this one, and under no other. */
    readonly ownSchedulingGate?: string;
  };
  readonly phases?: PhaseMachine['phases'];
}

export interface GuardedDialect extends Omit<Dialect, 'phases'>, PhaseMachine {
  readonly name: GuardedName;
}

export function isGuarded(dialect: Dialect): dialect is GuardedDialect {
  return dialect.phases !== undefined;
}

/** The dialect's PodGroups, as API paths name them. */
export function podGroupsOf({ apiGroup, version, otherVersions }: Dialect) {
  return { apiGroup, version, otherVersions, plural: 'podgroups' };
}

/** The dialect's Queues, as API paths name them. Undefined when it has none. */
export function queuesOf({ apiGroup, queues }: Dialect) {
  return queues && { apiGroup, version: queues.version, plural: 'queues' };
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
