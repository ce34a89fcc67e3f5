import { expect, test } from 'vitest';
import { policyOf } from '../../test/support/writes.ts';
import { REPAIR_FIELD_MANAGER } from '../model/stated-reason.ts';
import { outcomeOf, writeOfCase } from './cases.ts';
import { exemptionsOf } from './exemptions.ts';
import { policyHash } from './hash.ts';
import { policyInForce, policyOverTime, withEnforceLabel } from './in-force.ts';
import { capMode } from './policy.ts';
import { judge } from './verdict.ts';

const MONDAY = Date.UTC(2027, 0, 4);
const TUESDAY = Date.UTC(2027, 0, 5);

const policy = policyOf({
  exempt: { groups: [{ name: 'sre', until: '2027-01-05' }] },
  namespaces: [
    { match: ['lab'], exempt: { users: ['bob', { name: 'carol', until: '2027-01-04' }] } },
    { match: ['dev'], mode: 'audit' },
    { match: ['lenient'], mode: 'audit', rules: { 'reason-required': 'warn' } },
  ],
});

const stepBack = (inForce, write) =>
  outcomeOf(judge(writeOfCase({ from: 'Running', to: 'Pending', ...write }), inForce));

test.for([
  [{ groups: ['sre'] }, TUESDAY - 1, 'exempted'],
  [{ groups: ['sre'] }, TUESDAY, 'denied'],
  [{ groups: ['sre'], namespace: 'lab' }, MONDAY, 'exempted'],
  [{ as: 'bob', namespace: 'lab' }, TUESDAY, 'exempted'],
  [{ as: 'bob' }, MONDAY, 'denied'],
  [{ as: 'carol', namespace: 'lab' }, MONDAY - 1, 'exempted'],
  [{ as: 'carol', namespace: 'lab' }, MONDAY, 'denied'],
])('%j at %d is %s', ([write, now, expected]) => {
  expect(stepBack(policyInForce(policy, { now }), write)).toBe(expected);
});

test('times may come in any order', () => {
  const policyAt = policyOverTime(policy);
  const outcomes = [TUESDAY, 0, TUESDAY + 1, MONDAY].map((now) =>
    stepBack(policyAt(now), { groups: ['sre'] }),
  );
  expect(outcomes).toEqual(['denied', 'exempted', 'denied', 'exempted']);
  expect(policyAt(1)).toBe(policyAt(0));
});

test('a labelled write does not change the policy of an unlabelled one at the same time', () => {
  const policyAt = policyOverTime(policy);
  const outcomes = [true, false, true].map((label) => stepBack(policyAt(0, label), { namespace: 'dev' }));
  expect(outcomes).toEqual(['denied', 'audited', 'denied']);
});

test('ended exemptions are still listed', () => {
  expect(exemptionsOf(policyInForce(policy, { now: TUESDAY }))).toEqual([
    { kind: 'group', name: 'sre', until: TUESDAY, match: undefined },
    { kind: 'user', name: 'bob', until: undefined, match: ['lab'] },
    { kind: 'user', name: 'carol', until: MONDAY, match: ['lab'] },
  ]);
});

test("the label raises a namespace to enforce, but not above a cap or a rule's own mode", () => {
  const labelled = { now: 0, hasEnforceLabel: true };
  const dev = { namespace: 'dev' };
  expect(stepBack(policyInForce(policy, { now: 0 }), dev)).toBe('audited');
  expect(stepBack(policyInForce(policy, labelled), dev)).toBe('denied');
  expect(stepBack(policyInForce(policy, { ...labelled, maxMode: 'warn' }), dev)).toBe('warned');
  expect(stepBack(policyInForce(capMode(policy, 'warn'), labelled), dev)).toBe('warned');
  expect(stepBack(policyInForce(policy, labelled), { namespace: 'lenient' })).toBe('warned');
});

test('neither the time, nor the label, nor the off switch changes the hash', () => {
  const inForce = policyInForce(policy, { now: TUESDAY, hasEnforceLabel: true, maxMode: 'warn' });
  expect(policyHash(inForce)).toBe(policyHash(policy));
  expect(policyHash(withEnforceLabel(policy))).toBe(policyHash(policy));
});

test("once the repair's account is known, no other can pass for it", () => {
  const repairUser = 'system:serviceaccount:guard:observer';
  const inForce = policyInForce(policyOf({ reasons: { allowed: ['Incident'] } }), { now: 0, repairUser });
  const repair = { reason: REPAIR_FIELD_MANAGER, running: 0 };
  expect(stepBack(inForce, { ...repair, as: repairUser })).toBe('allowed');
  expect(stepBack(inForce, { ...repair, as: 'system:serviceaccount:ml:default' })).toBe('denied');
});
