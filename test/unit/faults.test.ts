// Whose fault a restart was, and how many GPUs it cost.
import { describe, expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../src/common/duration.ts';
import { timestamp } from '../../src/common/time.ts';
import { HARMLESS, SCALE_DOWN, SIGNALS, XID } from '../support/node-signals.ts';
import { scriptedObserver } from '../support/observations.ts';
import { disrupted, node, POD } from '../support/pods.ts';
import { ago, event, gang, reportsOnObjects } from '../support/scenes.ts';
import { running } from '../support/writes.ts';

const EXITED = POD.exited(1, { finishedAt: ago(2) });
const EVICTED = {
  metadata: { deletionTimestamp: ago(2) },
  status: { ...POD.running, ...disrupted('EvictionByEvictionAPI', { lastTransitionTime: ago(2) }) },
};

/** A gang of two: w-0 is on an ordinary node, and w-1 on the node `marked`. */
async function reportOn(first, second, signal, ...more) {
  const pods = [first, { node: 'marked', ...(second.phase ? { status: second } : second) }];
  const objects = gang({ minMember: 2, status: running(), pods });
  const nodes = [node(), node({ name: 'marked', since: ago(1), ...signal })];
  return (await reportsOnObjects([...objects, ...nodes, ...more]))[0];
}

const rowsOf = (...categories) =>
  categories.flatMap((category) => SIGNALS[category].map((signal) => [category, signal]));

describe('a signal', () => {
  test.each(rowsOf('Hardware', 'Node'))(
    'of %s explains the exit of a peer, and warns before it: %j',
    async (category, signal) => {
      const report = await reportOn(EXITED, POD.running, signal);
      expect(report).toMatchObject({
        category,
        suspectNode: 'marked',
        evidence: [expect.stringMatching(/^node marked has /)],
      });
      expect(report.message).toContain(report.evidence[0]);
      const { findings } = await reportOn(POD.running, POD.running, signal);
      expect(findings).toMatchObject([
        { type: 'MemberOnFaultyNode', message: expect.stringContaining('runs on marked') },
      ]);
    },
  );

  test.each(rowsOf('Spot', 'Maintenance'))(
    'of %s explains an eviction, and no exit elsewhere: %j',
    async (category, signal) => {
      expect(await reportOn(POD.running, EVICTED, signal)).toMatchObject({ category, suspectNode: null });
      expect(await reportOn(EXITED, POD.running, signal)).toMatchObject({ category: 'Application' });
    },
  );

  test.each(HARMLESS)('that only looks alarming explains nothing: %j', async (signal) => {
    expect(await reportOn(EXITED, POD.running, signal)).toMatchObject({
      category: 'Application',
      suspectNode: null,
    });
    expect(await reportOn(POD.running, EVICTED, signal)).toMatchObject({ category: 'Unknown' });
    expect(await reportOn(POD.running, POD.running, signal)).toMatchObject({ findings: [] });
  });

  test('of a fault comes before the drain that it brought about', async () => {
    expect(await reportOn(POD.running, EVICTED, { ...XID, ...SCALE_DOWN })).toMatchObject({
      category: 'Hardware',
    });
  });

  test.each([
    [{ reason: 'SpotInterrupted' }, 'Spot'],
    [{ reason: 'DisruptionTerminating' }, 'Maintenance'],
    [{ kind: 'Pod', name: 'w-1', reason: 'Evicted', message: 'Evicted pod: Drifted' }, 'Maintenance'],
    [{ reason: 'NodeHasSufficientMemory' }, 'Unknown'],
  ])("in the Event %j tells what Karpenter's taint means", async (fields, category) => {
    const taints = [{ key: 'karpenter.sh/disrupted' }];
    const said = event({ kind: 'Node', name: 'marked', time: ago(3), ...fields });
    expect(await reportOn(POD.running, EVICTED, { taints }, said)).toMatchObject({ category });
  });

  test("in a pod's own status names its device", async () => {
    const allocatedResourcesStatus = [{ resources: [{ resourceID: 'GPU-3', health: 'Unhealthy' }] }];
    const status = { phase: 'Running', containerStatuses: [{ allocatedResourcesStatus }] };
    expect(await reportOn(EXITED, status)).toMatchObject({
      category: 'Hardware',
      evidence: ['node marked has the unhealthy device GPU-3'],
    });
  });

  test('does not explain an OOM kill', async () => {
    const killed = POD.exited(137, { reason: 'OOMKilled', finishedAt: ago(2) });
    expect(await reportOn(POD.running, killed, XID)).toMatchObject({
      category: 'Application',
      suspectNode: null,
    });
  });
});

test.each([
  ['WorkloadEvictedDueToPreempted', 'Preemption'],
  ['WorkloadEvictedDueToPodsReadyTimeout', 'Unknown'],
])("Kueue's %s is %s", async (reason, category) => {
  const conditions = [{ type: 'TerminationTarget', status: 'True', reason }];
  const stopped = { ...EVICTED, status: { phase: 'Running', conditions } };
  expect(await reportOn(POD.running, stopped)).toMatchObject({ category });
});

test('a termination message is quoted from its end, as text', async () => {
  const message = `${'frame\n'.repeat(500)}\u001b[31mKeyError: lr`;
  const report = await reportOn(POD.exited(1, { message }), POD.running);
  expect(report.message).toMatch(/saying "\.\.\.[ -~]{200,520}KeyError: lr"$/);
});

describe('the observer', () => {
  function observed() {
    const script = scriptedObserver({ dialect: 'volcano' });
    script.setStatus(running(), { minMember: 2 });
    script.run = (name, status = POD.running) => script.setPod(name, status, { node: `node-${name}` });
    for (const name of ['a', 'b']) script.run(name);
    script.pass(MINUTE);
    return script;
  }

  function restarted({ now }, restartCount, terminated) {
    const lastState = { terminated: { startedAt: timestamp(0), finishedAt: timestamp(now), ...terminated } };
    const state = { running: { startedAt: timestamp(now) } };
    return { phase: 'Running', containerStatuses: [{ ready: true, restartCount, state, lastState }] };
  }

  test.each([
    [4 * MINUTE, ['Application', 'Hardware']],
    [6 * MINUTE, ['Application']],
  ])(
    'with a signal %d ms late, revises the one disruption to %j, and counts it once',
    (lateMs, categories) => {
      const script = observed();
      script.run('a', POD.exited(1));
      script.pass(10 * SECOND);
      script.run('c');
      script.pass(lateMs);
      script.setNode({ name: 'node-b', ...XID });
      script.pass(10 * SECOND);
      script.setNode({ name: 'node-b' });
      script.pass(10 * MINUTE);

      const lines = script.logged('disruption');
      expect(lines.map(({ category }) => category)).toEqual(categories);
      expect(new Set(lines.map(({ id }) => id)).size).toBe(1);
      expect(script.records('categorised')).toMatchObject([
        { ms: 10 * SECOND, disruption: { cause: { fault: { category: categories.at(-1) } } } },
      ]);
    },
  );

  test('takes each restart in place for a disruption, though the member is never seen down', () => {
    const script = observed();
    for (const count of [1, 2]) {
      script.run('a', restarted(script, count, { exitCode: 137, reason: 'OOMKilled' }));
      script.pass(20 * MINUTE);
    }
    expect(script.logged('disruption')).toMatchObject(Array(2).fill({ cause: 'OOMKilled', pod: 'a' }));
    expect(script.logged('recovery')).toMatchObject(Array(2).fill({ recovered: true }));
  });

  test('takes RestartAllContainers in every pod for one restart, with no exit code and no suspect', () => {
    const script = observed();
    for (const name of ['a', 'b']) {
      script.run(name, restarted(script, 1, { exitCode: 137, reason: 'RestartingAllContainers' }));
      script.pass(3 * SECOND);
    }
    script.pass(MINUTE);
    expect(script.logged('disruption')).toMatchObject([
      { cause: 'Restarted', exitCode: undefined, category: 'Application' },
    ]);
  });

  test("takes a spare's restart for nothing", () => {
    const script = observed();
    script.run('spare');
    script.pass(MINUTE);
    script.run('a', restarted(script, 1, { exitCode: 1 }));
    script.pass(MINUTE);
    expect(script.logged('disruption')).toEqual([]);
  });
});

describe('two pods have', () => {
  async function reportFor(options, ...more) {
    const member = { status: POD.running, ...options };
    return (await reportsOnObjects([...gang({ status: running(), pods: [member, member] }), ...more]))[0];
  }

  test.each([
    [16, { 'amd.com/gpu': 8 }],
    [2, { 'koordinator.sh/gpu': 100 }],
    [
      1,
      {
        'koordinator.sh/gpu-core': 50,
        'koordinator.sh/gpu-memory-ratio': 50,
        'koordinator.sh/gpu.shared': 1,
      },
    ],
    [0, { 'koordinator.sh/gpu-memory': '8Gi' }],
    [1, { 'volcano.sh/vgpu-number': 2, 'volcano.sh/vgpu-cores': 25 }],
    [0, { 'nvidia.com/mig-1g.10gb': 1, 'nvidia.com/gpu.shared': 1, 'rdma/hca': 1 }],
  ])('%d GPUs with %j each', async (requested, requests) => {
    expect((await reportFor({ requests })).gpus).toEqual({ requested, allocated: requested, idle: 0 });
  });

  const device = (name, more) => ({ driver: 'gpu.nvidia.com', device: name, ...more });
  const given = (...results) => ({ status: { allocation: { devices: { results } } } });
  test.each([
    [
      2,
      given(device('gpu-0'), device('gpu-1'), device('gpu-2-mig-1g'), device('gpu-3', { adminAccess: true })),
    ],
    [0, given(device('channel-0', { driver: 'compute-domain.nvidia.com' }))],
    [4, { spec: { devices: { requests: [{ exactly: { deviceClassName: 'gpu.nvidia.com', count: 4 } }] } } }],
  ])('%d GPUs with the shared claim %j', async (requested, fields) => {
    const claim = {
      apiVersion: 'resource.k8s.io/v1',
      kind: 'ResourceClaim',
      metadata: { name: 'gpus', namespace: 'ml' },
      ...fields,
    };
    const report = await reportFor({ spec: { resourceClaims: [{ resourceClaimName: 'gpus' }] } }, claim);
    expect(report.gpus).toMatchObject({ requested });
  });

  test("Koordinator's batch CPU as CPU, and the larger request during a resize", async () => {
    expect((await reportFor({ requests: { 'kubernetes.io/batch-cpu': 1500 } })).requests).toEqual({ cpu: 3 });
    const status = {
      phase: 'Running',
      containerStatuses: [{ name: 'main', resources: { requests: { cpu: 4 } } }],
    };
    expect((await reportFor({ requests: { cpu: 1 }, status })).requests).toEqual({ cpu: 8 });
  });
});
