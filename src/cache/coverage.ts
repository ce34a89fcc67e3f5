/** What a list or a dump could not put in the cache. */
export interface Coverage {
  /** What is missing or unreadable. Any of these makes the exit code 2. */
  readonly errors: string[];
  readonly warnings: string[];
  /** Why pods could not be listed. No PodGroup can be judged then. */
  podListError?: string;
  isDumpWithoutPods?: boolean;
}
