import { expect, test } from 'vitest';
import { policyHash } from '../../src/policy/hash.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { DEFAULT_POLICY } from '../../src/policy/resolve.ts';

const parse = (text) => parsePolicy(text, 'p.yaml');

test.for([
  ['only the version', 'apiVersion: podgroup-guard/v1'],
  ['no version', 'mode: enforce'],
  ['sections with all their lines commented out', 'dialects:\n#  volcano: {}\nnamespaces:\nrules:\nexempt:'],
  ['document markers', '---\nmode: enforce\n---\n'],
  ['JSON', '{"mode": "enforce", "schedulers": ["system:*scheduler*"]}'],
])('%s gives the defaults', ([, text]) => {
  expect(parse(text)).toEqual(DEFAULT_POLICY);
});

test('anchors and merge keys work', () => {
  const { namespaces } = parse('namespaces:\n- &soft {match: [a], mode: warn}\n- {<<: *soft, match: [b]}');
  expect(namespaces.map(({ match, namespacePolicy }) => [match, namespacePolicy.mode])).toEqual([
    [['a'], 'warn'],
    [['b'], 'warn'],
  ]);
});

test.for([
  ['# a comment\nmdoe: warn', /^p.yaml:2: mdoe: unknown key; expected apiVersion, .* Did you mean mode\?$/],
  ['mode: Warn', 'p.yaml:1: mode: expected enforce, warn or audit, got "Warn". Did you mean warn?'],
  ['mode:', 'p.yaml:1: mode: expected enforce, warn or audit, got nothing'],
  [
    'apiVersion: podgroup-guard/v2',
    'p.yaml:1: apiVersion: expected podgroup-guard/v1, got "podgroup-guard/v2"',
  ],
  ['schedulers: koord', 'p.yaml:1: schedulers: expected a list, got "koord"'],
  [
    'rules:\n  final-phase: warn\n  reason-requird: warn',
    /p.yaml:3: rules.reason-requird: .* Did you mean reason-required/,
  ],
  [
    'dialects:\n  volcano:\n    allow:\n    - from: Running\n      to: Failed',
    'p.yaml:5: dialects.volcano.allow[0].to: expected Pending, Inqueue,',
  ],
  ['dialects: {volcano: {allow: [{from: Running, to: Running}]}}', 'expected two different phases'],
  ['namespaces:\n- match: [a]\n- mode: warn', 'p.yaml:3: namespaces[1].match: expected a list, got nothing'],
  ['namespaces:\n- match: [a]\n  schedulers: [b]', 'p.yaml:3: namespaces[0].schedulers: unknown key'],
  ['exempt: {users: [{name: a}]}', 'p.yaml:1: exempt.users[0].until: expected a string, got nothing'],
  [
    'exempt:\n  users:\n  - name: a\n    untill: x',
    /p.yaml:4: exempt.users\[0\].untill: .* Did you mean until/,
  ],
  ['exempt: {users: [7]}', 'exempt.users[0]: expected a string, got 7'],
  ['exempt: {users: [""]}', 'exempt.users[0]: expected a name or a pattern'],
  ['exempt: {users: [{name: a, until: friday}]}', 'until: expected a time with its zone'],
  ['exempt: {users: [{name: a, until: 2027-01-05T06:00:00}]}', 'until: expected a time with its zone'],
  ['exempt: {users: [{name: a, until: 2027-02-30T06:00:00Z}]}', 'is not a time that exists'],
  ['reasons: {allowed: []}', 'reasons.allowed: expected at least one word'],
  ['reasons: {allowed: [Node drain]}', 'reasons.allowed[0]: expected one word'],
  ['reasons: {allowed: [Unexplained]}', 'Unexplained never counts as a reason'],
  ['reasons:\n  pattern: "OPS-[0-9"', /p.yaml:2: reasons.pattern: .*missing closing \]/],
  ['reasons: {pattern: "(?=OPS)"}', 'no lookaround or backreference'],
  ['reasons: {pattern: "(a|b?c){900}"}', 'too large to run on every write'],
  [`reasons: {pattern: ${'a'.repeat(513)}}`, 'expected at most 512 characters'],
  ['dialects: {volcano: {allow: [{from: Running, to: Inqueue, users: []}]}}', 'expected at least one name'],
  ['dialects: {volcano: {allow: [{from: Running, to: Inqueue, users: }]}}', 'expected a list, got nothing'],
  ['dialects: {volcano: {forbid: [{from: Running, to: Pending, users: [a]}]}}', 'users: unknown key'],
  ['__proto__: {mode: audit}', 'p.yaml:1: __proto__: unknown key'],
  ['mode: warn\nmode: audit', 'p.yaml:2: not valid YAML: the key "mode" is there twice'],
  ['mode: warn\nschedulers:\n- *scheduler*', /p.yaml:3: .*put it in quotes/],
  ['mode: warn\n---\nmode: audit', 'p.yaml:3: expected one policy, got a second document'],
  ['- mode: warn', 'p.yaml:1: policy: expected an object, got a list'],
  ['# nothing\n', 'p.yaml:1: the policy is empty'],
  [
    'dialects:\n  volcano: {extendedStatus: true}',
    'p.yaml:2: dialects.volcano.extendedStatus: expected false',
  ],
  ['dialects:\n  koordinator: {healthConditions: true}', 'expected extendedStatus: true beside it'],
  [
    'dialects:\n  volcano:\n    allow: &e [{from: Running, to: Pending}]\n    forbid: *e',
    'p.yaml:4: dialects.volcano.forbid[0]: Running -> Pending is in allow too',
  ],
])('%j is a mistake', ([text, message]) => {
  expect(() => parse(text)).toThrow(message);
});

test('every mistake is reported at once, in the order of the file', () => {
  expect(() => parse('schedulers: 1\nmode: x')).toThrow(/^p.yaml:1: schedulers.*\np.yaml:2: mode/);
});

test.for([
  'dialects: {volcano: {forbid: [{from: Pending, to: Inqueue}]}}',
  'namespaces: [{match: [a], dialects: {volcano: {forbid: [{from: Pending, to: Inqueue}]}}}]',
  'schedulers: []\nrules: {scheduler-only: enforce}',
  'schedulers: []\nnamespaces: [{match: [a], rules: {scheduler-only: enforce}}]',
])('%j would wedge Volcano, and is refused', (text) => {
  expect(() => parse(text)).toThrow(
    'would deny the volcano scheduler its move to Inqueue, and no job starts without it',
  );
});

test('the hash follows the meaning, not the layout', () => {
  const hash = (text) => policyHash(parse(text));
  expect(hash('rules: {final-phase: warn, phase-erased: warn}')).toBe(
    hash('# why\nrules:\n  phase-erased: warn\n  final-phase: warn'),
  );
  expect(hash('mode: warn')).not.toBe(hash('mode: audit'));
});

test('every setting is in the hash, once it is used', () => {
  const hashes = [
    'mode: enforce',
    'rules: {reason-rejected: warn}',
    'reasons: {allowed: [A]}',
    'reasons: {pattern: a}',
    'reasons: {pattern: b}',
    'exempt: {users: [a]}',
    'exempt: {users: [{name: a, until: 2027-01-05}]}',
    'exempt: {users: [{name: a, until: 2027-01-06}]}',
    'namespaces: [{match: [a]}]',
    'namespaces: [{match: [a], exempt: {users: [a]}}]',
    'dialects: {volcano: {allow: [{from: Running, to: Inqueue}]}}',
    'dialects: {volcano: {allow: [{from: Running, to: Inqueue, users: [a]}]}}',
    'dialects: {volcano: {allow: [{from: Running, to: Inqueue, groups: [a]}]}}',
  ].map((text) => policyHash(parse(text)));
  expect(new Set(hashes).size).toBe(hashes.length);
  expect(policyHash(parse('reasons: {}\nrules: {reason-rejected: enforce}'))).toBe(hashes[0]);
});

test.for([
  '"2027-01-05T00:00:00Z"',
  '2027-01-05T00:00:00Z',
  '2027-01-05T02:00:00+02:00',
  '2027-01-05T05:30:00+0530',
  '2027-01-05t00:00:00.000z',
  '2027-01-04 19:00:00 -05:00',
  '2027-01-05T00:00Z',
  '2027-01-05',
  '!!timestamp 2027-01-05T00:00:00Z',
])('until: %s is the same time', (until) => {
  const { exempt } = parse(`exempt:\n  users:\n  - name: a\n    until: ${until}`);
  expect(exempt.users).toEqual([{ name: 'a', until: Date.UTC(2027, 0, 5) }]);
});
