// The CEL that the clauses share. `oldObject.?status` is safe on a create.
import type { GuardedName } from '../../model/vocabulary.ts';

/** One way in which a write may meet a match condition. The chart joins those that its values turn on with `||`. */
export interface Clause {
  readonly dialect: GuardedName;
  readonly cel: string;
  /** A dotted key of the policy that must be true. */
  readonly when?: string;
  /** A dotted key of the policy that must be false. */
  readonly unless?: string;
}

/** How the match conditions spell a PodGroup that has no phase. */
export const NO_PHASE = '';
export const NEW_PHASE = 'object.?status.?phase.orValue("")';
export const OLD_PHASE = 'oldObject.?status.?phase.orValue("")';

/** The phases from which each phase is reached. */
export type Moves = ReadonlyMap<string, readonly string[]>;

/** One look-up and no loop, because every write of a scheduler pays for it. */
export function isOneOf(moves: Moves): string {
  return `${OLD_PHASE} in ${JSON.stringify(Object.fromEntries(moves))}[?${NEW_PHASE}].orValue([])`;
}
