import { type Labels, labelValue } from '../common/label-selector.ts';
import type { Disruption } from './disruptions.ts';

export const FIELD_GROUPINGS = ['cause', 'node', 'queue', 'namespace', 'owner'] as const;
type Field = (typeof FIELD_GROUPINGS)[number];

export type Grouping = Field | `label:${string}`;
export type NamespaceLabels = ReadonlyMap<string, Labels>;

const isField = (text: string): text is Field => FIELD_GROUPINGS.some((field) => field === text);

export function isGrouping(text: string): text is Grouping {
  return isField(text) || /^label:\S+$/.test(text);
}

/** A label is the PodGroup's, or else its namespace's. */
export function valueFor(
  grouping: Grouping,
  disruption: Disruption,
  namespaceLabels?: NamespaceLabels,
): string | undefined {
  if (isField(grouping)) return disruption[grouping];
  const name = grouping.slice('label:'.length);
  return (
    labelValue(disruption.labels ?? {}, name) ??
    labelValue(namespaceLabels?.get(disruption.namespace) ?? {}, name)
  );
}
