import type { GuardedName } from '../../model/vocabulary.ts';
import type { PolicySourceFlags } from '../flags.ts';

export interface PolicyFlags extends PolicySourceFlags {
  readonly output: 'table' | 'markdown' | 'mermaid' | 'json';
  readonly dialect?: GuardedName;
  readonly namespace?: string;
  readonly enforceLabel?: boolean;
  readonly as?: string;
  readonly asGroup: readonly string[];
}
