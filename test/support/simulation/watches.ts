// Shows a simulated gang's writes to the observer, on three watches that lag each other.
import { MINUTE } from '../../../src/common/duration.ts';
import { scriptedObserver } from '../observations.ts';
import { START } from './world.ts';

/** A watch keeps its order. Its lag changes now and then: mostly it is short, and at worst 4 s. */
function deliveries(writes, store, random) {
  let lag = 0;
  let arrivesAt = 0;
  const inOrder = writes.toSorted((a, b) => a.at - b.at);
  return inOrder.map(({ at, object, isDeleted }) => {
    if (random.chance(0.3)) lag = random.seconds(0, random.pick([0.05, 0.05, 0.5, 0.5, 2, 4]));
    arrivesAt = Math.max(arrivesAt, at + lag);
    return {
      at: arrivesAt,
      object,
      isDeleted,
      deliver: () => (isDeleted ? store.remove(object, START) : store.put(object, 'watch', START)),
    };
  });
}

/** The watch is down from `from` to `to`, and a list then shows only where things stand. */
function withOutage(all, store, { from, to }) {
  function relist() {
    const standing = new Map();
    for (const { object, isDeleted } of all.filter(({ at }) => at <= to)) {
      if (isDeleted) standing.delete(object.metadata.uid);
      else standing.set(object.metadata.uid, object);
    }
    for (const object of standing.values()) store.put(object, 'relist', from);
    store.retain(new Set(standing.keys()));
  }
  return [
    ...all.filter(({ at }) => at < from),
    { at: to, deliver: relist },
    ...all.filter(({ at }) => at > to),
  ];
}

/** Gives the observer that has seen the world's whole life. One gang in ten has an outage of the pods' watch. */
export function observeLife(world, random, beforeDelivery) {
  const observer = scriptedObserver({ dialect: world.dialect, now: START });
  let pods = deliveries(world.writes.pods, observer.pods, random);
  if (random.chance(0.1)) {
    const from = START + random.seconds(0, (world.now - START) / 1000);
    const to = from + random.seconds(2, 30);
    pods = withOutage(pods, observer.pods, { from, to });
    observer.sync = () => {
      const { now } = observer;
      return now >= from && now <= to ? undefined : { since: now < from ? START : to, lastSyncAt: now };
    };
  }
  const podGroups = deliveries(world.writes.podGroups, observer.podGroups, random);
  const nodes = deliveries(world.writes.nodes, observer.cache.nodes.store, random);
  for (const { at, deliver } of [...pods, ...podGroups, ...nodes].sort((a, b) => a.at - b.at)) {
    observer.pass(at - observer.now);
    beforeDelivery?.(observer);
    deliver();
  }
  observer.pass(2 * MINUTE);
  return observer;
}
