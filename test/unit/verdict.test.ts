import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matches } from '../../src/common/patterns.ts';
import { RULE_IDS } from '../../src/model/vocabulary.ts';
import { capMode } from '../../src/policy/policy.ts';
import { RULES } from '../../src/policy/rules/index.ts';
import { anyMove } from '../support/arbitraries.ts';
import { BREAK_GLASS, messageOf, outcomeOf, policyOf, STEP_BACK, verdictOn } from '../support/writes.ts';

const rule = (setting) => ({ rules: { 'reason-required': setting } });
const inMl = (override) => ({ namespaces: [{ match: ['m*'], ...override }] });

test('the rules are tried in the order of their ids', () => {
  expect(RULES.map(({ id }) => id)).toEqual(RULE_IDS);
});

test('a denial names the group, the edge, the rule, the numbers and the remedy', () => {
  expect(messageOf(STEP_BACK)).toBe(
    "PodGroup ml/train: Running -> Pending violates [reason-required]: a step back needs a reason (2 of 2 members running). State one with --field-manager='reason=Word: free text'.",
  );
});

describe('modes', () => {
  test.for([
    ['warn', { mode: 'warn' }, 'warned'],
    ['audit', { mode: 'audit' }, 'audited'],
    ['a milder rule', rule('audit'), 'audited'],
    ['the mode caps a stricter rule', { mode: 'warn', ...rule('enforce') }, 'warned'],
    ["a namespace's mode replaces a stricter one", inMl({ mode: 'warn' }), 'warned'],
    ['and a milder one', { mode: 'audit', ...inMl({ mode: 'enforce' }) }, 'denied'],
    ["it caps the namespace's own rules", inMl({ mode: 'warn', ...rule('enforce') }), 'warned'],
    ['a namespace inherits rules', { ...rule('warn'), ...inMl({ mode: 'enforce' }) }, 'warned'],
    ['and may override them', { ...rule('disabled'), ...inMl(rule('enforce')) }, 'denied'],
    ['another namespace', { namespaces: [{ match: ['dev-*'], mode: 'warn' }] }, 'denied'],
    [
      'the first match wins',
      {
        namespaces: [
          { match: ['ml'], mode: 'audit' },
          { match: ['*'], mode: 'warn' },
        ],
      },
      'audited',
    ],
  ])('%s', ([, policy, action]) => {
    expect(outcomeOf({ ...STEP_BACK, policy })).toBe(`${action} reason-required`);
  });

  test('a disabled rule finds nothing', () => {
    expect(outcomeOf({ ...STEP_BACK, policy: rule('disabled') })).toBe('allowed');
  });

  test('a rule that only warns never hides a later one that is enforced', () => {
    const move = { from: 'Failed', to: 'Pending' };
    expect(outcomeOf({ ...move, policy: { rules: { 'final-phase': 'warn' } } })).toBe(
      'denied reason-required',
    );
    expect(outcomeOf({ ...move, policy: { mode: 'warn' } })).toBe('warned final-phase');
  });

  test('the maximum mode caps namespaces too, and never makes one stricter', () => {
    const capped = capMode(policyOf({ mode: 'audit', ...inMl({ mode: 'enforce' }) }), 'warn');
    expect([capped.base.mode, capped.namespaces[0].namespacePolicy.mode]).toEqual(['audit', 'warn']);
  });

  test("a namespace's allow lifts a top-level forbid there, and only there", () => {
    const edge = [{ from: 'Pending', to: 'Scheduled' }];
    const policy = {
      dialects: { coscheduling: { forbid: edge } },
      ...inMl({ dialects: { coscheduling: { allow: edge } } }),
    };
    expect(outcomeOf({ ...edge[0], policy })).toBe('allowed');
    expect(outcomeOf({ ...edge[0], policy, namespace: 'prod' })).toBe('denied illegal-transition');
  });
});

describe('writers', () => {
  test.for([
    ['system:kube-scheduler', 'scheduler'],
    ['system:serviceaccount:scheduler-plugins:scheduler-plugins-controller', 'scheduler'],
    ['system:serviceaccount:volcano-system:volcano-scheduler', 'scheduler'],
    ['system:serviceaccount:koordinator-system:koord-scheduler', 'scheduler'],
    ['system:serviceaccount:volcano-system:volcano-controllers', 'serviceaccount'],
    ['kubernetes-admin', 'user'],
  ])('%s is a %s', ([by, kind]) => {
    expect(verdictOn({ ...STEP_BACK, by }).writer).toBe(kind);
  });

  test.for([
    ['the break-glass group', { groups: ['a', BREAK_GLASS] }, 'exempted'],
    ['an exempt user', { policy: { exempt: { users: ['al*'] } } }, 'exempted'],
    [
      'break-glass stays when only users are set',
      { groups: [BREAK_GLASS], policy: { exempt: { users: [] } } },
      'exempted',
    ],
    ['it can be removed', { groups: [BREAK_GLASS], policy: { exempt: { groups: [] } } }, 'denied'],
    ['a cluster admin', { groups: ['system:masters'] }, 'denied'],
  ])('%s', ([, move, action]) => {
    expect(outcomeOf({ ...STEP_BACK, ...move })).toBe(`${action} reason-required`);
  });

  test('a pattern matches what the same regular expression would', () => {
    const text = (unit) => fc.string({ unit: fc.constantFrom(...unit), maxLength: 6 });
    fc.assert(
      fc.property(text('ab.*'), text('ab.'), (pattern, name) => {
        const expression = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`);
        return matches(pattern, name) === expression.test(name);
      }),
      { numRuns: 5000 },
    );
  });
});

describe('for any write', () => {
  test('an unchanged phase passes', () => {
    const policy = { rules: { 'scheduler-only': 'enforce' } };
    fc.assert(
      fc.property(
        anyMove,
        (move) => outcomeOf({ ...move, policy, to: { ...move.to, phase: move.from?.phase } }) === 'allowed',
      ),
    );
  });

  test('nothing is denied outside enforce mode, or to an exempt writer', () => {
    const lifted = fc.constantFrom(
      { policy: { mode: 'warn' } },
      { policy: { mode: 'audit' } },
      { groups: [BREAK_GLASS] },
    );
    fc.assert(fc.property(anyMove, lifted, (move, lift) => verdictOn({ ...move, ...lift }).allowed));
  });

  test('stating a reason never turns an allow into a denial', () => {
    fc.assert(
      fc.property(
        anyMove,
        (move) => !verdictOn(move).allowed || verdictOn({ ...move, fieldManager: 'reason=A' }).allowed,
      ),
    );
  });
});
