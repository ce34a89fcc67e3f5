import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { policyFile } from '../support/guard.ts';
import { ROOT, saved } from '../support/paths.ts';

const retry = { coscheduling: { allow: [{ from: 'Failed', to: 'Pending' }] } };
const file = () => policyFile({ namespaces: [{ match: ['dev-*'], mode: 'warn', dialects: retry }] });

test('the table shows the top level, and lists the namespaces that differ', async () => {
  const { stdout } = await cli(['policy', '--policy', file()]);
  expect(stdout).toMatch(/^reason-required +enforce/m);
  expect(stdout).toMatch(/^dev-\* +warn/m);
  expect(stdout).toMatch(/^Failed +- +- +failed >= 1/m);
});

test("a namespace's table has its own modes and edges", async () => {
  const { stdout } = await cli(['policy', '--policy', file(), '-n', 'dev-1', '--dialect', 'coscheduling']);
  expect(stdout).toMatch(/^reason-required +warn/m);
  expect(stdout).toMatch(/^Failed +- +Pending/m);
  expect(stdout).not.toContain('volcano');
});

test('dialects share a phase table until a policy makes them differ', async () => {
  const same = await cli(['policy']);
  expect(same.stdout).toContain('coscheduling (scheduling.x-k8s.io), koordinator (scheduling.sigs.k8s.io)');
  expect(same.stdout.match(/^PHASE /gm)).toHaveLength(2);
  const different = await cli(['policy', '--policy', file(), '-n', 'dev-1']);
  expect(different.stdout.match(/^PHASE /gm)).toHaveLength(3);
});

test('Markdown shows a pattern as it was written', async () => {
  const policy = policyFile({ schedulers: ['*scheduler*', '_a_|<b>'] });
  const { stdout } = await cli(['policy', '-o', 'markdown', '--policy', policy]);
  expect(stdout).toContain(String.raw`| schedulers | \*scheduler\*, \_a\_\|\<b> |`);
});

test('a policy saved by PowerShell reads the same', async () => {
  const text = 'mode: audit\nschedulers:\n  - sché\n';
  const powerShell = saved(Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'));
  const clean = await cli(['policy', '--policy', saved(text)]);
  expect(clean.stdout).toContain('sché');
  expect(await cli(['policy', '--policy', powerShell])).toEqual(clean);
});

const production = () =>
  policyFile({
    exempt: { groups: [{ name: 'sre', until: '2020-01-05T06:00:00Z' }] },
    dialects: { coscheduling: { allow: [{ from: 'Failed', to: 'Pending', users: ['retrier'] }] } },
    namespaces: [
      {
        match: ['prod-*'],
        reasons: { allowed: ['Incident'], pattern: 'OPS-[0-9]+' },
        exempt: { users: [{ name: 'bob', until: '2999-01-01' }] },
      },
    ],
  });

test('an edge for named writers is marked, and shown as open only to them', async () => {
  const show = async (...flags) => (await cli(['policy', '--policy', production(), ...flags])).stdout;
  const general = await show();
  expect(general).toMatch(/^Failed -> Pending +coscheduling +retrier/m);
  expect(general).toMatch(/^Failed +- +Pending \(named writers\)/m);
  expect(general).toContain('sre (ended 2020-01-05T06:00:00Z)');
  expect(general).toMatch(/^prod-\* +enforce +Incident, .*OPS.* +user bob \(until 2999-01-01T00:00:00Z\)/m);
  expect(await show('--as', 'retrier')).toMatch(/^Failed +- +Pending +failed/m);
  expect(await show('--as', 'alice')).not.toMatch(/^Failed +- +Pending/m);
  expect(await show('-o', 'mermaid')).toContain('Failed -.->|named writers| coscheduling_Pending');
});

test('the label raises the mode, and a group may have commas in its name', async () => {
  const userGroup = 'cn=sre,dc=example';
  const policy = policyFile({ mode: 'audit', exempt: { groups: [userGroup] } });
  const flags = ['-o', 'json', '--enforce-label', '--as-group', userGroup];
  const { stdout } = await cli(['policy', '--policy', policy, ...flags]);
  expect(JSON.parse(stdout)).toMatchObject({ mode: 'enforce', writer: { exempt: true } });
});

test('JSON has the fields that the manual lists', async () => {
  const flags = ['-o', 'json', '-n', 'prod-a', '--as', 'bob'];
  const result = JSON.parse((await cli(['policy', '--policy', production(), ...flags])).stdout);
  expect(result).toMatchObject({
    namespace: 'prod-a',
    writer: { username: 'bob', kind: 'user', exempt: true },
    rules: { 'reason-rejected': 'enforce', 'scheduler-only': 'disabled' },
    reasons: { allowed: ['Incident'], pattern: 'OPS-[0-9]+' },
    exemptions: [
      { kind: 'group', name: 'sre', match: null, until: '2020-01-05T06:00:00Z', ended: true },
      { kind: 'user', name: 'bob', match: ['prod-*'], until: '2999-01-01T00:00:00Z', ended: false },
    ],
  });
  const [section] = /^## policy$.*?^## /ms.exec(readFileSync(join(ROOT, 'docs/commands.md'), 'utf8'));
  const documented = section.match(/^\| `[^|]+/gm).flatMap((cell) => cell.match(/\w+/g));
  expect(Object.keys(result)).toEqual(documented);
});

test('a harmful policy is printed, with its warning on standard error', async () => {
  const policy = policyFile({ dialects: { volcano: { forbid: [{ from: 'Running', to: 'Pending' }] } } });
  const { code, stdout, stderr } = await cli(['policy', '--policy', policy, '-o', 'json']);
  expect(code).toBe(0);
  expect(stderr).toContain('the stock volcano scheduler takes Running -> Pending');
  expect(stderr).toBe(`warning: ${JSON.parse(stdout).warnings[0]}\n`);
});

test.for([
  [['--values', ''], 'cannot read'],
  [['--values-prefix', 'guard'], '--values-prefix needs --values'],
  [['--values', 'a.yaml', '--policy', 'b.yaml'], 'cannot be used with'],
])('%j does not fall back on the default policy', async ([flags, message]) => {
  const { code, stderr } = await cli(['policy', ...flags]);
  expect(code).toBe(2);
  expect(stderr).toContain(message);
});
