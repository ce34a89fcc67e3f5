// A scripted cluster whose observer can be killed and started again, with a store and a checkpoint in memory.
import { SECOND } from '../../src/common/duration.ts';
import { timestamp } from '../../src/common/time.ts';
import { combine } from '../../src/history/disruptions.ts';
import { decodeObject, encodeObject, objectNameOf } from '../../src/history/object.ts';
import { Contents } from '../../src/observer/store/contents.ts';
import { Handover } from '../../src/observer/store/handover.ts';
import { toStored } from '../../src/observer/store/translate.ts';
import { scriptedObserver } from './observations.ts';
import { disrupted, node, POD, pod } from './pods.ts';
import { podGroup } from './writes.ts';

export const CHECKPOINT_MS = 10 * SECOND;

export function scriptedCluster(dialect) {
  const objects = new Map();
  const stored = new Map();
  const cluster = { now: Date.parse('2030-01-01T00:00:00Z'), observer: undefined };
  let handover, checkpoint, atStart, contents;
  let serial = 0;
  const time = () => timestamp(cluster.now);
  const storeOf = ({ kind }, { pods, podGroups, cache }) =>
    ({ Pod: pods, Node: cache.nodes.store })[kind] ?? podGroups;
  const writtenNow = (fieldsV1) => [{ manager: 'controller', subresource: 'status', time: time(), fieldsV1 }];

  function put(object) {
    objects.set(object.metadata.name, object);
    if (cluster.observer) storeOf(object, cluster.observer).put(object, 'watch');
  }
  function update(name, status, metadata) {
    const object = objects.get(name);
    const managedFields = writtenNow({ 'f:status': { 'f:phase': {} } });
    put({ ...object, metadata: { ...object.metadata, managedFields, ...metadata }, status });
  }
  function save(record) {
    const own = toStored(record, (at) => at);
    if (own === undefined) return;
    const known = stored.get(objectNameOf(own));
    const object = encodeObject(known ? combine(decodeObject(known).value, own) : own);
    stored.set(object.metadata.name, object);
    contents.store.put(object, 'watch');
  }

  return Object.assign(cluster, {
    history: () =>
      [...stored.values()].map((object) => decodeObject(object).value).sort((a, b) => a.at - b.at),
    pass(seconds) {
      for (let second = 0; second < seconds; second++) {
        cluster.now += SECOND;
        cluster.observer?.pass(SECOND);
        if (!cluster.observer) continue;
        handover.step(atStart);
        if (cluster.now % CHECKPOINT_MS === 0 && handover.isComplete)
          checkpoint = {
            seenUntil: cluster.now,
            countedUntil: cluster.observer.gangs.countedUntil(cluster.now),
          };
      }
    },
    kill() {
      cluster.observer = undefined;
    },
    start(prepare) {
      atStart = checkpoint;
      const observer = scriptedObserver({ dialect, now: cluster.now, seenUntil: atStart?.seenUntil });
      prepare?.(observer);
      contents = new Contents(() => cluster.now);
      for (const object of objects.values()) storeOf(object, observer).put(object, 'first-list');
      for (const object of stored.values()) contents.store.put(object, 'first-list');
      observer.consumers.push(save);
      handover = new Handover({ ...observer, contents, syncStateOf: observer.sync, isPending: () => false });
      handover.step(atStart);
      observer.gangs.tickAll();
      cluster.observer = observer;
      return observer;
    },
    createPodGroup() {
      const ownerReferences = [{ kind: 'Job', name: 'train', uid: 'job' }];
      put(
        podGroup({
          dialect,
          metadata: { uid: `pg-${serial++}`, creationTimestamp: time(), ownerReferences },
        }),
      );
    },
    phase: (phase, running = 0) => update('train', { phase, running }),
    createPod(name) {
      const metadata = { uid: `pod-${serial++}`, creationTimestamp: time() };
      const requests = { 'nvidia.com/gpu': '8' };
      put(pod({ name, group: { dialect }, node: `node-${name}`, requests, metadata, status: POD.waiting }));
    },
    run: (name) => update(name, { ...POD.running, startTime: time() }),
    exit: (name, code) => update(name, POD.exited(code, { finishedAt: time() })),
    evict: (name) =>
      update(
        name,
        { ...POD.running, ...disrupted('EvictionByEvictionAPI', { lastTransitionTime: time() }) },
        { deletionTimestamp: time() },
      ),
    setNode: (name, options) => put(node({ name: `node-${name}`, since: time(), ...options })),
    remove(name) {
      const object = objects.get(name);
      objects.delete(name);
      if (cluster.observer) storeOf(object, cluster.observer).remove(object);
    },
  });
}
