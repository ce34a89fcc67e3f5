// The observer puts what it knows in the annotations of Events, so that `status` and `wait` know it too after the pods
// are gone. An Event's own reason and message are for people: the word may be respelt there, and the text has a prefix.
import { z } from 'zod';
import { jsonOrUndefined } from '../common/json.ts';
import { type NamespacedName, namesOf } from '../common/object-meta.ts';
import { printable } from '../common/printable.ts';
import { isRecord } from '../common/shape.ts';
import { parseTime } from '../common/time.ts';
import type { Cause } from '../gang/causes/cause.ts';
import type { DeletedSuccesses, Evidence, RecordedCause } from '../gang/gang.ts';
import { byName, type Selection } from '../kube/list.ts';
import { EVENTS } from '../kube/paths.ts';
import { type Filter, onlyName } from './filter.ts';
import { keyedStore } from './keyed-store.ts';

const REASON = 'podgroup-guard.dev/cause';
const MESSAGE = 'podgroup-guard.dev/message';
const STAGE = 'podgroup-guard.dev/stage';
const SUCCESSES = 'podgroup-guard.dev/deleted-successes';
const MAX_MESSAGE = 1024;

export function causeAnnotations({ reason, message }: Cause, isDisruption: boolean): Record<string, string> {
  return { [REASON]: reason, [MESSAGE]: message, ...(isDisruption && { [STAGE]: 'Down' }) };
}

export function successAnnotations(successes: DeletedSuccesses): Record<string, string> {
  return { [SUCCESSES]: JSON.stringify(successes) };
}

const text = z.string().nullish();

const eventSchema = z.object({
  metadata: z.object({ name: text, annotations: z.record(z.string(), z.string()).nullish() }).nullish(),
  involvedObject: z.object({ kind: z.literal('PodGroup'), namespace: text, name: text, uid: text }),
  type: text,
  reason: text,
  message: text,
  count: z.number().nullish(),
  lastTimestamp: text,
  eventTime: text,
});
const successesSchema = z.record(z.string(), z.int().nonnegative());

export type PodGroupEvent = z.infer<typeof eventSchema> & {
  readonly at: number | undefined;
  readonly cause: RecordedCause | undefined;
  readonly successes: DeletedSuccesses | undefined;
};

/** Undefined for an Event that is not about a PodGroup. */
export function readEvent(object: unknown): PodGroupEvent | undefined {
  const { data } = eventSchema.safeParse(object);
  if (data === undefined) return undefined;
  const at = parseTime(data.lastTimestamp ?? data.eventTime);
  const {
    [REASON]: reason,
    [MESSAGE]: message,
    [STAGE]: stage,
    [SUCCESSES]: successes,
  } = data.metadata?.annotations ?? {};
  const cause =
    reason === undefined || message === undefined
      ? undefined
      : {
          reason: printable(reason),
          message: printable(message, MAX_MESSAGE),
          at: at ?? 0,
          isDisruption: stage === 'Down',
        };
  return {
    ...data,
    at,
    cause,
    successes:
      successes === undefined ? undefined : successesSchema.safeParse(jsonOrUndefined(successes)).data,
  };
}

function isEvidence({ cause, successes, reason }: PodGroupEvent): boolean {
  return (cause ?? successes) !== undefined || reason === 'QuorumMet' || reason === 'Recovered';
}

/** Timestamps hold whole seconds. Within one, the names of an object's Events are in the order of writing. */
function byTime(a: PodGroupEvent, b: PodGroupEvent): number {
  const nameA = a.metadata?.name ?? '';
  const nameB = b.metadata?.name ?? '';
  return (a.at ?? 0) - (b.at ?? 0) || Number(nameA > nameB) - Number(nameA < nameB);
}

/** Takes one PodGroup's Events, oldest first. */
export function evidenceIn(events: readonly PodGroupEvent[]): Evidence {
  let recordedCause: RecordedCause | undefined;
  for (const { reason, cause } of events) {
    // A phase can say Running before the pods do, so only a recovery ends a disruption.
    if (reason === 'Recovered' || cause?.isDisruption) recordedCause = cause;
    else if (!recordedCause?.isDisruption && (cause !== undefined || reason === 'QuorumMet'))
      recordedCause = cause;
  }
  return { recordedCause, deletedSuccesses: events.findLast(({ successes }) => successes)?.successes };
}

/** Keeps every Event of the PodGroups in `detailedNames`. Of the others, it keeps those that hold evidence. */
export class Events {
  /** By the namespace and name of their PodGroup, and then by their own key, which starts with those. */
  readonly #byPodGroup = new Map<string, Map<string, PodGroupEvent>>();
  readonly #detailedNames: readonly string[];

  constructor(detailedNames: readonly string[] = []) {
    this.#detailedNames = detailedNames;
  }

  readonly store = keyedStore({
    keyOf(object) {
      const { namespace, name } = namesOf({ metadata: isRecord(object) && object.involvedObject });
      const own = namesOf(object);
      return `${namespace}/${name}\n${own.uid ?? own.name}`;
    },
    put: (key, object) => {
      const event = readEvent(object);
      const isKept =
        event && (isEvidence(event) || this.#detailedNames.includes(event.involvedObject.name ?? ''));
      this.#set(key, isKept ? event : undefined);
    },
    remove: (key) => this.#set(key, undefined),
  });

  /** Oldest first. An earlier PodGroup of this name had another uid. */
  about({ namespace, name }: NamespacedName, podGroupUid: string | undefined): PodGroupEvent[] {
    const events = [...(this.#byPodGroup.get(`${namespace}/${name}`)?.values() ?? [])];
    return events
      .filter(({ involvedObject: { uid } }) => !uid || !podGroupUid || uid === podGroupUid)
      .sort(byTime);
  }

  #set(key: string, event: PodGroupEvent | undefined): void {
    const [podGroup = ''] = key.split('\n');
    const events = this.#byPodGroup.get(podGroup) ?? new Map<string, PodGroupEvent>();
    if (event === undefined) events.delete(key);
    else events.set(key, event);
    if (events.size === 0) this.#byPodGroup.delete(podGroup);
    else this.#byPodGroup.set(podGroup, events);
  }
}

export function eventsFor(filter: Filter): Selection {
  const name = onlyName(filter);
  const ofName = name === undefined ? '' : `,${byName(name, 'involvedObject.name')}`;
  return {
    resource: EVENTS,
    namespace: filter.namespace,
    fieldSelector: `involvedObject.kind=PodGroup${ofName}`,
  };
}
