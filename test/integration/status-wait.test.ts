import { readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { startObserver } from '../support/guard.ts';
import { saved } from '../support/paths.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { createPod, createPods, eventsOf, node, POD } from '../support/pods.ts';
import { freePort, startCli, until } from '../support/processes.ts';
import { running } from '../support/writes.ts';

let plane, createGroup;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane);
});

const inMl = (as) => ({ env: { KUBECONFIG: plane.kubeconfig(as, { namespace: 'ml' }) } });
const inProcess = (...args) => cli([...args, '--kubeconfig', inMl().env.KUBECONFIG]);
const reportOn = async ({ name }) => JSON.parse((await inProcess('status', name, '-o', 'json')).stdout)[0];

/** Gives a user a Role in `ml`. */
async function grant(user, apiGroups, resources, verbs) {
  const rbac = '/apis/rbac.authorization.k8s.io/v1/namespaces/ml';
  const metadata = { name: user };
  await plane.must('POST', `${rbac}/roles`, { metadata, rules: [{ apiGroups, resources, verbs }] });
  await plane.must('POST', `${rbac}/rolebindings`, {
    metadata,
    roleRef: { kind: 'Role', name: user },
    subjects: [{ kind: 'User', name: user }],
  });
  await plane.untilAllowed(user, {
    namespace: 'ml',
    group: apiGroups[0],
    resource: resources[0],
    verb: verbs[0],
  });
}

describe('status', () => {
  test('shows the namespace of the context, or all, and a saved dump gives the same', async () => {
    // Other tests leave PodGroups in `ml`, so this one looks only at namespaces of its own.
    for (const namespace of ['leaky', 'mine']) await createNamespace(plane, namespace);
    await createGroup({
      name: 'idle',
      namespace: 'leaky',
      dialect: 'volcano',
      status: 'Inqueue',
      spec: { minResources: { cpu: '1' } },
    });
    await createGroup({ name: 'queued', namespace: 'mine', status: 'Pending' });
    const inMine = { env: { KUBECONFIG: plane.kubeconfig('admin', { namespace: 'mine' }) } };
    expect(await cli(['status'], inMine)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^NAME .*\nqueued +Pending +0\/2 +InProgress.*\n$/),
    });
    expect((await cli(['status', '-n', 'leaky'], inMine)).code).toBe(0);

    const ownReports = ({ stdout }) => JSON.parse(stdout).filter(({ namespace }) => namespace !== 'ml');
    const live = await cli(['status', '-A', '--grace=0s', '-o', 'json'], inMine);
    expect(live.code).toBe(1);
    expect(ownReports(live)).toMatchObject([
      { name: 'idle', findings: [{ type: 'IdleReservation' }] },
      { name: 'queued' },
    ]);
    const resources = 'podgroups.scheduling.x-k8s.io,podgroups.scheduling.volcano.sh,pods';
    const dump = await plane.mustKubectl(['get', resources, '-A', '-o', 'yaml']);
    const offline = await cli(['status', '-f', saved(dump), '--grace=0s', '-o', 'json']);
    expect(ownReports(offline)).toEqual(ownReports(live));
  });

  test('shows the members and Events of one group, and the cause after the pod is gone', async () => {
    const observer = await startObserver(plane.kubeconfig(), '--grace=1h');
    await observer.ready();
    const group = await createGroup({ status: running() });
    const [, victim] = await createPods(plane, group, POD.running, POD.running);
    // An eviction that the observer sees before the gang's start is no evidence for its step back.
    await until('the start', async () =>
      (await eventsOf(plane, group)).some(({ reason }) => reason === 'QuorumMet'),
    );
    await victim.evict();
    await group.set({ phase: 'Scheduling' });
    await expect.poll(() => observer.metric('events_total', { result: 'written' })).toBe(2);
    await observer.process.stop();
    const { stdout } = await cli(['status', `pg/${group.name}`], inMl());
    expect(stdout).toMatch(new RegExp(`^${victim.name} +leaving +node-a +Evicted`, 'm'));
    expect(stdout).toMatch(/QuorumMet.*\n.*Warning +Evicted +1 +Running -> Scheduling/);

    await victim.remove();
    const list = JSON.parse((await cli(['status', '-o', 'json'], inMl())).stdout);
    const cause = { reason: 'Evicted', message: expect.stringContaining(victim.name) };
    expect(list.find(({ name }) => name === group.name)).toMatchObject(cause);
    expect(await reportOn(group)).toMatchObject(cause);
  });

  const finished = { phase: 'Finished', succeeded: 2 };
  test.for([
    [
      'a Failed pod that never reported termination',
      { status: finished },
      'PodFailed',
      (pod) => pod.set({ phase: 'Failed' }),
    ],
    [
      'an exit 0 under eviction',
      { status: finished },
      'Evicted',
      (pod) => pod.evict().then(() => pod.set(POD.succeeded)),
    ],
    [
      'Completed with too few successes',
      { dialect: 'volcano', status: { phase: 'Completed', succeeded: 1, failed: 1 } },
      'NonZeroExit',
      (pod) => pod.set(POD.exited(1)),
    ],
  ])('and wait both take %s for a failure', async ([, options, reason, end]) => {
    const group = await createGroup(options);
    const [, last] = await createPods(plane, group, POD.succeeded, POD.running);
    await end(last);
    expect(await reportOn(group)).toMatchObject({ health: 'Failed', outcome: 'Failed', reason });
    expect(await inProcess('wait', group.name, '--for=succeeded')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`failed: ${reason}: pod ${last.name}`),
    });
  });

  test('and wait both keep the success of a group whose pods were cleaned up', async () => {
    const group = await createGroup({ status: finished });
    expect(await reportOn(group)).toMatchObject({ health: 'Current', outcome: 'Succeeded' });
    expect((await inProcess('wait', group.name, '--for=succeeded', '--timeout=0')).code).toBe(0);
  });

  test('takes a dead node from the Node, and says the same without it to one who may read one dialect', async () => {
    const group = await createGroup({ dialect: 'volcano', status: running() });
    await plane.must('POST', '/api/v1/nodes', node({ name: 'dead', ready: 'Unknown' }));
    await createPod(plane, group, POD.running);
    await createPod(plane, group, POD.running, { node: 'dead' });
    expect(await reportOn(group)).toMatchObject({ health: 'InProgress', reason: 'NodeLost' });

    await grant(
      'volcano-user',
      ['', 'scheduling.volcano.sh'],
      ['pods', 'podgroups', 'events'],
      ['list', 'watch'],
    );
    const asUser = (...args) => inProcess(...args, group.name, '--as=volcano-user');
    expect(await asUser('status')).toMatchObject({ code: 0, stdout: expect.stringContaining('Current') });
    expect(await asUser('wait', '--for=running')).toMatchObject({ code: 0, stderr: '' });
  });

  test('lists the groups with why when it may not read pods', async () => {
    const { code, stdout } = await cli(
      ['status', (await createGroup()).name, '--as=me', '--as-group=podgroup-writers'],
      inMl(),
    );
    expect([code, stdout]).toEqual([
      2,
      expect.stringMatching(/cannot be judged: .*User "me" cannot list resource "pods"/),
    ]);
  });
});

describe('wait', () => {
  function waiting(name, ...flags) {
    const started = startCli(['wait', name, ...flags], inMl());
    return Object.assign(started, {
      says: (text) => until(text, () => started.stderr.includes(text), { watching: started }),
    });
  }

  test('outlasts a group and pods that do not exist yet, and shows progress', async () => {
    const wait = waiting('later', '--for=running');
    await wait.says('does not exist');
    const group = await createGroup({ name: 'later', dialect: 'volcano', minMember: 3, status: 'Running' });
    await createPods(plane, group, POD.running, POD.running);
    await wait.says('2/3 running; 1 missing');
    const last = await createPod(plane, group, POD.held('ImagePullBackOff'), { name: 'worker-5' });
    await wait.says('2/3 running; worker-5: ImagePullBackOff');
    await last.set(POD.running);
    expect([await wait.exited, wait.stdout]).toEqual([0, 'ml/later: 3/3 running\n']);
  });

  test('outlasts a failed pod that is replaced, and counts a success that was cleaned up', async () => {
    const group = await createGroup({ dialect: 'koordinator', status: running() });
    const [early] = await createPods(plane, group, POD.succeeded, POD.exited(1));
    const wait = waiting(group.name, '--for=succeeded');
    await wait.says('1/2 succeeded');
    await early.remove();
    await createPod(plane, group, POD.succeeded);
    expect(await wait.exited).toBe(0);
  });

  test.for([
    [
      'fails',
      /failed: OOMKilled: .*exit code 137/,
      (group, pod) =>
        pod
          .set(POD.exited(137, { reason: 'OOMKilled' }))
          .then(() => group.set({ phase: 'Failed', failed: 1 })),
    ],
    ['is deleted', /failed: the PodGroup was deleted/, (group) => plane.must('DELETE', group.path)],
  ])('ends with the cause when the group %s', async ([, cause, end]) => {
    const group = await createGroup({ status: 'Scheduling' });
    const pod = await createPod(plane, group, POD.running);
    const wait = waiting(group.name, '--for=running');
    await wait.says('1/2 running');
    await end(group, pod);
    expect([await wait.exited, wait.stderr]).toEqual([1, expect.stringMatching(cause)]);
  });

  test('keeps a success when the PodGroup is deleted before the last pod is seen to end', async () => {
    const group = await createGroup({ dialect: 'volcano', status: running() });
    const [, last] = await createPods(plane, group, POD.succeeded, POD.running);
    const wait = waiting(group.name, '--for=succeeded');
    await wait.says('1/2 succeeded');
    await plane.must('DELETE', group.path);
    await last.set(POD.succeeded);
    expect([await wait.exited, wait.stdout]).toEqual([0, `ml/${group.name}: 2/2 succeeded\n`]);
  });

  test('says on a timeout what is missing', async () => {
    const group = await createGroup({ minMember: 4, status: 'Pending' });
    await createPod(plane, group, undefined, { node: null });
    expect(await inProcess('wait', group.name, '--for=running', '--timeout=1s')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('timed out after 1s: 0/4 running; 1 not placed; 3 missing'),
    });
  });

  test('gives up at once when it may list but not watch', async () => {
    await grant('lister', ['*'], ['*'], ['list']);
    expect(await cli(['wait', 'absent', '--for=running', '--as=lister'], inMl())).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('User "lister" cannot watch'),
    });
  });

  test('asks for the dialect when two groups share the name', async () => {
    for (const dialect of ['coscheduling', 'volcano']) await createGroup({ dialect, name: 'twin' });
    expect(await inProcess('wait', 'twin', '--for=running')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('add --dialect'),
    });
  });
});

describe('reaching a cluster', () => {
  test.for([
    ['status'],
    ['doctor'],
    ['wait', 'x', '--for=running'],
    ['crd-patch', 'coscheduling', '--apply'],
  ])('%s names the cause in one line', async (command) => {
    const server = `https://127.0.0.1:${await freePort()}`;
    const errorOf = async (flags, { env } = {}) => {
      // With no kubeconfig it has to be a process of its own, which cannot find the developer's.
      const args = [...command, ...flags];
      const { code, stderr } = await (env ? cli([...args, '--kubeconfig', env.KUBECONFIG]) : cli(args));
      return `${code} ${stderr}`;
    };
    expect(await errorOf([])).toMatch(/^2 error: no cluster is set.*\n$/);
    expect(await errorOf(['--server', server])).toBe(`2 error: cannot reach ${server}: connection refused\n`);
    expect(await errorOf(['--context=nope'], inMl())).toBe('2 error: the kubeconfig has no context "nope"\n');
    expect(await errorOf(['--token=wrong'], inMl())).toMatch(
      /^2 error: .* does not accept these credentials/,
    );
    expect(await errorOf([], inMl('nobody'))).toMatch(/^2 error: .*User "nobody" cannot (list|get) resource/);
  });

  test('merges KUBECONFIG as kubectl does, and reads a tokenFile', async () => {
    const { users } = JSON.parse(readFileSync(plane.kubeconfig(), 'utf8'));
    const first = saved({
      users: [{ name: 'test', user: { tokenFile: saved(`${users[0].user.token}\n`) } }],
    });
    const KUBECONFIG = [first, `${first}.absent`, plane.kubeconfig('nobody')].join(delimiter);
    expect(
      await cli(['status', '--insecure-skip-tls-verify', (await createGroup()).name, '-n', 'ml'], {
        env: { KUBECONFIG },
      }),
    ).toMatchObject({ code: 0, stderr: '' });
  });
});
