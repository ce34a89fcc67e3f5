// Situations in which `status`, `wait`, the drain preview and the observer could differ, on a real API server.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, test } from 'vitest';
import { timestamp } from '../../src/common/time.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { startObserver } from '../support/guard.ts';
import { createNamespace, groupsPath, installPodGroups } from '../support/podgroups.ts';
import { createPod, createPods, eventsOf, node, POD } from '../support/pods.ts';
import { startCli, until } from '../support/processes.ts';
import { startRelay } from '../support/relay.ts';
import { podGroup, running } from '../support/writes.ts';

let plane, createGroup, observer;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane);
  observer = await startObserver(plane.kubeconfig());
  await observer.ready();
});

const run = ({ namespace }, ...args) =>
  cli([...args, '-n', namespace], { env: { KUBECONFIG: plane.kubeconfig() } });
const waitFor = (goal, group) => run(group, 'wait', group.name, `--for=${goal}`, '--timeout=0');
async function statusOf(group, ...flags) {
  const { code, stdout } = await run(group, 'status', group.name, '--grace=0s', '-o', 'json', ...flags);
  return { code, ...JSON.parse(stdout)[0] };
}
const recordsOf = ({ name }, kind, from = observer) =>
  from.logs().filter((line) => line.kind === kind && line.name === name);
const eventOn = (group, wanted) =>
  until(`the Event ${wanted}`, async () =>
    (await eventsOf(plane, group)).find(({ reason }) => reason === wanted),
  );
const now = () => timestamp(Date.now());
const ownedBy = (kind, name) => ({
  ownerReferences: [{ apiVersion: 'v1', kind, name, uid: `uid-of-${name}` }],
});

/** A Volcano gang with a pod for each entry of `pods`, once the observer has seen it run. */
async function runningGang(pods, options) {
  const group = await createGroup({
    dialect: 'volcano',
    minMember: pods.length,
    status: 'Inqueue',
    ...options,
  });
  const members = await Promise.all(pods.map((each) => createPod(plane, group, POD.running, each)));
  await group.set(running({ running: pods.length }));
  await eventOn(group, 'QuorumMet');
  return { group, members };
}

test.concurrent('a success that was deleted still counts, and without the observer the preview cannot tell', async ({
  expect,
}) => {
  const { group, members } = await runningGang([{}, { node: 'busy' }, {}]);
  await members[0].set(POD.succeeded).then(members[0].remove);
  await group.set({ phase: 'Unknown', running: 2 });
  const event = await eventOn(group, 'SuccessesDeleted');
  await eventOn(group, 'MembersSucceeded');
  expect(await statusOf(group, '--node=busy')).toMatchObject({
    code: 1,
    stage: 'Running',
    findings: [],
    drain: { effect: 'Breaks' },
  });
  expect(recordsOf(group, 'finding')).toEqual([]);

  await plane.must('DELETE', `/api/v1/namespaces/ml/events/${event.metadata.name}`);
  const preview = await run(group, 'status', group.name, '--node=busy');
  expect(preview).toMatchObject({ code: 1, stdout: expect.stringMatching(/MayBreak.*cannot tell/s) });
});

test.concurrent("an earlier job's finished pods are no spares", async ({ expect }) => {
  await createPods(
    plane,
    { dialect: 'volcano', namespace: 'ml', name: 'reused' },
    POD.succeeded,
    POD.succeeded,
  );
  // Timestamps hold whole seconds.
  await sleep(1100);
  const { group, members } = await runningGang([{ node: 'shared' }, {}], { name: 'reused' });
  expect(await statusOf(group, '--node=shared')).toMatchObject({
    members: { succeeded: 0 },
    drain: { effect: 'Breaks' },
  });
  await members[0].evict();
  await expect.poll(() => recordsOf(group, 'disruption')).toMatchObject([{ cause: 'Evicted' }]);
});

test.concurrent('a gang on a Node that is not Ready does not run, though its pods are not yet marked', async ({
  expect,
}) => {
  const { group } = await runningGang([{ node: 'silent' }, {}]);
  await plane.must('POST', '/api/v1/nodes', node({ name: 'silent', ready: 'Unknown', since: now() }));
  expect(await waitFor('running', group)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('NodeLost'),
  });
  expect(await statusOf(group)).toMatchObject({ stage: 'Down', reason: 'NodeLost' });
});

test.concurrent.for(['driver', 'executor'])(
  'the eviction of a Spark %s that is needed is one disruption',
  async (victim, { expect }) => {
    const requests = { cpu: '1' };
    const driver = `driver-for-${victim}`;
    const options = { minMember: 1, spec: { minResources: { cpu: '2' } }, metadata: ownedBy('Pod', driver) };
    const { group, members } = await runningGang([{ name: driver, requests }, { requests }], options);
    const evicted = members[victim === 'driver' ? 0 : 1];
    await evicted.evict();
    if (victim === 'executor') await createPod(plane, group, undefined, { node: null, requests });
    await expect
      .poll(() => recordsOf(group, 'disruption'))
      .toMatchObject([{ cause: 'Evicted', pod: evicted.name }]);
    expect(await statusOf(group)).toMatchObject({ stage: 'Down', reason: 'Evicted' });
  },
);

test.concurrent('an exit and a later OOM kill have one cause', async ({ expect }) => {
  const { group, members } = await runningGang([{}, {}], { dialect: 'coscheduling', status: 'Scheduling' });
  await members[0].set(POD.exited(1, { finishedAt: now() }));
  await eventOn(group, 'QuorumLost');
  await members[1].set(POD.exited(137, { reason: 'OOMKilled', finishedAt: now() }));
  await group.set({ phase: 'Failed', running: 0, failed: 2 });
  expect((await waitFor('succeeded', group)).stderr).toContain(`failed: NonZeroExit: pod ${members[0].name}`);
  expect(await statusOf(group)).toMatchObject({ stage: 'Ended', reason: 'NonZeroExit' });
  expect(recordsOf(group, 'disruption')).toMatchObject([{ cause: 'NonZeroExit' }]);
});

test.concurrent("an MPIJob succeeds with its launcher, and a worker's drained node makes that no disruption", async ({
  expect,
}) => {
  await plane.must('POST', '/api/v1/nodes', node({ name: 'annotated', reason: 'Maintenance' }));
  const metadata = { labels: { 'training.kubeflow.org/job-role': 'launcher' } };
  const { group, members } = await runningGang([{ metadata }, { node: 'annotated' }, {}]);
  const wait = startCli(['wait', group.name, '--for=succeeded', '-n', 'ml'], {
    env: { KUBECONFIG: plane.kubeconfig() },
  });
  await until('wait', () => wait.stderr.includes('3 running'), { watching: wait });
  await members[0].set(POD.succeeded);
  await Promise.all(members.slice(1).map((worker) => worker.remove()));
  await group.set({ phase: 'Pending', running: 0, succeeded: 1 });
  await plane.must('DELETE', group.path);
  expect(await wait.exited).toBe(0);
  await eventOn(group, 'MembersSucceeded');
  expect(recordsOf(group, 'disruption')).toEqual([]);
});

test.concurrent('a job that restarts with a new PodGroup each time is Flapping', async ({ expect }) => {
  const options = { name: 'restarts', metadata: ownedBy('Job', 'restarts') };
  let { group, members } = await runningGang([{}, {}], options);
  for (let restart = 0; restart < 3; restart++) {
    await members[0].set(POD.exited(1));
    await Promise.all([...members.map((member) => member.remove()), plane.must('DELETE', group.path)]);
    ({ group, members } = await runningGang([{}, {}], options));
  }
  await expect.poll(() => recordsOf(group, 'finding').map(({ type }) => type)).toContain('Flapping');
});

test.concurrent('a final phase is not believed over live pods, or for a PodGroup that was created with it', async ({
  expect,
}) => {
  await createNamespace(plane, 'other-team');
  const finished = { phase: 'Finished', succeeded: 2 };
  await createGroup({ name: 'namesake', status: finished });
  const group = await createGroup({ name: 'namesake', namespace: 'other-team', status: finished });
  for (const _ of [1, 2]) await createPod(plane, group, undefined, { node: null });
  expect(await waitFor('succeeded', group)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('namesake in another namespace'),
  });
  expect(await statusOf(group, '-A')).toMatchObject({ outcome: 'Succeeded', namespace: 'ml' });

  const restored = { dialect: 'volcano', namespace: 'ml', name: 'restored' };
  await plane.must(
    'POST',
    groupsPath('volcano'),
    podGroup({ ...restored, status: { phase: 'Completed', succeeded: 2 } }),
  );
  expect(await waitFor('succeeded', restored)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('created with that phase'),
  });
});

test.concurrent('a group annotation with control characters stays text in the log and in Events', async ({
  expect,
}) => {
  await createNamespace(plane, 'hostile');
  await createPod(
    plane,
    { dialect: 'volcano', namespace: 'hostile', name: 'a\u001b[2J\u202e\nb' },
    undefined,
    { name: 'w', node: null },
  );
  const events = await until(
    'the Event',
    async () => (await plane.must('GET', '/api/v1/namespaces/hostile/events')).items[0],
  );
  const record = observer.logs().find(({ namespace }) => namespace === 'hostile');
  expect(record.name).toBe('a\\u{1b}[2J\\u{202e}\\nb');
  expect([record.id, events.involvedObject.name, events.message].join()).not.toMatch(/[\p{Cc}\p{Cf}]/u);
});

test.concurrent('a disruption within a gap in the watch has its own length', async ({ expect }) => {
  await createNamespace(plane, 'gap');
  const relay = await startRelay(plane);
  const own = await startObserver(relay.kubeconfig(), '-n', 'gap');
  await own.ready();
  const { group, members } = await runningGang([{}, {}], { namespace: 'gap' });
  const isPods = /\/pods\?watch/;
  relay.intercept = ({ url }) => isPods.test(url);
  relay.stall(isPods);

  await members[0].set(POD.exited(1));
  const lostAt = Date.now();
  await sleep(4000);
  await createPod(plane, group, POD.running);
  const downSeconds = (Date.now() - lostAt) / 1000;
  await sleep(3000);
  relay.intercept = undefined;
  await expect.poll(() => recordsOf(group, 'recovery', own)).toHaveLength(1);
  const [recovery] = recordsOf(group, 'recovery', own);
  expect(Math.abs(recovery.downSeconds - downSeconds)).toBeLessThan(2);
  expect(Math.abs(Date.parse(recovery.disruptedAt) - lostAt)).toBeLessThan(2000);
  await own.process.stop();
});

test('wait, status --watch and the observer outlast the 403s of an API server that is starting', async ({
  expect,
}) => {
  await createNamespace(plane, 'restart');
  const group = await createGroup({ namespace: 'restart', status: 'Scheduling' });
  await createPod(plane, group, POD.running);
  const relay = await startRelay(plane);
  const options = { env: { KUBECONFIG: relay.kubeconfig() } };
  const wait = startCli(['wait', group.name, '--for=running', '-n', 'restart'], options);
  const watch = startCli(['status', '-w', '-n', 'restart'], options);
  const own = await startObserver(relay.kubeconfig(), '-n', 'restart');
  await own.ready();
  await until('both commands', () => wait.stderr.includes('1/2') && watch.stdout.includes('1/2'));
  await until('a whole watch', () => relay.requests.includes('GET /api/v1/nodes?limit=1'));

  // A real restart has them for too short a time to be sure of meeting one.
  relay.intercept = (_request, response) => response.writeHead(403).end('RBAC is not loaded');
  relay.cut();
  await until('the 403s', () => wait.stderr.includes('403') || wait.child.exitCode !== null);
  await expect.poll(async () => (await own.get('/readyz')).text).toContain('403');
  relay.intercept = undefined;
  await createPod(plane, group, POD.running);

  expect(await wait.exited).toBe(0);
  await expect.poll(() => watch.stdout).toContain('2/2');
  await expect.poll(() => own.metric('watch_fresh', { resource: 'nodes' })).toBe(1);
  expect(own.logs().filter(({ msg }) => msg.includes('may not be read'))).toEqual([]);
  await Promise.all([watch.stop(), own.process.stop()]);
});
