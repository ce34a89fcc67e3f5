import { expect, test } from 'vitest';
import { messageOf, outcomeOf, running } from '../../../test/support/writes.ts';

const edges = (dialect, list, from, to) => ({ dialects: { [dialect]: { [list]: [{ from, to }] } } });
const reopen = { dialect: 'volcano', from: 'Completed', to: 'Pending', by: 'scheduler' };
const DENIED = 'denied illegal-transition';

test.for([
  ['Pending to Running', { from: 'Pending', to: running() }, DENIED],
  ['Pending to Unknown', { from: 'Pending', to: 'Unknown' }, DENIED],
  ['Pending to Failed', { from: 'Pending', to: { phase: 'Failed', failed: 1 }, by: 'scheduler' }, DENIED],
  ['Pending to Scheduled', { from: 'Pending', to: 'Scheduled' }, 'allowed'],
  ['no phase to Running', { to: running() }, 'allowed'],
  ['an unrecognised phase to Running', { from: 'Odd', to: running() }, 'allowed'],
  ['Running to Inqueue', { dialect: 'volcano', from: 'Running', to: 'Inqueue' }, DENIED],
  ['Unknown to Inqueue', { dialect: 'volcano', from: 'Unknown', to: 'Inqueue' }, DENIED],
  ['Completed to Inqueue', { ...reopen, to: 'Inqueue' }, DENIED],
  [
    'Pending to Running on volcano',
    { dialect: 'volcano', from: 'Pending', to: 'Running', by: 'scheduler' },
    'allowed',
  ],
  [
    'allow opens an edge',
    { from: 'Pending', to: running(), policy: edges('coscheduling', 'allow', 'Pending', 'Running') },
    'allowed',
  ],
  ['forbid closes one', { ...reopen, policy: edges('volcano', 'forbid', 'Completed', 'Pending') }, DENIED],
])('%s', ([, move, outcome]) => {
  expect(outcomeOf(move)).toBe(outcome);
});

test('the denial lists the legal next phases under the policy', () => {
  const policy = edges('coscheduling', 'forbid', 'Pending', 'Scheduled');
  expect(messageOf({ from: 'Pending', to: 'Scheduled', policy })).toContain(
    'the policy forbids this edge. Pending leads to PreScheduling or Scheduling.',
  );
});
