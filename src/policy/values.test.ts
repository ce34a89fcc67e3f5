import { expect, test } from 'vitest';
import { parsePolicy } from './parse.ts';
import { capMode } from './policy.ts';
import { parseValues } from './values.ts';

const read = (texts, prefix) =>
  parseValues(
    texts.map((text, index) => ({ file: `${index + 1}.yaml`, text })),
    prefix,
  );

test.for([
  ['no policy', ['webhook: {replicas: 3}', ''], 'mode: enforce'],
  [
    'maps merge',
    ['policy: {rules: {final-phase: warn}}', 'policy: {rules: {phase-erased: audit}}'],
    'rules: {final-phase: warn, phase-erased: audit}',
  ],
  ['a list replaces', ['policy: {schedulers: [a]}', 'policy: {schedulers: [b]}'], 'schedulers: [b]'],
  ['null brings the default back', ['policy: {mode: warn}', 'policy: {mode: null}'], 'mode: enforce'],
  ['a mistake that is overridden', ['policy: {mode: x}', 'policy: {mode: warn}'], 'mode: warn'],
  ['documents are layers', ['policy: {mode: warn}\n---\npolicy: {mode: audit}'], 'mode: audit'],
  ['an umbrella chart', ['policy: theirs\npodgroup-guard: {policy: {mode: warn}}'], 'mode: warn'],
])('%s', ([, texts, same]) => {
  expect(read(texts).policy).toEqual(parsePolicy(same, 'policy.yaml'));
});

test('maxMode caps the policy, under any prefix', () => {
  const { policy } = read(['platform: {guard: {maxMode: warn}}'], 'platform.guard');
  expect(policy).toEqual(capMode(parsePolicy('mode: enforce', 'policy.yaml'), 'warn'));
});

test('the label is off unless the values turn it on', () => {
  expect(read(['']).admission.namespaceLabel).toBe(false);
  expect(read(['admission: {namespaceLabel: true}']).admission.namespaceLabel).toBe(true);
});

test.for([
  [['\npolicy:\n  mode: Warn', 'policy:\n  schedulers: [a]'], '1.yaml:3: policy.mode: expected enforce'],
  [['policy: {mode: warn}', '\n\npolicy:\n  mode: x'], '2.yaml:4: policy.mode:'],
  [
    ['policy:\n  namespaces:\n  - match: [a]', 'policy:\n  namespaces:\n\n  - mode: warn'],
    '2.yaml:4: policy.namespaces[0].match:',
  ],
  [['podgroup-guard:\n  policy:\n    mdoe: warn'], '1.yaml:3: podgroup-guard.policy.mdoe: unknown key'],
  [['\nmaxMode: none'], '1.yaml:2: maxMode: expected enforce, warn or audit'],
  [['polcy: {mode: warn}'], '1.yaml:1: polcy: unknown key. Did you mean policy?'],
  [['policy: {}\nmaxmode: warn'], '1.yaml:2: maxmode: unknown key. Did you mean maxMode?'],
  [['mode: warn'], 'For a policy file, use --policy'],
  [['guard:\n  policy: {mode: warn}'], 'pass --values-prefix guard'],
  [['policy: {__proto__: {mode: audit}}'], 'policy.__proto__: unknown key'],
  [
    ['policy: {rules: {final-phase: warn}}', 'policy: {rules: {final-phase: null}}'],
    '2.yaml:1: policy.rules',
  ],
  [['admission: {dialects: {vulcano: false}}'], 'Did you mean volcano?'],
  [['- a'], '1.yaml:1: expected Helm values'],
])('%j is a mistake', ([texts, message]) => {
  expect(() => read(texts)).toThrow(message);
});

test('a prefix that no file has is a mistake', () => {
  expect(() => read(['policy: {}'], 'guard')).toThrow('no values file has the key "guard"');
});
