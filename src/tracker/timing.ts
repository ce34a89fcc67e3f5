// Pods and PodGroups arrive on different watches, and a controller acts some time after what it reacts to. So
// the tracker waits before it says why something happened. These are all its waits.
import { MINUTE, SECOND } from '../common/duration.ts';

/** Every transition waits this long for its evidence. */
export const TRANSITION_SETTLE_MS = SECOND;
/** Deletions with shorter gaps than this happen together, and a lost quorum is judged no sooner. */
export const LOSS_SETTLE_MS = 2 * SECOND;
/** The longest time between a cause and its effect, in either order. A transition with no cause yet waits this long. */
export const MAX_LAG_MS = 5 * SECOND;
/** The longest wait for a stale watch. After it, the evidence at hand has to do. */
export const STALE_WAIT_MS = MINUTE;
/** A gang that has failed may still go on: a Job waits 10 s before it replaces a pod. */
export const REPLACEMENT_WAIT_MS = 15 * SECOND;
/** A deleted PodGroup may be made again until this long after its last pod has gone. */
export const RESTART_WAIT_MS = MINUTE;
/** A member's peers restart within this time of it. */
export const PEER_RESTART_MS = 30 * SECOND;
/** How long a lost member can explain a step back. */
export const EVIDENCE_MS = 10 * MINUTE;
/** How often the time that a gang is down is added to the metrics. */
export const ACCOUNTING_MS = 5 * SECOND;
/** The API server drops an Event after an hour, so one that `status` depends on is written again sooner. */
export const EVENT_RENEWAL_MS = 30 * MINUTE;
