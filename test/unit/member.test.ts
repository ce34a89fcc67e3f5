import { describe, expect, test } from 'vitest';
import { readNode } from '../../src/gang/node.ts';
import { withNode } from '../../src/gang/on-node.ts';
import { laterMember, readMember } from '../../src/gang/read-member.ts';
import { disrupted, node, POD, pod } from '../support/pods.ts';
import { ago } from '../support/scenes.ts';

const read = (status, more) => readMember(pod({ status, ...more }));
const deleted = (minutesAgo) => ({
  metadata: { deletionTimestamp: ago(minutesAgo), deletionGracePeriodSeconds: 0 },
});
const marked = (status, reason, minutesAgo) => ({
  ...status,
  conditions: [
    ...(status.conditions ?? []),
    ...disrupted(reason, { lastTransitionTime: ago(minutesAgo) }).conditions,
  ],
});
const notReady = (reason, containersReady) => ({
  phase: 'Running',
  conditions: [
    { type: 'Ready', status: 'False', reason },
    { type: 'ContainersReady', status: containersReady },
  ],
});
const restarted = (restartCount, ready) => ({
  phase: 'Running',
  containerStatuses: [
    {
      restartCount,
      ready,
      state: { running: {} },
      lastState: { terminated: { exitCode: 1, startedAt: ago(6), finishedAt: ago(5) } },
    },
  ],
});
const withSidecar = { spec: { initContainers: [{ name: 'proxy', restartPolicy: 'Always' }] } };
const sidecar = (state) => ({ initContainerStatuses: [{ name: 'proxy', state }] });
const killedSidecar = sidecar({ terminated: { exitCode: 137, reason: 'OOMKilled' } });

test.for([
  ['on a node that stopped reporting', POD.cutOff(ago(1)), {}, 'leaving NodeLost'],
  [
    'that the taint manager then deleted',
    marked(POD.cutOff(ago(6)), 'DeletionByTaintManager', 1),
    deleted(1),
    'leaving NodeLost',
  ],
  [
    'drained from a dead node',
    marked(POD.cutOff(ago(6)), 'EvictionByEvictionAPI', 1),
    deleted(1),
    'leaving NodeLost',
  ],
  [
    'whose node stopped after a drain',
    marked(POD.cutOff(ago(1)), 'EvictionByEvictionAPI', 2),
    deleted(2),
    'leaving Evicted',
  ],
  [
    'tainted off a working node',
    marked(POD.running, 'DeletionByTaintManager', 1),
    deleted(1),
    'leaving Evicted',
  ],
  ['that fails its readiness probe', notReady('ContainersNotReady', 'False'), {}, 'running'],
  ['that waits for a readiness gate', notReady('ReadinessGatesNotReady', 'True'), {}, 'running'],
  [
    'refused under pressure',
    { phase: 'Failed', reason: 'Evicted', message: 'Pod was rejected: DiskPressure' },
    {},
    'failed Rejected',
  ],
  [
    'refused for a new reason',
    { phase: 'Failed', reason: 'Novel', message: 'Pod was rejected: no' },
    {},
    'failed Rejected',
  ],
  ['in a crash loop', POD.crashing(), {}, 'crashing CrashLoopBackOff 1'],
  [
    'in a loop of OOM kills',
    POD.crashing({ exitCode: 137, reason: 'OOMKilled' }),
    {},
    'crashing OOMKilled 137',
  ],
  ['between two crashes', restarted(9, false), {}, 'crashing CrashLoopBackOff 1'],
  ['that recovered from crashes', restarted(9, true), {}, 'running'],
  ['that starts up after one crash', restarted(1, false), {}, 'running'],
  [
    'whose sidecar crashes',
    { ...POD.running, ...sidecar({ waiting: { reason: 'CrashLoopBackOff' } }) },
    withSidecar,
    'running',
  ],
  [
    'whose sidecar was killed after a success',
    { ...POD.succeeded, ...killedSidecar },
    withSidecar,
    'succeeded 0',
  ],
  [
    'whose sidecar was killed after a failure',
    { ...POD.exited(3), ...killedSidecar },
    withSidecar,
    'failed NonZeroExit 3',
  ],
  ['of which only the sidecar ran', { phase: 'Failed', ...killedSidecar }, withSidecar, 'failed PodFailed'],
  [
    'deleted and killed on Kubernetes 1.33',
    POD.exited(143, { finishedAt: ago(1) }),
    deleted(1),
    'failed Deleted 143',
  ],
  [
    'killed long before its clean-up',
    POD.exited(137, { finishedAt: ago(9) }),
    deleted(1),
    'failed NonZeroExit 137',
  ],
])('a pod %s', ([, status, more, expected]) => {
  const { state, termination, exitCode } = read(status, more);
  expect([state, termination, exitCode].filter((part) => part !== undefined).join(' ')).toBe(expected);
});

describe('a later event', () => {
  test('does not make a success of a deleted pod when 1.33 moves its deletionTimestamp', () => {
    const last = read(POD.exited(0, { finishedAt: ago(2) }), deleted(1));
    expect(last.state).toBe('succeeded');
    expect(laterMember(read(POD.running, deleted(3)), last)).toMatchObject({
      state: 'interrupted',
      termination: 'Deleted',
    });
  });

  test('brings back a pod that was only cut off', () => {
    expect(laterMember(read(POD.cutOff(ago(1))), read(POD.running)).state).toBe('running');
  });
});

describe('a Node', () => {
  const evicted = read(marked(POD.running, 'EvictionByEvictionAPI', 3), deleted(3));
  const on = (member, options) =>
    withNode(
      member,
      readNode(node(options), () => undefined),
    );

  test.for([
    ['that is down takes a running pod', read(POD.running), { ready: 'Unknown', since: ago(1) }, 'NodeLost'],
    ['that was down first explains an eviction', evicted, { ready: 'Unknown', since: ago(9) }, 'NodeLost'],
    ['that went down after a drain does not', evicted, { ready: 'Unknown', since: ago(1) }, 'Evicted'],
    ['that is down leaves a success alone', read(POD.succeeded), { ready: 'False' }, undefined],
    ['that is back restores a pod', read(POD.cutOff(ago(5))), { since: ago(1) }, undefined],
    ['that is not yet seen to be down does not', read(POD.cutOff(ago(5))), { since: ago(90) }, 'NodeLost'],
  ])('%s', ([, member, options, loss]) => {
    expect(on(member, options).termination).toBe(loss);
  });

  test.for([
    ['Maintenance: rack 12: fans', { word: 'Maintenance', text: 'rack 12: fans' }],
    ['Maintenance', { word: 'Maintenance' }],
    ['new fans\n\u001b', { word: 'Stated', text: 'new fans\\n\\u{1b}' }],
    ['Unexplained', undefined],
  ])('states %j for an eviction, and nothing for a failure', ([reason, stated]) => {
    expect(on(evicted, { reason }).statedReason).toEqual(stated);
    expect(on(read(POD.exited(1)), { reason }).statedReason).toBeUndefined();
  });

  test('states nothing once it is no longer cordoned', () => {
    expect(on(evicted, { reason: 'Maintenance', isCordoned: false }).statedReason).toBeUndefined();
  });
});

const cpu = (amount, more) => ({ resources: { requests: { cpu: amount } }, ...more });
const SIDECAR = { restartPolicy: 'Always' };

test.for([
  ['containers add up', { containers: [cpu('100m'), cpu('200m')] }, { cpu: 0.3 }],
  [
    'a limit stands in for a request',
    { containers: [{ resources: { requests: { cpu: 1 }, limits: { cpu: 2, 'a.io/gpu': '8' } } }] },
    { cpu: 1, 'a.io/gpu': 8 },
  ],
  [
    'the largest init container counts',
    { initContainers: [cpu(4), cpu(3)], containers: [cpu(1)] },
    { cpu: 4 },
  ],
  [
    'a sidecar runs beside the main containers',
    { initContainers: [cpu(2), cpu(1, SIDECAR)], containers: [cpu(2)] },
    { cpu: 3 },
  ],
  [
    'a sidecar runs beside later init containers',
    { initContainers: [cpu(1, SIDECAR), cpu(4)], containers: [cpu(1)] },
    { cpu: 5 },
  ],
  [
    'a pod-level request wins, and overhead is added',
    { ...cpu(8), overhead: { cpu: '250m' }, containers: [cpu(1)] },
    { cpu: 8.25 },
  ],
  [
    'a pod-level limit only fills a gap',
    { resources: { limits: { cpu: 8, memory: '1Ki' } }, containers: [cpu(1)] },
    { cpu: 1, memory: 1024 },
  ],
])('in requests, %s', ([, spec, requests]) => {
  expect(read(POD.running, { spec }).requests).toEqual(requests);
});
