import type { Grouping } from '../../history/grouping.ts';
import type { ClusterFlags } from '../../kube/access.ts';
import type { DialectName } from '../../model/vocabulary.ts';

export interface HistoryFlags extends ClusterFlags {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly dialect?: DialectName;
  /** In milliseconds since 1970. */
  readonly since?: number;
  readonly by?: readonly Grouping[];
  readonly filename?: readonly string[];
  readonly observerNamespace?: string;
  readonly output: 'table' | 'json' | 'csv';
}
