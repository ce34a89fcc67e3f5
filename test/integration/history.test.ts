// The store, with the chart's own CRD and RBAC on a real API server.

import { beforeAll, describe, test } from 'vitest';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { startObserver } from '../support/guard.ts';
import { NAMESPACE, RELEASE, render } from '../support/helm.ts';
import { disruptionLines } from '../support/observer-log.ts';
import { saved } from '../support/paths.ts';
import { createObserverPod } from '../support/pod-logs.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { createPod, node, POD } from '../support/pods.ts';
import { until } from '../support/processes.ts';
import { startRelay } from '../support/relay.ts';
import { running } from '../support/writes.ts';

let plane, createGroup, token;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane);
  await createNamespace(plane, NAMESPACE);
  const items = (await render()).filter(({ kind }) => /Role|Definition|ServiceAccount|ConfigMap/.test(kind));
  await plane.mustKubectl(['create', '-f', saved({ apiVersion: 'v1', kind: 'List', items })]);
  const account = `/api/v1/namespaces/${NAMESPACE}/serviceaccounts/${RELEASE}-observer`;
  token = (await plane.must('POST', `${account}/token`, { spec: {} })).status.token;
  await until('the CRD', () => storedIn('ml'));
});

const pathIn = (namespace) => `/apis/podgroup-guard.dev/v1/namespaces/${namespace}/gangdisruptions`;
const storedIn = async (namespace) => (await plane.must('GET', pathIn(namespace))).items;
const command = (as, ...args) => cli([...args, `--kubeconfig=${plane.kubeconfig(as)}`]);
const historyOf = async (namespace, as = 'admin') =>
  JSON.parse((await command(as, 'history', '-n', namespace, '-ojson')).stdout);

async function observerOf(namespace, { kubeconfig = plane.kubeconfig(token), args = [] } = {}) {
  await createNamespace(plane, namespace);
  const observer = await startObserver(kubeconfig, '-n', namespace, ...args);
  await observer.ready();
  return observer;
}

const createWorker = (group) =>
  createPod(plane, group, POD.running, {
    spec: { containers: [{ name: 'main', image: 'x', resources: { limits: { 'nvidia.com/gpu': '8' } } }] },
  });

async function runningGang(namespace, options) {
  const group = await createGroup({ namespace, status: running(), ...options });
  return { group, members: await Promise.all([createWorker(group), createWorker(group)]) };
}

/** Waits until the observer has seen every gang run. */
const seesRunning = (observer) => until('running time', () => observer.metric('running_gpu_seconds_total'));

describe.concurrent('the observer', () => {
  test.for(GUARDED_NAMES)(
    'goes on with a disruption of %s after it was killed, and two at once make one object',
    async (dialect, { expect }) => {
      const first = await Promise.all([observerOf(dialect), observerOf(dialect)]);
      const { group, members } = await runningGang(dialect, { dialect });
      await Promise.all(first.map(seesRunning));
      await members[0].evict();
      const lostAt = performance.now();
      await Promise.all(
        first.map((each) =>
          until('the write', () => each.metric('history_writes_total', { result: 'written' })),
        ),
      );
      await Promise.all(first.map(({ process }) => process.stop()));
      await members[0].remove();
      const replacement = await createPod(plane, group, POD.waiting);

      const next = await observerOf(dialect);
      expect(await next.metric('recent_quorum_losses', { reason: 'Evicted' })).toBe(1);
      expect(await next.metric('down_gang_gpus', { podgroup: group.name })).toBe(16);
      await replacement.set(POD.running);
      const downSeconds = (performance.now() - lostAt) / 1000;
      await expect
        .poll(() => storedIn(dialect))
        .toMatchObject([{ spec: { gpus: 16 }, status: { cause: 'Evicted', recovered: true } }]);
      const [{ downSeconds: booked, atLeast }] = await historyOf(dialect);
      expect(booked).toBeLessThan(downSeconds + 1);
      expect(atLeast || booked > downSeconds - 2).toBe(true);
      expect(await next.metric('disruptions_total')).toBeUndefined();
      await next.process.stop();
    },
  );

  test('revises the object and the Event of a disruption when a node speaks up late, and remembers that', async ({
    expect,
  }) => {
    const rule = JSON.stringify({ category: 'Hardware', condition: 'OurOwnBurnInFailed' });
    const observer = await observerOf('late', { args: [`--node-signal=${rule}`] });
    const group = await createGroup({ namespace: 'late', status: running() });
    await plane.must('POST', '/api/v1/nodes', node({ name: 'gpu-5' }));
    await createPod(plane, group, POD.running, { node: 'gpu-5' });
    const peer = await createPod(plane, group, POD.running, { node: 'gpu-6' });
    await expect.poll(() => observer.logs().filter(({ to }) => to === 'Running')).toHaveLength(1);
    await peer.set(POD.exited(1));
    await expect.poll(() => storedIn('late')).toMatchObject([{ status: { category: 'Application' } }]);

    const mark = (status) =>
      plane.must('PATCH', '/api/v1/nodes/gpu-5/status', {
        status: { conditions: [{ type: 'OurOwnBurnInFailed', status }] },
      });
    await mark('True');
    await mark('False');
    const fault = { category: 'Hardware', suspectNode: 'gpu-5' };
    await expect.poll(() => storedIn('late')).toMatchObject([{ status: fault }]);
    const statusOf = async () =>
      JSON.parse((await command('admin', 'status', '-n', 'late', '-ojson')).stdout);
    await expect.poll(statusOf).toMatchObject([fault]);
    expect((await command('admin', 'history', '-n', 'late', '--by=node')).stdout).toMatch(
      /\ngpu-5 .* Hardware=1\n/,
    );
    expect((await plane.must('GET', '/api/v1/nodes/gpu-5')).spec.unschedulable).toBeUndefined();
    await observer.process.stop();
  });

  test('keeps to its limit, and reports on while the API server refuses its writes', async ({ expect }) => {
    const relay = await startRelay(plane);
    const observer = await observerOf('capped', {
      kubeconfig: relay.kubeconfig(token),
      args: ['--history-limit=3'],
    });
    const gangs = await Promise.all(Array.from({ length: 5 }, () => runningGang('capped')));
    await expect.poll(() => observer.logs().filter(({ to }) => to === 'Running')).toHaveLength(5);
    relay.intercept = ({ method, url }, response) =>
      method === 'POST' && url.includes('gangdisruptions') && response.writeHead(503).end();
    for (const { members } of gangs) await members[0].evict();
    await expect.poll(() => observer.logs().filter(({ kind }) => kind === 'disruption')).toHaveLength(5);
    await expect.poll(() => observer.metric('history_writes_total', { result: 'failed' })).toBeGreaterThan(0);
    relay.intercept = undefined;
    await expect.poll(() => observer.metric('history_writes_total', { result: 'written' })).toBe(5);
    expect(await storedIn('capped')).toHaveLength(3);
    await observer.process.stop();
  });
});

test('a researcher with the stock view role gets status, wait and history for her namespace, and no other', async ({
  expect,
}) => {
  const observer = await observerOf('lab', { args: [`--checkpoint=${NAMESPACE}/${RELEASE}-checkpoint`] });
  await plane.must('PATCH', '/api/v1/namespaces/lab', { metadata: { labels: { team: 'vision' } } });
  // No controller runs here to aggregate the roles, so she is bound to each of those that `view` selects.
  const { aggregationRule } = await plane.must('GET', '/apis/rbac.authorization.k8s.io/v1/clusterroles/view');
  const [selector] = Object.entries(aggregationRule.clusterRoleSelectors[0].matchLabels);
  const roles = await plane.mustKubectl([
    'get',
    'clusterroles',
    '-l',
    selector.join('='),
    '-o=jsonpath={.items[*].metadata.name}',
  ]);
  for (const role of roles.split(' '))
    await plane.mustKubectl([
      'create',
      'rolebinding',
      role,
      '-n',
      'lab',
      `--clusterrole=${role}`,
      '--user=nobody',
    ]);
  const { group, members } = await runningGang('lab', { dialect: 'volcano' });
  await seesRunning(observer);
  expect(await command('nobody', 'wait', group.name, '--for=running', '-n', 'lab')).toMatchObject({
    code: 0,
  });
  expect(await command('nobody', 'status', '-n', 'lab')).toMatchObject({ code: 0, stderr: '' });

  await members[0].evict();
  await expect
    .poll(async () => (await historyOf('lab', 'nobody'))[0]?.downSeconds, { interval: 500 })
    .toBeGreaterThan(3);
  expect((await command('nobody', 'history', '-n', 'lab', '--by=label:team')).stdout).toMatch(
    /\nvision +1 +1 +at least \d+ s +at least/,
  );
  for (const where of [['-A'], ['-n', 'volcano']])
    expect(await command('nobody', 'history', ...where)).toMatchObject({ code: 2, stdout: '' });
  expect(await plane.mustKubectl(['get', 'gangdisruptions', '-n', 'lab'])).toMatch(
    / Evicted .*node-a +16 +at least \d+ s/,
  );

  // Its last act is to write the checkpoint, which only an admin may read.
  expect(await observer.process.stop('SIGTERM')).toBe(0);
  expect((await command('admin', 'history', '-n', 'lab')).stdout).toMatch(
    /^The store reaches back to .*\nThe observer has seen up to .*\d% of the GPU time .* was lost.\n$/s,
  );
});

test('cleanup removes the CRD', async ({ expect }) => {
  expect((await command('admin', 'cleanup', '--apply')).stdout).toContain(
    'delete, with all the history: done',
  );
  await expect.poll(async () => (await plane.api('GET', pathIn('lab'))).status).toBe(404);
  expect((await command('admin', 'history', '-A')).stderr).toContain('there is no pod of the observer');
});

test("with no CRD, history reads the observer's log, from before its restart too", async ({ expect }) => {
  const logOf = (isPrevious) => `${disruptionLines({ atMinute: isPrevious ? 0 : 60 }).join('\n')}\n`;
  await createObserverPod(plane, logOf, { restartCount: 1, namespace: 'logs' });
  expect((await command('admin', 'history', '-A')).stdout).toContain('2 disruptions');
});
