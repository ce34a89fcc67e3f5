import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../src/common/duration.ts';
import { assess } from '../../src/gang/assess.ts';
import { causeAmong } from '../../src/gang/causes/blame.ts';
import { podGroupsNamedBy } from '../../src/gang/membership.ts';
import { readMember } from '../../src/gang/read-member.ts';
import { dialectNamed } from '../../src/model/dialects/index.ts';
import { readPodGroup } from '../../src/model/pod-group.ts';
import { podGroupKey } from '../../src/model/ref.ts';
import { disrupted, POD, pod } from '../support/pods.ts';
import { ago, gang, reportsOnObjects } from '../support/scenes.ts';
import { podGroup, running } from '../support/writes.ts';

const failed = (more) => ({ phase: 'Failed', ...more });
const deleted = (deletionGracePeriodSeconds, minutesAgo = 0) => ({
  deletionTimestamp: ago(minutesAgo),
  deletionGracePeriodSeconds,
});

/** `pods` are statuses, or arguments of `pod`. */
async function assessed({ grace, ...scene }) {
  const [report] = await reportsOnObjects(gang({ dialect: 'coscheduling', ...scene }), grace);
  return report;
}

describe('what took a member', () => {
  const evictedBy = (action) => [
    { type: 'Ready', status: 'False', reason: 'Evict', message: `Pod is evicted, because of ${action}` },
  ];
  test.for([
    ['Preempted', { ...POD.exited(137), ...disrupted('PreemptionByScheduler') }],
    ['Preempted', { ...POD.running, conditions: evictedBy('reclaim') }],
    [
      'Evicted',
      {
        ...POD.running,
        conditions: [...evictedBy('shuffle'), ...disrupted('PreemptionByScheduler').conditions],
      },
    ],
    ['Evicted', { ...POD.exited(0), ...disrupted('EvictionByEvictionAPI') }],
    ['Evicted', failed(disrupted('DeletionByTaintManager'))],
    ['Evicted', failed({ reason: 'Evicted', ...disrupted('TerminationByKubelet') })],
    ['NodeShutdown', failed({ reason: 'Terminated', ...disrupted('TerminationByKubelet') })],
    ['NodeShutdown', failed({ reason: 'NodeShutdown' })],
    ['NodeLost', failed(disrupted('DeletionByPodGC'))],
    ['NodeLost', { ...POD.running, reason: 'NodeLost' }],
    ['OOMKilled', POD.exited(137, { reason: 'OOMKilled' })],
    [
      'OOMKilled',
      failed({
        containerStatuses: [{ state: { waiting: {} }, lastState: { terminated: { reason: 'OOMKilled' } } }],
      }),
    ],
    ['DeadlineExceeded', { ...POD.exited(137), reason: 'DeadlineExceeded' }],
    ['Rejected', failed({ reason: 'OutOfcpu' })],
    ['NonZeroExit', failed({ initContainerStatuses: POD.exited(2).containerStatuses })],
    ['PodFailed', failed()],
    ['Deleted', POD.exited(143), deleted(30)],
    ['Deleted', POD.exited(0, { finishedAt: ago(1) }), deleted(0, 2)],
    [undefined, POD.exited(0, { finishedAt: ago(2) }), deleted(0, 1)],
    [
      undefined,
      {
        ...POD.exited(0, { finishedAt: ago(9) }),
        ...disrupted('EvictionByEvictionAPI', { lastTransitionTime: ago(1) }),
      },
      deleted(0, 1),
    ],
    [undefined, { ...POD.running, ...disrupted('PreemptionByScheduler', { status: 'False' }) }],
  ])('is %s for %j', ([loss, status, metadata]) => {
    expect(readMember(pod({ status, metadata })).termination).toBe(loss);
  });

  test('the member that was taken is the cause, and not those that exited after it', () => {
    const statuses = [POD.exited(1), { ...POD.exited(137), ...disrupted('PreemptionByScheduler') }];
    expect(
      causeAmong(statuses.map((status, index) => readMember(pod({ name: `w-${index}`, status })))),
    ).toMatchObject({
      reason: 'Preempted',
      message:
        'pod w-1 on node-a was preempted (exit code 137), and 1 other member was lost too (NonZeroExit)',
    });
  });
});

test.for([
  [{ labels: { 'scheduling.x-k8s.io/pod-group': 'a' } }, ['coscheduling/ml/a']],
  [{ annotations: { 'scheduling.k8s.io/group-name': 'a' } }, ['volcano/ml/a']],
  [
    {
      labels: { 'scheduling.k8s.io/group-name': 'a' },
      annotations: { 'scheduling.volcano.sh/group-name': 'a' },
    },
    [],
  ],
  [
    {
      labels: { 'pod-group.scheduling.sigs.k8s.io/name': 'a' },
      annotations: { 'gang.scheduling.koordinator.sh/name': 'b' },
    },
    ['koordinator/ml/a'],
  ],
])('a pod with %j is a member of %j', ([metadata, keys]) => {
  expect(podGroupsNamedBy({ metadata: { namespace: 'ml', ...metadata } }).map(podGroupKey)).toEqual(keys);
});

const finished = { phase: 'Finished', succeeded: 2 };
const volcano = (status, more) => ({ dialect: 'volcano', status, ...more });

test.for([
  ['a gang that runs', { status: running(), pods: [POD.running, POD.running] }, 'Current', null],
  ['a Running that the pods do not bear out', { status: running(), pods: [POD.running] }, 'InProgress', null],
  ['a group being deleted', { status: running(), metadata: deleted(0) }, 'Terminating', null],
  ['proven successes', { status: finished, pods: [POD.succeeded, POD.succeeded] }, 'Current', 'Succeeded'],
  [
    'a Failed pod with no termination',
    { status: finished, pods: [POD.succeeded, failed()] },
    'Failed',
    'Failed',
  ],
  [
    'an exit 0 under eviction',
    { status: finished, pods: [POD.succeeded, { ...POD.succeeded, ...disrupted('EvictionByEvictionAPI') }] },
    'Failed',
    'Failed',
  ],
  ['pods that were cleaned up', { status: finished }, 'Current', 'Succeeded'],
  [
    'a clean-up that left the failed spare',
    { status: { ...finished, failed: 1 }, pods: [failed()] },
    'Current',
    'Succeeded',
  ],
  [
    'a Finished ahead of its pods',
    { status: finished, pods: [POD.succeeded, POD.running] },
    'InProgress',
    null,
  ],
  [
    'Completed with too few successes',
    volcano({ phase: 'Completed', succeeded: 1, failed: 1 }),
    'Failed',
    'Failed',
  ],
  ['Completed with minMember 0 and no pod yet', volcano('Completed', { minMember: 0 }), 'InProgress', null],
  [
    'Koordinator short of Finished',
    { dialect: 'koordinator', status: 'Scheduling', pods: [POD.succeeded, POD.succeeded] },
    'Current',
    'Succeeded',
  ],
])('health and outcome of %s', async ([, scene, health, outcome]) => {
  expect(await assessed(scene)).toMatchObject({ health, outcome });
});

const RESERVES = { minResources: { cpu: 2 } };
const unplaced = { status: POD.waiting, node: null };

test.for([
  [['RunningWithoutMembers'], { status: running() }],
  [
    ['RunningWithoutMembers'],
    { status: running(), pods: [failed(), { status: POD.running, metadata: deleted(30) }] },
  ],
  [[], volcano('Running', { pods: [POD.waiting, POD.waiting] })],
  [['PartialGang'], { status: 'Scheduling', pods: [POD.running, unplaced] }],
  [[], { status: running(), pods: [POD.running, POD.succeeded] }],
  [[], { status: finished, pods: [POD.running] }],
  [['PhaseBehindPods'], { status: 'Pending', pods: [POD.running, POD.running] }],
  [[], { status: failed({ failed: 1 }), pods: [POD.running, POD.running, failed()] }],
  [['IdleReservation'], volcano('Inqueue', { spec: RESERVES, pods: [POD.succeeded, failed()] })],
  [['StuckInqueue'], volcano('Inqueue', { spec: RESERVES, pods: [unplaced, failed()] })],
  [[], volcano('Inqueue', { spec: RESERVES, pods: [unplaced, POD.waiting] })],
  [['NeverReconciled'], { status: {}, pods: [POD.running, POD.running] }],
  [[], { status: 'Pending' }],
  [[], { status: running(), metadata: deleted(0) }],
])('the findings are %j for %j', async ([types, scene]) => {
  expect((await assessed(scene)).findings.map(({ type }) => type)).toEqual(types);
});

test('an idle reservation gives its queue, owner and minResources', async () => {
  const spec = { queue: 'gpu', minResources: { cpu: 8, 'nvidia.com/gpu': '4' } };
  const metadata = { ownerReferences: [{ kind: 'Job', name: 'train' }] };
  expect((await assessed(volcano('Inqueue', { spec, metadata }))).findings[0].message).toContain(
    'queue gpu, owner Job/train, minResources cpu=8,nvidia.com/gpu=4',
  );
});

test.for([
  ['an old group', {}, [], 1],
  ['a new group', { creationTimestamp: ago(1) }, [], 0],
  [
    'a phase that was just written',
    { managedFields: [{ time: ago(1), fieldsV1: { 'f:status': { 'f:phase': {} } } }] },
    [],
    0,
  ],
  ['a pod that just ended', {}, [POD.exited(1, { finishedAt: ago(1) })], 0],
])('with a grace period, %s has that many findings', async ([, metadata, pods, count]) => {
  const scene = { status: running(), metadata: { creationTimestamp: ago(60), ...metadata }, pods };
  expect((await assessed({ ...scene, grace: 5 * MINUTE })).findings).toHaveLength(count);
  expect((await assessed(scene)).findings).toHaveLength(1);
});

test('a stated reason comes before the members, and no evidence is Unexplained', async () => {
  const managedFields = [
    { manager: 'reason=Old', fieldsV1: { 'f:status': { 'f:running': {} } } },
    { manager: 'reason=Drain: rack 12', fieldsV1: { 'f:status': { 'f:phase': {} } } },
  ];
  const scene = { status: failed({ failed: 1 }), pods: [POD.exited(1)] };
  expect(await assessed({ ...scene, metadata: { managedFields } })).toMatchObject({
    reason: 'Drain',
    message: 'rack 12',
  });
  expect((await assessed(scene)).reason).toBe('NonZeroExit');
  expect((await assessed({ ...scene, pods: [] })).reason).toBe('Unexplained');
});

test.for([
  [[POD.running, POD.running], { stage: 'Running', health: 'Current', findings: [] }],
  [[POD.running, POD.exited(1)], { stage: 'Down', findings: [{ type: 'PartialGang' }] }],
  [[POD.succeeded, POD.exited(1)], { stage: 'Ended', outcome: 'Failed' }],
])('a PodGroup of an API with no phases and the pods %j is %j', ([statuses, expected]) => {
  const dialect = { ...dialectNamed('coscheduling'), phases: undefined };
  const members = statuses.map((status, index) => readMember(pod({ name: `w-${index}`, status })));
  expect(assess({ podGroup: readPodGroup(dialect, podGroup()).value, members, evidence: {} })).toMatchObject(
    expected,
  );
});
