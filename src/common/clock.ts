export interface Clock {
  /** Milliseconds since 1970 when the process starts, and from then on it never steps. */
  readonly now: () => number;
  /** What the wall clock, as it is set now, says of a time that `now` gave. */
  readonly toWallTime: (time: number) => number;
}

/** The two clocks are read a moment apart, so a smaller difference is no step. */
const STEP_MS = 100;

/** Waits and durations use a monotonic clock, so that setting the wall clock neither stalls them nor makes one negative. */
export function steadyClock(): Clock {
  const origin = Date.now() - performance.now();
  const now = () => Math.round(origin + performance.now());
  return {
    now,
    toWallTime(time) {
      const step = Date.now() - now();
      return Math.abs(step) < STEP_MS ? time : time + step;
    },
  };
}
