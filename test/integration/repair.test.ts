import { afterEach, beforeAll, expect, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.ts';
import { register, startGuard, startObserver } from '../support/guard.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { createPods, eventsOf, POD } from '../support/pods.ts';
import { startRelay } from '../support/relay.ts';
import { running } from '../support/writes.ts';

let plane, createGroup, guard, observer;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane);
  const policy = { namespaces: [{ match: ['strict'], rules: { 'scheduler-only': 'enforce' } }] };
  guard = await startGuard({ policy, args: ['--kubeconfig', plane.kubeconfig()] });
  await register(plane, guard);
});
afterEach(() => observer?.process.stop());

const phaseOf = async (group) => (await group.get()).status.phase;
const eventsFor = async (group, wanted) =>
  (await eventsOf(plane, group)).filter(({ reason }) => reason === wanted);

async function repairing(namespace, { kubeconfig = plane.kubeconfig(), flags = ['--repair'] } = {}) {
  await createNamespace(plane, namespace);
  observer = await startObserver(kubeconfig, '-n', namespace, ...flags);
  await observer.ready();
  return (dialect, name) => createGroup({ namespace, dialect, ...(name && { name }), status: running() });
}

test('a group with no pods is moved to Pending past the validator, once, and never on Volcano', async () => {
  const emptyGroup = await repairing('repair');
  const [volcano, koordinator, group] = [
    await emptyGroup('volcano'),
    await emptyGroup('koordinator'),
    await emptyGroup(),
  ];
  await expect.poll(() => Promise.all([koordinator, group].map(phaseOf))).toEqual(['Pending', 'Pending']);
  await expect.poll(() => eventsFor(group, 'NoLivePods')).toHaveLength(1);

  await group.set({ phase: 'Scheduling' });
  await group.set(running());
  // Repairs are made in the order of their findings, so a second one would come before that of `later`.
  await expect.poll(() => eventsFor(group, 'RunningWithoutMembers')).toMatchObject([{ count: 2 }]);
  const later = await emptyGroup();
  await expect.poll(() => eventsFor(later, 'Repaired')).toHaveLength(1);
  expect(await Promise.all([volcano, group].map(phaseOf))).toEqual(['Running', 'Running']);
  expect(await observer.metric('repairs_total')).toBe(3);

  // A gang that has had a live pod again is a new case.
  const [member] = await createPods(plane, group, POD.running);
  await expect.poll(() => observer.metric('findings', { type: 'PartialGang' })).toBe(1);
  await member.remove();
  await expect.poll(() => phaseOf(group)).toBe('Pending');
});

test('nothing is repaired by default', async () => {
  const emptyGroup = await repairing('look', { flags: [] });
  const group = await emptyGroup();
  await expect.poll(() => eventsFor(group, 'RunningWithoutMembers')).toHaveLength(1);
  // A repair would follow the finding at once, so wait for a second finding, a grace period later.
  const later = await emptyGroup();
  await expect.poll(() => eventsFor(later, 'RunningWithoutMembers')).toHaveLength(1);
  expect(await phaseOf(group)).toBe('Running');
});

test('a gang that has succeeded is left alone, and many repairs share one list of pods', async () => {
  const relay = await startRelay(plane);
  const namespace = 'many';
  await createNamespace(plane, namespace);
  const create = (dialect) => createGroup({ namespace, dialect, status: running() });
  const succeeded = await create('koordinator');
  await createPods(plane, succeeded, POD.succeeded, POD.succeeded);
  const empty = await Promise.all(['koordinator', 'koordinator', 'koordinator', 'coscheduling'].map(create));
  observer = await startObserver(relay.kubeconfig(), '-n', namespace, '--repair');

  await expect.poll(() => Promise.all(empty.map(phaseOf))).toEqual(Array(4).fill('Pending'));
  expect(await phaseOf(succeeded)).toBe('Running');
  // One is the observer's own first list. A second repair list happens when the findings fall due apart.
  const fullLists = relay.requests.filter((request) => request.endsWith('/pods?limit=500'));
  expect(fullLists.length).toBeLessThanOrEqual(3);
  expect(relay.requests).toContainEqual(expect.stringContaining('labelSelector='));
});

test('a repair that is refused is an Event with the error', async () => {
  const group = await (await repairing('strict'))();
  await expect
    .poll(() => eventsFor(group, 'RepairFailed'))
    .toMatchObject([{ message: expect.stringContaining('[scheduler-only]') }]);
});

test('pods that the watch has not seen, and a write in between, each stop a repair', async () => {
  const relay = await startRelay(plane);
  const emptyGroup = await repairing('race', { kubeconfig: relay.kubeconfig() });
  // The trap is set before the PodGroups exist, and `revived` is first in line for a repair.
  relay.intercept = async ({ method, url }) => {
    if (method === 'GET' && url.endsWith('/revived'))
      await createPods(plane, revived, POD.running, POD.running);
    if (method === 'PATCH' && url.includes('/written/status'))
      await written.set({ occupiedBy: `${Math.random()}` });
  };
  const revived = await emptyGroup('coscheduling', 'revived');
  const written = await emptyGroup('coscheduling', 'written');
  // A conflict is no failure: the repair is tried again.
  const attempts = () =>
    relay.requests.filter((request) => request.startsWith(`PATCH ${written.statusPath}`));
  await expect.poll(() => attempts().length).toBeGreaterThan(1);
  expect([await eventsFor(written, 'RepairFailed'), await observer.metric('repairs_total')]).toEqual([[], 0]);
  expect(relay.requests).toContain(`GET ${revived.path}`);
  expect(await Promise.all([revived, written].map(phaseOf))).toEqual(['Running', 'Running']);
});

test("serve puts a controller's repeated denial on the object as one Event, and no dry run", async () => {
  const [tried, refused] = [
    await createGroup({ status: running() }),
    await createGroup({ status: running() }),
  ];
  await tried.patch({ phase: 'Pending' }, { query: '?dryRun=All' });
  const writesBefore = await guard.metric('events_total');
  for (let attempt = 0; attempt < 40; attempt++) await refused.patch({ phase: 'Pending' });

  const denials = await guard.metric('rejected_transitions_total', { resource_namespace: 'ml' });
  await expect
    .poll(() => eventsOf(plane, refused))
    .toMatchObject([{ reason: 'TransitionDenied', count: denials }]);
  expect((await guard.metric('events_total')) - writesBefore).toBeLessThan(10);
  expect(await plane.mustKubectl(['describe', ...refused.target])).toMatch(
    /denied to .*gang-scheduler.*\[reason-required\]/,
  );
  expect(await eventsOf(plane, tried)).toEqual([]);
});
