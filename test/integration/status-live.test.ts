// What `status` does only against a cluster: --watch, --node before a real drain, and the completion of names.
import { beforeAll, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { createPod, createPods, node, POD } from '../support/pods.ts';
import { startCli } from '../support/processes.ts';
import { running } from '../support/writes.ts';

let plane, createGroup;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane);
});

const inContext = (namespace, as = 'admin') => ({ env: { KUBECONFIG: plane.kubeconfig(as, { namespace }) } });
const lastLine = ({ stdout }) => stdout.trimEnd().split('\n').at(-1).replace(/ +/g, ' ');

async function listsOfPods() {
  const { text } = await plane.api('GET', '/metrics');
  return text.match(/^apiserver_request_total\{.*resource="pods".*verb="LIST".*/gm);
}

test('--watch prints a row when it changes, without listing again, and ends on Ctrl-C or a closed pipe', async () => {
  await createNamespace(plane, 'watched');
  const podGroup = await createGroup({ namespace: 'watched', name: 'train', status: running() });
  const [victim] = await createPods(plane, podGroup, POD.running, POD.running);
  await createGroup({ namespace: 'watched', name: 'other', metadata: { labels: { hidden: 'yes' } } });
  const watch = startCli(['status', '-w', '-l', '!hidden', '--grace=0s'], inContext('watched'));
  const unread = startCli(
    ['status', '-w', '--findings', '-o', 'json', '--grace=0s', 'train'],
    inContext('watched'),
  );
  await expect.poll(() => lastLine(watch)).toMatch(/^train coscheduling Running 2\/2 Current/);
  await expect.poll(() => unread.stderr).toContain('No findings');
  const listsBefore = await listsOfPods();

  await victim.set(POD.exited(137));
  await expect.poll(() => lastLine(watch)).toMatch(/ 1\/2 InProgress - NonZeroExit PartialGang/);
  await expect.poll(() => unread.stdout).toContain('"PartialGang"');
  unread.child.stdout.destroy();
  await plane.must('DELETE', podGroup.path);
  await expect.poll(() => watch.stdout.split('\n')).toHaveLength(5);
  expect(lastLine(watch)).toContain('PodGroupMissing');
  expect([await unread.exited, unread.stderr]).toEqual([0, 'No findings in namespace "watched".\n']);

  await plane.must('DELETE', '/api/v1/namespaces/watched/pods?gracePeriodSeconds=0');
  await expect.poll(() => lastLine(watch)).toContain(' Deleted ');
  expect(listsBefore).not.toBeNull();
  expect(await listsOfPods()).toEqual(listsBefore);
  expect([await watch.stop('SIGINT'), watch.stderr]).toEqual([0, '']);
  expect(watch.stdout).not.toContain('other');
});

test('--watch does not wait for a permission', async () => {
  expect(await cli(['status', '-w'], inContext('ml', 'nobody'))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('forbidden'),
  });
});

test('--node looks at every namespace, and the drain does what it foretold', async () => {
  await plane.must('POST', '/api/v1/nodes', node({ name: 'gpu-1', reason: 'Maintenance: a fan' }));
  const podGroup = await createGroup({ name: 'drained', status: running() });
  for (const name of ['gpu-1', 'gpu-2']) await createPod(plane, podGroup, POD.running, { node: name });

  const before = await cli(['status', '--node=gpu-1'], inContext('default'));
  expect(before.code).toBe(1);
  expect(before.stdout).toMatch(/^ml +drained +2\/2 +1 +Breaks.*has the reason Maintenance: a fan/ms);
  expect(await cli(['status', '--node=gpu-9'], inContext('default'))).toMatchObject({ code: 2, stdout: '' });

  // No kubelet ends the evicted pod, so kubectl gives up waiting for that.
  await plane.kubectl(['drain', 'gpu-1', '--force', '--timeout=1s']);
  const after = await cli(['status', 'drained', '--no-headers'], inContext('ml'));
  expect(lastLine(after)).toMatch(/^drained Running 1\/2 InProgress - Maintenance/);
});

test('completion offers the names of PodGroups, namespaces and nodes', async () => {
  await createNamespace(plane, 'completed');
  await plane.must('POST', '/api/v1/nodes', node({ name: 'rack-1' }));
  await createGroup({ namespace: 'completed', name: 'bert' });
  await createGroup({ namespace: 'completed', name: 'llama', dialect: 'volcano' });
  const complete = async (line) =>
    (await cli(['__complete', ...line.split(' ')], inContext('completed'))).stdout;
  const lines = ['status ', 'status bert ', 'status -n default ', 'wait -n comp', 'status --node ra'];
  // One at a time: a completion gives up after 3 s, and five that start together on a busy machine can take that long.
  const answers = [];
  for (const line of lines) answers.push(await complete(line));
  expect(answers).toEqual(['bert\nllama\n:4\n', 'llama\n:4\n', ':4\n', 'completed\n:4\n', 'rack-1\n:4\n']);
});
