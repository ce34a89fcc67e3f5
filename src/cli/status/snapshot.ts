import type { Labels } from '../../common/label-selector.ts';
import { metadataOf, namesOf } from '../../common/object-meta.ts';
import { type Checked, isRecord } from '../../common/shape.ts';
import { type Member, podGroupKeysOf, readMember } from '../../diagnosis/member.ts';
import { type Node, readNode } from '../../diagnosis/node.ts';
import type { Dialect } from '../../model/dialect.ts';
import { type PodGroup, readPodGroup } from '../../model/pod-group.ts';
import { type Queue, readQueue } from '../../model/queue.ts';
import { type PodGroupRef, podGroupKey } from '../../model/ref.ts';
import { isCauseOrRecovery, type PodGroupEvent, readEvent } from './events.ts';
import type { JsonPath } from './json-path.ts';

/** A choice of PodGroups. `undefined` matches any. */
export interface Filter {
  readonly dialects: readonly Dialect[];
  readonly namespace: string | undefined;
  readonly names: readonly string[] | undefined;
}

export function isMatch({ dialects, namespace, names }: Filter, ref: PodGroupRef): boolean {
  return (
    dialects.includes(ref.dialect) &&
    (namespace ?? ref.namespace) === ref.namespace &&
    (names?.includes(ref.name) ?? true)
  );
}

/** A PodGroup, or why it could not be read. Either way it has a name. */
export type ListedPodGroup = Checked<PodGroup> &
  PodGroupRef & {
    readonly uid: string | undefined;
    readonly labels: Labels;
    /** The value at the snapshot's `sortPath`. */
    readonly sortField?: unknown;
  };

/** The state of a cluster at one moment, live or saved. An object that is added twice keeps its last copy. */
export interface Snapshot {
  /** By PodGroup key. */
  readonly podGroups: Map<string, ListedPodGroup>;
  /** The lists that `podGroups` holds in full. Only within those is an absent PodGroup known not to exist. */
  listed: Filter[];
  /** By uid, each with the keys of its PodGroups. */
  readonly pods: Map<string, { readonly podGroupKeys: readonly string[]; readonly member: Member }>;
  /** By name. */
  readonly nodes: Map<string, Node>;
  /** The nodes that any pod is on, in a gang or not. */
  readonly nodesOfPods: Set<string>;
  /** By name. Undefined when they were not read. */
  queues?: Map<string, Queue>;
  /** By uid. */
  readonly events: Map<string, PodGroupEvent>;
  /** What is missing or unreadable. Any of these makes the exit code 2. */
  readonly errors: string[];
  readonly warnings: string[];
  /** Why pods could not be listed. No PodGroup can be judged then. */
  podListError?: string;
  isDumpWithoutPods?: boolean;
  /** The field of `--sort-by`. It is picked as each PodGroup is added, because the whole object is not kept. */
  readonly sortPath: JsonPath | undefined;
}

export function emptySnapshot(sortPath?: JsonPath): Snapshot {
  return {
    sortPath,
    podGroups: new Map(),
    listed: [],
    pods: new Map(),
    nodes: new Map(),
    nodesOfPods: new Set(),
    events: new Map(),
    errors: [],
    warnings: [],
  };
}

export function addPodGroup(snapshot: Snapshot, dialect: Dialect, object: unknown): void {
  const { labels } = metadataOf(object);
  const podGroup = {
    dialect,
    ...namesOf(object),
    ...readPodGroup(dialect, object),
    labels: isRecord(labels) ? labels : {},
    sortField: snapshot.sortPath?.(object),
  };
  snapshot.podGroups.set(podGroupKey(podGroup), podGroup);
}

export function addPod(snapshot: Snapshot, pod: unknown): void {
  const { namespace, name, uid = `${namespace}/${name}` } = namesOf(pod);
  const node = isRecord(pod) && isRecord(pod.spec) ? pod.spec.nodeName : undefined;
  if (typeof node === 'string') snapshot.nodesOfPods.add(node);
  const podGroupKeys = podGroupKeysOf(pod);
  if (podGroupKeys.length === 0) snapshot.pods.delete(uid);
  else snapshot.pods.set(uid, { podGroupKeys, member: readMember(pod) });
}

export function addNode(snapshot: Snapshot, object: unknown): void {
  const node = readNode(object);
  snapshot.nodes.set(node.name, node);
}

/** Only the Events of PodGroups in `shownNames` are shown. Of the others, it keeps those that causes come from. */
export function addEvent(snapshot: Snapshot, object: unknown, shownNames: readonly string[] | 'all'): void {
  const event = readEvent(object);
  if (event === undefined) return;
  const isShown = shownNames === 'all' || shownNames.includes(event.involvedObject.name ?? '');
  if (isShown || isCauseOrRecovery(event))
    snapshot.events.set(namesOf(object).uid ?? `#${snapshot.events.size}`, event);
}

export function addQueue(queues: Map<string, Queue>, object: unknown): void {
  const queue = readQueue(object);
  queues.set(queue.name, queue);
}
