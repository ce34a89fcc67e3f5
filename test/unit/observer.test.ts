import { describe, expect, test } from 'vitest';
import { recordedIn } from '../../src/cache/recorded.ts';
import { MINUTE, SECOND } from '../../src/common/duration.ts';
import { isGone } from '../../src/gang/member.ts';
import { countQuorumLosses } from '../../src/observer/consumers/disruption-metrics.ts';
import { eventsFor } from '../../src/observer/consumers/events.ts';
import { Metrics } from '../../src/telemetry/metrics.ts';
import { scriptedObserver } from '../support/observations.ts';
import { disrupted, POD } from '../support/pods.ts';
import { running } from '../support/writes.ts';

const PREEMPTED = { ...POD.running, ...disrupted('PreemptionByScheduler') };
const STEPPED_BACK = { phase: 'Pending', running: 1 };

/** Two pods, `a` and `b`, and a PodGroup that has been running for two seconds. */
function runningGang(options) {
  const script = scriptedObserver(options);
  for (const uid of ['a', 'b']) script.setPod(uid, POD.running);
  script.setStatus(running());
  script.pass();
  return script;
}

const lastTransition = (script) => script.records('transition').at(-1);
const raised = (script) => script.records('finding').map(({ finding }) => finding.type);
const cleared = (script) => script.records('finding-cleared').map(({ type }) => type);
const deletedPods = (script) => script.members().filter(isGone);

describe('a transition', () => {
  test.for([
    ['Preempted', PREEMPTED],
    ['NodeLost', { phase: 'Failed', ...disrupted('DeletionByPodGC') }],
    ['NodeShutdown', { phase: 'Failed', reason: 'Terminated' }],
    ['OOMKilled', POD.exited(137, { reason: 'OOMKilled' })],
    ['DeadlineExceeded', { phase: 'Failed', reason: 'DeadlineExceeded' }],
    ['NonZeroExit', POD.exited(3)],
    ['Deleted', POD.running],
  ])('is explained by %s, even when the pod event comes just after it', ([reason, status]) => {
    const script = runningGang();
    script.setStatus(STEPPED_BACK);
    script.pass(600);
    script.deletePod('a', status);
    script.pass(5 * SECOND);
    expect(lastTransition(script)).toMatchObject({ at: 2000, cause: { reason } });
    expect(script.records('alarm')).toMatchObject([{ cause: { reason } }]);
    expect(eventsFor(lastTransition(script))).toMatchObject([
      { type: 'Warning', reason, message: expect.stringContaining('pod a on node-a') },
    ]);
  });

  test('is explained by a raised minMember', () => {
    const script = runningGang({ dialect: 'volcano' });
    script.setStatus(running(), { minMember: 4 });
    script.setStatus(running({ phase: 'Unknown' }), { minMember: 4 });
    script.pass();
    expect(lastTransition(script).cause.message).toBe('minMember was raised from 2 to 4');
  });

  test('is not explained by a loss from before the gang last started', () => {
    const script = scriptedObserver();
    script.setPod('old', POD.exited(1));
    script.pass();
    for (const uid of ['a', 'b']) script.setPod(uid, POD.running);
    script.setStatus(running());
    script.setStatus(running({ phase: 'Pending' }));
    script.pass(5 * SECOND);
    expect(lastTransition(script).cause.reason).toBe('Unexplained');
  });

  test.for([
    [
      'a loss that the gang absorbed',
      (script) => {
        script.setPod('spare', POD.running);
        script.deletePod('spare', PREEMPTED);
        script.setStatus(STEPPED_BACK);
      },
    ],
    [
      'a loss of an earlier PodGroup of its name',
      (script) => {
        script.deletePod('a', PREEMPTED);
        script.pass(200);
        script.deletePodGroup();
        script.setStatus(running(), { uid: 'second' });
        script.setPod('c', POD.running);
        script.setStatus(STEPPED_BACK, { uid: 'second' });
      },
    ],
    [
      'a loss that came after it',
      (script) => {
        script.setStatus(running({ phase: 'Pending' }));
        script.pass(400);
        script.deletePod('a', PREEMPTED);
      },
    ],
    [
      'a pod that a relist lacks',
      (script) => {
        script.pods.retain(new Set(['a']));
        script.setStatus(STEPPED_BACK, { source: 'relist' });
      },
    ],
  ])('is not explained by %s', ([, act]) => {
    const script = runningGang();
    act(script);
    script.pass(6 * SECOND);
    expect(lastTransition(script)).toMatchObject({ to: 'Pending', cause: { reason: 'Unexplained' } });
  });

  test('is not explained by a raise of minMember from 0 to 1, which need the same one pod', () => {
    const script = scriptedObserver();
    script.setPod('a', POD.waiting);
    script.setStatus('Scheduling', { minMember: 0 });
    script.setStatus('Pending', { minMember: 1 });
    script.pass(6 * SECOND);
    expect(lastTransition(script).cause.reason).toBe('Unexplained');
  });

  test('has the loss that broke the quorum, and not a more specific one before or after it', () => {
    const script = runningGang();
    script.setPod('spare', POD.running);
    script.deletePod('spare', PREEMPTED);
    script.pass(SECOND);
    script.setPod('a', POD.exited(3));
    script.pass(SECOND);
    script.deletePod('b', PREEMPTED);
    script.setStatus(STEPPED_BACK);
    script.pass();
    expect(lastTransition(script).cause).toMatchObject({ reason: 'NonZeroExit', member: { name: 'a' } });
  });

  test('has the exit that came first, though its kubelet reported it second', () => {
    const script = runningGang();
    script.setPod('a', POD.exited(1, { finishedAt: '2027-01-05T02:00:01Z' }));
    script.pass(400);
    script.setPod('b', POD.exited(137, { reason: 'OOMKilled', finishedAt: '2027-01-05T02:00:00Z' }));
    script.setStatus({ phase: 'Failed', failed: 2 });
    script.pass();
    expect(lastTransition(script).cause).toMatchObject({ reason: 'OOMKilled', member: { name: 'b' } });
  });

  test('of a gang that never ran is explained by the pod that it lost', () => {
    const script = scriptedObserver();
    for (const uid of ['a', 'b']) script.setPod(uid, POD.waiting);
    script.setStatus('Scheduling');
    script.deletePod('a', { ...POD.waiting, ...disrupted('PreemptionByScheduler') });
    script.setStatus('Pending');
    script.pass();
    expect(lastTransition(script).cause.reason).toBe('Preempted');
    expect(script.records('disruption')).toEqual([]);
  });

  test('has an Event of its own for each failure, from which the cause can be read back', () => {
    const script = runningGang({ settings: { flapCount: 4 } });
    const nodes = ['node-1', 'node-2', 'node-3'];
    for (const node of nodes) {
      script.setPod(`on-${node}`, POD.running, { node, name: 'a' });
      script.deletePod('a', POD.running);
      script.setStatus(running());
      script.pass(SECOND);
      script.deletePod(`on-${node}`, PREEMPTED, { node, name: 'a' });
      script.setStatus({ ...STEPPED_BACK, phase: 'Scheduling' });
      script.pass(3 * SECOND);
    }
    const warnings = script
      .records()
      .flatMap(eventsFor)
      .filter(({ type }) => type === 'Warning');
    expect(new Set(warnings.map(({ subject, message }) => subject ?? message)).size).toBe(3);
    expect(warnings.map((event) => recordedIn([event]).recordedCause)).toMatchObject(
      nodes.map((node) => ({ reason: 'Preempted', message: `pod a on ${node} was preempted` })),
    );
  });

  test('that is still waiting for its evidence is reported when the observer stops', () => {
    const script = runningGang();
    script.deletePod('a', PREEMPTED);
    script.setStatus(STEPPED_BACK);
    script.stop();
    expect(script.logged().slice(1)).toMatchObject([
      { kind: 'disruption', cause: 'Preempted' },
      { kind: 'down' },
      { kind: 'transition', cause: 'Preempted' },
    ]);
  });

  test('waits a minute for a stale watch', () => {
    const script = runningGang();
    script.sync = () => undefined;
    script.setStatus(STEPPED_BACK);
    script.pass(59 * SECOND);
    expect(lastTransition(script).to).toBe('Running');
    script.pass(SECOND);
    expect(lastTransition(script).to).toBe('Pending');
  });

  test('is reported even if its PodGroup is deleted first', () => {
    const script = runningGang();
    script.deletePod('a', PREEMPTED);
    script.setStatus(STEPPED_BACK);
    script.deletePodGroup();
    script.pass();
    expect(lastTransition(script).cause.reason).toBe('Preempted');
  });

  test('has the time in the phase before, and the time to the first start only', () => {
    const script = scriptedObserver();
    for (const status of ['Pending', 'Scheduling', running(), 'Scheduling', running()]) {
      script.setStatus(status);
      script.pass(3000);
    }
    script.pass(5000);
    const transitions = script.records('transition');
    expect(transitions.map(({ phaseDurationMs }) => phaseDurationMs)).toEqual([
      undefined,
      3000,
      3000,
      3000,
      3000,
    ]);
    expect(transitions.flatMap(({ startDurationMs }) => startDurationMs ?? [])).toEqual([6000]);
  });

  test.for([
    ['watch', { seenInRelist: false, brokenRule: 'illegal-transition', startDurationMs: 0 }],
    ['relist', { seenInRelist: true, brokenRule: undefined, startDurationMs: undefined }],
  ])('from Pending to Running that a %s shows is %j', ([source, expected]) => {
    const script = scriptedObserver();
    script.setStatus('Pending');
    script.setStatus(running(), { source });
    script.pass();
    expect(lastTransition(script)).toMatchObject(expected);
  });

  test('is not made up from a first list, or from two PodGroups of one name', () => {
    const script = scriptedObserver();
    script.setStatus(running(), { source: 'first-list' });
    script.setStatus('Pending', { source: 'relist', uid: 'second' });
    script.pass();
    expect(script.records('transition')).toEqual([]);
  });

  test('counts as one recent quorum loss for each gang, for five minutes', async () => {
    const script = runningGang();
    for (const status of [STEPPED_BACK, running(), STEPPED_BACK]) script.setStatus(status);
    script.pass(5 * SECOND);
    const metrics = new Metrics();
    script.records().forEach(countQuorumLosses(metrics, () => script.now));
    const values = async () => (await metrics.registry.getMetricsAsJSON())[0].values;
    expect(await values()).toMatchObject([{ value: 1 }]);
    script.pass(5 * MINUTE);
    expect(await values()).toEqual([]);
  });
});

describe('a finding', () => {
  function partialGang() {
    const script = runningGang();
    script.deletePod('a', POD.running);
    return script;
  }

  test('is raised once after the grace period, and cleared at once', () => {
    const script = partialGang();
    script.pass(MINUTE);
    expect(raised(script)).toEqual([]);
    script.pass(5 * MINUTE);
    expect(raised(script)).toEqual(['PartialGang']);
    script.setPod('c', POD.running);
    script.pass(200);
    expect(cleared(script)).toEqual(['PartialGang']);
  });

  test('that ends within the grace period leaves no record', () => {
    const script = partialGang();
    script.pass(50 * SECOND);
    script.setPod('c', POD.running);
    script.pass(5 * MINUTE);
    expect([...raised(script), ...cleared(script)]).toEqual([]);
  });

  test('is not raised while a watch has been silent since it arose', () => {
    const script = partialGang();
    script.sync = () => ({ since: 0, lastSyncAt: 1000 });
    script.pass(5 * MINUTE);
    expect(raised(script)).toEqual([]);
    script.sync = () => ({ since: 0, lastSyncAt: script.now });
    script.pass(200);
    expect(raised(script)).toEqual(['PartialGang']);
  });

  test('starts its grace period again after a watch was stale', () => {
    const script = partialGang();
    script.pass(30 * SECOND);
    const since = script.now;
    script.sync = () => ({ since, lastSyncAt: script.now });
    script.pass(59 * SECOND);
    expect(raised(script)).toEqual([]);
    script.pass(SECOND);
    expect(raised(script)).toEqual(['PartialGang']);
  });

  test.for([
    ['deleted', (script) => script.deletePodGroup()],
    ['missing from a relist', (script) => script.podGroups.retain(new Set())],
    ['replaced', (script) => script.setStatus(running(), { uid: 'second', source: 'relist' })],
  ])('is cleared when its PodGroup is %s', ([, end]) => {
    const script = partialGang();
    script.pass(2 * MINUTE);
    end(script);
    script.pass(200);
    expect(script.records('finding-cleared')).toMatchObject([{ gang: { uid: 'first' } }]);
  });

  test('gives way to a warning when the PodGroup cannot be read', () => {
    const script = partialGang();
    script.pass(2 * MINUTE);
    script.setStatus({ phase: 7 });
    script.pass();
    expect(cleared(script)).toEqual(['PartialGang']);
    expect(script.records('unreadable').flatMap(eventsFor)).toMatchObject([{ reason: 'CannotJudge' }]);
  });

  test.for([
    [3, ['Unknown', 'Pending', 'Inqueue', 'Running'], ['Flapping']],
    [2, ['Unknown', 'Pending', 'Inqueue', 'Running'], []],
    [3, ['Completed', 'Pending', 'Inqueue', 'Running'], []],
  ])('after %i rounds of %j is %j, until the window has passed', ([rounds, phases, expected]) => {
    const script = runningGang({ dialect: 'volcano' });
    for (let round = 0; round < rounds; round++)
      for (const phase of phases) script.setStatus(running({ phase }));
    script.pass(14 * MINUTE);
    expect(raised(script)).toEqual(expected);
    expect(cleared(script)).toEqual([]);
    script.pass(MINUTE);
    expect(cleared(script)).toEqual(expected);
  });

  test('is Flapping, without a gap, for a gang that steps back every 6 minutes', () => {
    const script = runningGang({ settings: { grace: 5 * MINUTE } });
    for (let round = 0; round < 6; round++) {
      for (const status of ['Scheduling', running()]) script.setStatus(status);
      script.pass(6 * MINUTE);
    }
    expect(raised(script)).toEqual(['Flapping']);
    expect(cleared(script)).toEqual([]);
  });

  test('is raised for pods whose PodGroup does not exist, and cleared when it comes', () => {
    const script = scriptedObserver();
    script.setPod('a', POD.waiting, { node: null });
    script.pass(2 * MINUTE);
    expect(raised(script)).toEqual(['PodGroupMissing']);
    script.setStatus('Pending');
    script.pass(200);
    expect(cleared(script)).toEqual(['PodGroupMissing']);
  });

  test.for([
    ['10 minutes', 10 * MINUTE, 200, true],
    ['20 seconds', 20 * SECOND, 40 * SECOND, false],
  ])('that began %s before the observer takes its age from the objects', ([, age, wait, isStanding]) => {
    const script = scriptedObserver({ now: age });
    const created = { source: 'first-list', metadata: { creationTimestamp: '1970-01-01T00:00:00Z' } };
    script.setStatus(running(), created);
    script.pass(wait - 200);
    expect(raised(script)).toEqual([]);
    script.pass(200);
    expect(script.records('finding').flatMap(eventsFor)).toMatchObject([
      { reason: 'RunningWithoutMembers', hasStableName: true, onlyIfAbsent: isStanding },
    ]);
    expect(script.logged('finding')).toHaveLength(isStanding ? 0 : 1);
  });
});

describe('a member', () => {
  test('that has gone is remembered for ten minutes, and then its gang is too', () => {
    const script = scriptedObserver();
    script.deletePod('a', PREEMPTED);
    script.pass(9 * MINUTE);
    expect(deletedPods(script)).toMatchObject([{ termination: 'Preempted' }]);
    script.pass(2 * MINUTE);
    expect(script.gangs.states.size).toBe(0);
  });

  test('that has gone is forgotten after 20,000 others, and one that says why last', () => {
    const script = scriptedObserver();
    for (let gang = 0; gang < 2000; gang++) {
      for (let index = 0; index < 11; index++) {
        script.deletePod(`pod-${gang}-${index}`, index === 0 ? POD.cutOff() : POD.running, {
          gang: `gang-${gang}`,
        });
      }
    }
    script.pass(200);
    const kept = script.cache.keys.flatMap((key) => script.cache.gang(key).members);
    expect(kept).toHaveLength(20_000);
    expect(kept.filter(({ termination }) => termination === 'NodeLost')).toHaveLength(2000);
  });

  test('that had succeeded keeps its success when it is drained', () => {
    const script = scriptedObserver();
    script.setPod('a', POD.succeeded);
    script.deletePod('a', { ...POD.succeeded, ...disrupted('EvictionByEvictionAPI') });
    script.pass();
    expect(deletedPods(script)).toMatchObject([{ state: 'succeeded', termination: undefined }]);
  });

  test('that failed long ago explains nothing when it is cleaned up', () => {
    const script = scriptedObserver();
    script.setStatus('Scheduling');
    script.setPod('a', POD.exited(1));
    script.pass(11 * MINUTE);
    script.deletePod('a', POD.exited(1));
    script.setStatus('Pending');
    script.pass(5 * SECOND);
    expect(lastTransition(script).cause.reason).toBe('Unexplained');
  });

  test('moves when it is relabelled, and is gone when a relist lacks it', () => {
    const script = runningGang();
    script.setPod('a', POD.running, { gang: 'other' });
    script.pods.retain(new Set(['a']));
    script.pass();
    expect(script.members('other')).toMatchObject([{ name: 'a', state: 'running' }]);
    expect(script.members()).toMatchObject([
      { name: 'a', state: 'leaving' },
      { name: 'b', state: 'leaving', termination: 'Unexplained' },
    ]);
  });
});

test('ticks visit only the gang that changed, once for any number of pod events', () => {
  const script = scriptedObserver();
  for (let index = 0; index < 100; index++) {
    script.setStatus('Pending', { name: `gang-${index}`, source: 'first-list' });
  }
  script.pass();
  script.visits = 0;
  for (let index = 0; index < 50; index++) script.setPod(`p${index}`, POD.waiting, { gang: 'gang-7' });
  script.pass(MINUTE);
  expect(script.visits).toBe(1);
});

test('a change of a Node costs only the gangs on it, and a heartbeat none', () => {
  const script = scriptedObserver();
  for (let index = 0; index < 100; index++) {
    script.setNode({ name: `node-${index}` });
    script.setPod(`p${index}`, POD.running, { gang: `gang-${index}`, node: `node-${index}` });
  }
  script.pass();
  script.visits = 0;
  script.setNode({ name: 'node-6' });
  script.setNode({ name: 'node-7', ready: 'Unknown' });
  script.pass();
  expect(script.visits).toBe(1);
  expect(script.members('gang-7')).toMatchObject([{ termination: 'NodeLost' }]);

  script.cache.nodes.trust(false);
  script.pass();
  expect(script.members('gang-7')).toMatchObject([{ state: 'running' }]);
});

test('the tracker leaves the state that it is given unchanged', () => {
  const script = runningGang();
  script.deletePod('a', PREEMPTED);
  script.setStatus(STEPPED_BACK);
  script.pass(200);
  const [state] = script.gangs.states.values();
  const copy = structuredClone(state);
  script.setStatus(running());
  script.setPod('c', POD.running);
  script.pass(MINUTE);
  expect(script.records('recovery')).toHaveLength(1);
  expect(state).toEqual(copy);
});

test('a large gang whose pods are replaced one by one is looked at a few times in a tick, and not for each', () => {
  const script = scriptedObserver();
  script.setStatus(running(), { minMember: 5000 });
  for (let index = 0; index < 5000; index++) script.setPod(`old-${index}`, POD.running);
  script.pass();
  script.visits = 0;
  for (let index = 0; index < 5000; index++) {
    script.deletePod(`old-${index}`, PREEMPTED);
    script.setPod(`new-${index}`, POD.running);
  }
  script.pass(200);
  expect(script.visits).toBeLessThan(5);
});

test('a gang that starts and fails inside a gap in the watch has its failure reported', () => {
  const script = scriptedObserver({ now: 10 * MINUTE });
  const listed = { source: 'relist', notBefore: 9 * MINUTE };
  script.setPod('a', POD.exited(1), listed);
  script.pods.retain(new Set(['a']));
  script.setStatus(
    { phase: 'Failed', failed: 1 },
    { ...listed, metadata: { creationTimestamp: '1970-01-01T00:09:30Z' } },
  );
  script.pass(MINUTE);
  expect(script.records('transition')).toMatchObject([
    { to: 'Failed', isWarning: true, cause: { reason: 'NonZeroExit' } },
  ]);
});
