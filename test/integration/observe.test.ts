import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, test } from 'vitest';
import { timestamp } from '../../src/common/time.ts';
import { HOSTILE } from '../support/arbitraries.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { attach, startGuard, startObserver } from '../support/guard.ts';
import { saved } from '../support/paths.ts';
import { CRD_SETS, createNamespace, installPodGroups } from '../support/podgroups.ts';
import { createPod, createPods, disrupted, eventsOf, node, POD } from '../support/pods.ts';
import { startCli, until } from '../support/processes.ts';
import { review, running } from '../support/writes.ts';

const RESERVING = { dialect: 'volcano', status: 'Inqueue', spec: { minResources: { cpu: '2' } } };

let plane, createGroup, observer;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane, CRD_SETS.at(-1).files);
  observer = await startObserver(plane.kubeconfig());
  await observer.ready();
});

const eventOn = (group, pattern) =>
  until(
    `an Event like ${pattern}`,
    async () =>
      (await eventsOf(plane, group)).find(({ reason, message }) => pattern.test(`${reason} ${message}`)),
    { timeout: 30_000 },
  );

let serial = 0;
/** A group in a namespace of its own, so that the metrics tell it from the others. */
async function groupApart(options) {
  const namespace = `team-${serial++}`;
  await createNamespace(plane, namespace);
  const group = await createGroup({ ...options, namespace });
  return {
    ...group,
    metric: (name, labels) => observer.metric(name, { ...labels, resource_namespace: namespace }),
  };
}

async function runningGang(options) {
  const group = await groupApart(options);
  const pods = await createPods(plane, group, POD.running, POD.running);
  await group.set(running());
  await eventOn(group, /QuorumMet/);
  return { group, pods };
}

describe.concurrent('the cause of a step back', () => {
  test.for([
    ['Evicted', /was evicted/, (pod) => pod.evict()],
    ['Preempted', /was preempted/, (pod) => pod.set(disrupted('PreemptionByScheduler')).then(pod.remove)],
    ['OOMKilled', /exit code 137/, (pod) => pod.set(POD.exited(137, { reason: 'OOMKilled' }))],
    ['Deleted', /was deleted/, (pod) => pod.remove()],
  ])('is %s, with pod and node', async ([reason, detail, disrupt], { expect }) => {
    const { group, pods } = await runningGang();
    await disrupt(pods[0]);
    await group.set({ phase: 'Pending', running: 1 });
    const event = await eventOn(group, /Running -> Pending/);
    expect(event).toMatchObject({ type: 'Warning', reason, message: expect.stringMatching(detail) });
    expect(event.message).toContain(`pod ${pods[0].name} on node-a`);
    expect(await group.metric('transitions_total', { from: 'Running', to: 'Pending', reason })).toBe(1);
  });

  test('is the stated reason first, which kubectl describe shows and no label holds', async ({ expect }) => {
    const { group, pods } = await runningGang();
    await pods[0].evict();
    await group.kubectlPatch({ phase: 'Pending' }, [
      '--field-manager=reason=NodeMaintenance: draining rack 12',
    ]);
    await eventOn(group, /Running -> Pending/);
    expect(await plane.mustKubectl(['describe', ...group.target])).toMatch(
      /Warning +NodeMaintenance .*draining rack 12/,
    );
    expect(await group.metric('transitions_total', { reason: 'Stated' })).toBe(1);
  });

  test.for([
    ['volcano', 'Completed', 'Reopened'],
    ['koordinator', 'Running', 'MembersGone'],
  ])('is no loss when %s cleans up after a success', async ([dialect, phase, reason], { expect }) => {
    const { group, pods } = await runningGang({ dialect });
    await Promise.all(pods.map((pod) => pod.set(POD.succeeded)));
    await group.set({ phase, running: 0, succeeded: 2 });
    await Promise.all(pods.map((pod) => pod.remove()));
    await group.set({ phase: 'Pending', succeeded: 0 });
    expect((await eventOn(group, /-> Pending/)).reason).toBe(reason);
  });

  test('a Finished that an eviction made is a Warning', async ({ expect }) => {
    const { group, pods } = await runningGang();
    await pods[0].evict();
    await Promise.all(pods.map((pod) => pod.set(POD.succeeded)));
    await group.set({ phase: 'Finished', running: 0, succeeded: 2 });
    expect(await eventOn(group, /-> Finished/)).toMatchObject({ type: 'Warning', reason: 'Evicted' });
  });
});

describe.concurrent('a finding', () => {
  const start = (group) => createPods(plane, group, POD.running, POD.running);
  test.for([
    ['RunningWithoutMembers', { status: running() }, [], start],
    ['PartialGang', { status: running() }, [POD.running], start],
    [
      'PhaseBehindPods',
      { status: 'Scheduling' },
      [POD.running, POD.running],
      (group) => group.set(running()),
    ],
    ['IdleReservation', RESERVING, [POD.succeeded], start],
    ['StuckInqueue', RESERVING, [undefined], start],
    ['NeverReconciled', {}, [], (group) => plane.must('DELETE', group.path)],
  ])(
    '%s is raised as a metric and an Event, and cleared',
    async ([type, options, statuses, fix], { expect }) => {
      const group = await groupApart(options);
      for (const status of statuses)
        await createPod(plane, group, status, { node: status ? 'node-a' : null });
      await eventOn(group, new RegExp(`^${type}`));
      await expect.poll(() => group.metric('findings', { type })).toBe(1);
      await fix(group);
      await expect.poll(() => group.metric('findings', { type })).toBeUndefined();
    },
  );

  test('is not hidden by the pods of a namesake in another namespace', async ({ expect }) => {
    const group = await groupApart({ status: running() });
    await createPods(plane, { ...group, namespace: 'ml' }, POD.running, POD.running);
    await expect.poll(() => group.metric('findings', { type: 'RunningWithoutMembers' })).toBe(1);
  });

  test('is Flapping after three steps back, whose Events are merged', async ({ expect }) => {
    const { group } = await runningGang({ dialect: 'volcano' });
    const phases = ['Unknown', 'Pending', 'Inqueue', 'Running'];
    for (const phase of [...phases, ...phases, ...phases]) await group.set({ phase });
    await expect.poll(() => group.metric('findings', { type: 'Flapping' })).toBe(1);
    await expect.poll(async () => (await eventOn(group, /Pending -> Inqueue/)).count).toBe(3);
  });
});

test.concurrent('hostile text stays text in the Events of both processes, and reaches no label', async ({
  expect,
}) => {
  const guard = await startGuard({ args: ['--kubeconfig', plane.kubeconfig()] });
  const text = HOSTILE.join(' ');
  const group = await groupApart({ status: 'Pending' });
  await group.set({ phase: text });
  await guard.post(
    '/validate',
    review({
      namespace: group.namespace,
      name: group.name,
      metadata: { uid: group.uid },
      by: text,
      from: 'Pending',
      to: text,
    }),
  );
  for (const reason of [/^IllegalTransition/, /^TransitionDenied/]) {
    expect((await eventOn(group, reason)).message).toContain('__proto__ constructor a\\nb');
  }
  expect(
    (await eventsOf(plane, group)).flatMap(({ reason, message }) => [reason, message]).join(),
  ).not.toMatch(/[\p{Cc}\p{Cf}]/u);
  expect(await group.metric('transitions_total', { from: 'Pending', to: 'Other' })).toBe(1);
  await guard.process.stop();
});

test.concurrent('an illegal edge, the durations and a lost quorum are counted, and a finding waits for --grace', async ({
  expect,
}) => {
  // These metrics have no namespace label, so the test needs an observer of its own.
  const { namespace } = await groupApart({ status: running() });
  const own = await startObserver(plane.kubeconfig(), '--grace=1h', '-n', namespace);
  await own.ready();
  const illegal = () =>
    own.metric('illegal_transitions_total', { dialect: 'coscheduling', rule: 'final-phase' });
  expect(await illegal()).toBe(0);

  const group = await createGroup({ namespace, status: 'Scheduling' });
  await group.set(running());
  await group.set({ phase: 'Scheduling', running: 1 });
  await group.set({ phase: 'Failed', failed: 1 });
  await group.set({ phase: 'Pending' });
  await expect.poll(illegal).toBe(1);
  expect((await eventOn(group, /^IllegalTransition/)).message).toContain('[final-phase]');
  expect(await own.metric('phase_duration_seconds_count', { phase: 'Failed' })).toBe(1);
  expect(await own.metric('start_duration_seconds_count')).toBe(1);
  expect(await own.metric('recent_quorum_losses')).toBe(1);
  // The first PodGroup has been Running without pods all along.
  expect(await own.metric('podgroups', { phase: 'Running' })).toBe(1);
  expect(await own.metric('findings')).toBeUndefined();
  expect(await own.process.stop('SIGTERM')).toBe(0);
});

const recordsOf = (from, kind, namespace) =>
  from.logs().filter((line) => line.kind === kind && line.namespace === namespace);

test.concurrent('a scripted night is accounted for in the log, the metrics and history', async ({
  expect,
}) => {
  const GPU = 'nvidia.com/gpu';
  const ownerReferences = [{ apiVersion: 'batch/v1', kind: 'Job', name: 'night', uid: 'night' }];
  const options = {
    dialect: 'volcano',
    status: running(),
    spec: { queue: 'night' },
    metadata: { ownerReferences },
  };
  const group = await groupApart(options);
  const { namespace, name } = group;
  // A second observer, whose log level hides all else, must write the same records.
  const args = ['--log-level=error', '-n', namespace];
  const second = await startObserver(plane.kubeconfig(), ...args);
  await second.ready();
  await plane.must('POST', `/api/v1/namespaces/${namespace}/limitranges`, {
    metadata: { name: 'every-pod' },
    spec: { limits: [{ type: 'Container', default: { [GPU]: '4', cpu: '500m' } }] },
  });
  const start = (nodeName) => createPod(plane, group, POD.running, { node: nodeName });
  const announced = (count) =>
    expect.poll(() => recordsOf(observer, 'disruption', namespace)).toHaveLength(count);
  const downSeconds = [];
  async function disruption(lose, mend) {
    await lose();
    const lostAt = performance.now();
    await announced(downSeconds.length + 1);
    const mended = await mend();
    downSeconds.push((performance.now() - lostAt) / 1000);
    return mended;
  }

  await plane.must('POST', '/api/v1/nodes', node({ name: 'drained', reason: 'Maintenance: new kernel' }));
  const [cutOff, killed] = await Promise.all([start('dead'), start('small')]);
  await disruption(
    () => cutOff.set(POD.cutOff(timestamp(Date.now()))),
    () => start('spare').then(cutOff.remove),
  );
  const [drained, other] = await disruption(
    () => killed.set(POD.exited(137, { reason: 'OOMKilled' })),
    async () => {
      await plane.must('DELETE', group.path);
      await plane.must('DELETE', `/api/v1/namespaces/${namespace}/pods?gracePeriodSeconds=0`);
      await createGroup({ ...options, namespace, name });
      return Promise.all([start('drained'), start('spare')]);
    },
  );
  const last = await disruption(drained.evict, () => start('spare'));
  for (const member of [last, other]) await member.set(POD.succeeded).then(member.remove);
  await group.set({ phase: 'Pending', running: 0 });
  expect(await eventOn(group, /Running -> Pending/)).toMatchObject({
    type: 'Normal',
    reason: 'MembersSucceeded',
  });

  const recoveries = recordsOf(observer, 'recovery', namespace);
  const common = { queue: 'night', owner: 'Job/night', recovered: true, requests: { cpu: 1, [GPU]: 8 } };
  expect(recoveries).toMatchObject([
    { ...common, cause: 'NodeLost', node: 'dead' },
    { ...common, cause: 'OOMKilled', node: 'small', exitCode: 137 },
    { ...common, cause: 'Maintenance', node: 'drained', stated: true },
  ]);
  for (const [index, recovery] of recoveries.entries()) {
    expect(Math.abs(recovery.downSeconds - downSeconds[index])).toBeLessThan(1.5);
    expect(recovery.lostSeconds[GPU]).toBeCloseTo(8 * recovery.downSeconds);
  }
  const lost = recoveries.reduce((sum, { lostSeconds }) => sum + lostSeconds[GPU], 0);
  expect(await observer.metric('lost_resource_seconds_total', { queue: 'night', resource: GPU })).toBeCloseTo(
    lost,
  );
  expect(await group.metric('disruptions_total', { queue: 'night' })).toBe(3);
  expect(await second.metric('recent_quorum_losses', { reason: 'Stated' })).toBeUndefined();

  await second.process.stop();
  expect(recordsOf(second, 'recovery', namespace)).toHaveLength(3);
  const logs = [observer, second].flatMap(({ process }) => ['-f', saved(process.stdout, 'observer.log')]);
  const history = JSON.parse((await cli(['history', '-n', namespace, ...logs, '-o', 'json'])).stdout);
  expect(history.map(({ cause }) => cause)).toEqual(['NodeLost', 'OOMKilled', 'Maintenance']);
});

test.concurrent('an observer has the standing findings at once, announces none again, and reports what is pending when it stops', async ({
  expect,
}) => {
  // The shared observer plays the earlier one.
  const group = await groupApart({ status: running() });
  const findingEvents = async () =>
    (await eventsOf(plane, group)).filter(({ reason }) => reason === 'RunningWithoutMembers');
  await expect.poll(findingEvents).toHaveLength(1);
  // Timestamps hold whole seconds.
  await sleep(1000);
  const next = await startObserver(plane.kubeconfig(), '-n', group.namespace);
  await next.ready();
  expect(await next.metric('findings', { type: 'RunningWithoutMembers' })).toBe(1);

  await group.set({ phase: 'Scheduling' });
  await expect.poll(() => next.metric('podgroups', { phase: 'Scheduling' })).toBe(1);
  expect(await next.process.stop('SIGTERM')).toBe(0);
  expect(recordsOf(next, 'transition', group.namespace)).toMatchObject([{ to: 'Scheduling' }]);
  expect(recordsOf(next, 'finding', group.namespace)).toEqual([]);
  await eventOn(group, /Running -> Scheduling/);
  expect(await findingEvents()).toMatchObject([{ count: 1 }]);
});

test.concurrent('a wall clock that is set back stalls nothing, and gives no negative duration', async ({
  expect,
}) => {
  const stepOnSignal = `const now = Date.now; process.on('SIGUSR2', () => { Date.now = () => now() - 3_600_000; });`;
  const env = { NODE_OPTIONS: `--require ${saved(stepOnSignal, 'step.cjs')}` };
  const group = await groupApart();
  const args = ['observe', '--metrics-port=0', `--kubeconfig=${plane.kubeconfig()}`, '-n', group.namespace];
  const own = await attach(startCli(args, { env }));
  await own.ready();
  await group.set({ phase: 'Pending' });
  await expect.poll(() => own.metric('podgroups', { phase: 'Pending' })).toBe(1);
  own.process.child.kill('SIGUSR2');
  await group.set({ phase: 'Scheduling' });

  await expect.poll(() => recordsOf(own, 'transition', group.namespace)).toHaveLength(2);
  expect(await own.metric('phase_duration_seconds_sum', { phase: 'Pending' })).toBeGreaterThan(0);
  const { at } = recordsOf(own, 'transition', group.namespace)[1];
  expect(Date.now() - Date.parse(at)).toBeGreaterThan(3_600_000);
  await own.process.stop();
});
