import type { Goal } from '../../gang/progress.ts';
import type { ClusterFlags } from '../../kube/access.ts';
import type { DialectName } from '../../model/vocabulary.ts';

export interface WaitFlags extends ClusterFlags {
  readonly for: Goal;
  readonly timeout: number;
  readonly namespace?: string;
  readonly dialect?: DialectName;
}
