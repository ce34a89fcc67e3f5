import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { causeAnnotations } from '../../src/cache/recorded.ts';
import { MINUTE } from '../../src/common/duration.ts';
import { readMember } from '../../src/gang/read-member.ts';
import { SHARED } from '../support/paths.ts';
import { disrupted, node, POD, pod } from '../support/pods.ts';
import { ago, gang, reportsOnFile, reportsOnObjects, summary } from '../support/scenes.ts';

const summaryOf = async (items, grace) => (await reportsOnObjects(items, grace)).map(summary).join('\n');
const WELL = /^Current -$/;
const NO_FINDING = /^InProgress -[^[]*$/;
const NO_FIT = '0/3 nodes are available: 3 Insufficient cpu.';

const unplaced = (message, more) => ({
  node: null,
  status: POD.unschedulable(message),
  requests: { cpu: 1 },
  ...more,
});
const gated = (name) => unplaced(undefined, { spec: { schedulingGates: [{ name }] } });
const task = (name, status) => ({ status, metadata: { annotations: { 'volcano.sh/task-spec': name } } });
const shard = (index, status) => ({ status, metadata: { labels: { tier: 'gpu', index } } });
const oneCpu = (status) => ({ status, requests: { cpu: 1 } });
const queue = (name, state) => ({
  apiVersion: 'scheduling.volcano.sh/v1beta1',
  kind: 'Queue',
  metadata: { name },
  status: { state },
});

const tasks = (minMember, pods, status = 'Running') =>
  gang({ status, minMember, spec: { minTaskMember: { ps: 1, worker: 1 } }, pods });
const subGroupPolicy = [
  {
    name: 'shards',
    subGroupSize: 2,
    minSubGroups: 1,
    labelSelector: { matchExpressions: [{ key: 'tier', operator: 'In', values: ['gpu'] }] },
    matchLabelKeys: ['index'],
  },
];
const shards = (pods) => gang({ status: 'Running', spec: { subGroupPolicy }, pods });
const spark = (minResources, pods) => gang({ status: 'Running', minMember: 1, spec: { minResources }, pods });
const ownedByFirst = (status, pods) =>
  gang({ status, minMember: 1, metadata: { ownerReferences: [{ kind: 'Pod', name: 'w-0' }] }, pods });
const inqueue = (minResources, pods) => gang({ status: 'Inqueue', spec: { minResources }, pods });

const PARTNERS = { annotations: { 'gang.scheduling.koordinator.sh/groups': '["ml/a","ml/b"]' } };
const partner = (name, pods) =>
  gang({ dialect: 'koordinator', name, minMember: 1, status: 'Pending', metadata: PARTNERS, pods });
const declared = (name, status) => ({
  ...pod({ name, status }),
  metadata: {
    name,
    namespace: 'ml',
    annotations: {
      'gang.scheduling.koordinator.sh/name': 'duo',
      'gang.scheduling.koordinator.sh/min-available': '2',
    },
  },
});
const orphan = (more) => pod({ group: { dialect: 'volcano', name: 'gone' }, ...more });

const initializing = (state) => ({ ...POD.held('PodInitializing'), initContainerStatuses: [{ state }] });
const unschedulable = (time) => ({
  type: 'Unschedulable',
  status: 'True',
  message: 'no quota',
  lastTransitionTime: time,
});

test.for([
  [
    'a crash loop',
    gang({ status: 'Running', pods: [POD.running, POD.crashing()] }),
    /^InProgress.*PartialGang.*w-1: CrashLoop/,
  ],
  ['a crashing spare', gang({ status: 'Running', pods: [POD.running, POD.running, POD.crashing()] }), WELL],
  [
    'only crash loops',
    gang({ status: 'Running', pods: [POD.crashing(), POD.crashing()] }),
    /^[^[]*\[MembersNotStarting[^[]*$/,
  ],
  [
    'no image, under coscheduling',
    gang({
      dialect: 'coscheduling',
      status: 'Scheduling',
      pods: [POD.held('ErrImagePull'), POD.held('ErrImagePull')],
    }),
    /MembersNotStarting.*ErrImagePull/,
  ],
  [
    'a volume that holds up init containers',
    gang({
      status: 'Running',
      minMember: 1,
      pods: [initializing({ waiting: { reason: 'PodInitializing' } })],
    }),
    /MembersNotStarting/,
  ],
  [
    'init containers at work',
    gang({ status: 'Running', minMember: 1, pods: [initializing({ running: {} })] }),
    NO_FINDING,
  ],

  [
    'a short task',
    tasks(2, [task('worker', POD.running), task('worker', POD.running)]),
    /PartialGang.*task ps has 0 of 1/,
  ],
  ['every task filled', tasks(2, [task('ps', POD.running), task('worker', POD.succeeded)]), WELL],
  ['task minimums that Volcano ignores', tasks(1, [task('worker', POD.running)]), WELL],
  [
    'two half subgroups',
    shards([shard('0', POD.running), shard('1', POD.running)]),
    /subgroup shards has 0 of 1/,
  ],
  [
    'a subgroup policy with no keys',
    gang({
      status: 'Running',
      spec: { subGroupPolicy: [{ name: 'all', subGroupSize: 4, minSubGroups: 1 }] },
      pods: [POD.running, POD.running],
    }),
    WELL,
  ],
  [
    'one whole subgroup',
    shards([shard('0', POD.running), shard('0', POD.running), shard('1', POD.waiting)]),
    WELL,
  ],
  [
    'a starved driver',
    spark({ 'requests.cpu': '2' }, [oneCpu(POD.running), unplaced(NO_FIT)]),
    /PartialGang.*less cpu than minResources/,
  ],
  ['a driver that has asked for no more', spark({ cpu: '2' }, [oneCpu(POD.running)]), WELL],
  [
    'minResources with counts and limits',
    spark({ cpu: '1000m', pods: 2, 'limits.cpu': 4 }, [oneCpu(POD.running), unplaced(NO_FIT)]),
    WELL,
  ],

  [
    'a failed owner',
    ownedByFirst('Completed', [POD.exited(1), POD.succeeded]),
    /^Failed Failed NonZeroExit: pod w-0/,
  ],
  ['an owner that still runs', ownedByFirst('Running', [POD.running, POD.succeeded]), WELL],
  [
    'a failure beside a success',
    ownedByFirst('Completed', [POD.succeeded, POD.exited(1)]),
    /^Current Succeeded NonZeroExit: pod w-1/,
  ],
  [
    'a failure that was cleaned up',
    gang({ minMember: 1, status: { phase: 'Completed', succeeded: 1, failed: 1 } }),
    /^Current Succeeded PodFailed/,
  ],
  [
    'a failed task',
    tasks(
      2,
      [task('ps', POD.exited(1)), task('worker', POD.succeeded), task('worker', POD.succeeded)],
      'Completed',
    ),
    /^Failed/,
  ],

  ['a closed default queue', [...gang({ status: 'Pending' }), queue('default', 'Closed')], /QueueClosed/],
  [
    'a missing queue',
    [...gang({ status: 'Pending', spec: { queue: 'x' } }), queue('default', 'Open')],
    /QueueMissing/,
  ],
  ['queues that are not known', gang({ status: 'Pending', spec: { queue: 'x' } }), /^InProgress -$/],
  [
    'a gang that runs in a closed queue',
    [...gang({ status: 'Running', pods: [POD.running, POD.running] }), queue('default', 'Closing')],
    WELL,
  ],
  [
    "the scheduler's message",
    gang({ status: { phase: 'Pending', conditions: [unschedulable(ago(1))] } }),
    /Unschedulable.*no quota/,
  ],
  [
    'a message from before the gang ran',
    gang({
      status: {
        phase: 'Pending',
        conditions: [unschedulable(ago(9)), { type: 'Scheduled', lastTransitionTime: ago(5) }],
      },
    }),
    /^InProgress -$/,
  ],
  [
    'a sibling that does not fit',
    gang({ status: 'Pending', pods: [unplaced('pod group is not ready'), unplaced(NO_FIT)] }),
    /w-1: Unschedulable/,
  ],
  [
    'too few pods',
    gang({ status: 'Pending', pods: [unplaced(NO_FIT)] }),
    /TooFewPods.*1 pod and minMember is 2$/,
  ],
  [
    'a replacement that does not fit',
    gang({ status: 'Pending', minMember: 1, pods: [POD.exited(1), unplaced(NO_FIT)] }),
    /NonZeroExit.*now w-1.*Insufficient/,
  ],
  [
    'a partner that does not fit',
    [
      ...partner('a', [unplaced('0/3 nodes are available: gang not ready')]),
      ...partner('b', [unplaced(NO_FIT)]),
    ],
    /WaitingForPartner.*ml\/b.*\n.* Unschedulable: b-0/,
  ],
  ['a partner that does not exist', partner('a', [unplaced()]), /WaitingForPartner.*does not exist/],

  ['a declared gang', [declared('a', POD.running), declared('b', POD.running)], WELL],
  ['half a declared gang', [declared('a', POD.running)], /^[^[]*\[PartialGang[^[]*$/],
  [
    'a declared gang that succeeded',
    [declared('a', POD.succeeded), declared('b', POD.succeeded)],
    /^Current Succeeded$/,
  ],
  ['a pod that waits for a missing PodGroup', [orphan(unplaced())], /\[PodGroupMissing/],
  ['a pod that runs without its PodGroup', [orphan({ status: POD.running })], /PodGroupMissing[^[]*$/],
  ["a finished job's pod", [orphan({ status: POD.succeeded })], /^$/],
  [
    'a dump of another dialect',
    [...gang({ dialect: 'coscheduling', status: 'Pending' }), orphan(unplaced())],
    /^InProgress -$/,
  ],

  [
    'an admitted gang with no pod',
    gang({ status: { phase: 'Inqueue', conditions: [unschedulable(ago(1))] } }),
    /^InProgress -$/,
  ],
  ['no minResources', inqueue(undefined, []), NO_FINDING],
  ['gated pods', inqueue({ cpu: 2 }, [gated('a.io/quota'), gated('a.io/quota')]), NO_FINDING],
  ['one gated pod of two', inqueue({ cpu: 2 }, [gated('a.io/quota'), unplaced(NO_FIT)]), /StuckInqueue/],
  [
    "Volcano's own gate",
    inqueue({ cpu: 1 }, [gated('scheduling.volcano.sh/queue-allocation-gate')]),
    /StuckInqueue/,
  ],

  [
    'a dead node',
    [...gang({ status: 'Running', minMember: 1, pods: [POD.running] }), node({ ready: 'Unknown' })],
    /NodeLost: pod w-0 on node-a/,
  ],
  [
    'a drain with a reason',
    [
      ...gang({ status: 'Pending', pods: [{ phase: 'Failed', ...disrupted('EvictionByEvictionAPI') }] }),
      node({ reason: 'Repair: fans' }),
    ],
    / Repair: .*fans/,
  ],
])('%s', async ([, items, expected]) => {
  expect(await summaryOf(items)).toMatch(expected);
});

describe('the member that is named', () => {
  const old = (status) => ({ status, metadata: { creationTimestamp: ago(120) } });
  const exited = (minutesAgo, reason) => old(POD.exited(1, { finishedAt: ago(minutesAgo), reason }));
  const evicted = (minutesAgo) => old({ ...exited(minutesAgo).status, reason: 'Evicted' });
  const replacement = (minutesAgo) => unplaced(NO_FIT, { metadata: { creationTimestamp: ago(minutesAgo) } });
  const spare = { ...task('worker', POD.unschedulable(NO_FIT)), node: null };
  const runs = old(POD.running);

  test.for([
    [
      'is the one that was cut off',
      [runs, old(POD.cutOff(ago(9)))],
      /quorum; pod w-1 on node-a lost its node\]/,
    ],
    ['is named when none is left', [exited(9), exited(8)], /RunningWithoutMembers.*live; pod w-0/],
    ['is not a loss that a spare absorbed', [runs, evicted(60), exited(9)], /NonZeroExit: pod w-2[^,]*\[/],
    ['is not a loss that came after', [exited(30), evicted(9)], /NonZeroExit: pod w-0/],
    ['is the most telling of losses at one time', [exited(9), evicted(9)], /Evicted: pod w-1/],
    ['is on a dead node that was noticed late', [exited(9), old(POD.cutOff(ago(8.25)))], /NodeLost: pod w-1/],
    [
      'is the one whose replacement waits',
      [runs, exited(9), replacement(9)],
      /NonZeroExit: pod w-1.*now w-2/,
    ],
    ['is not one that was replaced long ago', [runs, exited(60), replacement(9)], /- Unschedulable: w-2/],
  ])('%s', async ([, pods, expected]) => {
    expect(await summaryOf(gang({ status: 'Running', pods }))).toMatch(expected);
  });

  test('is named beside a shortage that it does not explain', async () => {
    const items = gang({ status: 'Running', minMember: 4, pods: [runs, exited(9)] });
    expect(await summaryOf(items)).toMatch(/quorum; pod w-1 .*too few pods exist: it has 2 pods/);
  });

  test('belongs to the task that is short', async () => {
    const ps = { ...task('ps', POD.unschedulable('no such zone')), node: null };
    const items = tasks(2, [task('worker', POD.running), spare, task('worker', POD.exited(1)), ps]);
    expect(await summaryOf(items)).toMatch(/- Unschedulable: w-3/);
  });
});

describe('a success', () => {
  const afterSuccess = (status, second) => gang({ status, minMember: 1, pods: [POD.succeeded, second] });

  test.for([
    [
      'that Koordinator has missed is no alarm',
      gang({ dialect: 'koordinator', status: 'Running', pods: [POD.succeeded, POD.succeeded] }),
      /^Current Succeeded$/,
    ],
    ['that Volcano has missed is one', afterSuccess('Running', POD.succeeded), /RunningWithoutMembers/],
    ['beside a pod that runs is healthy', afterSuccess('Running', POD.running), WELL],
    ['does not hide a crash loop', afterSuccess('Running', POD.crashing()), /^InProgress - CrashLoopBackOff/],
    [
      'does not hide an image pull',
      afterSuccess('Running', POD.held('ErrImagePull')),
      /^InProgress - ErrImagePull/,
    ],
    [
      'does not end the work of a pod that is cut off',
      afterSuccess('Running', POD.cutOff()),
      /^InProgress - NodeLost/,
    ],
    ['names a pod that is cut off', afterSuccess('Completed', POD.cutOff()), /^Current Succeeded NodeLost/],
    [
      'of executors does not feed a starved driver',
      spark({ cpu: 2 }, [oneCpu(POD.running), oneCpu(POD.succeeded), unplaced(NO_FIT)]),
      /PartialGang.*less cpu/,
    ],
    [
      'of the owner is that of the gang, whatever minMember is',
      gang({
        status: 'Pending',
        metadata: { ownerReferences: [{ kind: 'Pod', name: 'w-0' }] },
        pods: [POD.succeeded],
      }),
      /^Current Succeeded$/,
    ],
    [
      'under an earlier PodGroup does not count for the quorum',
      gang({
        status: 'Running',
        metadata: { creationTimestamp: ago(1) },
        pods: [
          POD.running,
          { status: POD.exited(0, { finishedAt: ago(5) }), metadata: { creationTimestamp: ago(9) } },
        ],
      }),
      /^InProgress.*PartialGang/,
    ],
  ])('%s', async ([, items, expected]) => {
    expect(await summaryOf(items)).toMatch(expected);
  });
});

describe('a phase that says that the work is over', () => {
  const finished = { phase: 'Finished', succeeded: 2 };
  const failed = { phase: 'Failed', failed: 1 };
  const cosched = (status, pods, more) => gang({ dialect: 'coscheduling', status, pods, ...more });
  const waits = unplaced(NO_FIT);

  test.for([
    [
      'is put down to a namesake when no pod has run',
      [...cosched(finished, [waits, waits]), ...cosched(finished, [], { namespace: 'team-a' })],
      /^InProgress - PhaseMismatch: .*namesake team-a\/train.*Insufficient cpu.*\nCurrent Succeeded$/,
    ],
    [
      'is not believed while its pods run',
      cosched(finished, [POD.running, POD.running]),
      /^InProgress - PhaseMismatch.*another namespace/,
    ],
    [
      'is no failure when none of its pods failed',
      cosched(failed, [waits, waits]),
      /^InProgress - PhaseMismatch/,
    ],
    [
      'is no failure when all its pods succeeded',
      cosched(failed, [POD.succeeded, POD.succeeded]),
      /^Current Succeeded/,
    ],
    [
      'is no failure when the failed pod was replaced',
      cosched(failed, [POD.exited(1), POD.running, POD.running]),
      /^InProgress - PhaseMismatch.*one failed pod/,
    ],
    [
      'holds beside a spare that waits',
      cosched(finished, [POD.succeeded, POD.succeeded, waits]),
      /^Current Succeeded$/,
    ],
    ['holds beside such a spare after a clean-up', cosched(finished, [waits]), /^Current Succeeded$/],
    ['holds for a failed gang that was cleaned up', cosched(failed, [POD.running]), /^Failed/],
    [
      'is not believed of a PodGroup that was created with it',
      gang({ status: { phase: 'Completed', succeeded: 2 }, metadata: { generation: 1 } }),
      /^InProgress - PhaseMismatch.*created with that phase/,
    ],
  ])('%s', async ([, items, expected]) => {
    expect(await summaryOf(items)).toMatch(expected);
  });
});

describe("a job's lead", () => {
  const labelled = (key, value, status, minutesAgo = 9) => ({
    status,
    metadata: { labels: { [key]: value }, creationTimestamp: ago(minutesAgo) },
  });
  const launcher = (...rest) => labelled('training.kubeflow.org/job-role', 'launcher', ...rest);
  const master = labelled('training.kubeflow.org/job-role', 'master', POD.succeeded);

  test.for([
    ['a launcher whose workers were deleted', [launcher(POD.succeeded)], 'Succeeded'],
    [
      'a launcher whose workers are left running',
      [launcher(POD.succeeded), POD.running, POD.running],
      'Succeeded',
    ],
    [
      "the training operator's launcher",
      [labelled('training.kubeflow.org/replica-type', 'launcher', POD.succeeded)],
      'Succeeded',
    ],
    ["an old MPI operator's launcher", [labelled('mpi-job-role', 'launcher', POD.succeeded)], 'Succeeded'],
    ['a launcher that failed, and may be run again', [launcher(POD.exited(1)), POD.running], null],
    [
      'a launcher that succeeded at its second try',
      [launcher(POD.exited(1)), launcher(POD.succeeded, 5)],
      'Succeeded',
    ],
    ['a master whose workers were deleted', [master], 'Succeeded'],
    ['a master whose worker still runs', [master, POD.running], null],
    ['a worker', [labelled('training.kubeflow.org/job-role', 'worker', POD.succeeded)], null],
  ])('gives the outcome for %s', async ([, pods, outcome]) => {
    expect(await reportsOnObjects(gang({ status: 'Running', minMember: 3, pods }))).toMatchObject([
      { outcome },
    ]);
  });
});

describe('the stage', () => {
  const SCENES = [
    ['Waiting', []],
    ['Waiting', [POD.running, unplaced(NO_FIT)]],
    ['Starting', [POD.running, POD.held('ContainerCreating')]],
    ['Running', [POD.running, POD.running]],
    ['Down', [POD.running, POD.exited(1)]],
    ['Waiting', Array(2).fill({ status: POD.running, metadata: { deletionTimestamp: ago(0) } })],
    ['Ended', [POD.succeeded, POD.succeeded]],
  ];

  test.for(SCENES)('is %s for %j, whatever the phase says', async ([stage, pods]) => {
    for (const status of ['Pending', 'Running', undefined]) {
      expect(await reportsOnObjects(gang({ status, pods }))).toMatchObject([{ stage }]);
    }
  });

  test('counts a deleted success that the status still has', async () => {
    const items = gang({ status: { phase: 'Running', running: 1, succeeded: 1 }, pods: [POD.running] });
    expect(await summaryOf(items)).toMatch(WELL);
  });
});

describe('a single pod', () => {
  const running = (...containerStatuses) => ({ status: { phase: 'Running', containerStatuses } });
  const crashed = {
    restartCount: 3,
    lastState: { terminated: { exitCode: 2, startedAt: ago(61), finishedAt: ago(60) } },
  };
  const unreadySince = (minutesAgo) => ({
    ...running({ ...crashed, ready: false, state: { running: { startedAt: ago(59) } } }).status,
    conditions: [
      { type: 'Ready', status: 'False', reason: 'ContainersNotReady', lastTransitionTime: ago(minutesAgo) },
    ],
  });
  const besideProxy = (exitCode) => ({
    ...running({ state: { running: {} } }, { state: { terminated: { exitCode } } }),
    spec: { restartPolicy: 'Never' },
  });
  const failingInit = (state) => ({
    ...POD.held('PodInitializing'),
    initContainerStatuses: [{ name: 'fetch', ...crashed, state }],
  });
  const noImage = { state: { waiting: { reason: 'ErrImagePull', message: 'app:2 not found' } } };
  const INIT_CRASH = /MembersNotStarting.*CrashLoopBackOff \(init container fetch, exit code 2\)/;

  test.for([
    ['that recovered from crashes and later fails its probe', unreadySince(5), WELL],
    ['that has not been ready since it crashed', unreadySince(60), /CrashLoopBackOff/],
    ['whose work failed beside a proxy', besideProxy(3), /^InProgress - NonZeroExit.*exit code 3/],
    ['of which one container is done', besideProxy(0), WELL],
    [
      'that cannot pull its image to restart',
      running({ ...noImage, lastState: { terminated: { exitCode: 0 } } }),
      /MembersNotStarting.*ErrImagePull/,
    ],
    [
      'that has no image',
      { phase: 'Pending', containerStatuses: [noImage] },
      /ErrImagePull \(app:2 not found\)/,
    ],
    [
      'whose init container waits to restart',
      failingInit({ waiting: { reason: 'CrashLoopBackOff' } }),
      INIT_CRASH,
    ],
    ['whose init container has just crashed again', failingInit({ terminated: { exitCode: 2 } }), INIT_CRASH],
    ['whose init container is at work after a retry', failingInit({ running: {} }), NO_FINDING],
  ])('%s', async ([, only, expected]) => {
    expect(await summaryOf(gang({ status: 'Running', minMember: 1, pods: [only] }))).toMatch(expected);
  });

  test.for([
    ['OutOfcpu', 'Pod was rejected: no room', 'OutOfcpu: no room'],
    ['Evicted', 'Pod was rejected: DiskPressure', 'DiskPressure'],
  ])('that was refused with %s says why', ([reason, message, refusal]) => {
    expect(readMember(pod({ status: { phase: 'Failed', reason, message } }))).toMatchObject({ refusal });
  });
});

test('a missing queue, and not the controller, is blamed for a missing status', async () => {
  const items = [...gang({ status: {}, spec: { queue: 'x' } }), queue('default', 'Open')];
  expect(await summaryOf(items)).toMatch(
    /NeverReconciled: no status was ever written: the queue x does not exist/,
  );
});

describe("an earlier PodGroup's pods", () => {
  const ownerReferences = [{ kind: 'Job', name: 'train', uid: 'job' }];
  const scene = (podOwners) =>
    gang({
      minMember: 1,
      status: { phase: 'Completed', succeeded: 1 },
      metadata: { creationTimestamp: ago(1), ownerReferences },
      pods: [
        {
          status: POD.exited(0, { finishedAt: ago(5) }),
          metadata: { creationTimestamp: ago(9), ownerReferences: podOwners },
        },
      ],
    });

  test('give no outcome, unless the same job has resumed', async () => {
    expect(await summaryOf(scene([]))).toBe('InProgress -');
    expect(await summaryOf(scene(ownerReferences))).toBe('Current Succeeded');
  });
});

describe("the observer's Events", () => {
  const event = (minutesAgo, reason, annotations, uid = 'now') => ({
    apiVersion: 'v1',
    kind: 'Event',
    metadata: { name: `e-${minutesAgo}`, annotations },
    involvedObject: { kind: 'PodGroup', namespace: 'ml', name: 'train', uid },
    reason,
    lastTimestamp: ago(minutesAgo),
  });
  const cause = causeAnnotations({ reason: 'Preempted', message: 'pod w-9 was preempted' }, false);

  test.for([
    ['give the cause after the pod is gone', [event(5, 'Preempted', cause)], 'Preempted'],
    [
      'give none from before a recovery',
      [event(3, 'QuorumMet'), event(5, 'Preempted', cause)],
      'NonZeroExit',
    ],
    ['give none of an earlier PodGroup', [event(5, 'Preempted', cause, 'earlier')], 'NonZeroExit'],
  ])('%s', async ([, events, reason]) => {
    const items = gang({ status: 'Pending', metadata: { uid: 'now' }, pods: [POD.exited(1)] });
    expect(await reportsOnObjects([...items, ...events])).toMatchObject([{ reason }]);
  });

  test('give none while the gang has its quorum again', async () => {
    const items = gang({ status: 'Pending', pods: [POD.running, POD.running] });
    expect(await reportsOnObjects([...items, event(5, 'Preempted', cause)])).toMatchObject([
      { reason: null },
    ]);
  });
});

describe("a finding's age", () => {
  const since = (minutesAgo, status) => ({ status, metadata: { creationTimestamp: ago(minutesAgo) } });
  const old = (status) => since(60, status);
  const ended = (minutesAgo) => old(POD.exited(1, { finishedAt: ago(minutesAgo) }));
  const written = (more) => ({
    creationTimestamp: ago(60),
    managedFields: [{ time: ago(1), fieldsV1: { 'f:status': { 'f:phase': {} }, ...more } }],
  });
  const idle = { spec: { minResources: { cpu: 1 } } };

  test.for([
    [
      'a refreshed condition',
      { ...idle, status: { phase: 'Inqueue', conditions: [unschedulable(ago(1))] } },
      60,
    ],
    ['a write of labels', { ...idle, status: 'Inqueue', metadata: written({ 'f:metadata': {} }) }, 60],
    ['a new phase', { ...idle, status: 'Inqueue' }, 1],
    ['a loss that a spare absorbed', { pods: [old(POD.running), ended(30), ended(10)] }, 10],
    ['a loss after the quorum broke', { minMember: 3, pods: [old(POD.running), ended(30), ended(2)] }, 30],
    [
      'a member that joins too few',
      { minMember: 3, pods: [old(POD.running), since(2, POD.running), ended(30)] },
      30,
    ],
    [
      'the latest of many crashes',
      {
        pods: [
          old(POD.running),
          old(POD.crashing({ exitCode: 1, startedAt: ago(2), finishedAt: ago(1) }, 99)),
        ],
      },
      60,
    ],
  ])('with %s', async ([, scene, minutes]) => {
    const items = gang({ status: 'Running', metadata: written(), ...scene });
    expect(await reportsOnObjects(items)).toMatchObject([{ findings: [{ since: ago(minutes) }] }]);
    expect((await reportsOnObjects(items, 5 * MINUTE))[0].findings).toHaveLength(minutes >= 5 ? 1 : 0);
  });
});

test.for([
  ['StuckInqueue', inqueue({ cpu: 3, pods: 2 }, [gated('a.io/quota'), unplaced()]), { cpu: 2 }],
  [
    'PartialGang',
    spark({ cpu: 9 }, [oneCpu(POD.running), oneCpu(POD.waiting), oneCpu(POD.exited(1)), unplaced()]),
    { cpu: 2 },
  ],
  ['PhaseBehindPods', gang({ status: 'Pending', minMember: 1, pods: [oneCpu(POD.running)] }), {}],
])('what a PodGroup with %s holds idle', async ([type, items, idle]) => {
  const [report] = await reportsOnObjects(items);
  expect([report.findings.map((finding) => finding.type), report.idle]).toEqual([[type], idle]);
});

const FIELD_CASES = [
  ['condition-refresh-hides-partial-gang', /PartialGang/],
  ['crashloop-parameter-server', /^InProgress.*bench-ps-0/],
  ['elastic-spares-wait-and-every-minimum-is-met', WELL],
  ['gated-by-an-outside-quota-manager', NO_FINDING],
  ['gated-by-volcano-itself', /StuckInqueue/],
  ['inqueue-blames-the-pod-that-fits', /StuckInqueue.*big-worker-2/],
  ['koordinator-annotation-only-gang', WELL],
  ['koordinator-gang-group-partner-cannot-fit', /WaitingForPartner.*trainers/],
  ['one-image-pull-fails', /PartialGang.*text-worker-2: ImagePullBackOff/],
  ['one-task-failed-one-succeeded', /pair-load-0/],
  ['pod-names-a-deleted-podgroup', /PodGroupMissing.*serve-1/],
  ['queue-is-closed', /QueueClosed/],
  ['restarted-once-and-recovered', WELL],
  ['running-but-every-image-pull-fails', /MembersNotStarting.*ImagePullBackOff/],
  ['running-but-the-volume-never-binds', /MembersNotStarting/],
  ['spark-drivers-run-and-executors-starve', /^InProgress.*\nInProgress/],
  ['spark-has-its-minimum-and-spares-wait', WELL],
  ['stale-min-member-pods-still-run', /PartialGang/],
  ['stale-min-member-too-few-pods-exist', /TooFewPods/],
  ['subgroup-short-while-total-is-met', /^InProgress.*subgroup accel/],
  ['subgroup-policy-without-keys.json', WELL],
  [
    '../writers/finished-by-a-namesake-in-another-namespace',
    /^Current Succeeded\nInProgress.*namesake team-a/,
  ],
  ['suspended-cluster-under-coscheduling', NO_FINDING],
  ['task-has-no-pod-because-of-depends-on', /StuckInqueue.*task reducer/],
];

test.for(SHARED ? FIELD_CASES : [])('the field case %s', async ([name, expected]) => {
  const reports = await reportsOnFile(
    join(SHARED, 'cases/field', name.endsWith('.json') ? name : `${name}.yaml`),
    5 * MINUTE,
  );
  expect(reports.map(summary).join('\n')).toMatch(expected);
});
