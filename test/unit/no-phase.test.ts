// KAI's PodGroups and Kubernetes' own, whose status is the same for a dead gang and a healthy one.
import { describe, expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../src/common/duration.ts';
import { timestamp } from '../../src/common/time.ts';
import { scriptedObserver } from '../support/observations.ts';
import { POD, pod } from '../support/pods.ts';
import { ago, event, gang, reportsOnObjects } from '../support/scenes.ts';
import { podGroup, policyOf } from '../support/writes.ts';

const GPU = 'nvidia.com/gpu';
const UNPLACED = { node: null, status: POD.waiting, spec: { schedulerName: 'any' } };
const STARTED = {
  kai: { metadata: { annotations: { 'kai.scheduler/last-start-timestamp': ago(30) } } },
  kubernetes: {
    status: {
      conditions: [{ type: 'PodGroupInitiallyScheduled', status: 'True', lastTransitionTime: ago(30) }],
    },
  },
};

const reportOn = async (options, ...more) => (await reportsOnObjects([...gang(options), ...more]))[0];

describe.each(['kai', 'kubernetes'])('a gang of %s', (dialect) => {
  test.each([
    ['runs', [POD.running, POD.running], { stage: 'Running', health: 'Current', findings: [] }],
    [
      'has lost a node',
      [POD.running, POD.cutOff()],
      { stage: 'Down', reason: 'NodeLost', findings: [{ type: 'PartialGang' }] },
    ],
    ['has lost a pod that left no trace', [POD.running], { stage: 'Down', reason: 'TooFewPods' }],
    ['has succeeded', [POD.succeeded, POD.succeeded], { outcome: 'Succeeded' }],
    ['has failed', [POD.succeeded, POD.exited(1)], { outcome: 'Failed' }],
    [
      'has too few pods left for its last wave',
      [POD.succeeded, POD.succeeded, UNPLACED],
      { outcome: null, reason: 'TooFewLivePods' },
    ],
    ['has a whole next wave', [POD.succeeded, POD.running, UNPLACED], { stage: 'Running' }],
  ])('that %s', async (_, pods, expected) => {
    expect(await reportOn({ dialect, pods, ...STARTED[dialect] })).toMatchObject({
      dialect,
      phase: null,
      minMember: 2,
      ...expected,
    });
  });

  test('is broken by a drain, and the observer reports its disruption and no change of phase', async () => {
    const objects = gang({ dialect, pods: [POD.running, POD.running] });
    expect(await reportsOnObjects(objects, 0, ['node-a'])).toMatchObject([{ drain: { effect: 'Breaks' } }]);

    const script = scriptedObserver({ dialect });
    script.setStatus({ phase: 'Running' });
    for (const name of ['a', 'b']) script.setPod(name, POD.running);
    script.pass(MINUTE);
    script.setPod('a', POD.exited(137, { reason: 'OOMKilled' }));
    script.pass(10 * SECOND);
    script.setPod('c', POD.running);
    script.pass();
    expect(script.logged()).toMatchObject([
      { kind: 'disruption', dialect, cause: 'OOMKilled' },
      { kind: 'recovery', downSeconds: 10 },
    ]);
  });

  test('cannot be named in a policy', () => {
    expect(() => policyOf({ dialects: { [dialect]: {} } })).toThrow(
      `the PodGroups of ${dialect} have no phase`,
    );
  });
});

describe('KAI', () => {
  const inLeaf = (name) => ({
    status: POD.running,
    metadata: { labels: { 'kai.scheduler/subgroup-name': name } },
  });
  const subGroups = [
    { name: 'router', minMember: 1 },
    { name: 'replicas', minSubGroup: 1 },
    { name: 'a', parent: 'replicas', minMember: 2 },
    { name: 'b', parent: 'replicas', minMember: 2 },
  ];

  test.each([
    [['router', 'b', 'b'], null],
    [['router', 'a', 'b'], 'too few pods exist: subgroup a has 1 of 2, subgroup b has 1 of 2'],
    [['a', 'a', 'b', 'b'], 'too few pods exist: subgroup router has 0 of 1'],
  ])('with a tree of subgroups and pods in %j says %j', async (leaves, message) => {
    expect(await reportOn({ dialect: 'kai', spec: { subGroups }, pods: leaves.map(inLeaf) })).toMatchObject({
      minMember: 3,
      message,
    });
  });

  test('cannot judge a tree of more than 32 levels', async () => {
    const chain = Array.from({ length: 20_000 }, (_, level) => ({
      name: `g${level}`,
      parent: level ? `g${level - 1}` : null,
    }));
    expect((await reportOn({ dialect: 'kai', spec: { subGroups: chain } })).error).toContain(
      'more than 32 levels',
    );
  });

  const queueDetails = {
    name: 'audio',
    podGroupRequestedResources: { [GPU]: 8 },
    queueDeservedResources: { [GPU]: 8, cpu: -1 },
    queueAllocatedNonPreemptibleResources: { [GPU]: 2 },
  };
  const reasons = [{ reason: 'NonPreemptibleOverQuota', details: { queueDetails } }];
  const overQuota = {
    dialect: 'kai',
    spec: { queue: 'audio' },
    status: {
      schedulingConditions: [
        { status: 'True', message: 'NonPreemptibleOverQuota: over', lastTransitionTime: ago(40), reasons },
      ],
    },
  };

  test("gives its queue's figures, until the gang has started", async () => {
    const pods = [UNPLACED, UNPLACED];
    expect(await reportOn({ ...overQuota, pods })).toMatchObject({
      message:
        'queue audio has no room: it needs 8 nvidia.com/gpu, and 2 of 8 are in use; that is its quota for non-preemptible work',
      quota: { queue: 'audio', needed: 8, used: 2, limit: 8 },
    });
    expect((await reportOn({ ...overQuota, ...STARTED.kai, pods })).quota).toBeNull();
    expect((await reportOn({ ...overQuota, pods: [POD.running, POD.running] })).reason).toBeNull();
  });

  test("takes no gang from a queue with children, and does not mistake Volcano's queues for its own", async () => {
    const queue = (apiVersion, status) => ({
      apiVersion,
      kind: 'Queue',
      metadata: { name: 'audio' },
      status,
    });
    const waiting = { dialect: 'kai', spec: { queue: 'audio' }, pods: [UNPLACED, UNPLACED] };
    expect((await reportOn(waiting, queue('scheduling.run.ai/v2', { childQueues: ['speech'] }))).reason).toBe(
      'QueueHasChildren',
    );
    expect(
      (await reportOn(waiting, queue('scheduling.volcano.sh/v1beta1', { state: 'Closed' }))).reason,
    ).toBe('NoScheduler');
  });

  test.each([
    [1, { 'gpu-fraction': '0.25', 'gpu-fraction-num-devices': '2' }],
    [0.4, { 'gpu-memory': '8000' }],
  ])('counts %d GPUs for two pods with %j', async (requested, annotations) => {
    const member = { status: POD.running, metadata: { annotations } };
    const status = { resourcesStatus: { requested: { [GPU]: '400m' } } };
    expect((await reportOn({ dialect: 'kai', status, pods: [member, member] })).gpus).toMatchObject({
      requested,
    });
  });

  test('evicts a stale gang, which is no preemption and does not replace the first cause', () => {
    const script = scriptedObserver({ dialect: 'kai' });
    script.setStatus(undefined);
    for (const name of ['a', 'b']) script.setPod(name, POD.running);
    script.pass(MINUTE);
    script.setPod('a', POD.exited(1));
    script.pass(MINUTE);
    const annotations = { 'evictor-action-type': 'stalegangeviction' };
    script.cache.events
      .newStore()
      .put(event({ reason: 'Evict', annotations, time: timestamp(script.now) }), 'watch');
    script.deletePod('b', POD.running);
    script.pass(MINUTE);
    expect(script.logged('disruption')).toMatchObject([{ cause: 'NonZeroExit', category: 'Application' }]);
  });
});

test("a native group that is basic needs one pod, and one that does not fit has the condition's message", async () => {
  const basic = { dialect: 'kubernetes', spec: { schedulingPolicy: { basic: {} } } };
  expect(await reportOn({ ...basic, pods: [POD.succeeded, POD.running, UNPLACED] })).toMatchObject({
    health: 'Current',
    findings: [],
  });
  const conditions = [
    { type: 'PodGroupScheduled', status: 'False', message: 'minCount (2) cannot be satisfied' },
  ];
  const pods = [UNPLACED, UNPLACED];
  expect((await reportOn({ dialect: 'kubernetes', status: { conditions }, pods })).message).toContain(
    'minCount (2) cannot',
  );
});

test.each([
  ['kai-scheduler', ['kai', 'volcano'], [1, 0]],
  ['volcano', ['kai', 'volcano'], [0, 1]],
  ['volcano', ['kai'], [1]],
])(
  'a pod of %s that names two PodGroups, of which %j exist, is a member of one',
  async (schedulerName, dialects, counts) => {
    const metadata = { annotations: { 'pod-group-name': 'train' } };
    const member = pod({
      group: { dialect: 'volcano' },
      status: POD.running,
      metadata,
      spec: { schedulerName },
    });
    const reports = await reportsOnObjects([member, ...dialects.map((dialect) => podGroup({ dialect }))]);
    expect(reports.map(({ members }) => members.running)).toEqual(counts);
  },
);
