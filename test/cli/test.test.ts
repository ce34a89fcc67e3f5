import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { ROOT, saved } from '../support/paths.ts';

test('the example policy passes its cases, with no warning', async () => {
  const [cases, policy] = ['cases', 'policy'].map((name) =>
    join(ROOT, `docs/examples/production-${name}.yaml`),
  );
  const result = await cli(['test', cases, '--policy', policy]);
  expect(result).toMatchObject({ code: 0, stdout: '12 cases: 12 passed, 0 failed\n', stderr: '' });
});

test('a failure shows its file and line, what was expected and the verdict, as the manual has it', async () => {
  const [, page] = readFileSync(join(ROOT, 'docs/policy.md'), 'utf8').split('## Test a policy');
  const [, cases] = /```yaml\n(.*?)```/s.exec(page);
  const [, output] = /```text\n(.*?)```/s.exec(page);
  const file = saved(cases);
  const { code, stdout } = await cli(['test', file]);
  expect(code).toBe(1);
  expect(stdout.replaceAll(file, 'cases.yaml')).toBe(output);
});

test('the mistakes of every file are shown, and no case runs', async () => {
  const [empty, misspelt] = [saved('cases: []'), saved('case: []')];
  const { code, stdout, stderr } = await cli(['test', empty, misspelt]);
  expect([code, stdout]).toEqual([2, '']);
  expect(stderr).toContain(`${empty}:1: cases: expected at least one case`);
  expect(stderr).toContain(`${misspelt}:1: case: unknown key`);
});

test('with Helm values, the label counts only where they turn it on', async () => {
  const cases = saved('cases: [{enforceLabel: true, from: Running, to: Pending, expect: denied}]');
  const values = ['--values', saved('policy: {mode: warn, namespaces: [{match: [Prod]}]}')];
  const off = await cli(['test', cases, ...values]);
  expect(off.code).toBe(1);
  expect(off.stderr).toContain('do not set admission.namespaceLabel');
  const on = await cli(['test', cases, ...values, '--values', saved('admission: {namespaceLabel: true}')]);
  expect(on.code).toBe(0);
  expect(on.stderr).toMatch(/^warning: namespaces\[0\].match: no namespace can fit "Prod".*\n$/);
});
