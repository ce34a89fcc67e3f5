import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { CONDITION_LIMITS } from '../../src/model/conditions.ts';
import { ACTIVE_CHARACTER, anyMove, HOSTILE } from '../support/arbitraries.ts';
import { condition, EXTENDED, kstatus, mutated, WITH_HEALTH } from '../support/mutations.ts';
import { BREAK_GLASS, review, running, STEP_BACK, verdictOn } from '../support/writes.ts';

const mutate = ({ policy, ...move }) => mutated(review(move), policy);
const ZEROS = { running: 0, succeeded: 0, failed: 0 };
const DRAIN = 'reason=NodeMaintenance: draining rack 12';

/** Plays merge patches a minute apart, and gives the status after each. */
function history({ steps, start, ...group }) {
  vi.useFakeTimers({ now: Date.parse('2030-01-01T00:00:00.5Z') });
  let stored = start;
  return steps.map(({ by = 'scheduler', fieldManager, ...patch }) => {
    vi.advanceTimersByTime(60_000);
    stored = mutate({ ...group, by, fieldManager, from: stored, to: { ...stored, ...patch } }).status;
    return stored;
  });
}
afterEach(() => vi.useRealTimers());

describe('zero counters', () => {
  test.for(['coscheduling', 'koordinator'])('are all that %s gets on its stock CRD', (dialect) => {
    const { status } = mutate({ dialect, by: 'scheduler', from: running(), to: 'Pending' });
    expect(status).toEqual({ phase: 'Pending', ...ZEROS });
  });

  test('do not turn a no-op into a write', () => {
    expect(mutate({ from: 'Pending', to: 'Pending' }).operations).toEqual([]);
    const stored = { phase: 'Pending', running: 0 };
    expect(mutate({ from: stored, to: 'Pending' }).status).toEqual(stored);
  });

  test('are not added to Volcano, to a status with no phase, or to a write whose status is discarded', () => {
    expect(mutate({ dialect: 'volcano', to: 'Pending' }).operations).toEqual([]);
    expect(mutate({ to: { occupiedBy: 'job' } }).operations).toEqual([]);
    expect(mutate({ to: 'Pending', request: { subResource: '' } }).operations).toEqual([]);
  });
});

describe('Regressed on Volcano', () => {
  const volcano = { dialect: 'volcano', start: running() };

  test('carries the reason through Pending and Inqueue until the gang runs again', () => {
    const steps = [{ phase: 'Pending', running: 1 }, { phase: 'Inqueue' }, running()];
    const [pending, inqueue, recovered] = history({ ...volcano, steps }).map((status) => status.conditions);
    expect(pending).toEqual([
      {
        type: 'Regressed',
        status: 'True',
        reason: 'BelowQuorum',
        message: 'Running -> Pending: 1 of 2 members running',
        lastTransitionTime: '2030-01-01T00:01:00Z',
      },
    ]);
    expect(inqueue).toEqual(pending);
    expect(recovered).toMatchObject([
      { status: 'False', reason: 'Recovered', lastTransitionTime: '2030-01-01T00:03:00Z' },
    ]);
  });

  test('takes the reason of a second step back, and keeps the time of the first', () => {
    const steps = [
      { phase: 'Unknown', running: 1 },
      { phase: 'Pending', by: 'user', fieldManager: DRAIN },
    ];
    expect(history({ ...volcano, steps })[1].conditions).toMatchObject([
      { reason: 'NodeMaintenance', lastTransitionTime: '2030-01-01T00:01:00Z' },
    ]);
  });

  test('is not set by a forward move, nor by Reopened', () => {
    const steps = [
      { phase: 'Completed', running: 0, succeeded: 2 },
      { phase: 'Pending', succeeded: 0 },
    ];
    expect(history({ ...volcano, steps }).map((status) => status.conditions)).toEqual([undefined, undefined]);
  });

  const forged = { type: 'Regressed', status: 'True', reason: 'NodeFault', message: 'gpu-7 is broken' };
  const created = { from: undefined, request: { operation: 'CREATE' } };

  test.for([
    ['that keeps the phase', { from: running(), to: running() }],
    ['that moves forward', { from: 'Inqueue', to: running() }],
    ['that creates the PodGroup', { ...created, to: { phase: 'Pending' } }],
    ['that has no phase', { ...created, to: {} }],
    ['of an exempt writer', { from: running(), to: running(), groups: [BREAK_GLASS] }],
  ])('is not added by a write %s', ([, move]) => {
    const theirs = { type: 'Scheduled', status: 'True' };
    const to = { ...move.to, conditions: [forged, theirs, forged] };
    expect(mutate({ dialect: 'volcano', ...move, to }).status.conditions).toEqual([theirs]);
  });

  test('is not added beside the stored one', () => {
    const [from] = history({ ...volcano, steps: [{ phase: 'Pending', running: 0 }] });
    const to = { ...from, conditions: [...from.conditions, forged] };
    expect(mutate({ dialect: 'volcano', from, to }).status).toEqual(from);
  });

  test('comes back from a backup that an exempt writer restores', () => {
    const to = { phase: 'Pending', conditions: [forged] };
    expect(mutate({ dialect: 'volcano', ...created, to, groups: [BREAK_GLASS] }).status).toEqual(to);
  });

  test('comes back when a writer replaces the list', () => {
    const [from] = history({ ...volcano, steps: [{ phase: 'Pending', running: 0 }] });
    const theirs = { type: 'Unschedulable', status: 'True', transitionID: 'a' };
    const { status } = mutate({
      dialect: 'volcano',
      by: 'scheduler',
      from,
      to: { phase: 'Inqueue', conditions: [theirs] },
    });
    expect(status.conditions).toEqual([theirs, ...from.conditions]);
  });
});

describe('an update with no phase', () => {
  test.for([undefined, null, {}, { running: 0 }])('gets the stored status back in place of %j', (to) => {
    const from = running({ novel: [1] });
    const { status, answer } = mutate({ dialect: 'volcano', from, to });
    expect(status).toEqual(from);
    expect(answer.warnings).toEqual([expect.stringContaining('the stored status is kept')]);
  });

  test('is left to the validator when it names an empty phase, or goes to /status', () => {
    expect(mutate({ dialect: 'volcano', from: running(), to: '' }).operations).toEqual([]);
    expect(mutate({ from: running(), to: {} }).operations).toEqual([]);
  });
});

describe('extended status', () => {
  test("gives every phase change a reason and numbers in place of the earlier phase's", () => {
    const steps = [
      { phase: 'Pending' },
      { phase: 'Scheduling', running: 2 },
      { phase: 'Running', running: 4 },
      { phase: 'Pending', by: 'user', fieldManager: DRAIN },
      { phase: 'Scheduling', running: 3 },
      { phase: 'Failed', failed: 1 },
    ];
    const said = history({ policy: EXTENDED, minMember: 4, steps }).map((status) => [
      status.reason,
      status.message,
      condition(status, 'Regressed').status,
    ]);
    expect(said).toEqual([
      ['AwaitingMembers', '0 of 4 members running', 'False'],
      ['AwaitingPlacement', '2 of 4 members running', 'False'],
      ['QuorumMet', '4 of 4 members running', 'False'],
      ['NodeMaintenance', 'draining rack 12 (4 of 4 members running)', 'True'],
      ['AwaitingPlacement', '3 of 4 members running', 'True'],
      ['MemberFailed', '3 of 4 members running, 1 failed', 'True'],
    ]);
  });

  test.for([{ policy: { ...EXTENDED, mode: 'warn' } }, { policy: EXTENDED, groups: [BREAK_GLASS] }])(
    'stamps Unexplained on a step back that passes with no reason: %j',
    ({ policy, ...move }) => {
      const after = mutate({ ...STEP_BACK, ...move, policy });
      expect(after.status.reason).toBe('Unexplained');
      const judged = (body) => verdictOn({ ...body, policy }).violation;
      expect(judged(after.review)).toEqual(judged(review({ ...STEP_BACK, ...move })));
    },
  );

  test("keeps a writer's own reason, and its repeated write changes nothing", () => {
    const patch = { by: 'user', phase: 'Pending', reason: 'rack-12 drain', message: 'back at noon' };
    const [first, second] = history({ policy: EXTENDED, start: running(), steps: [patch, patch] });
    expect(first).toMatchObject({
      reason: 'rack-12 drain',
      message: 'back at noon (2 of 2 members running)',
    });
    expect(condition(first, 'Regressed').reason).toBe('rack_12_drain');
    expect(second).toEqual(first);
  });

  test.for(
    [...HOSTILE, '节点维护', '12', 'x'.repeat(40_000), `${'a'.repeat(1023)},b`].map((text, id) => ({
      text,
      id,
    })),
  )('fits odd stated reason $id to a condition, as plain text', ({ text }) => {
    const to = { ...STEP_BACK.to, reason: text, message: text };
    for (const { reason, message } of mutate({ ...STEP_BACK, to, policy: WITH_HEALTH }).status.conditions) {
      expect(reason).toMatch(new RegExp(CONDITION_LIMITS.reasonPattern));
      expect(reason.length).toBeLessThanOrEqual(CONDITION_LIMITS.reasonLength);
      expect(message.length).toBeLessThanOrEqual(CONDITION_LIMITS.messageLength);
      expect(message).not.toMatch(ACTIVE_CHARACTER);
      expect(message).not.toContain('\n');
    }
  });

  test.for([
    {
      missed: 'a step back',
      phases: ['Running', 'Pending'],
      reason: 'Unexplained',
      regressed: 'True',
      health: 'InProgress',
    },
    {
      missed: 'a start',
      phases: ['Scheduling', 'Running'],
      reason: 'QuorumMet',
      regressed: 'False',
      health: 'Current',
    },
    {
      missed: 'a failure',
      phases: ['Running', 'Failed'],
      reason: 'MemberFailed',
      regressed: 'False',
      health: 'Failed',
    },
  ])('mends its fields after $missed that it did not see', ({ phases, reason, regressed, health }) => {
    const [seen] = history({ policy: WITH_HEALTH, steps: [running({ phase: phases[0] })] });
    const [mended, again] = history({
      policy: WITH_HEALTH,
      start: { ...seen, phase: phases[1] },
      steps: [{}, {}],
    });
    expect([mended.reason, condition(mended, 'Regressed').status, kstatus({ status: mended })]).toEqual([
      reason,
      regressed,
      health,
    ]);
    expect(again).toEqual(mended);
  });

  test('takes its health conditions away at the next phase change once they are turned off', () => {
    const [start] = history({ policy: WITH_HEALTH, steps: [{ phase: 'Scheduling' }] });
    const [status] = history({ policy: EXTENDED, start, steps: [running()] });
    expect(status.conditions.map(({ type }) => type)).toEqual(['Regressed']);
  });
});

test.for([
  { policy: { mutations: { zeroCounters: false } }, to: 'Pending' },
  {
    policy: { mutations: { regressedCondition: false } },
    dialect: 'volcano',
    from: 'Running',
    to: 'Pending',
  },
  { policy: { mutations: { restoreStatus: false } }, dialect: 'volcano', from: 'Running' },
  { policy: { ...WITH_HEALTH, mode: 'audit' }, to: 'Pending' },
  { policy: { namespaces: [{ match: ['ml'], mode: 'audit' }] }, dialect: 'volcano', from: 'Running' },
])('$policy turns the patch off', ({ policy, ...move }) => {
  expect(mutate({ by: 'scheduler', ...move }).operations).not.toEqual([]);
  expect(mutate({ by: 'scheduler', ...move, policy }).answer).toEqual({ allowed: true });
});

test.for([
  { phase: 7 },
  { phase: 'Pending', running: 'two' },
  { phase: 'Pending', conditions: 'none' },
  { phase: 'Pending', conditions: [null] },
  { phase: 'Pending', reason: {} },
  [],
])('an odd status %j is allowed with no patch', (to) => {
  expect(mutate({ to, policy: WITH_HEALTH }).answer).toEqual({ allowed: true });
});

describe('for any write', () => {
  const anyPolicy = fc.constantFrom({}, EXTENDED, WITH_HEALTH, { ...WITH_HEALTH, mode: 'warn' });
  const expectAlways = (property) =>
    fc.assert(
      fc.property(anyMove, anyPolicy, (move, policy) => {
        const sent = review(move);
        property({ sent, policy, move, ...mutated(sent, policy) });
      }),
      { numRuns: 3000 },
    );

  test('the patch applies, and a second pass a minute later adds nothing', () => {
    vi.useFakeTimers();
    expectAlways(({ answer, review: patched, policy }) => {
      expect(answer.allowed).toBe(true);
      vi.advanceTimersByTime(60_000);
      expect(mutated(patched, policy).operations).toEqual([]);
    });
  });

  test('the verdict is the same before and after, a restored status aside', () => {
    const gist = ({ allowed, violation, reason }) => [
      allowed,
      violation?.rule,
      violation?.action,
      reason?.word,
    ];
    expectAlways(({ sent, review: patched, policy, answer }) => {
      const expected = answer.warnings ? gist({ allowed: true }) : gist(verdictOn({ ...sent, policy }));
      expect(gist(verdictOn({ ...patched, policy }))).toEqual(expected);
    });
  });

  test("the phase, unknown fields and other writers' conditions stay as they were sent", () => {
    const theirs = (status) => status.conditions?.filter(({ type }) => /Theirs|chedul/.test(type));
    expectAlways(({ move: { to }, status }) => {
      if (!to?.phase) return;
      expect([status.phase, status.occupiedBy]).toEqual([to.phase, to.occupiedBy]);
      expect(to.conditions && theirs(status)).toEqual(theirs(to));
    });
  });

  test('what was stored comes back unchanged from a no-op, and from a client that drops what it does not know', () => {
    expectAlways(({ move, status, policy, review: patched }) => {
      const isChange = status?.phase && status.phase !== move.from?.phase;
      // A write that brings our own conditions with it may bring them stale.
      if (!isChange || move.to?.conditions || !verdictOn({ ...patched, policy }).allowed) return;
      const again = (to) => mutated(review({ ...move, from: status, to }), policy).status;
      expect(again(status)).toEqual(status);
      if (!policy.dialects || move.dialect === 'volcano') return;
      const isKnown = ([key, value]) => value !== 0 && !['reason', 'message', 'conditions'].includes(key);
      expect(again(Object.fromEntries(Object.entries(status).filter(isKnown)))).toEqual(status);
    });
  });
});
