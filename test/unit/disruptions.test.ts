import { describe, expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../src/common/duration.ts';
import { timestamp } from '../../src/common/time.ts';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { countDisruptions, countQuorumLosses } from '../../src/observer/consumers/disruption-metrics.ts';
import { eventsFor } from '../../src/observer/consumers/events.ts';
import { countSuspectNodes } from '../../src/observer/consumers/suspect-nodes.ts';
import { exposeGangGauges } from '../../src/observer/gauges.ts';
import { labelPools } from '../../src/observer/labels.ts';
import { Metrics } from '../../src/telemetry/metrics.ts';
import { scriptedObserver } from '../support/observations.ts';
import { disrupted, POD } from '../support/pods.ts';
import { running } from '../support/writes.ts';

const GPU = 'nvidia.com/gpu';
const EVICTED = { ...POD.running, ...disrupted('EvictionByEvictionAPI') };
const OOM_KILLED = POD.exited(137, { reason: 'OOMKilled' });
const REQUESTS = { cpu: '1500m', memory: '1Gi', [GPU]: '8' };

/** A Volcano gang's script, with the metrics. Each pod asks for 8 GPUs, and runs on a node of its own name. */
function cluster({ maxNamespaces = 100, ...options } = {}) {
  const script = scriptedObserver({ dialect: 'volcano', ...options });
  const metrics = new Metrics();
  const clock = () => script.now;
  const pools = labelPools(maxNamespaces, clock);
  script.consumers.push(
    countDisruptions(metrics, pools),
    countQuorumLosses(metrics, clock),
    countSuspectNodes(metrics, clock),
  );
  exposeGangGauges({
    metrics,
    pools,
    gangs: script.gangs,
    freshDialects: () => GUARDED_DIALECTS,
    resources: [],
  });

  const placed = (name, more) => ({ node: `node-${name}`, requests: REQUESTS, ...more });
  return Object.assign(script, {
    set: (name, status, more) => script.setPod(name, status, placed(name, more)),
    remove: (name, status = POD.running, more) => script.deletePod(name, status, placed(name, more)),
    start(names, { uid = 'first', owner = 'job-1', minMember = names.length, name, ...more } = {}) {
      const metadata = { ownerReferences: [{ kind: 'Job', name: 'train', uid: owner }] };
      script.phase = (status) =>
        script.setStatus(status, { uid, name, minMember, metadata, spec: { queue: 'research' }, ...more });
      script.phase(running());
      for (const pod of names) script.set(pod, POD.running, { gang: name });
    },
    /** The value of each series, by the values of these labels. */
    async metric(name, ...labels) {
      const { values } = await metrics.registry.getSingleMetric(`podgroup_guard_${name}`).get();
      return Object.fromEntries(
        values.map((series) => [labels.map((label) => series.labels[label]).join(' '), series.value]),
      );
    },
  });
}

function runningGang(options) {
  const gang = cluster(options);
  gang.start(['a', 'b', 'c']);
  gang.pass(MINUTE);
  return gang;
}

const removeAll = (gang, status, names = ['a', 'b', 'c']) => {
  for (const name of names) gang.remove(name, status);
};

test('a scripted night has the disruptions, the time down and the GPU time that were worked out for it', async () => {
  const gang = cluster();
  const until = (minutes) => gang.pass(minutes * MINUTE - gang.now);
  gang.start(['a', 'b', 'c', 'spare'], { minMember: 3 });

  // A spare is evicted, and not replaced yet: no disruption.
  until(10);
  gang.remove('spare', EVICTED);

  // A node dies, and the phase stays. 24 GPUs are down for 6 minutes.
  until(20);
  gang.set('a', POD.cutOff(timestamp(gang.now)));
  until(23);
  expect((await gang.metric('lost_resource_seconds_total', 'resource'))[GPU]).toBeGreaterThan(24 * 170);
  until(25);
  gang.remove('a', POD.cutOff(timestamp(20 * MINUTE)));
  until(26);
  gang.set('d', POD.running);

  // A pod runs out of memory, and the job is restarted with a new PodGroup. 24 GPUs are down for 2 minutes.
  until(60);
  gang.set('b', OOM_KILLED);
  gang.remove('b', OOM_KILLED);
  removeAll(gang, POD.running, ['c', 'd']);
  gang.deletePodGroup();
  until(60.5);
  gang.start([], { uid: 'second', minMember: 3 });
  until(62);
  for (const name of ['e', 'f', 'g']) gang.set(name, POD.running);

  // A node is drained with a reason. 24 GPUs are down for 5 minutes.
  until(90);
  gang.setNode({ name: 'node-e', reason: 'Maintenance: new kernel' });
  gang.remove('e', EVICTED);
  gang.phase({ phase: 'Unknown', running: 2 });
  until(95);
  gang.set('h', POD.running);
  gang.phase(running());

  // The work is done, and is cleaned up.
  until(120);
  removeAll(gang, POD.succeeded, ['f', 'g', 'h']);
  gang.phase({ phase: 'Pending' });
  until(121);
  gang.deletePodGroup();
  until(135);

  const common = {
    name: 'train',
    dialect: 'volcano',
    queue: 'research',
    owner: 'Job/train',
    recovered: true,
  };
  expect(gang.logged('recovery')).toMatchObject([
    { ...common, disruptedAt: 20 * MINUTE, cause: 'NodeLost', node: 'node-a', downSeconds: 360 },
    { ...common, disruptedAt: 60 * MINUTE, cause: 'OOMKilled', pod: 'b', exitCode: 137, downSeconds: 120 },
    { ...common, disruptedAt: 90 * MINUTE, cause: 'Maintenance', stated: true, downSeconds: 300 },
  ]);
  expect(gang.logged('recovery').map(({ lostSeconds }) => lostSeconds)).toEqual([
    { cpu: 1620, [GPU]: 8640 },
    { cpu: 540, [GPU]: 2880 },
    { cpu: 1350, [GPU]: 7200 },
  ]);
  expect(gang.logged('disruption').map(({ id }) => id)).toEqual(gang.logged('recovery').map(({ id }) => id));
  expect(await gang.metric('disruptions_total', 'reason', 'queue')).toEqual({
    'NodeLost research': 1,
    'OOMKilled research': 1,
    'Stated research': 1,
  });
  expect(await gang.metric('lost_resource_seconds_total', 'reason', 'resource')).toMatchObject({
    [`NodeLost ${GPU}`]: expect.closeTo(8640),
    [`OOMKilled ${GPU}`]: expect.closeTo(2880),
    [`Stated ${GPU}`]: expect.closeTo(7200),
  });
  expect(gang.records('alarm').map(({ cause }) => cause.reason)).toEqual(['NodeLost', 'OOMKilled']);
  const notices = gang.records('quorum-lost').flatMap(eventsFor);
  expect(notices).toMatchObject([
    { reason: 'QuorumLost', involvedObject: { uid: 'first' }, message: expect.stringMatching(/^NodeLost/) },
    { reason: 'QuorumLost', involvedObject: { uid: 'second' }, message: expect.stringMatching(/^OOMKilled/) },
  ]);
  expect(gang.gangs.states.size).toBe(0);
});

test.for(
  Object.entries({
    'pods that succeed and are deleted at once'(gang) {
      for (const name of ['a', 'b', 'c']) {
        gang.remove(name, POD.succeeded);
        gang.phase({ phase: 'Pending' });
        gang.pass(20 * SECOND);
      }
    },
    'a job that succeeds, is cleaned up and runs again at once'(gang) {
      removeAll(gang, POD.succeeded);
      gang.phase({ phase: 'Pending' });
      gang.pass(400);
      for (const name of ['d', 'e', 'f']) gang.set(name, POD.running);
    },
    'a launcher that exits 0, after which its workers are deleted'(gang) {
      gang.set('a', POD.succeeded);
      gang.remove('b');
      gang.phase({ phase: 'Unknown', running: 1, succeeded: 1 });
      gang.pass(20 * SECOND);
      gang.remove('c');
    },
    'a launcher that exits 0, with a worker on a node that has a reason'(gang) {
      gang.setNode({ name: 'node-b', reason: 'Maintenance' });
      gang.set('a', POD.succeeded);
      removeAll(gang, POD.running, ['b', 'c']);
    },
    'a job that is cancelled, with a pod on a node that has a reason'(gang) {
      gang.setNode({ name: 'node-a', reason: 'Maintenance' });
      removeAll(gang);
    },
    'a job whose PodGroup is deleted before its success is seen'(gang) {
      gang.deletePodGroup();
      gang.pass();
      removeAll(gang, POD.succeeded);
    },
    'a job that is suspended, and resumed'(gang) {
      removeAll(gang);
      gang.phase({ phase: 'Pending' });
      gang.pass(10 * SECOND);
      for (const name of ['d', 'e', 'f']) gang.set(name, POD.running);
    },
    'a job that is cancelled, one pod a second'(gang) {
      for (const name of ['a', 'b', 'c']) {
        gang.remove(name);
        gang.pass(SECOND);
      }
      gang.deletePodGroup();
    },
    'a job that is deleted, and submitted again'(gang) {
      removeAll(gang);
      gang.deletePodGroup();
      gang.start(['d', 'e', 'f'], { uid: 'second', owner: 'job-2' });
    },
    'a job that is scaled down'(gang) {
      gang.remove('c');
      gang.pass(600);
      gang.start([], { minMember: 2 });
    },
  }),
)('%s is no disruption and no alarm', ([, end]) => {
  const gang = runningGang();
  end(gang);
  gang.pass(3 * MINUTE);
  expect([...gang.records('disruption'), ...gang.records('alarm')]).toEqual([]);
});

describe('a disruption', () => {
  test.for(
    Object.entries({
      'one pod is deleted': ['Deleted', (gang) => gang.remove('a')],
      'a container crashes': ['CrashLoopBackOff', (gang) => gang.set('a', POD.crashing())],
      'only the Node says that it is down': [
        'NodeLost',
        (gang) => gang.setNode({ name: 'node-a', ready: 'Unknown' }),
      ],
      'a relist lacks one pod': ['Unexplained', (gang) => gang.pods.retain(new Set(['b', 'c']))],
      'all pods are deleted, and replaced at once': [
        'Deleted',
        (gang) => {
          removeAll(gang);
          gang.set('d', POD.waiting);
        },
      ],
      'a deleted pod makes the job restart': [
        'Deleted',
        (gang) => {
          removeAll(gang);
          gang.deletePodGroup();
          gang.pass(30 * SECOND);
          gang.start([], { uid: 'second', minMember: 3 });
        },
      ],
      'a pod is evicted after another has succeeded and gone': [
        'Evicted',
        (gang) => {
          gang.remove('b', POD.succeeded);
          gang.pass(20 * MINUTE);
          gang.remove('a', EVICTED);
        },
      ],
    }),
  )('starts when %s', async ([, [cause, act]]) => {
    const gang = runningGang();
    act(gang);
    gang.pass(6 * SECOND);
    expect(gang.logged('disruption')).toMatchObject([{ cause, pod: 'a' }]);
    expect(await gang.metric('recent_quorum_losses', 'reason')).toEqual({ [cause]: 1 });
  });

  test('has the failure of a spare for its cause when the job is restarted for it', () => {
    const gang = runningGang();
    gang.set('spare', POD.running);
    gang.set('spare', OOM_KILLED);
    removeAll(gang);
    gang.pass(3 * SECOND);
    expect(gang.logged('disruption')).toMatchObject([{ cause: 'OOMKilled', pod: 'spare' }]);
  });

  test('is put down to a dead node that is noticed after a peer has failed, and is still one', async () => {
    const gang = runningGang();
    gang.set('a', POD.exited(1));
    gang.pass(45 * SECOND);
    gang.set('b', POD.cutOff(timestamp(gang.now)));
    gang.pass();
    const [first, revised] = gang.logged('disruption');
    expect([first.cause, revised]).toMatchObject([
      'NonZeroExit',
      { id: first.id, at: first.at, cause: 'NodeLost', node: 'node-b', revised: true },
    ]);
    expect(await gang.metric('disruptions_total')).toEqual({ '': 1 });
    expect(await gang.metric('recent_quorum_losses', 'reason')).toEqual({ NodeLost: 1 });
  });

  test('by an eviction alarms when its node has a reason and is not cordoned', () => {
    const gang = runningGang();
    gang.setNode({ name: 'node-a', reason: 'Maintenance', isCordoned: false });
    gang.remove('a', EVICTED);
    gang.pass();
    expect(gang.records('alarm')).toMatchObject([{ cause: { reason: 'Evicted' } }]);
  });

  test.for(['watch', 'relist'])('that a %s shows after a gap has the times of its pods', (source) => {
    const gang = runningGang();
    const notBefore = gang.now;
    const at = (seconds) => timestamp(notBefore + seconds * SECOND);
    gang.pass(40 * SECOND);
    const started = { phase: 'Running', containerStatuses: [{ state: { running: { startedAt: at(25) } } }] };
    const changes = [
      ['a', POD.exited(1, { finishedAt: at(5) })],
      ['d', started],
    ];
    // A list has no order.
    for (const [name, status] of source === 'watch' ? changes : changes.reverse())
      gang.set(name, status, { source, notBefore });
    gang.pods.retain(new Set(['a', 'b', 'c', 'd']));
    gang.pass();
    expect(gang.logged('recovery')).toMatchObject([{ disruptedAt: notBefore + 5 * SECOND, downSeconds: 20 }]);
  });

  test('whose PodGroup is deleted during a gap is down only for as long as is known', () => {
    const gang = runningGang();
    gang.set('a', OOM_KILLED);
    gang.pass(10 * SECOND);
    gang.sync = () => undefined;
    gang.pass(5 * MINUTE);
    const since = gang.now;
    gang.sync = () => ({ since, lastSyncAt: gang.now });
    gang.deletePodGroup();
    gang.pass(2 * MINUTE);
    expect(gang.logged('recovery')[0].downSeconds).toBeLessThanOrEqual(10);
  });

  test("is not dated before the gap by a node's clock that is behind", () => {
    const gang = runningGang({ now: 120 * MINUTE });
    const notBefore = gang.now - 10 * SECOND;
    gang.set('a', POD.exited(1, { finishedAt: timestamp(60 * MINUTE) }), { notBefore });
    gang.pass();
    expect(gang.logged('disruption')).toMatchObject([{ at: notBefore }]);
  });

  test('starts when a task is short, though minMember is met', () => {
    const gang = cluster();
    const task = (name) => ({ metadata: { annotations: { 'volcano.sh/task-spec': name } } });
    gang.start([], { minMember: 2, spec: { minTaskMember: { ps: 1, worker: 1 } } });
    for (const name of ['a', 'b']) gang.set(name, POD.running, task('worker'));
    gang.set('c', POD.running, task('ps'));
    gang.set('c', OOM_KILLED, task('ps'));
    gang.pass(3 * SECOND);
    expect(gang.logged('disruption')).toMatchObject([{ pod: 'c' }]);
  });

  test('is followed in a gang that only its pods declare', () => {
    const gang = cluster({ dialect: 'koordinator' });
    const annotations = {
      'gang.scheduling.koordinator.sh/name': 'train',
      'gang.scheduling.koordinator.sh/min-available': '2',
    };
    const put = (name, status) =>
      gang.pods.put({ metadata: { name, namespace: 'ml', annotations }, status }, 'watch');
    for (const name of ['a', 'b']) put(name, POD.running);
    gang.pass();
    put('a', OOM_KILLED);
    gang.pass(MINUTE);
    put('c', POD.running);
    gang.pass();
    expect(gang.logged('recovery')).toMatchObject([{ cause: 'OOMKilled', recovered: true, downSeconds: 60 }]);
  });

  test.for([
    ['its PodGroup is deleted', (gang) => gang.deletePodGroup(), 30],
    ['its phase says that it is over', (gang) => gang.phase({ phase: 'Completed', failed: 3 }), 30],
    ['another job takes its name', (gang) => gang.start(['d'], { uid: 'second', owner: 'job-2' }), 29.8],
    ['the time is up', () => {}, 120],
  ])('ends as not recovered when %s', async ([, end, seconds]) => {
    const gang = runningGang({ settings: { recoveryTimeout: 2 * MINUTE } });
    gang.set('a', OOM_KILLED);
    gang.pass(30 * SECOND - 200);
    end(gang);
    gang.pass(3 * MINUTE);
    expect(gang.logged('recovery')).toMatchObject([{ recovered: false, downSeconds: seconds }]);
    expect((await gang.metric('lost_resource_seconds_total', 'resource'))[GPU]).toBeCloseTo(24 * seconds);
    expect(await gang.metric('recent_quorum_losses')).toEqual({});
  });

  test('counts the resources that are named, and no others', () => {
    const gang = runningGang({ settings: { resource: ['memory'] } });
    gang.set('a', OOM_KILLED);
    gang.pass();
    expect(gang.logged('disruption')[0].requests).toEqual({ memory: 3 * 2 ** 30 });
  });

  test('has a new id for each crash of one pod', () => {
    const gang = runningGang();
    for (const restarts of [1, 2]) {
      gang.set('a', POD.crashing({ exitCode: 1 }, restarts));
      gang.set('a', POD.running);
    }
    gang.pass();
    expect(new Set(gang.logged('recovery').map(({ id }) => id)).size).toBe(2);
  });
});

test.for([
  ['the same owner', () => 'job-1', POD.exited(1), ['Flapping']],
  ['another owner', (round) => `job-${round + 2}`, POD.exited(1), []],
  ['the same owner, after a success', () => 'job-1', POD.succeeded, []],
])('three new PodGroups with %s raise %j', ([, ownerOf, status, expected]) => {
  const gang = runningGang();
  for (let round = 0; round < 3; round++) {
    removeAll(gang, status);
    gang.deletePodGroup();
    gang.pass(10 * SECOND);
    gang.start(['a', 'b', 'c'], { uid: `round-${round}`, owner: ownerOf(round) });
    gang.pass(MINUTE);
  }
  expect(gang.logged('finding').map(({ type }) => type)).toEqual(expected);
});

test('a success that was deleted is no finding, and its Event is renewed while the gang runs', () => {
  const gang = runningGang();
  gang.remove('a', POD.succeeded);
  gang.phase({ phase: 'Unknown', running: 2 });
  gang.pass(31 * MINUTE);
  expect(gang.records('finding')).toEqual([]);
  expect(gang.records('successes-deleted').map(({ byTask }) => byTask)).toEqual([{ '': 1 }, { '': 1 }]);
});

test('a drain with a reason leaves a planned finding, whose GPUs are idle, and no alarm', async () => {
  const gang = runningGang();
  gang.setNode({ name: 'node-a', reason: 'Maintenance' });
  gang.remove('a', EVICTED);
  gang.phase({ phase: 'Unknown', running: 2 });
  gang.pass(2 * MINUTE);
  expect(await gang.metric('recent_quorum_losses')).toEqual({});
  expect(await gang.metric('planned_findings', 'type')).toEqual({ PartialGang: 1 });
  expect(await gang.metric('idle_resources', 'queue', 'resource', 'type')).toEqual({
    'research cpu PartialGang': 3,
    [`research ${GPU} PartialGang`]: 16,
  });
});

test("a node is suspect from the second gang that it breaks, for a day, and not for drains, preemption or a job's own faults", async () => {
  const gang = cluster({ settings: { recoveryTimeout: MINUTE } });
  const preempted = { ...POD.running, ...disrupted('PreemptionByScheduler') };
  const underPressure = { phase: 'Failed', reason: 'Evicted' };
  gang.setNode({ name: 'bad', conditions: [{ type: 'DiskPressure', status: 'True' }] });
  const losses = {
    bad: [POD.cutOff(), POD.cutOff(), underPressure],
    once: [POD.cutOff()],
    innocent: [OOM_KILLED, POD.exited(1)],
    busy: [EVICTED, preempted, EVICTED],
  };
  for (const [node, statuses] of Object.entries(losses)) {
    for (const [index, status] of statuses.entries()) {
      const name = `${node}-${index}`;
      // The same gang twice counts once.
      for (const pod of [`${name}-a`, `${name}-b`]) {
        gang.start([pod], { name, uid: name });
        gang.remove(pod, status, { gang: name, node });
        gang.pass(3 * SECOND);
      }
    }
  }
  expect(gang.records('disruption')).toHaveLength(18);
  expect(await gang.metric('suspect_node_gangs', 'node')).toEqual({ bad: 3 });
  gang.now += 24 * 60 * MINUTE;
  expect(await gang.metric('suspect_node_gangs', 'node')).toEqual({});
});

test('a namespace with a finding takes the label of a healthy one', async () => {
  const gang = cluster({ maxNamespaces: 1 });
  gang.setStatus('Pending', { namespace: 'healthy' });
  gang.pass();
  expect(await gang.metric('podgroups', 'resource_namespace')).toEqual({ healthy: 1 });
  gang.setStatus(running(), { namespace: 'broken' });
  gang.pass(2 * MINUTE);
  expect(await gang.metric('findings', 'resource_namespace')).toEqual({ broken: 1 });
  expect(await gang.metric('podgroups', 'resource_namespace')).toEqual({ broken: 1, _other: 1 });
});
