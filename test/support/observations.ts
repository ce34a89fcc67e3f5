import { MINUTE, SECOND } from '../../src/common/duration.ts';
import { dialectNamed, GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { logRecordFor } from '../../src/observer/consumers/log.ts';
import { Gangs, TICK_MS } from '../../src/observer/gangs.ts';
import { DEFAULT_POLICY } from '../../src/policy/resolve.ts';
import { node, pod } from './pods.ts';
import { podGroup } from './writes.ts';

const SETTINGS = {
  grace: MINUTE,
  flapCount: 3,
  flapWindow: 15 * MINUTE,
  resource: [],
  recoveryTimeout: 360 * MINUTE,
};

export const clockOf = (script) => ({ now: () => script.now, toWallTime: (time) => time });

/** The observer with a scripted cluster and clock. Time starts at `now`, and moves only in `pass`. */
export function scriptedObserver({
  dialect = 'coscheduling',
  settings,
  policy = DEFAULT_POLICY,
  now = 0,
  seenUntil,
} = {}) {
  const records = [];
  const script = {
    now,
    /** How many times a gang was looked at. */
    visits: 0,
    /** Replace it to make the watches stale or silent. */
    sync: () => ({ since: now, lastSyncAt: script.now }),
    consumers: [],
  };
  function consume(record) {
    records.push(record);
    for (const consumer of script.consumers) consumer(record);
  }
  const gangs = new Gangs(
    {
      clock: clockOf(script),
      policy: () => policy,
      seenUntil: () => seenUntil,
      syncStateOf() {
        script.visits++;
        return script.sync();
      },
      consume,
    },
    { ...SETTINGS, ...settings },
  );
  const { cache } = gangs;
  cache.listed = [{ dialects: GUARDED_DIALECTS }];
  const podGroups = cache.podGroups(dialectNamed(dialect));

  /** The pod's name is its uid, unless `name` says otherwise. */
  function podObject(uid, status, { gang = 'train', name = uid, metadata, ...options } = {}) {
    return pod({ name, status, group: { dialect, name: gang }, metadata: { uid, ...metadata }, ...options });
  }

  return Object.assign(script, {
    gangs,
    consume,
    cache,
    podGroups,
    pods: cache.pods,
    members: (name = 'train') => cache.gang(`${dialect}/ml/${name}`).members,
    records: (kind) => records.filter((record) => kind === undefined || record.kind === kind),
    /** What the log would hold. */
    logged: (kind) =>
      records
        .flatMap((record) => logRecordFor(record, (time) => time) ?? [])
        .filter((line) => kind === undefined || line.kind === kind),
    setStatus(status, { source = 'watch', notBefore, uid = 'first', metadata, ...options } = {}) {
      podGroups.put(
        podGroup({ dialect, status, metadata: { uid, ...metadata }, ...options }),
        source,
        notBefore,
      );
    },
    deletePodGroup: (name) => podGroups.remove(podGroup({ dialect, name })),
    setPod(uid, status, { source = 'watch', notBefore, ...options } = {}) {
      cache.pods.put(podObject(uid, status, options), source, notBefore);
    },
    deletePod: (uid, status, options) => cache.pods.remove(podObject(uid, status, options)),
    setNode: (options) => cache.nodes.store.put(node(options), 'watch'),
    pass(ms = 2 * SECOND) {
      for (const end = script.now + ms; script.now < end; ) {
        script.now += TICK_MS;
        gangs.tick();
      }
    },
    stop: () => gangs.tickAll(true),
  });
}
