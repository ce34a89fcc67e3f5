// Shows a simulated gang's life to the observer, `wait`, `status` and the drain preview, and notes what each says.

import { AwaitedGang } from '../../../src/cache/awaited-gang.ts';
import { Cache } from '../../../src/cache/cache.ts';
import { reportOn } from '../../../src/cli/status/report.ts';
import { SECOND } from '../../../src/common/duration.ts';
import { timestamp } from '../../../src/common/time.ts';
import { dialectNamed, GUARDED_DIALECTS } from '../../../src/model/dialects/index.ts';
import { parseTarget } from '../../../src/model/target.ts';
import { eventsFor } from '../../../src/observer/consumers/events.ts';
import { clockOf, scriptedObserver } from '../observations.ts';
import { disrupted, POD } from '../pods.ts';
import { START } from './world.ts';

/** By then the observer has waited for its evidence, and written its Events. */
const QUIET_MS = 6 * SECOND;

const eventStores = new WeakMap();

function storeOf(cache, dialect, { kind }) {
  if (!eventStores.has(cache)) eventStores.set(cache, cache.events.newStore());
  const stores = { Pod: cache.pods, Node: cache.nodes.store, Event: eventStores.get(cache) };
  return stores[kind] ?? cache.podGroups(dialectNamed(dialect));
}

/** `status` starts from nothing, with the objects that exist. */
function statusOf(objects, dialect, observer, drainedNodes) {
  const cache = new Cache({ clock: clockOf(observer) });
  for (const object of objects) storeOf(cache, dialect, object).put(object, 'first-list');
  cache.listed = [{ dialects: GUARDED_DIALECTS }];
  const [gang] = cache.gangs({ dialects: GUARDED_DIALECTS });
  return reportOn(gang, { now: observer.now, grace: 0, drainedNodes });
}

/** The objects just after a drain has evicted `victim`, and its replacement has been made. */
function afterEviction(objects, victim, now) {
  const time = timestamp(now + SECOND);
  const status = { ...POD.running, ...disrupted('EvictionByEvictionAPI', { lastTransitionTime: time }) };
  const metadata = { ...victim.metadata, name: 'replacement', uid: 'replacement', creationTimestamp: time };
  return [
    ...objects.filter((object) => object !== victim),
    { ...victim, metadata: { ...victim.metadata, deletionTimestamp: time }, status },
    { ...victim, metadata, status: POD.waiting },
  ];
}

/** Gives what the four say at each quiet moment at which the PodGroup exists. */
export function answersDuring(world) {
  const { dialect, random } = world;
  const observer = scriptedObserver({ dialect, now: START });
  const awaited = new AwaitedGang(
    { dialects: GUARDED_DIALECTS, namespace: 'ml' },
    parseTarget('train'),
    'running',
    clockOf(observer),
  );
  const standing = new Map();
  function write(object, isDeleted, caches) {
    const key = object.metadata.uid ?? object.metadata.name;
    if (isDeleted) standing.delete(key);
    else standing.set(key, object);
    for (const store of caches.map((cache) => storeOf(cache, dialect, object))) {
      if (isDeleted) store.remove(object);
      else store.put(object, 'watch');
    }
  }
  observer.consumers.push((record) => {
    for (const { annotations, ...event } of eventsFor(record)) {
      const metadata = {
        name: `event-${String(observer.records().length).padStart(6, '0')}-${event.reason}`,
        annotations,
      };
      write({ kind: 'Event', metadata, ...event, lastTimestamp: timestamp(observer.now) }, false, [
        awaited.cache,
      ]);
    }
  });

  function ask() {
    const objects = [...standing.values()];
    const [state] = observer.gangs.states.values();
    awaited.cache.trim();
    const victim = random.pick(
      objects.filter(
        ({ kind, status, metadata }) =>
          kind === 'Pod' && status.phase === 'Running' && !metadata.deletionTimestamp,
      ),
    );
    const status = statusOf(objects, dialect, observer, victim && [victim.spec.nodeName]);
    const evicts = status.drain?.evicted.length > 0;
    return {
      at: timestamp(observer.now),
      status,
      wait: awaited.look().assessment,
      observer: { stage: state.last.stage, disruption: observer.logged('disruption').at(-1) },
      afterDrain: evicts
        ? statusOf(afterEviction(objects, victim, observer.now), dialect, observer)
        : undefined,
    };
  }

  const answers = [];
  const writes = Object.values(world.writes)
    .flat()
    .sort((a, b) => a.at - b.at);
  for (const [index, { at, object, isDeleted }] of writes.entries()) {
    observer.pass(at - observer.now);
    write(object, isDeleted, [observer.cache, awaited.cache]);
    if ((writes[index + 1]?.at ?? Infinity) - observer.now < QUIET_MS) continue;
    observer.pass(QUIET_MS - 200);
    if ([...standing.values()].some(({ kind }) => kind === 'PodGroup')) answers.push(ask());
  }
  return answers;
}
