// The observer puts what it knows in the annotations of Events, so that `status` and `wait` know it too after the pods
// are gone. An Event's own reason and message are for people: the word may be respelt there, and the text has a prefix.
import { z } from 'zod';
import { jsonOrUndefined } from '../common/json.ts';
import { printable } from '../common/printable.ts';
import type { Cause } from '../gang/causes/cause.ts';
import type { DeletedSuccesses, Evidence, RecordedCause, SeenEvent } from '../gang/gang.ts';
import { CATEGORIES } from '../model/vocabulary.ts';

const REASON = 'podgroup-guard.dev/cause';
const MESSAGE = 'podgroup-guard.dev/message';
const FAULT = 'podgroup-guard.dev/fault';
const STAGE = 'podgroup-guard.dev/stage';
const SUCCESSES = 'podgroup-guard.dev/deleted-successes';
const MAX_MESSAGE = 1024;

/** `Down` is for a disruption that goes on, and `Over` for the revision of one that has ended. */
export function causeAnnotations(
  { reason, message, fault }: Cause,
  stage?: 'Down' | 'Over',
): Record<string, string> {
  return {
    [REASON]: reason,
    [MESSAGE]: message,
    ...(fault && { [FAULT]: JSON.stringify(fault) }),
    ...(stage && { [STAGE]: stage }),
  };
}

export function successAnnotations(successes: DeletedSuccesses): Record<string, string> {
  return { [SUCCESSES]: JSON.stringify(successes) };
}

const safeText = z.string().transform((text) => printable(text, MAX_MESSAGE));
const faultSchema = z.object({
  category: z.enum(CATEGORIES),
  suspectNode: safeText.optional(),
  evidence: z.array(safeText),
});
const successesSchema = z.record(z.string(), z.int().nonnegative());

function causeIn({ annotations, at }: SeenEvent): RecordedCause | undefined {
  const { [REASON]: reason, [MESSAGE]: message, [FAULT]: fault, [STAGE]: stage } = annotations;
  if (reason === undefined || message === undefined || stage === 'Over') return undefined;
  return {
    reason: printable(reason),
    message: printable(message, MAX_MESSAGE),
    fault: fault === undefined ? undefined : faultSchema.safeParse(jsonOrUndefined(fault)).data,
    at: at ?? 0,
    isDisruption: stage === 'Down',
  };
}

export function isObserversRecord({ annotations, reason }: SeenEvent): boolean {
  return (
    REASON in annotations || SUCCESSES in annotations || reason === 'QuorumMet' || reason === 'Recovered'
  );
}

/** Takes one PodGroup's Events, oldest first. */
export function recordedIn(events: readonly SeenEvent[]): Evidence {
  let recordedCause: RecordedCause | undefined;
  for (const event of events) {
    const cause = causeIn(event);
    // A phase can say Running before the pods do, so only a recovery ends a disruption.
    if (event.reason === 'Recovered' || cause?.isDisruption) recordedCause = cause;
    else if (!recordedCause?.isDisruption && (cause !== undefined || event.reason === 'QuorumMet'))
      recordedCause = cause;
  }
  const successes = events.findLast(({ annotations }) => SUCCESSES in annotations)?.annotations[SUCCESSES];
  return {
    recordedCause,
    deletedSuccesses: successes ? successesSchema.safeParse(jsonOrUndefined(successes)).data : undefined,
  };
}
