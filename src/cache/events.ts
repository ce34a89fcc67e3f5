import { z } from 'zod';
import { type NamespacedName, namesOf, namespacedName } from '../common/object-meta.ts';
import { latest, parseTime } from '../common/time.ts';
import { compareText } from '../common/words.ts';
import { isEviction } from '../gang/causes/evictions.ts';
import type { SeenEvent } from '../gang/gang.ts';
import type { MatchSignal, Signal } from '../gang/signals/signal.ts';
import { isCreationFailure } from '../gang/waiting/refused-pods.ts';
import { isRefusal } from '../gang/waiting/scheduler.ts';
import type { Selection } from '../kube/list.ts';
import { EVENTS } from '../kube/paths.ts';
import type { Store } from '../kube/reflector.ts';
import { keyedStore } from './keyed-store.ts';
import { isObserversRecord } from './recorded.ts';

const text = z.string().nullish();
const count = z.number().nullish();
const reference = z.object({ kind: z.string(), namespace: text, name: text, uid: text }).nullish();

/** Both APIs of Events. A dump may hold either. */
const eventSchema = z.compile(
  z.object({
    metadata: z.object({ name: text, annotations: z.record(z.string(), z.string()).nullish() }).nullish(),
    involvedObject: reference,
    regarding: reference,
    type: text,
    reason: text,
    message: text,
    note: text,
    count,
    deprecatedCount: count,
    firstTimestamp: text,
    deprecatedFirstTimestamp: text,
    lastTimestamp: text,
    deprecatedLastTimestamp: text,
    eventTime: text,
    series: z.object({ count, lastObservedTime: text }).nullish(),
  }),
);

/** A job controller's refusal repeats itself for every pod. */
const MAX_MESSAGE = 1024;

function readEvent(object: unknown): SeenEvent | undefined {
  const { data: event } = eventSchema.safeParse(object);
  const about = event?.involvedObject ?? event?.regarding;
  if (!event || !about) return undefined;
  const lastTimes = [
    event.lastTimestamp,
    event.deprecatedLastTimestamp,
    event.eventTime,
    event.series?.lastObservedTime,
  ];
  const at = latest(lastTimes.map(parseTime));
  return {
    name: event.metadata?.name ?? '',
    about: {
      kind: about.kind,
      namespace: about.namespace ?? '',
      name: about.name ?? '',
      uid: about.uid || undefined,
    },
    type: event.type ?? undefined,
    reason: event.reason ?? undefined,
    // A slice alone would keep the whole text in memory.
    message: structuredClone((event.message ?? event.note ?? '').slice(0, MAX_MESSAGE)),
    annotations: event.metadata?.annotations ?? {},
    count: event.series?.count ?? event.count ?? event.deprecatedCount ?? 1,
    firstAt: parseTime(event.firstTimestamp ?? event.deprecatedFirstTimestamp ?? event.eventTime) ?? at,
    at,
  };
}

/** Timestamps hold whole seconds. Within one, the names of an object's Events are in the order of writing. */
function byTime(a: SeenEvent, b: SeenEvent): number {
  return (a.at ?? 0) - (b.at ?? 0) || compareText(a.name, b.name);
}

/** An owner may be of any kind, and a job's child may speak for it, so all of those in a namespace are kept together. */
function subjectOf({ kind, namespace, name }: SeenEvent['about']): string {
  if (kind === 'Node') return `Node/${name}`;
  return kind === 'PodGroup' || kind === 'Pod' ? `${kind}/${namespace}/${name}` : `owners/${namespace}`;
}

/** Keeps the Events that are evidence, and with `keepsAll` also the rest of those about PodGroups. */
export class Events {
  readonly #bySubject = new Map<string, Map<string, SeenEvent>>();
  readonly #matchSignal: MatchSignal;
  readonly #keepsAll: boolean;

  constructor(matchSignal: MatchSignal, keepsAll = false) {
    this.#matchSignal = matchSignal;
    this.#keepsAll = keepsAll;
  }

  /** Each selection of Events needs a store of its own, since a list of one says nothing of the others. */
  newStore(): Store {
    const subjects = new Map<string, string>();
    const remove = (key: string) => {
      const subject = subjects.get(key) ?? '';
      const events = this.#bySubject.get(subject);
      subjects.delete(key);
      if (events?.delete(key) && events.size === 0) this.#bySubject.delete(subject);
    };
    return keyedStore({
      keyOf: (object) => namesOf(object).uid ?? namespacedName(namesOf(object)),
      put: (key, object) => {
        const event = readEvent(object);
        if (event === undefined || !this.#isKept(event)) return remove(key);
        const subject = subjectOf(event.about);
        subjects.set(key, subject);
        this.#bySubject.set(
          subject,
          (this.#bySubject.get(subject) ?? new Map<string, SeenEvent>()).set(key, event),
        );
      },
      remove,
    });
  }

  /** Oldest first. An earlier PodGroup of this name had another uid. */
  about(podGroup: NamespacedName, podGroupUid: string | undefined): SeenEvent[] {
    return this.#of({ ...podGroup, kind: 'PodGroup' }).filter(
      ({ about: { uid } }) => !uid || !podGroupUid || uid === podGroupUid,
    );
  }

  ofOwnersIn(namespace: string): SeenEvent[] {
    return this.#of({ kind: '', namespace, name: '' });
  }

  signalsOn(kind: 'Node' | 'Pod', name: string, namespace = ''): Signal[] {
    return this.#of({ kind, namespace, name }).flatMap((event) => this.#signalOf(event) ?? []);
  }

  #of(about: SeenEvent['about']): SeenEvent[] {
    return [...(this.#bySubject.get(subjectOf(about))?.values() ?? [])].sort(byTime);
  }

  #signalOf({ reason = '', message, firstAt, at }: SeenEvent): Signal | undefined {
    const signal = this.#matchSignal({ kind: 'event', name: reason, message, since: firstAt });
    return signal && { ...signal, until: at };
  }

  #isKept(event: SeenEvent): boolean {
    const { kind } = event.about;
    if (kind === 'Node' || kind === 'Pod') return this.#signalOf(event) !== undefined;
    if (kind !== 'PodGroup') return isEviction(event) || isCreationFailure(event);
    return this.#keepsAll || isObserversRecord(event) || isEviction(event) || isRefusal(event);
  }
}

const select = (fieldSelector: string, namespace?: string): Selection => ({
  resource: EVENTS,
  namespace,
  fieldSelector,
});

const OF_OWNERS = 'involvedObject.kind!=Pod,involvedObject.kind!=Node';

/** The observer has its own records in memory, and asks the API server only for the kinds of Event that it reads. */
const FOR_OBSERVER = [
  'involvedObject.kind=PodGroup,reason=Evict',
  'involvedObject.kind=PodGroup,type=Normal,reason=Unschedulable',
  `${OF_OWNERS},reason=Stopped`,
  `${OF_OWNERS},involvedObject.kind!=PodGroup,type=Warning,reason!=PodGroupPending`,
];

export function eventSelections(namespace: string | undefined, isObserver = false): Selection[] {
  const ofGangs = isObserver ? FOR_OBSERVER : [OF_OWNERS];
  const namespaced = [...ofGangs, 'involvedObject.kind=Pod,reason=Evicted'];
  return [...namespaced.map((selector) => select(selector, namespace)), select('involvedObject.kind=Node')];
}
