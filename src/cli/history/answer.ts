import type { History } from '../../history/builder.ts';
import type { Checkpoint } from '../../history/checkpoint.ts';

/** What `history` has read, from the store or from logs. */
export interface Answer extends History {
  /** The time that it covers, so that an empty answer is not taken for a quiet night. */
  readonly coverage: string;
  /** The sources that could not be read to their end. What came before the error counts. */
  readonly errors: readonly string[];
  readonly checkpoint?: Checkpoint;
}
