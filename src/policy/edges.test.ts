import { expect, test } from 'vitest';
import { messageOf, outcomeOf, policyOf, running, WRITERS } from '../../test/support/writes.ts';
import { dialectNamed } from '../model/dialects/index.ts';
import { NO_POD_GROUP } from '../model/state.ts';
import { brokenEdgeRule } from './verdict.ts';

const RETRY = { from: 'Failed', to: 'Pending' };
const BACK = { from: 'Running', to: 'Pending' };
const edges = (lists) => ({ dialects: { coscheduling: lists } });
const named = edges({ allow: [{ ...RETRY, users: ['retrier-*'], groups: ['oncall'] }] });
const retry = { ...RETRY, fieldManager: 'reason=Retry', policy: named };

test.for([
  ['a named user', { by: 'retrier-1' }, 'allowed'],
  ['a member of a named group', { groups: ['dev', 'oncall'] }, 'allowed'],
  ['a named user with no reason', { by: 'retrier-1', fieldManager: undefined }, 'denied reason-required'],
  ['another user', {}, 'denied final-phase'],
  ['a user with the name of the group', { by: 'oncall' }, 'denied final-phase'],
  ['the scheduler', { by: 'scheduler' }, 'denied final-phase'],
])('an edge that is open to named writers: %s', ([, move, expected]) => {
  expect(outcomeOf({ ...retry, ...move })).toBe(expected);
});

test('a denial offers each writer only the edges that are open to them', () => {
  expect(messageOf(retry)).toContain('for named writers only, and alice is not one');
  expect(messageOf({ ...retry, to: 'Scheduling' })).not.toContain('leads to');
  expect(messageOf({ ...retry, to: 'Scheduling', by: 'retrier-1' })).toContain('Failed leads to Pending');
});

test.for([
  ['a tenant with a ticket', { fieldManager: 'reason=Drain: OPS-1' }, 'denied scheduler-only'],
  ['an SRE with one', { groups: ['sre'], fieldManager: 'reason=Drain: OPS-1' }, 'allowed'],
  ['an SRE with none', { groups: ['sre'], fieldManager: 'reason=Drain' }, 'denied reason-rejected'],
  ['the retrier with none', { ...RETRY, by: 'retrier', fieldManager: 'reason=Retry' }, 'allowed'],
  ['the retrier with no reason at all', { ...RETRY, by: 'retrier' }, 'denied reason-required'],
  [
    'an SRE on its move',
    { ...RETRY, groups: ['sre'], fieldManager: 'reason=Retry' },
    'denied reason-rejected',
  ],
  ['the retrier on theirs', { by: 'retrier', fieldManager: 'reason=Drain: OPS-1' }, 'denied scheduler-only'],
])('an entry passes scheduler-only, and may have its own reasons: %s', ([, move, expected]) => {
  const policy = {
    rules: { 'scheduler-only': 'enforce' },
    reasons: { pattern: 'OPS-[0-9]+' },
    ...edges({
      allow: [
        { ...BACK, groups: ['sre'] },
        { ...RETRY, groups: ['sre'] },
        { ...RETRY, users: ['retrier'], reasons: {} },
      ],
    }),
  };
  expect(outcomeOf({ ...BACK, policy, ...move })).toBe(expected);
});

const forbid = [BACK];
const allow = [{ ...BACK, users: [WRITERS.scheduler] }];

test.for([
  ['in one section', edges({ forbid, allow })],
  ['in a namespace', { ...edges({ forbid }), namespaces: [{ match: ['ml'], ...edges({ allow }) }] }],
])('a forbidden edge that is opened for one writer %s stays closed to the rest', ([, policy]) => {
  const move = { from: running(), to: 'Pending', fieldManager: 'reason=Drain', policy };
  expect(outcomeOf({ ...move, by: 'scheduler' })).toBe('allowed');
  expect(outcomeOf(move)).toBe('denied illegal-transition');
});

test('a namespace can narrow an edge that the top level opens to anyone', () => {
  const policy = { ...edges({ allow: [RETRY] }), namespaces: [{ match: ['ml'], ...named }] };
  expect(outcomeOf({ ...retry, policy })).toBe('denied final-phase');
  expect(outcomeOf({ ...retry, policy, namespace: 'other' })).toBe('allowed');
});

test.for([
  ['coscheduling', 'Failed', 'Pending', {}, 'final-phase'],
  ['coscheduling', 'Failed', 'Pending', named, undefined],
  ['coscheduling', 'Running', 'Pending', edges({ forbid, allow }), undefined],
  ['coscheduling', 'Running', 'Paused', {}, 'unknown-phase'],
  ['koordinator', 'Failed', 'Pending', {}, undefined],
  [
    'koordinator',
    'Failed',
    'Pending',
    { dialects: { koordinator: { forbid: [RETRY] } } },
    'illegal-transition',
  ],
  ['koordinator', 'Running', undefined, {}, 'phase-erased'],
  ['volcano', 'Running', 'Paused', {}, undefined],
])('a stored %s change from %s to %s, under %j, breaks %s', ([dialect, from, to, policy, expected]) => {
  const change = {
    dialect: dialectNamed(dialect),
    namespace: 'ml',
    name: 'train',
    before: { ...NO_POD_GROUP, phase: from },
    after: { ...NO_POD_GROUP, phase: to },
  };
  expect(brokenEdgeRule(change, policyOf(policy))).toBe(expected);
});
