import { metadataOf } from '../common/object-meta.ts';
import { isRecord } from '../common/shape.ts';
import type { PhaseMachine } from './phase-machine.ts';
import type { Queue } from './queue.ts';
import type { DialectName, GuardedName } from './vocabulary.ts';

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
  readonly taskKeys?: readonly MetadataKey[];
  /** Whether a PodGroup may have a `subGroupPolicy`, which selects pods by their labels. */
  readonly hasSubGroups?: boolean;
  /** Whether its controller does not see pods end, and so leaves a finished PodGroup in Running. */
  readonly missesEndedPods?: boolean;
  /** For a scheduler whose PodGroups wait in Queue objects. */
  readonly queues?: {
    readonly version: string;
    readonly read: (object: unknown) => Omit<Queue, 'name'>;
    readonly defaultName: string;
    /** How it says that there is no room: in the queue, in the cluster, or under the namespace's ResourceQuota. */
    readonly refusals: { readonly queue: RegExp; readonly cluster?: RegExp; readonly namespace?: RegExp };
    /** The scheduler's own gate. It reserves quota for pods under this one, and under no other. */
    readonly ownSchedulingGate: string;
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
export function podGroupsOf({ apiGroup, version }: Dialect) {
  return { apiGroup, version, plural: 'podgroups' };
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
