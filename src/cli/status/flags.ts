import type { ClusterFlags } from '../../kube/access.ts';
import type { DialectName } from '../../model/vocabulary.ts';
import type { Grouping } from './totals.ts';

export const FORMATS = ['table', 'wide', 'json', 'yaml', 'name'] as const;

export interface StatusFlags extends ClusterFlags {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly dialect?: DialectName;
  readonly selector?: string;
  readonly findings?: boolean;
  readonly node?: readonly string[];
  readonly by?: Grouping;
  readonly sortBy?: string;
  readonly filename?: readonly string[];
  readonly watch?: boolean;
  readonly grace: number;
  readonly output: (typeof FORMATS)[number];
  /** False with `--no-headers`. */
  readonly headers: boolean;
}
