import { describe, expect, test } from 'vitest';
import { SECOND } from '../../src/common/duration.ts';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { countQuorumLosses } from '../../src/observer/consumers/disruption-metrics.ts';
import { Metrics } from '../../src/telemetry/metrics.ts';
import { CHECKPOINT_MS, scriptedCluster } from '../support/night.ts';

const each = (act, ...names) => names.forEach((name) => act(name));

function start(cluster, ...names) {
  each(cluster.run, ...names);
  cluster.phase('Running', 2);
}

/** A lost node, a failure that restarts the job, a planned drain, and a failure that ends it. */
const NIGHT = [
  (cluster) => [cluster.createPodGroup(), cluster.phase('Pending'), each(cluster.createPod, 'a', 'b')],
  (cluster) => start(cluster, 'a', 'b'),
  (cluster) => cluster.setNode('a', { ready: 'Unknown' }),
  (cluster) => [cluster.remove('a'), cluster.createPod('c'), cluster.phase('Pending', 1)],
  (cluster) => start(cluster, 'c'),
  (cluster) => cluster.exit('b', 1),
  (cluster) => each(cluster.remove, 'b', 'c', 'train'),
  (cluster) => [cluster.createPodGroup(), cluster.phase('Pending'), each(cluster.createPod, 'd', 'e')],
  (cluster) => start(cluster, 'd', 'e'),
  (cluster) => [cluster.setNode('d', { reason: 'Maintenance' }), cluster.evict('d')],
  (cluster) => [cluster.remove('d'), cluster.createPod('f'), cluster.phase('Pending', 1)],
  (cluster) => start(cluster, 'f'),
  (cluster) => cluster.exit('e', 1),
  (cluster) => each(cluster.remove, 'e', 'f', 'train'),
];
const STEP_SECONDS = 45;

/** The observer is killed `before` seconds ahead of the step, and is away for `gap` seconds. */
function historyOfNight(dialect, { step, before, gap } = {}) {
  const cluster = scriptedCluster(dialect);
  const killedAt = step * STEP_SECONDS - before;
  cluster.start();
  for (let second = 0; second < NIGHT.length * STEP_SECONDS + 120; second++) {
    if (second === killedAt) cluster.kill();
    if (second === killedAt + gap) cluster.start();
    if (second % STEP_SECONDS === 0) NIGHT[second / STEP_SECONDS]?.(cluster);
    cluster.pass(1);
  }
  return cluster.history();
}

const totalOf = (history) => history.reduce((sum, { downSeconds }) => sum + downSeconds, 0);
const steps = [...NIGHT.keys()].slice(1);

describe.for(GUARDED_NAMES)('a night on %s', (dialect) => {
  const unbroken = historyOfNight(dialect);

  test('has four disruptions when the observer stays', () => {
    expect(
      unbroken.map(({ cause, downSeconds, atLeast }) => [cause, Math.round(downSeconds), atLeast]),
    ).toEqual([
      ['NodeLost', 90, false],
      ['NonZeroExit', 135, false],
      ['Maintenance', 90, false],
      ['NonZeroExit', 45, false],
    ]);
  });

  test.for([
    ['just before', 4],
    ['just after', -1],
    ['well after', -20],
  ])('adds up to the same, within the gap, when the observer is killed %s any step', ([, before]) => {
    const gap = 8;
    for (const step of steps) {
      const history = historyOfNight(dialect, { step, before, gap });
      const missing = totalOf(unbroken) - totalOf(history);
      expect(
        history.map(({ cause }) => cause),
        `step ${step}`,
      ).toEqual(unbroken.map(({ cause }) => cause));
      expect(
        history.filter(({ recovered }) => recovered === undefined),
        `step ${step}`,
      ).toEqual([]);
      expect(missing, `step ${step}`).toBeGreaterThanOrEqual(-1);
      expect(missing, `step ${step}`).toBeLessThanOrEqual(gap + CHECKPOINT_MS / SECOND);
      expect(missing <= 2 || history.some(({ atLeast }) => atLeast), `step ${step}`).toBe(true);
    }
  });

  test('is never too high after a gap of several steps', () => {
    for (const step of steps)
      expect(
        totalOf(historyOfNight(dialect, { step, before: 4, gap: 150 })),
        `step ${step}`,
      ).toBeLessThanOrEqual(totalOf(unbroken) + 1);
  });
});

function runningCluster(dialect = 'coscheduling') {
  const cluster = scriptedCluster(dialect);
  cluster.start();
  for (const step of NIGHT.slice(0, 2)) step(cluster);
  cluster.pass(60);
  return cluster;
}

test('a starting observer charges nothing for what happened before the earlier one stopped', () => {
  const cluster = scriptedCluster('volcano');
  for (const step of NIGHT.slice(0, 2)) step(cluster);
  cluster.pass(60);
  cluster.exit('a', 1);
  cluster.pass(5 * 3600);
  for (const _ of [1, 2]) {
    cluster.start();
    cluster.pass(60);
    cluster.kill();
  }
  expect(cluster.history()).toEqual([]);
});

test('the recent losses go on from the store, though the lost pod is gone, and a planned drain stays planned', async () => {
  for (const [reason, expected] of [
    [undefined, 1],
    ['Maintenance', 0],
  ]) {
    const cluster = runningCluster();
    cluster.setNode('a', { reason });
    cluster.evict('a');
    cluster.pass(10);
    cluster.remove('a');
    cluster.kill();
    const metrics = new Metrics();
    const observer = cluster.start(({ consumers }) =>
      consumers.push(countQuorumLosses(metrics, () => cluster.now)),
    );
    cluster.pass(10);
    const { values } = await metrics.registry.getSingleMetric('podgroup_guard_recent_quorum_losses').get();
    expect(values).toHaveLength(expected);
    const [state] = observer.gangs.states.values();
    expect([state.last.stage, state.disruptions[0].report.cause.reason]).toEqual([
      'Down',
      reason ?? 'Evicted',
    ]);
    expect(observer.records('disruption')).toEqual([]);
  }
});

test('Flapping counts the steps back that an earlier observer saw', () => {
  const cluster = runningCluster();
  for (const [lost, replacement] of [
    ['a', 'c'],
    ['c', 'd'],
    ['d', 'e'],
  ]) {
    cluster.kill();
    cluster.start();
    cluster.exit(lost, 1);
    cluster.phase('Pending', 1);
    cluster.pass(10);
    cluster.remove(lost);
    cluster.createPod(replacement);
    start(cluster, replacement);
    cluster.pass(20);
  }
  expect(cluster.observer.logged('finding')).toMatchObject([{ type: 'Flapping' }]);
});

test('a step back between two observers is reported, and its gang is down though the lost pod left no trace', () => {
  const cluster = runningCluster();
  cluster.kill();
  cluster.pass(5);
  cluster.remove('a');
  cluster.createPod('c');
  cluster.phase('Pending', 1);
  cluster.pass(5);
  const observer = cluster.start();
  cluster.pass(10);
  expect(observer.logged('transition')).toMatchObject([{ from: 'Running', to: 'Pending' }]);
  expect(cluster.history()).toMatchObject([{ cause: 'Unexplained', recovered: undefined }]);
});
