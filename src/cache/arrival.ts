import type { Clock } from '../common/clock.ts';
import { SECOND } from '../common/duration.ts';
import type { Source } from '../kube/reflector.ts';

/** How a change reached the cache. */
export interface Arrival {
  readonly source: Source;
  readonly now: number;
  /** The time up to which the cache had every change. */
  readonly notBefore: number | undefined;
  /** When a change was made, given what its object says. */
  readonly date: (claimedAt: number) => number;
}

/** Timestamps hold whole seconds, and a watch takes a moment. */
const ON_TIME_MS = 2 * SECOND;

/**
 * A change that comes on time is dated at its arrival, which is the more exact. One that comes after a gap in the
 * watch has its object's time, as long as that lies in the gap: another machine's clock may be wrong.
 */
export function arrivalOf(clock: Clock, source: Source, notBefore?: number): Arrival {
  const now = clock.now();
  function date(claimedAt: number): number {
    const age = clock.toWallTime(now) - claimedAt;
    if (source === 'first-list') return now - Math.max(age, 0);
    return age <= ON_TIME_MS ? now : Math.max(now - age, notBefore ?? now);
  }
  return { source, now, notBefore, date };
}
