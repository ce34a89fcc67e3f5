import { timestamp } from '../../src/common/time.ts';
import { encodeObject } from '../../src/history/object.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { attach } from '../support/guard.ts';
import { render } from '../support/helm.ts';
import { send } from '../support/http.ts';
import { disruptionLines } from '../support/observer-log.ts';
import { CRD_PATH, createNamespace, installPodGroups } from '../support/podgroups.ts';
import { POD, pod } from '../support/pods.ts';
import { builtCli, startCli, until } from '../support/processes.ts';
import { event } from '../support/scenes.ts';
import { mapConcurrently } from '../support/webhook-recorder.ts';
import { podGroup, running } from '../support/writes.ts';
import { cpuOnceIdle, median, memoryOf, printTable, target } from './measure.ts';
import { nodeOptionsOf } from './node-options.ts';

const MEMBERS = 10;
const NAMESPACES = 50;
/** So that there are as many Nodes as PodGroups, and each gang is spread over ten. */
const PODS_PER_NODE = 10;
const EVENTS = 5000;
const ROUNDS = 9;
const TIME = '2026-01-01T00:00:00Z';

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const nameOf = (index) => ({
  dialect: 'volcano',
  namespace: `team-${index % NAMESPACES}`,
  name: `gang-${index}`,
});
const stamp = (kind, index) => ({
  uid: `0000000${kind}-0000-4000-8000-${String(index).padStart(12, '0')}`,
  creationTimestamp: TIME,
});

function storedGroup(index) {
  const status = running({ running: MEMBERS });
  const { namespace, name } = nameOf(index);
  const object = podGroup({ ...nameOf(index), minMember: MEMBERS, status, metadata: stamp(1, index) });
  return [`/registry/scheduling.volcano.sh/podgroups/${namespace}/${name}`, object];
}

function nodeOfPod(index) {
  const block = MEMBERS * PODS_PER_NODE;
  return Math.floor(index / block) * MEMBERS + (index % MEMBERS);
}

/** About 18 kB, as a GPU node is with its labels, 30 conditions and the kubelet's list of 50 images. */
function storedNode(index) {
  const name = `node-${index}`;
  const labels = Object.fromEntries(
    range(0, 60).map((number) => [`feature.example.com/feature-${number}`, 'true']),
  );
  const resources = {
    cpu: '192',
    memory: '2Ti',
    'ephemeral-storage': '3Ti',
    pods: '110',
    'nvidia.com/gpu': '10',
  };
  const conditions = [
    ...range(0, 26).map((number) => `GpuCheck${number}Watch`),
    'MemoryPressure',
    'DiskPressure',
    'PIDPressure',
    'Ready',
  ].map((type) => ({
    type,
    status: type === 'Ready' ? 'True' : 'False',
    reason: `Kubelet${type}`,
    lastHeartbeatTime: TIME,
    lastTransitionTime: TIME,
  }));
  const images = range(0, 50).map((number) => {
    const repository = `registry.example.com/ml/training-image-${number}`;
    return {
      names: [`${repository}@sha256:${'a'.repeat(64)}`, `${repository}:v${index % 9}`],
      sizeBytes: 9e9,
    };
  });
  const status = { capacity: resources, allocatable: resources, conditions, images };
  const object = { apiVersion: 'v1', kind: 'Node', metadata: { name, labels, ...stamp(3, index) }, status };
  return [`/registry/minions/${name}`, object];
}

/** About 4 kB, as a running training pod is. */
function storedPod(index, revision = 0) {
  const group = nameOf(Math.floor(index / MEMBERS));
  const conditions = ['Initialized', 'Ready', 'ContainersReady', 'PodScheduled'].map((type) => ({
    type,
    status: 'True',
    lastTransitionTime: TIME,
  }));
  const containerStatuses = [
    {
      name: 'main',
      image: 'x',
      imageID: `x${revision}`,
      ready: true,
      restartCount: 0,
      state: { running: { startedAt: TIME } },
    },
  ];
  const status = { phase: 'Running', startTime: TIME, conditions, containerStatuses };
  const object = pod({
    group,
    name: `worker-${index}`,
    node: `node-${nodeOfPod(index)}`,
    requests: { cpu: '8', memory: '64Gi', 'nvidia.com/gpu': '1' },
    status,
    metadata: stamp(2, index),
  });
  object.spec.containers[0].env = range(0, 45).map((number) => ({
    name: `TRAINING_SETTING_${number}`,
    value: `value-${index}-${number}`,
  }));
  return [`/registry/pods/${group.namespace}/${object.metadata.name}`, object];
}

/**
 * Straight into etcd, which takes seconds where the API would take many minutes. The API server serves them all the same.
 * A transaction has one resourceVersion, and a watch that is renewed within it misses the rest. So store by itself
 * whatever must be seen.
 */
async function store(plane, entries) {
  for (let first = 0; first < entries.length; first += 50) {
    const success = entries
      .slice(first, first + 50)
      .map(([key, object]) => ({ requestPut: { key: btoa(key), value: btoa(JSON.stringify(object)) } }));
    const { status, text } = await send(`${plane.etcdUrl}/v3/kv/txn`, { method: 'POST', body: { success } });
    if (status !== 200) throw new Error(`etcd answered ${status}: ${text}`);
  }
}

const STORED_EVENTS = 100_000;

/** One in twenty is a queue's refusal, and as many a job's failure to create a pod. The rest is what pods get. */
function storedEvent(index) {
  const { namespace, name } = nameOf(Math.floor(index / 20));
  const fields = [
    { name, type: 'Normal', reason: 'Unschedulable', message: 'queue resource quota insufficient' },
    { kind: 'Job', name, reason: 'FailedCreate', message: `Error creating: ${'exceeded quota '.repeat(20)}` },
  ][index % 20] ?? {
    kind: 'Pod',
    name: `worker-${index}`,
    type: 'Normal',
    reason: 'Pulled',
    message: 'Pulled the image',
  };
  const object = event({ time: TIME, ...fields });
  Object.assign(object.metadata, { namespace, ...stamp(4, index) });
  object.involvedObject.namespace = namespace;
  return [`/registry/events/${namespace}/${object.metadata.name}`, object];
}

const STORED = 10_000;

function storedDisruption(index) {
  const [line] = disruptionLines({
    atMinute: 0,
    namespace: `team-${index % NAMESPACES}`,
    name: `old-${index}`,
    pod: 'w-3',
    node: `gpu-${index}`,
  });
  const at = Date.now() - (index + 1) * 60_000;
  const disruption = {
    ...JSON.parse(line),
    at,
    downUntil: at + 30_000,
    downSeconds: 30,
    recovered: true,
    atLeast: false,
    setbacks: [],
  };
  const object = encodeObject(disruption);
  Object.assign(object.metadata, { uid: `disruption-${index}`, creationTimestamp: timestamp(at) });
  return [
    `/registry/podgroup-guard.dev/gangdisruptions/${disruption.namespace}/${object.metadata.name}`,
    object,
  ];
}

/** Every gang loses a pod at once, with the store full. */
async function massEvent(plane, observer, groups) {
  const startedAt = performance.now();
  const failed = ([key, object]) => [key, { ...object, status: POD.exited(1) }];
  await mapConcurrently(range(0, groups), (index) => store(plane, [failed(storedPod(index * MEMBERS + 1))]));
  const isStored = async () =>
    (await observer.metric('history_writes_total', { result: 'written' })) >= groups;
  await until('the writes', isStored, { every: 5000, timeout: 300_000 });
  const seconds = (performance.now() - startedAt) / 1000;
  const { peak } = memoryOf(observer.process);
  await observer.process.stop();
  const listedAt = performance.now();
  const { stdout } = await builtCli(['history', '-A', '-ojson', `--kubeconfig=${plane.kubeconfig()}`]);
  return {
    seconds,
    peak,
    objects: JSON.parse(stdout).length,
    historySeconds: (performance.now() - listedAt) / 1000,
  };
}

async function measureAt(plane, groups) {
  const env = { NODE_OPTIONS: await nodeOptionsOf('observer') };
  const args = ['observe', '--metrics-port=0', '--grace=6s', `--kubeconfig=${plane.kubeconfig()}`];
  const startedAt = performance.now();
  const observer = await attach(startCli(args, { env }));
  await until('the first sync', async () => (await observer.get('/readyz')).status === 200, {
    timeout: 300_000,
  });
  const seconds = (performance.now() - startedAt) / 1000;
  if ((await observer.metric('podgroups')) !== groups)
    throw new Error('the observer does not see every group');
  if ((await observer.metric('watch_fresh', { resource: 'nodes' })) !== 1)
    throw new Error('the observer does not watch the Nodes');

  const lastPod = (phase) => {
    const [key, object] = storedPod(0);
    return [key, { ...object, status: { ...object.status, phase } }];
  };
  const costs = [];
  for (let round = 1; round <= ROUNDS; round++) {
    const before = await cpuOnceIdle(observer.process);
    const findings = round % 2;
    await store(
      plane,
      range(1, EVENTS).map((index) => storedPod(index, groups + round)),
    );
    await store(plane, [lastPod(findings ? 'Pending' : 'Running')]);
    costs.push((((await cpuOnceIdle(observer.process)) - before) / EVENTS) * 1e6);
    // The last event raises or clears a finding, which shows that all before it were handled. A scrape costs
    // more with more groups, so none falls in the measured time.
    await until('the events', async () => ((await observer.metric('findings')) ?? 0) === findings, {
      every: 1000,
    });
  }
  await store(plane, [lastPod('Running')]);
  const { peak } = memoryOf(observer.process);
  const mass = groups === 5000 ? await massEvent(plane, observer, groups) : undefined;
  await observer.process.stop();
  return { groups, seconds, peak, cost: median(costs), mass };
}

export async function observer() {
  const plane = await startControlPlane();
  await installPodGroups(plane);
  for (const index of range(0, NAMESPACES)) await createNamespace(plane, nameOf(index).namespace);
  await plane.must(
    'POST',
    CRD_PATH,
    (await render()).find(({ kind }) => kind === 'CustomResourceDefinition'),
  );
  await store(plane, range(0, STORED).map(storedDisruption));
  const sizes = [];
  for (const [from, to] of [
    [0, 500],
    [500, 5000],
  ]) {
    await store(
      plane,
      range(from, to).map((index) => storedGroup(index)),
    );
    await store(
      plane,
      range(from * MEMBERS, to * MEMBERS).map((index) => storedPod(index)),
    );
    await store(
      plane,
      range(from, to).map((index) => storedNode(index)),
    );
    await store(plane, range((from * STORED_EVENTS) / 5000, (to * STORED_EVENTS) / 5000).map(storedEvent));
    await until('the API server', () =>
      plane.must('GET', `/api/v1/namespaces/team-49/pods/worker-${to * MEMBERS - 1}?resourceVersion=0`),
    );
    sizes.push(await measureAt(plane, to));
  }
  const [small, large] = sizes;
  printTable(
    ['Groups and Nodes', 'Pods', 'Synced in, s', 'Peak memory, MB', 'CPU for a pod event, µs'],
    ...sizes.map(({ groups, seconds, peak, cost }) => [
      groups,
      groups * MEMBERS,
      seconds.toFixed(1),
      peak,
      Math.round(cost),
    ]),
  );
  const { mass } = large;
  printTable(
    ['After a mass event', 'Stored in, s', 'Peak memory, MB', 'Objects', 'history -A, s'],
    [large.groups, mass.seconds.toFixed(0), mass.peak, mass.objects, mass.historySeconds.toFixed(1)],
  );
  target('objects after a mass event', mass.objects, '<=', STORED);
  target('seconds to store a mass event', mass.seconds, '<=', 180);
  target('peak memory in a mass event', mass.peak, '<=', 500);
  target('seconds for history -A', mass.historySeconds, '<=', 6);
  target('seconds to sync', large.seconds, '<=', 60);
  target('peak memory in MB', large.peak, '<=', 300);
  target('time for ten times the size', large.seconds / small.seconds, '<=', 10);
  target('cost of a pod event, large against small', large.cost / small.cost, '<=', 1.25);
}
