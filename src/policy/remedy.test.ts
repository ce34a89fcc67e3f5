import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { anyMove } from '../../test/support/arbitraries.ts';
import { messageOf, running, STEP_BACK, verdictOn } from '../../test/support/writes.ts';

const TAKE_IT_OUT = 'Take `status` out of the manifest';
const lastApplied = (phase) => ({
  annotations: { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ status: { phase } }) },
});
const applied = (fields) => ({ managedFields: [{ manager: 'mine', operation: 'Apply', fieldsV1: fields }] });
const deployed = { ...STEP_BACK, dialect: 'volcano', by: 'serviceaccount' };

describe('a phase from a manifest', () => {
  test.for([
    ['a client-side apply', { fieldManager: 'mine', metadata: lastApplied('Pending') }],
    ['a server-side apply', { fieldManager: 'mine', metadata: applied({ 'f:spec': {}, 'f:status': {} }) }],
    ['Helm, run by a person', { fieldManager: 'helm', by: 'user' }],
    ['a create', { from: undefined, to: 'Inqueue', request: { operation: 'CREATE' } }],
    ['a final phase', { fieldManager: 'argocd-controller', dialect: 'koordinator', from: 'Finished' }],
    ['an empty phase', { fieldManager: 'kustomize-controller', to: '' }],
  ])('is to be taken out, and no other remedy is given: %s', ([, move]) => {
    const message = messageOf({ ...deployed, ...move });
    expect(message).toContain(TAKE_IT_OUT);
    expect(message).not.toMatch(/--field-manager|schedulers|add to the policy/);
  });

  test.for([
    ['a patch by hand', { fieldManager: 'kubectl-patch', metadata: lastApplied('Pending') }],
    ['a manifest with another phase', { metadata: lastApplied('Inqueue') }],
    ["a controller's apply of status", { fieldManager: 'mine', metadata: applied({ 'f:status': {} }) }],
    ['a scheduler', { by: 'scheduler', metadata: lastApplied('Pending') }],
  ])('is not blamed for %s', ([, move]) => {
    expect(messageOf({ ...deployed, ...move })).not.toContain(TAKE_IT_OUT);
  });
});

test('a controller is never told to pass a flag, and the line of policy that it gets lets the write through', () => {
  const policy = { rules: { 'scheduler-only': 'enforce' } };
  fc.assert(
    fc.property(anyMove, fc.constantFrom('scheduler', 'serviceaccount'), (drawn, by) => {
      const move = { ...drawn, by, fieldManager: undefined, policy };
      const { allowed, violation } = verdictOn(move);
      fc.pre(!allowed && !violation.message.includes(TAKE_IT_OUT));
      expect(violation.message).not.toContain('--field-manager');
      const [, line] = violation.message.split('add to the policy: ');
      expect(verdictOn({ ...move, policy: { ...policy, ...parse(line) } }).allowed).toBe(true);
    }),
  );
});

test('the line opens one move where that is enough', () => {
  expect(messageOf({ from: 'Pending', to: running(), by: 'serviceaccount' })).toContain(
    'dialects: {coscheduling: {allow: [{from: Pending, to: Running, users: ["system:serviceaccount:ci:deployer"]}]}}',
  );
});

test('an account that runs kubectl is told the flag', () => {
  expect(messageOf({ ...deployed, fieldManager: 'kubectl-patch' })).toContain('--field-manager');
});

test("a tenant's account hears why its name is not enough, and is not offered as a scheduler", () => {
  const message = messageOf({
    ...deployed,
    by: 'system:serviceaccount:ml:my-scheduler',
    hasClusterRights: false,
  });
  expect(message).toContain('may not write PodGroups in every namespace');
  expect(message).not.toContain("policy's schedulers");
});
