import type { Cause } from '../gang/causes/cause.ts';
import { LabelPool } from '../telemetry/labels.ts';

/** A cluster has a few kinds of accelerator, but a PodGroup may ask for any name. */
const MAX_RESOURCES = 32;

/** A kubelet or a scheduler may give any word for why a pod waits. */
const MAX_REASONS = 64;

/** By the name of the label. All of the observer's metrics share them, so that their series can be joined. */
export type LabelPools = Readonly<
  Record<'resource_namespace' | 'queue' | 'resource' | 'waitReason', LabelPool>
>;

export function labelPools(maxNamespaces: number, clock: () => number): LabelPools {
  return {
    resource_namespace: new LabelPool(maxNamespaces, clock),
    queue: new LabelPool(maxNamespaces, clock),
    resource: new LabelPool(MAX_RESOURCES, clock),
    waitReason: new LabelPool(MAX_REASONS, clock),
  };
}

/** A stated reason is free text, so all of them share one label value. */
export function reasonLabel({ reason, isStated }: Cause): string {
  return isStated ? 'Stated' : reason;
}
