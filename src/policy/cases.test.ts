import { expect, test } from 'vitest';
import { holds, parseCases, phaseWarnings, writeOfCase } from './cases.ts';
import { DEFAULT_POLICY } from './resolve.ts';
import { judge } from './verdict.ts';

const caseOf = (fields) => parseCases(`cases: [{${fields}}]`, 'c.yaml')[0];
const isTrueByDefault = (testCase) =>
  holds(testCase, judge(writeOfCase(testCase, DEFAULT_POLICY), DEFAULT_POLICY));

test.for([
  'from: Scheduling, to: Running, expect: allowed',
  'from: Running, to: Finished, minMember: 8, expect: allowed',
  'from: Running, to: Failed, minMember: 0, expect: allowed',
  'from: Running, to: Completed, expect: allowed',
  'from: Pending, to: Inqueue, expect: denied, rule: self-admission',
  'from: Pending, to: Inqueue, as: "system:serviceaccount:ml:my-scheduler", expect: allowed',
  'from: Pending, to: Inqueue, as: "system:serviceaccount:ml:my-scheduler", clusterRights: false, expect: denied',
  'from: null, to: Running, expect: allowed',
  'from: Running, to: null, expect: denied, rule: phase-erased',
  'from: Running, to: null, dialect: volcano, as: "system:serviceaccount:a:b", expect: warned',
  'from: Scheduling, to: Running, running: 1, expect: denied, rule: counters-contradict',
  'from: Running, to: Pending, as: "system:kube-scheduler", expect: denied, rule: reason-required',
  'from: Running, to: Pending, as: "system:kube-scheduler", running: 1, expect: allowed',
  'from: Running, to: Pending, reason: "Drain: rack 12", expect: allowed',
  'from: Running, to: Pending, reason: "reason=Drain", expect: allowed',
])('%s holds', (fields) => {
  expect(isTrueByDefault(caseOf(fields))).toBe(true);
});

test.for([
  'from: Running, to: Pending, expect: allowed',
  'from: Running, to: Pending, expect: denied, rule: final-phase',
  'from: Running, to: Pending, groups: ["podgroup-guard:break-glass"], expect: allowed',
])('%s does not hold', (fields) => {
  expect(isTrueByDefault(caseOf(fields))).toBe(false);
});

test('a service account is in the groups that Kubernetes gives it', () => {
  const write = writeOfCase(
    caseOf('from: Running, to: Pending, as: "system:serviceaccount:ml:a", expect: denied'),
  );
  expect(write.userGroups).toEqual([
    'system:serviceaccounts',
    'system:serviceaccounts:ml',
    'system:authenticated',
  ]);
});

test('a misspelt phase gets a warning, unless the case is about one', () => {
  expect(phaseWarnings(caseOf('from: Running, to: Pendng, expect: denied'))).toEqual([
    '"Pendng" is not a coscheduling phase. Did you mean Pending?',
  ]);
  expect(phaseWarnings(caseOf('from: Running, to: Pendng, expect: denied, rule: unknown-phase'))).toEqual([]);
});

test.for([
  ['# nothing', 'c.yaml:1: the file is empty'],
  ['cases: []', 'c.yaml:1: cases: expected at least one case'],
  ['cases:', 'c.yaml:1: cases: expected a list, got nothing'],
  ['- {from: a, to: b, expect: denied}', 'c.yaml:1: the table: expected an object, got a list'],
  [
    'cases:\n- from: a\n  to: b\n  expect: denied\n  reson: x',
    /c.yaml:5: cases\[0\].reson: .* Did you mean reason/,
  ],
  ['cases:\n- {from: a, to: b}', 'c.yaml:2: cases[0].expect: expected allowed, denied,'],
  ['cases:\n- {to: b, expect: denied}', 'c.yaml:2: cases[0].from: expected a string'],
  ['cases:\n- {from: a, to: b, expect: allowed, rule: final-phase}', 'an allowed write fails no rule'],
  ['cases:\n- {from: a, to: b, expect: denied, at: noon}', 'at: expected a time with its zone'],
])('%j is a mistake', ([text, message]) => {
  expect(() => parseCases(text, 'c.yaml')).toThrow(message);
});
