import type { AwaitedGang } from '../../cache/awaited-gang.ts';
import type { Watches } from '../../cache/watches.ts';
import { SECOND } from '../../common/duration.ts';
import { pause } from '../../common/pause.ts';
import { oneOf } from '../../common/words.ts';

interface WaitOptions {
  readonly timeoutMs: number;
  /** Called whenever the description of the gang changes. */
  readonly onProgress: (text: string) => void;
}

interface WaitResult {
  readonly state: 'met' | 'failed' | 'timed-out';
  readonly text: string;
}

const POLL_MS = 100;
/** Pods and PodGroups arrive on different watches, so a failure is believed only once it has lasted this long. */
const SETTLE_MS = 500;
/** A job controller deletes the PodGroup just after the last pod's success, or to create it again for a restart. */
const DELETION_SETTLE_MS = 3 * SECOND;
/** The first sync is given this long, even when the timeout is shorter. The Nodes of a large cluster take longer. */
const FIRST_SYNC_MS = 5 * SECOND;
const FIRST_EVIDENCE_MS = 30 * SECOND;

/** Follows one gang until it meets its goal, fails or runs out of time. */
export async function poll(
  gang: AwaitedGang,
  watches: Watches,
  { timeoutMs, onProgress }: WaitOptions,
  signal: AbortSignal,
): Promise<WaitResult> {
  // A timeout must not move when the wall clock is set.
  const startedAt = performance.now();
  let lastText: string | undefined;
  let failingSince: number | undefined;

  while (await pause(POLL_MS, signal)) {
    watches.throwIfPermanent();
    gang.cache.trim();
    const elapsed = performance.now() - startedAt;
    const stale = watches.whyStale();
    const firstSyncMs = stale === undefined ? FIRST_EVIDENCE_MS : FIRST_SYNC_MS;
    if ((stale ?? watches.whyStarting()) && lastText === undefined && elapsed < firstSyncMs) continue;

    const seen = stale === undefined ? gang.look() : undefined;
    const { state = 'waiting', text = `cannot see ${stale}`, assessment, isDeleted } = seen ?? {};
    const isLate = elapsed >= timeoutMs;
    if (state === 'met') return { state, text };
    if (state === 'failed') {
      failingSince ??= elapsed;
      if (isLate || elapsed - failingSince >= (isDeleted ? DELETION_SETTLE_MS : SETTLE_MS))
        return { state, text };
      continue;
    }
    const { forbidden } = watches;
    const shown =
      assessment || forbidden.length === 0 ? text : `${text} (you may not list ${oneOf(forbidden)})`;
    if (isLate) return { state: 'timed-out', text: shown };
    failingSince = undefined;
    if (shown !== lastText) onProgress(shown);
    lastText = shown;
  }
  throw signal.reason;
}
