import { type Labels, labelValue } from '../common/label-selector.ts';
import type { Disruption } from './disruptions.ts';

export const FIELD_GROUPINGS = ['cause', 'category', 'node', 'queue', 'namespace', 'owner'] as const;
type Field = (typeof FIELD_GROUPINGS)[number];

export type Grouping = Field | `label:${string}`;
export type NamespaceLabels = ReadonlyMap<string, Labels>;

const isField = (text: string): text is Field => FIELD_GROUPINGS.some((field) => field === text);

export function isGrouping(text: string): text is Grouping {
  return isField(text) || /^label:\S+$/.test(text);
}

/** Records of 0.2.0 have none, and only their cause to go by. */
export function categoryOf({ category, cause, stated }: Disruption): string {
  if (category !== undefined) return category;
  if (stated) return 'Maintenance';
  return cause === 'Preempted' ? 'Preemption' : 'Unknown';
}

/** Many clusters have no health agent, so a node with no signal counts too, unless its members were taken on purpose. */
function nodeOf(disruption: Disruption): string | undefined {
  const wasOnPurpose = ['Maintenance', 'Spot', 'Preemption'].includes(categoryOf(disruption));
  return wasOnPurpose ? undefined : (disruption.suspectNode ?? disruption.node);
}

/** A label is the PodGroup's, or else its namespace's. */
export function valueFor(
  grouping: Grouping,
  disruption: Disruption,
  namespaceLabels?: NamespaceLabels,
): string | undefined {
  if (grouping === 'category') return categoryOf(disruption);
  if (grouping === 'node') return nodeOf(disruption);
  if (isField(grouping)) return disruption[grouping];
  const name = grouping.slice('label:'.length);
  return (
    labelValue(disruption.labels ?? {}, name) ??
    labelValue(namespaceLabels?.get(disruption.namespace) ?? {}, name)
  );
}
