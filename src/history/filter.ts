import { gangKey } from '../model/ref.ts';
import { isOwnerOrPod, isOwnName, type Target } from '../model/target.ts';

export interface HistoryFilter {
  readonly namespace?: string;
  readonly target?: Target;
  /** Of the gangs that the target names in the cluster now. */
  readonly keys?: readonly string[];
  readonly dialect?: string;
  readonly since?: number;
}

interface Entry {
  readonly namespace: string;
  readonly name: string;
  readonly dialect: string;
  readonly owner?: string;
  readonly pod?: string;
  /** When it began. */
  readonly at: number;
}

/** Whether it is about a gang that the filter asks for, at any time. */
export function isAskedFor(entry: Entry, { namespace, dialect, target, keys }: HistoryFilter): boolean {
  if ((namespace ?? entry.namespace) !== entry.namespace || (dialect ?? entry.dialect) !== entry.dialect)
    return false;
  if (target === undefined || isOwnName(target, entry) || keys?.includes(gangKey(entry))) return true;
  return isOwnerOrPod(target, {
    name: entry.name,
    owners: entry.owner ? [entry.owner] : [],
    pods: entry.pod ? [entry.pod] : [],
  });
}

export function passes(entry: Entry, filter: HistoryFilter): boolean {
  return entry.at >= (filter.since ?? Number.NEGATIVE_INFINITY) && isAskedFor(entry, filter);
}
