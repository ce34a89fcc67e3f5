import { expect, test } from 'vitest';
import { AwaitedGang } from '../../src/cache/awaited-gang.ts';
import { dialectNamed } from '../../src/model/dialects/index.ts';
import { parseTarget } from '../../src/model/target.ts';
import { disrupted, POD, pod } from '../support/pods.ts';
import { ago } from '../support/scenes.ts';
import { podGroup } from '../support/writes.ts';

/** Plays the two watches of `wait` for one Volcano PodGroup. */
function waitingFor(goal, options) {
  const dialect = dialectNamed('volcano');
  const gang = new AwaitedGang({ dialects: [dialect], namespace: 'ml' }, parseTarget('train'), goal);
  const podGroups = gang.cache.podGroups(dialect);
  const { pods } = gang.cache;
  const object = (uid) =>
    podGroup({ dialect: 'volcano', status: 'Running', ...options, metadata: { uid, ...options?.metadata } });
  const member = (name, status, { groupName, ...metadata } = {}) =>
    pod({ group: { dialect: 'volcano', name: groupName }, name, status, metadata });
  podGroups.put(object('first'), 'first-list');
  return {
    list: (...args) => pods.put(member(...args), 'first-list'),
    put: (...args) => pods.put(member(...args), 'watch'),
    remove: (...args) => pods.remove(member(...args)),
    deletePodGroup: () => podGroups.remove(object('first')),
    createPodGroup: () => podGroups.put(object('second'), 'watch'),
    says: () => `${gang.look().state}: ${gang.look().text}`,
  };
}

test('a success outlasts its PodGroup, and a new one of that name', () => {
  const wait = waitingFor('succeeded', { minMember: 1 });
  wait.remove('a', POD.succeeded);
  wait.deletePodGroup();
  expect(wait.says()).toBe('met: 1/1 succeeded');
  wait.createPodGroup();
  expect(wait.says()).toBe('met: 1/1 succeeded');
});

test('there is no success while a member runs, and a later failure is named', () => {
  const wait = waitingFor('succeeded', { minMember: 1 });
  wait.put('a', POD.succeeded);
  wait.put('b', POD.running);
  expect(wait.says()).toBe('waiting: 1/1 succeeded, 1 running');
  wait.put('b', POD.exited(2));
  expect(wait.says()).toMatch(/^met: .*pod b on node-a failed/);
});

test('there is no success while a member is being evicted, and its replacement can bring one', () => {
  const wait = waitingFor('succeeded', { minMember: 1 });
  const evicted = [
    'b',
    { ...POD.running, ...disrupted('EvictionByEvictionAPI') },
    { deletionTimestamp: ago(0) },
  ];
  wait.put('a', POD.succeeded);
  wait.put(...evicted);
  expect(wait.says()).toMatch(/^waiting/);
  wait.remove(...evicted);
  wait.put('c', POD.succeeded);
  expect(wait.says()).toMatch(/^met: 2\/1 succeeded; pod b on node-a was evicted/);
});

test.for(['running', 'succeeded'])('a failed owner ends the wait for %s', (goal) => {
  const wait = waitingFor(goal, {
    minMember: 1,
    metadata: { ownerReferences: [{ kind: 'Pod', name: 'driver' }] },
  });
  wait.put('executor', POD.succeeded);
  wait.put('driver', POD.exited(1));
  expect(wait.says()).toMatch(/^failed: NonZeroExit: pod driver/);
});

test('a pod that succeeds twice under its name counts once', () => {
  const wait = waitingFor('succeeded');
  wait.remove('a', POD.succeeded, { uid: '1' });
  wait.put('a', POD.succeeded, { uid: '2' });
  expect(wait.says()).toMatch(/^waiting: 1\/2 succeeded/);
});

test.for(['running', 'succeeded'])('pods that ended before the PodGroup was created are not %s', (goal) => {
  const wait = waitingFor(goal, { minMember: 1, metadata: { creationTimestamp: ago(1) } });
  wait.list('a', POD.exited(0, { finishedAt: ago(5) }), { creationTimestamp: ago(9) });
  expect(wait.says()).toMatch(/^waiting: 0\/1/);
});

test('a PodGroup that is replaced starts from nothing', () => {
  const wait = waitingFor('succeeded', { minMember: 3 });
  wait.remove('a', POD.succeeded);
  wait.put('b', POD.succeeded);
  wait.deletePodGroup();
  wait.createPodGroup();
  wait.put('c', POD.succeeded);
  expect(wait.says()).toMatch(/^waiting: 1\/3 succeeded/);
});

test('a success is remembered after any number of other pods', () => {
  const wait = waitingFor('succeeded');
  wait.remove('a', POD.succeeded);
  for (let index = 0; index <= 20_000; index++) wait.remove(`x-${index}`, undefined, { groupName: 'other' });
  wait.put('b', POD.succeeded);
  expect(wait.says()).toBe('met: 2/2 succeeded');
});

test('a job that ends on its launcher is told to wait for the job', () => {
  const wait = waitingFor('succeeded');
  wait.put('launcher', POD.succeeded);
  wait.remove('worker', POD.running, { deletionTimestamp: ago(0) });
  wait.deletePodGroup();
  expect(wait.says()).toMatch(/^failed: the PodGroup was deleted at 1\/2 succeeded.*launcher/);
});
