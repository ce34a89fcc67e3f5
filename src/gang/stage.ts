import { lastEviction } from './causes/evictions.ts';
import { type Census, hasPhases, tallyOf } from './census.ts';
import type { RecordedCause } from './gang.ts';
import { findLoss, isUnwanted, type Loss } from './loss.ts';
import { isUnplaced } from './member.ts';
import { type Outcome, outcomeOf } from './outcome.ts';

/**
 * Where a gang is in its life, by its pods. It is `Waiting` for pods or for room, `Starting` once enough pods are
 * placed, `Running` while it has all that it needs, `Down` when it has lost that, and `Ended` when it has an outcome.
 */
export type Stage = 'Waiting' | 'Starting' | 'Running' | 'Down' | 'Ended';

/** What causes and findings are made from. */
export interface Facts extends Census {
  readonly outcome: Outcome;
  readonly stage: Stage;
  /** Undefined for a gang that runs or has succeeded. */
  readonly loss: Loss | undefined;
  /** The observer's record or the scheduler's, unless the pods show that it is out of date. */
  readonly recordedCause: RecordedCause | undefined;
}

function currentRecord(census: Census, outcome: Outcome, loss: Loss | undefined) {
  if (census.shortfall === undefined && outcome !== 'Failed') return undefined;
  const recorded = census.evidence.recordedCause ?? (loss === undefined ? lastEviction(census) : undefined);
  if (recorded === undefined) return undefined;
  // A disruption goes on, whatever else is lost, until the gang has had its quorum again.
  const isOutdated =
    loss !== undefined && loss.lostAt > recorded.at && (loss.brokeQuorum || !recorded.isDisruption);
  return isOutdated ? undefined : recorded;
}

function isPlaced(census: Census): boolean {
  const placed = census.live.filter((member) => !isUnplaced(member));
  const successes = census.members.filter(({ state }) => state === 'succeeded');
  return (
    placed.length > 0 &&
    census.shutOutBy === undefined &&
    tallyOf(census, [...placed, ...successes]).shortfall() === undefined
  );
}

/** With no phase, only its scheduler's mark tells a gang whose lost pod has gone from one that has never run. */
function hasStartedBefore({ podGroup, live }: Census): boolean {
  return !hasPhases(podGroup) && podGroup.placedAt !== undefined && live.length > 0;
}

export function factsOf(census: Census): Facts {
  const outcome = outcomeOf(census);
  // Successes alone can fill the quorum while the rest of the pods get nowhere.
  const isRunning = census.shortfall === undefined && census.counts.running > 0;
  const loss = outcome === 'Succeeded' || (isRunning && outcome === null) ? undefined : findLoss(census);
  const recordedCause = currentRecord(census, outcome, loss);
  const isDown = recordedCause?.isDisruption ?? (loss !== undefined && isUnwanted(loss));

  let stage: Stage;
  if (outcome !== null) stage = 'Ended';
  else if (isRunning) stage = 'Running';
  else if (isDown) stage = 'Down';
  else if (isPlaced(census)) stage = 'Starting';
  else stage = hasStartedBefore(census) ? 'Down' : 'Waiting';
  return { ...census, outcome, stage, loss, recordedCause };
}
