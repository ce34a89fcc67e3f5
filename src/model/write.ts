import type { NamespacedName } from '../common/object-meta.ts';
import type { GuardedDialect } from './dialect.ts';
import type { PodGroupState } from './state.ts';

/** A PodGroup before and after a write, whether that write is only attempted or has been stored. */
export interface BeforeAndAfter {
  readonly dialect: GuardedDialect;
  readonly before: PodGroupState;
  readonly after: PodGroupState;
}

/** One attempt to store a PodGroup. A verdict depends on this and the policy, and on nothing else. */
export interface PodGroupWrite extends NamespacedName, BeforeAndAfter {
  readonly username: string;
  readonly userGroups: readonly string[];
  /**
   * Set when the writer is named like a scheduler, and the API server found that it may not write PodGroups in every
   * namespace. Nobody asks RBAC offline, so there the name decides.
   */
  readonly lacksClusterRights?: boolean;
  readonly fieldManager: string | undefined;
  /** Whether the phase comes from a file that a deployment tool applies. It chooses the remedy, never the verdict. */
  readonly isFromManifest?: boolean;
  /** Absent for a write to `podgroups` itself. */
  readonly subresource?: 'status';
}

/** Whether an update of the whole object has left the phase out, as `kubectl replace` from a manifest does. */
export function omitsStoredPhase({ dialect, subresource, before, after }: PodGroupWrite): boolean {
  const replacesStatus = subresource === undefined && dialect.statusOnMainResource;
  return replacesStatus && before.phase !== undefined && after.isPhaseOmitted;
}
