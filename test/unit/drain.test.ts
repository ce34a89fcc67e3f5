import { expect, test } from 'vitest';
import { POD } from '../support/pods.ts';
import { gang, reportsOnObjects } from '../support/scenes.ts';
import { running } from '../support/writes.ts';

const GPU = 'nvidia.com/gpu';
const on = (node, more) => ({ node, status: POD.running, requests: { [GPU]: 8 }, ...more });
const task = (name) => ({ metadata: { annotations: { 'volcano.sh/task-spec': name } } });
const labelled = (labels) => ({ metadata: { labels } });
const TASKS = { minTaskMember: { master: 1, worker: 1 } };
const PAIRS = {
  subGroupPolicy: [{ name: 'pair', subGroupSize: 2, minSubGroups: 1, matchLabelKeys: ['pair'] }],
};

test.for([
  ['no spare', {}, [on('a'), on('b')], 'Breaks', 16, 'it needs 2 members, and would have 1'],
  ['a spare', {}, [on('a'), on('b'), on('c')], 'Survives', 8, 'would have 2'],
  ['one spare for two members', {}, [on('a'), on('a'), on('c')], 'Breaks', 24, 'would have 1'],
  [
    'a spare that is not placed',
    {},
    [on('a'), on('b'), on(null, { status: POD.waiting })],
    'Breaks',
    16,
    'would have 1',
  ],
  [
    'only a crashing spare there',
    {},
    [on('a', { status: POD.crashing() }), on('b'), on('c')],
    'Survives',
    8,
    'have 2',
  ],
  ['a pod that waits', {}, [on('a'), on(null, { status: POD.waiting })], 'AlreadyDown', 8, 'no quorum'],
  ['a pod that failed', {}, [on('a'), on('b', { status: POD.exited(1) })], 'AlreadyDown', 8, 'no quorum'],
  ['a pod that is gone, and may have succeeded', {}, [on('a')], 'MayBreak', 8, 'cannot tell'],
  [
    'its master there',
    TASKS,
    [on('a', task('master')), on('b', task('worker')), on('c', task('worker'))],
    'Breaks',
    24,
    'task master has 0 of 1',
  ],
  [
    'a spare worker there',
    TASKS,
    [on('b', task('master')), on('a', task('worker')), on('c', task('worker'))],
    'Survives',
    8,
    'have 2',
  ],
  [
    'one whole subgroup',
    PAIRS,
    [on('a', labelled({ pair: '1' })), on('b', labelled({ pair: '1' })), on('c', labelled({ pair: '2' }))],
    'Breaks',
    24,
    'subgroup pair has 0 of 1',
  ],
  [
    'its Spark driver there',
    { minMember: 1 },
    [on('a', labelled({ 'spark-role': 'driver' })), on('b')],
    'Breaks',
    16,
    'ends with its pod w-0',
  ],
  [
    'its minimum in minResources',
    { minMember: 1, minResources: { [GPU]: 16 } },
    [on('a'), on('b')],
    'Breaks',
    16,
    'than minResources',
  ],
])('a drain of node a, for a gang with %s', async ([, spec, pods, effect, gpus, message]) => {
  const [{ drain }] = await reportsOnObjects(gang({ spec, status: running({ running: 0 }), pods }), 0, ['a']);
  expect(drain).toMatchObject({
    effect,
    atStake: { [GPU]: gpus },
    message: expect.stringContaining(message),
  });
});
