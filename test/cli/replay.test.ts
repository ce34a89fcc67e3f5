import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { AUDIT_POLICY } from '../../src/cli/check/notes.ts';
import { REORDER_WINDOW } from '../../src/replay/audit-order.ts';
import { auditEvent, auditTime, jsonLines, otherEvent } from '../support/audit.ts';
import { cli } from '../support/cli.ts';
import { policyFile } from '../support/guard.ts';
import { fixture, ROOT, SHARED, saved } from '../support/paths.ts';
import { messageOf, review, running, STEP_BACK } from '../support/writes.ts';

async function resultsOf(args, options) {
  const { stdout } = await cli(['check', '-o', 'json', ...args], options);
  return stdout.match(/.+/g).map((line) => JSON.parse(line));
}

const EVENTS = [
  auditEvent({ serial: 1, status: 'Scheduling' }),
  otherEvent(2),
  auditEvent({ serial: 3, status: running(), by: 'scheduler' }),
  auditEvent({ serial: 4, status: STEP_BACK.to }),
  auditEvent({ serial: 5, status: 'Scheduling' }),
  auditEvent({ serial: 6, status: 'Pending', query: '?fieldManager=reason%3DDrain%3A+rack+12' }),
  auditEvent({ serial: 7, status: 'Scheduling' }),
  auditEvent({ serial: 8, status: 'Pending' }),
];

describe.concurrent('an audit log', () => {
  test('the text lists violations, then counts them, and says what was not judged', async () => {
    const { code, stdout, stderr } = await cli(['check'], { input: jsonLines(EVENTS.slice(0, 5)) });
    expect(stdout.replace(/ +/g, ' ').split('\n')).toEqual([
      `<stdin>:4: ${auditTime(4)} alice: denied: ${messageOf(STEP_BACK)}`,
      '',
      '3 writes: 2 allowed, 1 denied',
      'RULE DENIED WARNED AUDITED EXEMPTED',
      'reason-required 1 0 0 0',
      '',
      'USER DENIED WARNED AUDITED EXEMPTED',
      'alice 1 0 0 0',
      '',
      'NAMESPACE DENIED WARNED AUDITED EXEMPTED',
      'ml 1 0 0 0',
      '',
      'NOT JUDGED WHY',
      '1 the log does not show the PodGroup before the write',
      '',
    ]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  });

  test('it may be spread over gzipped, overlapping files and EventLists, and each event has its own time', async () => {
    const items = EVENTS.slice(2, 6).map((event) => ({ ...event, kind: undefined, apiVersion: undefined }));
    const results = await resultsOf([
      `--policy=${policyFile({ exempt: { users: [{ name: 'alice', until: '2027-01-05T00:00:05Z' }] } })}`,
      saved(jsonLines(EVENTS.slice(5).toReversed())),
      saved(gzipSync(jsonLines(EVENTS.slice(0, 4)))),
      saved({ kind: 'EventList', apiVersion: 'audit.k8s.io/v1', items }),
    ]);
    expect(results).toMatchObject([
      { auditID: 'audit-3', time: auditTime(3), from: 'Scheduling', to: 'Running', writer: 'scheduler' },
      { auditID: 'audit-4', action: 'exempted' },
      { auditID: 'audit-5', rule: null },
      { auditID: 'audit-6', reason: 'Drain' },
      { auditID: 'audit-7', rule: null },
      { auditID: 'audit-8', action: 'denied', line: 1 },
    ]);
  });

  test('long logs of two API servers may be named side by side, and joining them is an error', async () => {
    const events = Array.from({ length: 4.2 * REORDER_WINDOW }, (_, serial) =>
      auditEvent({ serial, status: serial % 2 === 0 ? 'Scheduling' : running() }),
    );
    const logs = [0, 1].map((server) => jsonLines(events.filter((_, index) => (index >> 1) % 2 === server)));
    const policy = `--policy=${policyFile({ rules: { 'reason-required': 'disabled' } })}`;
    expect(await cli(['check', policy, ...logs.map((log) => saved(log))])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`${events.length - 1} writes`),
    });
    expect(await cli(['check', policy], { input: logs.join('') })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Name each file on the command line'),
    });
  });

  test.for([
    ['no request and response bodies', auditEvent({ serial: 1, event: { responseObject: undefined } })],
    ['no write to a PodGroup', otherEvent(1)],
  ])('with %s, the error gives the audit policy', async ([cause, event]) => {
    const { code, stderr } = await cli(['check', saved(event)]);
    expect(code).toBe(2);
    expect(stderr).toContain(cause);
    expect(stderr).toContain(AUDIT_POLICY);
  });

  test('the docs give the same audit policy', () => {
    expect(readFileSync(join(ROOT, 'docs/policy.md'), 'utf8')).toContain(AUDIT_POLICY);
  });
});

describe.concurrent("serve's log", () => {
  const STARTED = '{"level":"info","time":"2027-01-05T00:00:00.000Z","msg":"listening"}';
  const VIOLATION = readFileSync(fixture('releases/0.2.0/given/webhook.log'), 'utf8')
    .split('\n')
    .find((line) => line.includes('"action":"denied","rule":"reason-required"'));

  test.for(['', '[pod/guard-1/webhook] 2027-01-05T00:00:01.000000001Z '])(
    'its lines are judged again, with the prefix %j, and other lines are passed over',
    async (prefix) => {
      const lines = [STARTED, 'Error: a crash', '    at main', VIOLATION].map((line) => prefix + line);
      const input = ['Found 2 pods, using pod/guard-1', ...lines].join('\n');
      const { code, stdout, stderr } = await cli(['check'], { input });
      expect(stdout).toMatch(/^<stdin>:5: \S+ \S+: denied: .*\[reason-required\]/);
      expect(stderr).toMatch(/^note: .* It leaves out all others.*\n$/);
      expect(code).toBe(1);
    },
  );
});

describe.concurrent('the circumstances of a review', () => {
  const input = jsonLines(['ml', 'prod-a'].map((namespace) => review({ ...STEP_BACK, namespace })));
  const policy = { mode: 'warn', exempt: { users: [{ name: 'alice', until: '2020-01-01T00:00:00Z' }] } };
  const admission = { namespaceLabel: true };

  test.for([
    [{ policy }, ['--at=2019-12-31T23:59:59Z'], ['exempted', 'exempted']],
    [{ policy, admission }, ['--enforce-label=prod-*'], ['warned', 'denied']],
    [{ policy, admission, maxMode: 'warn' }, ['--enforce-label=prod-*'], ['warned', 'warned']],
    [{ policy }, ['--enforce-label=prod-*'], ['warned', 'warned']],
  ])('case %#', async ([values, flags, actions]) => {
    const results = await resultsOf([`--values=${saved(values)}`, ...flags], { input });
    expect(results.map(({ action }) => action)).toEqual(actions);
    expect(results[0]).not.toHaveProperty('time');
  });

  test('--at takes a time with its zone', async () => {
    expect(await cli(['check', '--at=tomorrow'], { input })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--at: expected a time'),
    });
  });
});

if (SHARED !== undefined) {
  test('a recorded audit log gives its stored changes, and nothing at the level Metadata', async () => {
    const results = await resultsOf([join(SHARED, 'cases/audit.request-response.jsonl')]);
    expect(results.map(({ to }) => to[0]).join('')).toBe('RPRPRPR');
    expect((await cli(['check', join(SHARED, 'cases/audit.metadata.jsonl')])).stderr).toContain(AUDIT_POLICY);
  });
}
