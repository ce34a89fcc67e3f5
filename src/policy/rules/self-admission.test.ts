import { expect, test } from 'vitest';
import { BREAK_GLASS, outcomeOf, WRITERS } from '../../../test/support/writes.ts';

const DENIED = 'denied self-admission';
const created = { from: undefined, request: { operation: 'CREATE' } };
const namesake = { by: 'system:serviceaccount:ml:my-scheduler', hasClusterRights: false };
const narrowed = { schedulers: ['system:kube-scheduler'] };
const allowing = (entry) => ({
  dialects: { volcano: { allow: [{ from: 'Pending', to: 'Inqueue', ...entry }] } },
});

test.for([
  ['a user enqueues', {}, DENIED],
  ['or goes straight to Running', { to: 'Running' }, DENIED],
  ['or to Unknown', { to: 'Unknown' }, DENIED],
  ['or creates it Inqueue', created, DENIED],
  ['or comes by way of a phase that Volcano lacks', { from: 'Odd' }, DENIED],
  ['or reopens it with a reason', { from: 'Completed', to: 'Running', fieldManager: 'reason=Retry' }, DENIED],
  ['a cluster-wide controller', { by: 'serviceaccount' }, DENIED],
  ['a person who is named like a scheduler', { by: 'scheduler-admin@example.com' }, DENIED],
  ["a tenant's account that is", namesake, DENIED],
  ['the same, under exact schedulers', { ...namesake, policy: narrowed }, DENIED],
  ['the same, once it is listed', { ...namesake, policy: { schedulers: [namesake.by] } }, 'allowed'],
  ['a scheduler', { by: 'scheduler' }, 'allowed'],
  ['one that the list leaves out', { by: 'scheduler', policy: narrowed }, 'warned self-admission'],
  ['a PodGroup that is created Pending', { ...created, to: 'Pending' }, 'allowed'],
  ['one that holds quota already', { from: 'Inqueue', to: 'Running' }, 'allowed'],
  ['a dialect with no queues', { dialect: 'koordinator', to: 'Scheduling' }, 'allowed'],
  ['an exempt restore', { ...created, groups: [BREAK_GLASS] }, 'exempted self-admission'],
  ['a writer that allow names', { policy: allowing({ users: [WRITERS.user] }) }, 'allowed'],
  ['the same, from no phase', { ...created, policy: allowing({ users: [WRITERS.user] }) }, 'allowed'],
  ['the same, on another move', { to: 'Running', policy: allowing({ users: [WRITERS.user] }) }, DENIED],
  ['an entry that names another', { policy: allowing({ groups: ['sre'] }) }, DENIED],
  ['an entry that names nobody', { policy: allowing({}) }, DENIED],
])('%s', ([, move, outcome]) => {
  expect(outcomeOf({ dialect: 'volcano', from: 'Pending', to: 'Inqueue', ...move })).toBe(outcome);
});
