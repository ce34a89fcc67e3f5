import type { Resources } from './resources.ts';

export interface Queue {
  readonly name: string;
  /** "Closed" or "Closing". Undefined while the queue admits PodGroups, or does not say. */
  readonly closedState?: string;
  readonly parent?: string;
  /** Where it lists them itself. */
  readonly children?: readonly string[];
  /** Unlike other amounts, a limit may be 0. A resource that is left out has none. */
  readonly limits?: Resources;
  /** What is kept for it from all other queues. */
  readonly guarantee?: Resources;
  /** What its placed pods ask for, with those of its children. */
  readonly allocated?: Resources;
}

/** What a scheduler says of a gang that it has not placed. The text is not yet safe to show. */
export interface Refusal {
  readonly message: string;
  readonly at: number | undefined;
  /** The figures of the queue that has no room, if it gives them. */
  readonly figures?: {
    readonly queue: string;
    readonly needed: Resources;
    readonly used: Resources;
    readonly limits: Resources;
    readonly note?: string;
  };
}
