import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { policyHash } from '../../src/policy/hash.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { parseValues } from '../../src/policy/values.ts';
import { CHART, helm, render } from '../support/helm.ts';
import { saved } from '../support/paths.ts';

const LAYERS = [
  `
policy:
  mode: warn
  schedulers: [replaced]
  rules: {final-phase: warn}
  reasons: {allowed: [Incident], pattern: 'OPS-\\d+'}
  exempt:
    groups: [removed]
    users:
      - {name: alice, until: 2027-01-05T08:00:00+02:00}
      - {name: bob, until: 2027-01-05}
      - {name: carol, until: "2027-01-05T06:00:00Z"}
  namespaces: [{match: [replaced]}]
`,
  '# Nothing here.\n',
  `
policy:
  mode: null
  schedulers: [kept]
  rules: {phase-erased: audit}
  reasons: {allowed: [Drain]}
  exempt: {groups: null}
  namespaces:
    - match: [lab]
      exempt: {users: [dave]}
      dialects: {coscheduling: {allow: [{from: Failed, to: Pending, groups: [ml]}]}}
`,
];

test.for(['helm3', 'helm4'])(
  '--values reads the policy that %s renders from the same files',
  async (version) => {
    const flags = LAYERS.flatMap((text) => ['-f', saved(text)]);
    const manifests = await helm(['template', 'guard', CHART, '--kube-version=1.30.0', ...flags], version);
    const rendered = parseAllDocuments(manifests)
      .map((document) => document.toJS()?.data?.['policy.yaml'])
      .find((text) => text !== undefined);

    const { policy } = parseValues(LAYERS.map((text) => ({ file: 'values.yaml', text })));
    expect(policyHash(policy)).toBe(policyHash(parsePolicy(rendered, 'policy.yaml')));
  },
);

test.concurrent.for([
  { policy: null },
  { policy: { mode: null, schedulers: null, rules: null, exempt: { groups: null } }, maxMode: null },
  { admission: { dialects: { volcano: null }, mutate: null } },
  { policy: { rules: { 'final-phase': null } } },
  { policy: { mutations: { zeroCounters: null } } },
  { policy: { dialects: { volcano: { extendedStatus: null } } } },
  { policy: { namespaces: [{ match: ['a'], mode: null }] } },
  { policy: { misspelt: null } },
])('--values takes the nulls in %j only if Helm does', async (values, { expect }) => {
  const read = async () => parseValues([{ file: 'values.yaml', text: JSON.stringify(values) }]);
  const [ours, helms] = await Promise.allSettled([read(), render(values)]);
  expect(ours.status).toBe(helms.status);
});
