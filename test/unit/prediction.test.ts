import { expect, test } from 'vitest';
import { decodeAdmissionReview, writeOf } from '../../src/admission/review.ts';
import { predict, predictValidator } from '../../src/policy/prediction.ts';
import { parseValues } from '../../src/policy/values.ts';
import { review, running, STEP_BACK } from '../support/writes.ts';

function outcomeUnder(values, move, predictor = predict) {
  const { policy, admission } = parseValues([{ file: 'values.yaml', text: values }]);
  const { violation, skippedBy } = predictor(
    writeOf(decodeAdmissionReview(review(move)).value).value,
    policy,
    admission,
  );
  return violation ? `${violation.action} ${violation.rule}` : skippedBy;
}

const noStatus = { dialect: 'volcano', from: running(), to: undefined };

test.for([
  ['', noStatus, 'warned phase-erased'],
  [
    'policy: {rules: {scheduler-only: enforce}}',
    { ...noStatus, by: 'serviceaccount' },
    'warned phase-erased',
  ],
  ['', { ...noStatus, to: '' }, 'denied phase-erased'],
  ['', { ...noStatus, dialect: 'coscheduling' }, 'denied phase-erased'],
  ['', { ...noStatus, dialect: 'coscheduling', request: { subResource: '' } }, 'warned phase-erased'],
  ['admission: {mutate: {enabled: false}}', noStatus, 'denied phase-erased'],
  ['policy: {mutations: {restoreStatus: false}}', noStatus, 'denied phase-erased'],
  ['policy: {mode: audit}', noStatus, 'audited phase-erased'],
  ['admission: {dialects: {coscheduling: false}}', STEP_BACK, 'admission.dialects.coscheduling'],
  ['admission: {dialects: {volcano: false, coscheduling: null}}', STEP_BACK, 'denied reason-required'],
  ['admission: {includeSchedulers: false}', { ...STEP_BACK, by: 'scheduler' }, 'admission.includeSchedulers'],
  ['admission: {includeSchedulers: false}', STEP_BACK, 'denied reason-required'],
])('under %j, %j is %s', ([values, move, outcome]) => {
  expect(outcomeUnder(values, move)).toBe(outcome);
});

test('a saved review with no status is what the validator saw, and keeps its verdict', () => {
  expect(outcomeUnder('', noStatus, predictValidator)).toBe('denied phase-erased');
});
