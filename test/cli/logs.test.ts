// `check` and `history` read a log however a log store has wrapped it.
import { describe, expect, test } from 'vitest';
import { judge } from '../../src/policy/verdict.ts';
import { encodeLoggedWrite } from '../../src/replay/write-log.ts';
import { cli } from '../support/cli.ts';
import { disruptionLines } from '../support/observer-log.ts';
import { saved } from '../support/paths.ts';
import { policyOf, review, STEP_BACK, writeIn } from '../support/writes.ts';

const TIME = '2027-01-05T00:00:00Z';
const write = writeIn(STEP_BACK);
const VIOLATION = JSON.stringify({
  level: 'warn',
  time: TIME,
  ...encodeLoggedWrite(write, judge(write, policyOf({})), false),
  msg: 'denied',
});
const START_UP = JSON.stringify({ level: 'info', time: TIME, msg: 'serving' });

const each = (wrap) => (lines) => lines.map(wrap).join('\n');
const pretty = (value) => JSON.stringify(value, null, 2);
const EXPORTS = {
  'kubectl logs, in colour': each((line) => `\u001B[32m[pod/guard-1/webhook]\u001B[0m ${TIME} ${line}`),
  'lines after a crash': (lines) => ['Error: boom', '    at main (file.js:1:1)', ...lines, 'exit'].join('\n'),
  logcli: each((line) => `${TIME} {app="guard"} ${line}`),
  'columns of text': each((line) => `EVENTS\t1\t${line}\t1788249600112`),
  logfmt: each((line) => `time=${TIME} line=${JSON.stringify(line)}`),
  CSV: (lines) => `Time,Line\n${each((line) => `${TIME},"${line.replaceAll('"', '""')}"`)(lines)}`,
  'one array': (lines) => pretty(lines.map((line) => JSON.parse(line))),
  'objects in envelopes': (lines) =>
    pretty([
      { timestamp: TIME, textPayload: 'boom' },
      ...lines.map((line) => ({ timestamp: TIME, jsonPayload: JSON.parse(line) })),
    ]),
  'strings in one envelope': (lines) =>
    JSON.stringify({ data: { result: [{ values: lines.map((line) => ['1', line]) }] } }),
  'both, beside a level of its own': each((line) =>
    JSON.stringify({ level: 'info', time: TIME, log: `stdout F ${line}\n`, parsed: JSON.parse(line) }),
  ),
};

describe.each(Object.entries(EXPORTS))('as %s', (_, wrap) => {
  test('check finds the one violation', async () => {
    expect(await cli(['check', saved(wrap([START_UP, VIOLATION]))])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('1 write: 0 allowed, 1 denied\n'),
    });
  });

  test('check does not pass a log with no write, or one that is cut short', async () => {
    expect((await cli(['check', saved(wrap([START_UP]))])).code).toBe(2);
    const text = wrap([START_UP, VIOLATION, VIOLATION]);
    expect((await cli(['check', saved(text.slice(0, text.lastIndexOf('dryRun') + 12))])).code).toBe(2);
  });

  test('history finds the one disruption', async () => {
    const { stdout, stderr } = await cli(['history', '-f', saved(wrap(disruptionLines({ atMinute: 0 })))]);
    expect([stdout, stderr]).toEqual([expect.stringContaining('\n1 disruption'), '']);
  });
});

test("a record in a user's text is no record", async () => {
  const quoting = JSON.stringify({ level: 'warn', time: TIME, msg: 'bad request', cause: VIOLATION });
  expect((await cli(['check', saved(quoting)])).stdout).toContain('0 writes');
});

const objectRef = {
  resource: 'podgroups',
  apiGroup: 'scheduling.volcano.sh',
  namespace: 'ml',
  name: 'train',
};
const audit = {
  auditID: 'a',
  stage: 'ResponseComplete',
  verb: 'patch',
  requestURI: '/',
  user: {},
  objectRef,
  stageTimestamp: TIME,
};
test.for([
  { records: [{ category: 'kube-audit', properties: { log: JSON.stringify(audit) } }] },
  [{ AuditId: 'a', Verb: 'patch', ObjectRef: objectRef, TimeGenerated: TIME }],
  [
    {
      logName: 'cloudaudit.googleapis.com%2Factivity',
      protoPayload: { methodName: 'sh.volcano.scheduling.v1beta1.podgroups.patch' },
    },
  ],
])("a managed cluster's audit export points to the webhook's log: %j", async (exported) => {
  expect(await cli(['check', saved(pretty([exported].flat()))])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no request and response bodies'),
  });
});

test.for([
  'NAME    STATUS    MINMEMBER\ntrain   Running   2',
  'train   Running   2   3h',
  '$ kubectl describe pg\nName:         train\nNamespace:    ml',
  'podgroup.scheduling.volcano.sh/train',
])("kubectl's output for people gets a hint: %j", async (text) => {
  for (const command of [['status', '-f'], ['check']])
    expect(await cli([...command, saved(text)])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('-o json'),
    });
});

test.for([
  'rules:\n\u00A0\u00A0final-phase: warn',
  'mode:\u00A0warn',
  'rules:\n  final-phase:\u00A0warn',
  'schedulers:\n-\u00A0a',
])('a no-break space is named in %j', async (text) => {
  const { stderr } = await cli(['policy', '--policy', saved(`apiVersion: podgroup-guard/v1\n${text}\n`)]);
  expect(stderr).toMatch(/:[23]: .*no-break space/);
});

test('an empty file of values gets a warning', async () => {
  expect((await cli(['check', '--values', saved(''), saved(review(STEP_BACK))])).stderr).toContain(
    'is empty, so it sets no value',
  );
});
