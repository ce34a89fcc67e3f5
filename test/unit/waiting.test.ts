// Why a gang waits: for its queue, for its pods, or for a scheduler.
import { describe, expect, test } from 'vitest';
import { node, POD, pod } from '../support/pods.ts';
import { ago, event, gang, reportsOnObjects } from '../support/scenes.ts';
import { podGroup, running } from '../support/writes.ts';

const GPU = 'nvidia.com/gpu';
const NOT_READY = {
  type: 'Unschedulable',
  status: 'True',
  message: '2/0 tasks in gang unschedulable',
  lastTransitionTime: ago(5),
};
const ownedBy = (kind, name, uid = name) => ({ ownerReferences: [{ kind, name, uid }] });
const unplaced = (status, more) => ({ node: null, status, ...more });

const queue = (name, spec, allocated) => ({
  apiVersion: 'scheduling.volcano.sh/v1beta1',
  kind: 'Queue',
  metadata: { name },
  spec,
  status: { state: 'Open', allocated: allocated && { [GPU]: allocated } },
});
const limited = (limit, allocated) => queue('imaging', { capability: { [GPU]: limit } }, allocated);
const refusal = (message = 'queue resource quota insufficient', more) =>
  event({ type: 'Normal', reason: 'Unschedulable', message, ...more });
const holder = (name, gpus, status = running(), inQueue = 'imaging') =>
  podGroup({
    dialect: 'volcano',
    namespace: 'other',
    name: `${name}-1234`,
    status,
    spec: { queue: inQueue, minResources: { [GPU]: gpus } },
    metadata: ownedBy('Job', name),
  });
const gpuNode = (gpus) => node({ status: { allocatable: { cpu: 64, [GPU]: gpus } } });

/** The report on ml/train, which needs 4 GPUs of the queue imaging. */
async function reportOn(objects, options) {
  const own = gang({
    status: { phase: 'Pending', conditions: [NOT_READY] },
    spec: { queue: 'imaging', minResources: { cpu: 8, [GPU]: 4 } },
    metadata: { uid: 'train', ...ownedBy('Job', 'bert') },
    ...options,
  });
  return (await reportsOnObjects([...own, ...objects])).find(({ name }) => name === 'train');
}
const reasonOf = async (...args) =>
  reportOn(...args).then(({ reason, message }) => reason && `${reason}: ${message}`);

describe('a queue', () => {
  test('with no room gives the amounts and who holds them', async () => {
    expect(
      await reportOn([
        limited(8, 4),
        holder('denoise', 4),
        holder('next', 2, 'Inqueue'),
        holder('later', 9, 'Pending'),
        refusal(),
      ]),
    ).toMatchObject({
      reason: 'QueueFull',
      message:
        'queue imaging has no room: it needs 4 nvidia.com/gpu, and 6 of 8 are in use, 4 by other/denoise, 2 by other/next',
      quota: {
        queue: 'imaging',
        resource: GPU,
        needed: 4,
        used: 6,
        limit: 8,
        holders: [{ namespace: 'other', name: 'denoise-1234', amount: 4 }, { amount: 2 }],
      },
    });
  });

  test('does not count what a gang has beyond its minimum', async () => {
    const elastic = pod({
      group: { dialect: 'volcano', namespace: 'other', name: 'denoise-1234' },
      status: POD.running,
      requests: { [GPU]: 8 },
    });
    expect((await reportOn([limited(8, 8), holder('denoise', 5), elastic])).quota).toMatchObject({ used: 5 });
  });

  test.each([
    [
      'is too small',
      [limited(2)],
      'ExceedsQueueLimit: queue imaging can never admit it: it needs 4 nvidia.com/gpu, and the limit is 2',
    ],
    ['has no GPU', [limited(0)], 'the limit is 0'],
    ['is full of gangs that cannot be seen', [limited(8, 6)], /^QueueFull: .* 6 of 8 are in use$/],
    [
      'cannot be read',
      [refusal(`queue resource quota insufficient: insufficient cpu, insufficient ${GPU}`)],
      'QueueFull: queue imaging has no room: it needs 4 nvidia.com/gpu',
    ],
    [
      'has a full parent',
      [
        queue('imaging', { parent: 'org' }),
        queue('peer', { parent: 'org' }),
        queue('org', { capability: { [GPU]: 8 } }),
        holder('big', 8, running(), 'peer'),
      ],
      'queue org has no room: it needs 4 nvidia.com/gpu, and 8 of 8 are in use, 8 by other/big',
    ],
    [
      'has children',
      [queue('imaging'), queue('ct', { parent: 'imaging' })],
      'QueueHasChildren: the queue imaging has child queues (ct)',
    ],
    [
      'is left too little by the nodes',
      [queue('imaging'), queue('prod', { guarantee: { resource: { [GPU]: 6 } } }), gpuNode(8), refusal()],
      /^ExceedsQueueLimit: .* the limit is 2; today's nodes/,
    ],
    [
      'is in a full cluster',
      [limited(99), gpuNode(8), refusal('resource in cluster is overused')],
      /^ClusterFull/,
    ],
    [
      'has room that a ResourceQuota denies',
      [limited(99), refusal('resource quota insufficient, requested: cpu=8')],
      /^NamespaceQuotaFull: .*requested: cpu=8/,
    ],
    [
      'refused an earlier PodGroup of this name',
      [limited(8, 4), refusal(undefined, { uid: 'earlier' })],
      /^NotAdmitted/,
    ],
  ])('that %s', async (_, objects, expected) => {
    expect(await reasonOf(objects)).toMatch(expected);
  });

  test.each([
    ['admitted', { status: 'Inqueue' }],
    [
      'placed',
      {
        status: {
          phase: 'Pending',
          conditions: [{ type: 'Scheduled', status: 'True', lastTransitionTime: ago(0) }],
        },
      },
    ],
    ['started', { status: running(), pods: [POD.running, POD.running] }],
  ])('that refused it is not believed once it was %s', async (_, options) => {
    expect(await reportOn([limited(8, 4), refusal()], options)).toMatchObject({ reason: null, quota: null });
  });

  test('can hold back the pods of a gang that it has admitted', async () => {
    const pods = Array(2).fill(unplaced(POD.unschedulable('pod group is not ready')));
    expect(await reasonOf([limited(8, 6)], { status: 'Inqueue', pods })).toMatch(/^QueueFull: .* 6 of 8/);
  });

  test('and a preemption are both given for a gang that waits again', async () => {
    const evicted = event({ type: 'Normal', reason: 'Evict', message: 'reclaim' });
    expect(await reasonOf([limited(8, 8), evicted])).toMatch(
      /^Preempted: its pods were preempted \(reclaim\); now queue imaging has no room/,
    );
    expect(
      await reasonOf([limited(8, 8), evicted], { status: running(), pods: [POD.running, POD.running] }),
    ).toBeNull();
  });
});

describe('a pod that could not be created', () => {
  const QUOTA = 'pods "w-0" is forbidden: exceeded quota: gpus';
  const failed = (more) =>
    event({
      kind: 'Job',
      name: 'bert',
      uid: 'bert',
      reason: 'FailedCreate',
      message: `Error creating: ${QUOTA}`,
      ...more,
    });
  const underTrainJob = { metadata: ownedBy('TrainJob', 'bert', 'train-job') };

  test.each([
    [{}],
    [
      {
        message: `Error creating pods: [err: &errors.StatusError{Message:${JSON.stringify(QUOTA)}, Code:403}]`,
      },
    ],
    [{ reason: 'MPIJobFailed', message: `worker pod created failed: ${QUOTA}` }],
    [{ name: 'bert-node', uid: 'child' }, underTrainJob],
  ])('is quoted from %j', async (fields, options) => {
    expect(await reasonOf([failed(fields)], { status: 'Inqueue', ...options })).toBe(
      `FailedCreate: a pod could not be created: ${QUOTA}`,
    );
  });

  test.each([
    ['an earlier job of that name', [failed({ uid: 'earlier' })]],
    [
      "another job's child",
      [
        failed({ name: 'bert-large-node', uid: 'child' }),
        podGroup({ dialect: 'volcano', name: 'large', metadata: ownedBy('TrainJob', 'bert-large') }),
      ],
      underTrainJob,
    ],
    [
      'before a pod was created',
      [failed()],
      { pods: [{ status: POD.running, metadata: { creationTimestamp: ago(0) } }] },
    ],
    ['a gang that has its pods', [failed()], { pods: [POD.waiting, POD.waiting] }],
  ])('is not taken from %s', async (_, objects, options) => {
    expect((await reportOn(objects, { status: 'Inqueue', ...options })).reason).not.toBe('FailedCreate');
  });
});

test.each([
  '0/1 nodes are available: 1 optimistic rejection in PostFilter.',
  '0/1 nodes are available: 1 rejected due to timeout after waiting 1m0s at plugin Coscheduling. preemption: 0/1 node(s)',
  '0/3 nodes are available: podGroup ml/train failed recently.',
])('the pod that does not fit is named, and not a sibling that says: %s', async (message) => {
  const own =
    '0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims. PodGroup ml/train gets rejected due to Pod w-1 is unschedulable even after PostFilter';
  const pods = [message, own].map((text) => unplaced(POD.unschedulable(text)));
  expect(await reasonOf([], { dialect: 'coscheduling', status: 'Scheduling', pods })).toMatch(
    /^Unschedulable: w-1: .*unbound/,
  );
});

test('pods that no scheduler has seen give the one that they ask for', async () => {
  const pods = Array(2).fill(unplaced(POD.waiting, { spec: { schedulerName: 'volcnao' } }));
  expect(await reasonOf([], { status: { phase: 'Inqueue', conditions: [NOT_READY] }, pods })).toMatch(
    /^NoScheduler: .*2 pods.* volcnao$/,
  );
});

test("a driver in another PodGroup than its executors' splits the application", async () => {
  const metadata = ownedBy('Pod', 'auto-0');
  const auto = gang({ name: 'auto', minMember: 1, status: running(), metadata, pods: [POD.running] });
  const pods = [unplaced(POD.unschedulable('pod group is not ready'))];
  expect(await reasonOf(auto, { minMember: 1, metadata, pods })).toMatch(
    /^SplitApplication: .*auto-0 owns both, and is a member of auto\./,
  );
});
