import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { phaseNames } from '../../src/model/phase.ts';
import { judge } from '../../src/policy/verdict.ts';
import { decodeAuditEvent } from '../../src/replay/audit-event.ts';
import { ReorderBuffer } from '../../src/replay/audit-order.ts';
import { Replay } from '../../src/replay/replay.ts';
import { decodeLoggedWrite, encodeLoggedWrite } from '../../src/replay/write-log.ts';
import { auditEvent, auditTime, otherEvent } from '../support/audit.ts';
import { BREAK_GLASS, policyOf, running, STEP_BACK, WRITERS, writeIn } from '../support/writes.ts';

const SEEDED = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 50) };

/** Each change as "user: Running>Pending", or why there is none to judge. */
function replayed(events, { window, replay = new Replay() } = {}) {
  const buffer = new ReorderBuffer(window);
  const records = events.flatMap((event) => decodeAuditEvent(event).value);
  return [...records.flatMap((record) => buffer.add(record)), ...buffer.end()]
    .map((record) => replay.next(record))
    .filter((result) => result !== undefined)
    .map((write) =>
      typeof write === 'string' ? write : `${write.username}: ${write.before.phase}>${write.after.phase}`,
    );
}

describe('after a PodGroup was created and set Running', () => {
  const START = [auditEvent({ serial: 1, verb: 'create' }), auditEvent({ serial: 2, status: running() })];
  const pending = (serial, more) => auditEvent({ serial, status: 'Pending', ...more });
  const noBodies = { requestObject: undefined, responseObject: undefined };
  const put = (resourceVersion) => ({
    verb: 'update',
    event: { requestObject: { metadata: { resourceVersion } } },
  });
  const STEP = 'alice: Running>Pending';

  test.for([
    ['a step back', [pending(3)], [STEP]],
    ['other resources and stages', [otherEvent(3), pending(4, { event: { stage: 'RequestReceived' } })], []],
    ['a read', [pending(3, { verb: 'get' })], []],
    ['a change of counters', [auditEvent({ serial: 3, status: running({ running: 3 }) })], []],
    ['a duplicate', [pending(3), pending(3)], [STEP]],
    ['a no-op', [pending(4, { by: 'bob', metadata: { resourceVersion: '3' } }), pending(3)], [STEP]],
    [
      'a dry run, which has the new phase and the old resourceVersion',
      [pending(3, { query: '?dryRun=All', by: 'bob', metadata: { resourceVersion: '2' } }), pending(4)],
      ['dry-run', STEP],
    ],
    [
      'a dry run of a DELETE',
      [pending(3, { verb: 'delete', event: { requestObject: { dryRun: ['All'] } } }), pending(4)],
      ['dry-run', STEP],
    ],
    ['a refusal', [pending(3, { event: { responseStatus: { code: 403 } } }), pending(4)], ['refused', STEP]],
    [
      'impersonation',
      [pending(3, { event: { impersonatedUser: { username: 'bob' } } })],
      ['bob: Running>Pending'],
    ],
    [
      'a write that was logged before the one it follows',
      [
        pending(3, { event: { stageTimestamp: auditTime(9) } }),
        auditEvent({ serial: 4, status: 'Scheduling' }),
      ],
      [STEP, 'alice: Pending>Scheduling'],
    ],
    [
      'a new PodGroup of the same name',
      [
        pending(3, { verb: 'delete' }),
        auditEvent({ serial: 4, verb: 'create', metadata: { uid: 'new' } }),
        pending(5, { metadata: { uid: 'new' } }),
      ],
      ['alice: undefined>Pending'],
    ],
    ['a PUT', [pending(4, put('2'))], [STEP]],
    ['a PUT over a write that is missing', [pending(4, put('3'))], ['gap']],
    [
      'a patch that did not set the phase it returns',
      [pending(4, { event: { requestObject: { status: { running: 0 } } } })],
      ['gap'],
    ],
    [
      'a JSON patch of the phase',
      [pending(3, { event: { requestObject: [{ op: 'replace', path: '/status/phase' }] } })],
      [STEP],
    ],
    [
      'a jump in the generation',
      [
        auditEvent({ serial: 3, status: running(), metadata: { generation: 3 } }),
        pending(5, { metadata: { generation: 5 } }),
      ],
      ['gap'],
    ],
    ['no bodies', [pending(3, { event: noBodies }), pending(4)], ['no-bodies', 'no-old-object']],
    [
      'a truncated event',
      [pending(3, { event: { ...noBodies, annotations: { 'audit.k8s.io/truncated': 'true' } } }), pending(4)],
      ['truncated', 'no-old-object'],
    ],
    [
      'a timeout',
      [pending(3, { event: { responseStatus: { code: 504 } } }), pending(4)],
      ['timed-out', 'no-old-object'],
    ],
  ])('%s', ([, events, expected]) => {
    expect(replayed([...START, ...events])).toEqual(['alice: undefined>Running', ...expected]);
  });

  const deleting = { deletionTimestamp: auditTime(3) };
  const { responseObject } = START[1];
  test.for([
    ['DELETE', [pending(3, { verb: 'delete' })]],
    ['DELETE that was logged first', [pending(0, { verb: 'delete' })]],
    ['DELETE with no bodies', [pending(3, { verb: 'delete', event: noBodies })]],
    [
      'DELETE of the collection',
      [pending(3, { verb: 'deletecollection', event: { responseObject: { items: [responseObject] } } })],
    ],
    ['write that removes its last finalizer', [pending(3, { metadata: deleting })]],
  ])('it is forgotten after a %s', ([, events]) => {
    const replay = new Replay();
    replayed([...START, ...events], { replay });
    expect(replay.size).toBe(0);
  });

  test('a finalizer keeps it', () => {
    const held = pending(3, { metadata: { ...deleting, finalizers: ['a'] } });
    expect(replayed([...START, held, pending(4, { status: 'Scheduling' })])).toHaveLength(3);
  });
});

describe('order', () => {
  const PHASES = ['Pending', 'Scheduling', 'Running'];
  const history = Array.from({ length: 60 }, (_, index) => {
    const step = Math.floor(index / 2);
    const verb = { 0: 'create', 29: 'delete' }[step];
    const status = step === 0 ? undefined : PHASES[step % PHASES.length];
    return auditEvent({ serial: 100 * index + 1, name: `gang-${index % 2}`, verb, status });
  });
  const inOrder = replayed(history);
  const shuffled = fc.shuffledSubarray(history, { minLength: history.length });

  test('within the window, it does not matter', () => {
    expect(inOrder).toHaveLength(56);
    fc.assert(
      fc.property(shuffled, (events) => void expect(replayed(events, { window: 60 })).toEqual(inOrder)),
      SEEDED,
    );
  });

  test('one write that is moved gives the same changes, or is said to be late', () => {
    const position = fc.nat(history.length - 1);
    fc.assert(
      fc.property(position, position, (from, to) => {
        const results = replayed(history.toSpliced(from, 1).toSpliced(to, 0, history[from]), { window: 5 });
        if (to - from <= 5) expect(results).toEqual(inOrder);
        const sameChanges = results.toSorted().join() === inOrder.toSorted().join();
        expect(sameChanges || results.includes('late')).toBe(true);
      }),
      SEEDED,
    );
  });
});

test('a broken event names its field', () => {
  expect(decodeAuditEvent(auditEvent({ serial: 1, status: { phase: 7 } })).error).toBe(
    'responseObject.status.phase: expected a string, got 7',
  );
  expect(decodeAuditEvent(auditEvent({ serial: 1, event: { stageTimestamp: 'x' } })).error).toContain(
    'stageTimestamp: expected a time',
  );
});

describe("serve's log", () => {
  const DEFAULTS = policyOf();
  const POLICIES = [
    {},
    { schedulers: ['alice'], rules: { 'scheduler-only': 'warn' } },
    { rules: { 'final-phase': 'disabled', 'illegal-transition': 'disabled' }, exempt: { groups: [] } },
    { reasons: { allowed: ['Drain'], pattern: 'OPS-[0-9]+' } },
  ].map((document) => policyOf(document));

  function lineOf(write, dryRun = false) {
    const verdict = judge(write, DEFAULTS);
    const fields = { ...encodeLoggedWrite(write, verdict, dryRun), msg: verdict.violation?.message };
    return JSON.parse(JSON.stringify(fields));
  }
  function judgeLine(line, policy = DEFAULTS) {
    const { write, unjudged } = decodeLoggedWrite(line).value;
    return unjudged ?? judge(write, policy);
  }

  const maybe = (...values) => fc.constantFrom(undefined, ...values);
  const status = (dialect) =>
    fc.record({
      phase: maybe('', 'Typo', ...phaseNames(dialect)),
      running: fc.nat(2),
      succeeded: fc.nat(2),
      failed: fc.nat(1),
      reason: maybe('Drain', 'QuorumMet'),
      message: maybe('OPS-1', 'later'),
      conditions: maybe(...['1', '2'].map((transitionID) => [{ type: 'Unschedulable', transitionID }])),
    });
  const writes = fc
    .constantFrom(...GUARDED_DIALECTS)
    .chain((dialect) =>
      fc.record({
        dialect: fc.constant(dialect.name),
        from: status(dialect),
        to: status(dialect),
        by: fc.constantFrom(...Object.keys(WRITERS)),
        groups: fc.subarray([BREAK_GLASS, 'ml']),
        fieldManager: maybe('kubectl', 'kubectl-patch', 'reason=Drain: OPS-7', 'reason=Other'),
      }),
    )
    .map(writeIn)
    .chain((write) => maybe(true).map((lacksClusterRights) => ({ ...write, lacksClusterRights })));

  test('a line gets the verdict of its write, under any policy', () => {
    fc.assert(
      fc.property(writes, (write) => {
        for (const policy of POLICIES) expect(judgeLine(lineOf(write), policy)).toEqual(judge(write, policy));
      }),
      SEEDED,
    );
  });

  test('a line from 0.1.0 lacks what the rules read, and is not judged', () => {
    expect(judgeLine({ ...lineOf(writeIn(STEP_BACK)), write: undefined })).toBe('old-log-line');
  });

  test('a line is bounded, and one that lost something is not judged', () => {
    const groups = Array.from({ length: 5000 }, () => 'g'.repeat(1000));
    const line = lineOf(
      writeIn({ ...STEP_BACK, groups, to: { phase: 'Pending', message: 'm'.repeat(1e5) } }),
    );
    expect(JSON.stringify(line).length).toBeLessThan(80_000);
    expect(judgeLine(line)).toBe('truncated');
  });

  test('a dry run is not judged', () => {
    expect(judgeLine(lineOf(writeIn(STEP_BACK), true))).toBe('dry-run');
  });
});
