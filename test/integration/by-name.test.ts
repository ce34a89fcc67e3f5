// "Why is my job waiting?", asked by the job's name, on a real API server.
import { beforeAll, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { startObserver } from '../support/guard.ts';
import { disruptionLines } from '../support/observer-log.ts';
import { saved } from '../support/paths.ts';
import { installPodGroups } from '../support/podgroups.ts';
import { createPod, POD } from '../support/pods.ts';
import { startCli } from '../support/processes.ts';
import { event } from '../support/scenes.ts';
import { running } from '../support/writes.ts';

let plane, createGroup;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane);
});

const flags = (as = 'admin') => ['-n', 'ml', `--kubeconfig=${plane.kubeconfig(as)}`];
const command = (...args) => cli([...args, ...flags()]);
const namesFor = async (name) =>
  JSON.parse((await command('status', name, '-ojson')).stdout).map((report) => report.name);
const ownedBy = (kind, name) => ({
  ownerReferences: [{ apiVersion: 'v1', kind, name, uid: `uid-of-${name}` }],
});
const groupOf = (kind, owner, name, more) =>
  createGroup({ dialect: 'volcano', name, metadata: ownedBy(kind, owner), ...more });

test("a gang is found by its owner or a pod, and a PodGroup's own name wins", async () => {
  const group = await groupOf('TrainJob', 'bert', 'bert-1');
  await createPod(plane, group, POD.running, { name: 'w-0', metadata: ownedBy('Job', 'bert-node') });
  await groupOf('ReplicaSet', 'web-5d4f', 'podgroup-2');
  for (const name of ['bert', 'trainjobs.trainer.kubeflow.org/bert', 'job/bert-node', 'pod/w-0'])
    expect(await namesFor(name)).toEqual(['bert-1']);
  expect(await namesFor('deploy/web')).toEqual(['podgroup-2']);
  for (const name of ['job/bert', 'pg/bert', 'w-0', 'pod/w-1'])
    expect(await command('status', name)).toMatchObject({ code: 2, stdout: '' });

  const complete = async (typed) => (await cli(['__complete', 'status', ...flags(), typed])).stdout;
  expect([await complete('be'), await complete('deployment/'), await complete('pod/')]).toEqual([
    'bert\nbert-1\n:4\n',
    'deployment/web\n:4\n',
    'pod/w-0\n:4\n',
  ]);

  await groupOf('TrainJob', 'bert', 'bert-2');
  expect(await namesFor('bert')).toEqual(['bert-1', 'bert-2']);
  expect(await command('wait', 'bert', '--for=running')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('bert-1, bert-2'),
  });
  await createGroup({ name: 'bert' });
  expect(await namesFor('bert')).toEqual(['bert']);
});

test('wait follows a job from before its PodGroup exists, with each reason, and status finds it after that has gone', async () => {
  const observer = await startObserver(plane.kubeconfig());
  const wait = startCli(['wait', 'job/tune', '--for=succeeded', ...flags()]);
  const says = (text) => expect.poll(() => wait.stderr).toContain(text);
  const record = (fields) =>
    plane.must('POST', '/api/v1/namespaces/ml/events', event({ time: new Date().toISOString(), ...fields }));
  await says('does not exist');

  const spec = { queue: 'imaging', minResources: { 'nvidia.com/gpu': 4 } };
  const group = await groupOf('Job', 'tune', 'tune-1', { spec, minMember: 1, status: 'Pending' });
  const message = 'queue resource quota insufficient: insufficient nvidia.com/gpu';
  await record({ name: group.name, uid: group.uid, type: 'Normal', reason: 'Unschedulable', message });
  await says('QueueFull: queue imaging has no room: it needs 4 nvidia.com/gpu');
  await expect
    .poll(() => observer.metric('waiting_gangs', { queue: 'imaging', reason: 'QueueFull' }))
    .toBe(1);

  await group.set({ phase: 'Inqueue' });
  await record({
    kind: 'Job',
    name: 'tune',
    uid: 'uid-of-tune',
    reason: 'FailedCreate',
    message: 'Error creating: exceeded quota',
  });
  await says('FailedCreate: a pod could not be created: exceeded quota');
  await expect
    .poll(() => observer.metric('waiting_gangs', { queue: 'imaging', reason: 'FailedCreate' }))
    .toBe(1);

  const member = await createPod(plane, group, POD.running, { metadata: ownedBy('Job', 'tune') });
  await expect.poll(() => observer.metric('waiting_gangs', { queue: 'imaging' })).toBeUndefined();
  await member.set(POD.succeeded);
  await plane.must('DELETE', group.path);
  expect(await wait.exited).toBe(0);
  expect((await command('status', 'tune')).stdout).toMatch(/tune-1 .* Succeeded +PodGroupGone/);
  expect(await command('wait', 'tune', '--for=succeeded', '--timeout=0')).toMatchObject({ code: 0 });
  await observer.process.stop();
});

test('a user who may read only one PodGroup finds it by its own name', async () => {
  const group = await createGroup({ name: 'only', minMember: 1, status: running() });
  await createPod(plane, group, POD.running);
  const grant = async (role, ...rule) => {
    await plane.mustKubectl(['create', 'role', role, '-n', 'ml', '--verb=list,watch', ...rule]);
    await plane.mustKubectl(['create', 'rolebinding', role, '-n', 'ml', `--role=${role}`, '--user=nobody']);
  };
  await grant('pods', '--resource=pods,events');
  await grant('one', '--resource=podgroups.scheduling.x-k8s.io', '--resource-name=only');
  await expect.poll(() => cli(['status', 'only', ...flags('nobody')])).toMatchObject({ code: 0, stderr: '' });
  expect(await cli(['wait', 'only', '--for=running', ...flags('nobody')])).toMatchObject({ code: 0 });
});

test('history finds a gang by its owner or its lost pod, and a name that nothing has is an error', async () => {
  const log = saved(disruptionLines({ atMinute: 0, name: 'train-1234', pod: 'w-3' }).join('\n'));
  for (const name of ['train', 'job/train', 'pod/w-3'])
    expect((await cli(['history', name, '-f', log])).stdout).toContain('1 disruption');
  expect(await cli(['history', 'trian', '-f', log])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('"trian"'),
  });
  expect(await cli(['history', 'train', '-f', log, '--since=1h'])).toMatchObject({ code: 0 });
});
