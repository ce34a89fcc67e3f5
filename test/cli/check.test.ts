import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { cli } from '../support/cli.ts';
import { policyFile } from '../support/guard.ts';
import { SHARED, saved } from '../support/paths.ts';
import { startCli } from '../support/processes.ts';
import { BREAK_GLASS, podGroup, review, running, STEP_BACK, WRITERS } from '../support/writes.ts';

const denied = review(STEP_BACK);
const allowed = review({ ...STEP_BACK, fieldManager: 'reason=Drain' });
const jsonLines = (...values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const parseLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('reviews', () => {
  test('each gets a line, the end is a count by rule, and a denial exits 1', async () => {
    const file = saved(jsonLines(allowed, denied, denied));
    const { code, stdout } = await cli(['check', file]);
    expect(stdout).toContain(
      `${file}:1: allowed: PodGroup ml/train: Running -> Pending (Drain)\n${file}:2: denied: `,
    );
    expect(stdout).toMatch(/3 writes: 1 allowed, 2 denied\nRULE +DENIED.*\nreason-required +2 +0 +0 +0\n$/);
    expect(code).toBe(1);
  });

  test('JSON output is one verdict a line, in input order, and nothing else', async () => {
    const other = review({ ...STEP_BACK, request: { resource: { group: '', resource: 'pods' } } });
    const { stdout, stderr } = await cli(['check', '-o', 'json'], {
      input: jsonLines(denied, other, allowed),
    });
    expect(parseLines(stdout)).toMatchObject([
      { allowed: false, rule: 'reason-required', from: 'Running', to: 'Pending', action: 'denied', line: 1 },
      { allowed: true, rule: null, from: null, to: null },
      { allowed: true, rule: null, reason: 'Drain', writer: 'user', namespace: 'ml', name: 'train' },
    ]);
    expect(stderr).toContain('3 writes');
  });

  test('a policy can be tried before it is enforced', async () => {
    const { code, stdout } = await cli(['check', '-', '--policy', policyFile({ mode: 'warn' })], {
      input: stringify(denied),
    });
    expect([code, stdout]).toEqual([0, expect.stringContaining('warned: ')]);
  });

  test('a verdict comes out while the input is still open', async () => {
    const check = startCli(['check'], { input: null });
    check.child.stdin.write(jsonLines(denied));
    await expect.poll(() => check.stdout).toContain('denied');
    check.child.stdin.end();
    expect(await check.exited).toBe(1);
  });

  test.for([
    ['a denial', denied, 1],
    ['no denial', allowed, 0],
    ['a bad record', {}, 2],
  ])(
    'when the reader stops early, as head does, %s at the end still sets the exit code',
    async ([, last, code]) => {
      const check = startCli(['check'], { input: null });
      check.child.stdin.write(jsonLines(allowed));
      await expect.poll(() => check.stdout).toContain('allowed');
      check.child.stdout.destroy();
      check.child.stdin.end(jsonLines(...Array(500).fill(allowed), last));
      expect(await check.exited).toBe(code);
    },
  );

  test('a bad record or file is named, the rest is judged, and the exit code is 2', async () => {
    const file = saved(
      `${jsonLines(allowed)}{"kind":\n${jsonLines(podGroup(), review({ to: { phase: 7 } }), denied)}`,
    );
    const { code, stdout, stderr } = await cli(['check', '/no/such', file]);
    expect(stderr.trimEnd().split('\n')).toEqual([
      'error: cannot read /no/such: no such file or directory',
      `error: ${file}:2: not valid JSON: the object is cut short`,
      expect.stringContaining(`${file}:3: this is a PodGroup, and no write`),
      `error: ${file}:4: request.object.status.phase: expected a string, got 7`,
    ]);
    expect(stdout).toContain('2 writes: 1 allowed, 1 denied; 4 could not be read');
    expect(code).toBe(2);
  });
});

describe('a pair of manifests', () => {
  const pair = (to) => [
    'check',
    '--old',
    saved(stringify(podGroup({ status: running() }))),
    '--new',
    saved(podGroup({ status: to })),
  ];

  test.for([
    [[], 1, 'denied: '],
    [['--reason', 'Drain: rack 12'], 0, '(Drain)'],
    [['--reason', 'two words'], 1, 'takes one word'],
    [['--as', WRITERS.scheduler], 0, '(BelowQuorum)'],
    [['--as-group', BREAK_GLASS], 0, 'exempted: '],
  ])('with %j exits %i', async ([flags, code, text]) => {
    expect(await cli([...pair('Pending'), ...flags])).toMatchObject({
      code,
      stdout: expect.stringContaining(text),
    });
  });

  test('one with no status breaks a rule, and is allowed since the stored status is kept', async () => {
    const { code, stdout } = await cli([...pair(undefined), '-o', 'json']);
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { allowed: true, rule: 'phase-erased' }]);
  });

  test('a dialect that the values turn off is not guarded', async () => {
    const values = saved({ admission: { dialects: { coscheduling: false } } });
    expect(await cli([...pair('Pending'), '--values', values])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('not guarded: admission.dialects.coscheduling is false'),
    });
  });

  test('Lists are paired by name, and a group with no partner is named', async () => {
    const list = (...items) =>
      saved(stringify({ apiVersion: 'v1', kind: 'List', items: items.map(podGroup) }));
    const before = list({ name: 'a', status: 'Failed' }, { name: 'b', status: 'Pending' });
    const after = list({ name: 'b', status: 'Scheduling' }, { name: 'a', status: 'Pending' }, { name: 'c' });
    const { stdout, stderr } = await cli(['check', '-o', 'json', '--old', before, '--new', after]);
    expect(parseLines(stdout)).toMatchObject([
      { name: 'b', allowed: true },
      { name: 'a', rule: 'final-phase' },
    ]);
    expect(stderr).toContain('has no coscheduling PodGroup ml/c');
  });
});

test.for([
  [['check'], 'the input holds no AdmissionReview'],
  [['check', '--old', 'a'], 'give both --old and --new'],
  [['check', 'a', '--as', 'bob'], 'go with --old and --new'],
  [['check', '-o', 'xml'], 'Allowed choices are text, json'],
  [['chekc'], 'Did you mean check?'],
])('%j is bad usage', async ([args, message]) => {
  expect(await cli(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

if (SHARED !== undefined) {
  test('every write recorded from the real controllers is allowed', async () => {
    const file = join(SHARED, 'cases/controller-writes.jsonl');
    const { stdout } = await cli(['check', '-o', 'json', file]);
    expect(parseLines(stdout).map((verdict) => verdict.allowed)).toEqual(
      parseLines(readFileSync(file, 'utf8')).map(() => true),
    );
  });

  test.for([
    ['audit-of-a-replace-by-a-certificate-user', 0, 'the stored status is kept'],
    ['forked-controller-keeps-old-counters', 1, 'add to the policy: exempt: {users: ['],
    ['manifest-in-git-carries-a-phase', 1, 'Take `status` out of the manifest'],
  ])('%s exits %i', async ([name, code, text]) => {
    const file = join(SHARED, `cases/writers/${name}.jsonl`);
    expect(await cli(['check', file])).toMatchObject({ code, stdout: expect.stringContaining(text) });
  });

  test('every model-labelled case gets its verdict', async () => {
    const cases = parseLines(readFileSync(join(SHARED, 'cases/verdicts.jsonl'), 'utf8'));
    const { stdout } = await cli(['check', '-o', 'json'], {
      input: jsonLines(...cases.map((one) => one.review)),
    });
    const verdicts = parseLines(stdout).map((verdict, index) => [
      cases[index].about,
      verdict.allowed ? null : verdict.rule,
    ]);
    expect(verdicts).toEqual(cases.map(({ about, deniedBy }) => [about, deniedBy]));
  });
}
