import { readFileSync } from 'node:fs';
import { afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { connect } from '../../src/kube/cluster.ts';
import { createEventRecorder } from '../../src/kube/events.ts';
import { CONFIG_MAPS, EVENTS, PODS, pathOf } from '../../src/kube/paths.ts';
import { Reflector } from '../../src/kube/reflector.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { register, startGuard, startObserver } from '../support/guard.ts';
import { CRD_PATH, createNamespace, fixtureCrd, groupsPath, installPodGroups } from '../support/podgroups.ts';
import { createPods, eventsOf, POD } from '../support/pods.ts';
import { until } from '../support/processes.ts';
import { startRelay } from '../support/relay.ts';
import { event } from '../support/scenes.ts';
import { podGroup, review, running, STEP_BACK } from '../support/writes.ts';

let plane, createGroup, relay, observer;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane, ['coscheduling', 'volcano'].map(fixtureCrd));
});
afterEach(() => observer?.process.stop());

async function observing(namespace) {
  await createNamespace(plane, namespace);
  relay = await startRelay(plane);
  observer = await startObserver(relay.kubeconfig(), '-n', namespace);
  await observer.ready();
}

async function gang(namespace) {
  const group = await createGroup({ namespace, status: 'Scheduling' });
  await createPods(plane, group, POD.running, POD.running);
  await group.set(running());
  return group;
}

const podsAreFresh = () => observer.metric('watch_fresh', { resource: 'pods' });
const refuseWith = (code, headers) => (_request, response) =>
  response.writeHead(code, headers).end('not now');
const findingEvents = async (group) =>
  (await eventsOf(plane, group)).filter(({ reason }) => /RunningWithout|PartialGang/.test(reason));

test('a CRD may be installed and removed later', async () => {
  await observing('late');
  const groups = () => observer.metric('podgroups', { dialect: 'koordinator' });
  const crd = await plane.must('POST', CRD_PATH, parse(readFileSync(fixtureCrd('koordinator'), 'utf8')));
  await until('the CRD', () =>
    plane.must(
      'POST',
      groupsPath('koordinator', 'late'),
      podGroup({ dialect: 'koordinator', namespace: 'late' }),
    ),
  );
  await expect.poll(groups).toBe(1);

  await plane.must('DELETE', `${CRD_PATH}/${crd.metadata.name}`);
  const saysNotInstalled = ({ msg, resource }) => msg === 'not installed' && resource === crd.metadata.name;
  await expect.poll(() => observer.logs().filter(saysNotInstalled)).toHaveLength(2);
  expect([await groups(), (await observer.get('/readyz')).status]).toEqual([undefined, 200]);
});

test('a silent stall of the pod watch gives no false finding, shows as stale, and heals', async () => {
  await observing('stall');
  const isPods = /\/pods\?watch/;
  relay.intercept = ({ url }) => isPods.test(url);
  relay.stall(isPods);
  const group = await gang('stall');

  await expect.poll(podsAreFresh).toBe(0);
  expect([await observer.metric('podgroups'), await observer.metric('findings')]).toEqual([
    undefined,
    undefined,
  ]);
  expect((await observer.get('/readyz')).text).toContain('the watch was silent');
  relay.intercept = undefined;
  await observer.ready();
  await expect.poll(() => observer.metric('transitions_total', { to: 'Running' })).toBe(1);
  expect([await observer.metric('podgroups'), await findingEvents(group)]).toEqual([1, []]);
});

test('a quiet watch of a few Events moves on, though Events get no bookmarks', async () => {
  relay = await startRelay(plane);
  const cluster = await connect({ kubeconfig: relay.kubeconfig(), asGroup: [], requestTimeout: 20_000 });
  const store = { put() {}, remove() {}, retain() {} };
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  void new Reflector(cluster, {
    resource: EVENTS,
    fieldSelector: 'reason=Rare',
    store,
    clock: Date.now,
    renewMs: 1000,
  }).run(stop.signal);
  await until('the first watch', () => relay.requests.some((url) => url.includes('watch=')));

  const { metadata } = await plane.must('POST', '/api/v1/namespaces/ml/events', event({ reason: 'Common' }));
  const startOfLastWatch = () =>
    Number(/resourceVersion=(\d+)/.exec(relay.requests.findLast((url) => url.includes('watch=')))[1]);
  await expect.poll(startOfLastWatch).toBeGreaterThanOrEqual(Number(metadata.resourceVersion));
});

test('a 429 is waited out for as long as it asks', async () => {
  await observing('busy');
  const asked = [];
  relay.intercept = (request, response) => {
    if (!request.url.includes('/pods?')) return false;
    return asked.push(Date.now()) === 1 && refuseWith(429, { 'retry-after': '2' })(request, response);
  };
  await expect.poll(podsAreFresh).toBe(0);
  await expect.poll(podsAreFresh).toBe(1);
  expect(asked[1] - asked[0]).toBeGreaterThan(1900);
});

test.for([
  ['gone', JSON.stringify({ type: 'ERROR', object: { code: 410, message: 'too old' } })],
  ['garbled', '<html>'],
])(
  'a watch that is %s and stays open is dropped, and the next one is followed',
  async ([namespace, line]) => {
    await observing(namespace);
    const dropped = new Promise((resolve) => {
      relay.intercept = ({ url }, response) => {
        if (!/podgroups\?watch/.test(url)) return false;
        response.on('close', resolve).write(`${line}\n`);
        return true;
      };
    });
    await dropped;
    relay.intercept = undefined;
    await createGroup({ namespace });
    await expect.poll(() => observer.metric('podgroups')).toBe(1);
  },
);

test('after a restart and a 410 it relists, and a jump is no illegal transition', async () => {
  await observing('restart');
  const group = await createGroup({ namespace: 'restart', status: 'Pending' });
  await expect.poll(() => observer.metric('transitions_total')).toBe(1);

  relay.intercept = refuseWith(503);
  relay.cut();
  await createPods(plane, group, POD.running, POD.running);
  await group.set({ phase: 'Scheduling' });
  await group.set(running());
  await plane.apiServer.stop();
  relay.intercept = undefined;
  await plane.startApiServer();

  await expect
    .poll(() => observer.metric('transitions_total', { from: 'Pending', to: 'Running' }), { timeout: 40_000 })
    .toBe(1);
  expect([await observer.metric('illegal_transitions_total'), await findingEvents(group)]).toEqual([0, []]);
  await group.set({ phase: 'Scheduling' });
  await expect.poll(() => observer.metric('transitions_total', { to: 'Scheduling' })).toBe(1);
});

test('while the API server is frozen verdicts go on, and the observer is stale and then recovers', async () => {
  await createNamespace(plane, 'frozen');
  const group = await gang('frozen');
  const guard = await startGuard({ args: ['--kubeconfig', plane.kubeconfig()] });
  await register(plane, guard);
  observer = await startObserver(plane.kubeconfig(), '-n', 'frozen');
  await observer.ready();

  plane.apiServer.child.kill('SIGSTOP');
  try {
    await expect.poll(() => observer.metric('watch_fresh', { resource: 'pods' })).toBe(0);
    const answer = await guard.post(
      '/validate',
      review({ ...STEP_BACK, namespace: 'frozen', name: group.name, metadata: { uid: group.uid } }),
    );
    expect(answer.json.response.allowed).toBe(false);
    expect([(await guard.get('/readyz')).status, (await observer.get('/healthz')).status]).toEqual([
      200, 200,
    ]);
  } finally {
    plane.apiServer.child.kill('SIGCONT');
  }
  await observer.ready();
  await expect.poll(() => eventsOf(plane, group)).toMatchObject([{ reason: 'TransitionDenied' }]);
  expect([await observer.metric('podgroups'), await observer.metric('findings')]).toEqual([1, undefined]);
});

test('a long list is read in pages, and nothing is reported before its end', async () => {
  await createNamespace(plane, 'many');
  const group = await createGroup({ namespace: 'many', minMember: 520, status: running({ running: 520 }) });
  for (let batch = 0; batch < 26; batch++) await createPods(plane, group, ...Array.from({ length: 20 }));
  relay = await startRelay(plane);
  let isHeld = true;
  relay.intercept = ({ url }) =>
    url.includes('continue=') && until('the release', () => !isHeld).then(() => false);
  observer = await startObserver(relay.kubeconfig(), '-n', 'many');

  await expect.poll(() => relay.requests.filter((line) => line.includes('continue='))).toHaveLength(1);
  expect([(await observer.get('/readyz')).status, await observer.metric('podgroups')]).toEqual([
    503,
    undefined,
  ]);
  isHeld = false;
  await expect.poll(() => observer.metric('podgroups')).toBe(1);
});

test('SIGTERM ends the observer while the API server answers nothing', async () => {
  await observing('sigterm');
  relay.intercept = ({ method }) => method === 'POST';
  await createGroup({ namespace: 'sigterm', status: 'Pending' });
  await until('an Event in flight', () => relay.requests.some((line) => line.startsWith('POST')));
  relay.intercept = () => true;
  relay.stall(/watch/);
  observer.process.child.kill('SIGTERM');
  await expect.poll(() => observer.process.child.exitCode, { timeout: 10_000 }).toBe(0);
  expect(observer.logs()).toContainEqual(
    expect.objectContaining({ msg: 'shutting down', signal: 'SIGTERM' }),
  );
  expect(observer.process.stderr).toBe('');
});

test.for(['first-list', 'watch'])(
  'a bug in the store during a %s is thrown as it is',
  async (failingSource) => {
    await createNamespace(plane, failingSource);
    const group = { namespace: failingSource, name: 'train' };
    await createPods(plane, group, undefined);
    const bug = new TypeError('a bug');
    const store = {
      put(_object, source) {
        if (source === failingSource) throw bug;
      },
      retain: () => void createPods(plane, group, undefined),
    };
    const cluster = await connect({ kubeconfig: plane.kubeconfig(), asGroup: [], requestTimeout: 0 });
    const options = { resource: PODS, namespace: failingSource, store, clock: Date.now, renewMs: 20_000 };
    await expect(new Reflector(cluster, options).run(AbortSignal.timeout(20_000))).rejects.toBe(bug);
  },
);

test('a missing permission is named, and a CRD that is not there needs none', async () => {
  observer = await startObserver(plane.kubeconfig('nobody'));
  await expect
    .poll(async () => (await observer.get('/readyz')).text)
    .toContain('User "nobody" cannot list resource "pods"');
  const resource = 'podgroups.scheduling.sigs.k8s.io';
  await expect.poll(() => observer.metric('watch_fresh', { resource })).toBe(1);
  expect(await podsAreFresh()).toBe(0);
  await expect.poll(() => observer.logs().filter(({ level }) => level === 'error')).toHaveLength(3);
});

/** A client behind a new relay, and a signal that aborts when the test ends. */
async function clientIn(namespace, as) {
  await createNamespace(plane, namespace);
  relay = await startRelay(plane);
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const cluster = await connect({ kubeconfig: relay.kubeconfig(as), asGroup: [], requestTimeout: 20_000 });
  return { cluster, signal: stop.signal };
}

describe('a reflector', () => {
  /** Follows the ConfigMaps of a namespace, and notes each state and each call to its store. */
  async function reflecting(namespace, { as, intercept, ...options } = {}) {
    const { cluster, signal } = await clientIn(namespace, as);
    relay.intercept = intercept;
    const states = [];
    const calls = [];
    const reflector = new Reflector(cluster, {
      resource: CONFIG_MAPS,
      namespace,
      clock: () => performance.now(),
      renewMs: 1000,
      onStatus: ({ state, failure }) => states.push(failure ? `${state} ${failure.error.code}` : state),
      store: {
        put: ({ metadata }, source) => calls.push(`${source} ${metadata.name}`),
        remove: ({ metadata }) => calls.push(`remove ${metadata.name}`),
        retain: (uids) => calls.push(`retain ${uids.size}`),
      },
      ...options,
    });
    void reflector.run(signal);
    return { states, calls };
  }
  const create = (namespace, metadata) =>
    plane.must('POST', pathOf(CONFIG_MAPS, { namespace }), { metadata });
  const answering = (response, body) => response.end(JSON.stringify(body));

  test('backs off and stays stale while each watch fails after a good list', async () => {
    const watchedAt = [];
    const { states } = await reflecting('failing', {
      intercept: ({ url }, response) =>
        url.includes('watch=') &&
        watchedAt.push(performance.now()) < 5 &&
        answering(response, { type: 'ERROR', object: { code: 410, message: 'too old' } }),
    });
    await expect.poll(() => states).toEqual(['fresh', 'stale', 'fresh', 'stale 410', 'fresh']);
    expect(watchedAt[4] - watchedAt[3]).toBeGreaterThan(950);
  });

  test('is stale while each watch ends at once', async () => {
    const { states } = await reflecting('hasty', {
      intercept: ({ url }, response) => url.includes('watch=') && response.end(),
    });
    await expect.poll(() => states).toEqual(['fresh', 'stale unreachable']);
  });

  test('relists when it is ahead of the API server, as after a restore of etcd', async () => {
    const ahead = {
      metadata: { resourceVersion: '999999999' },
      items: [{ metadata: { name: 'lost', uid: '1' } }],
    };
    const { states, calls } = await reflecting('restored', {
      intercept: (_request, response) => relay.requests.length === 1 && answering(response, ahead),
    });
    await expect.poll(() => states).toEqual(['fresh', 'stale version-went-back', 'fresh']);
    expect(calls).toEqual(['first-list lost', 'retain 1', 'retain 0']);
  });

  test('after an outage it fetches what it missed, and relists before it is fresh', async () => {
    const { states, calls } = await reflecting('outage', {
      intercept: (request, response) =>
        [2, 3].includes(relay.requests.length) &&
        create('outage', { name: `at-${relay.requests.length}` }).then(() =>
          refuseWith(503)(request, response),
        ),
    });
    await expect.poll(() => states).toEqual(['fresh', 'stale 503', 'fresh']);
    expect(calls).toEqual(['retain 0', 'watch at-2', 'watch at-3', 'relist at-2', 'relist at-3', 'retain 2']);
  });

  test('an optional resource that is forbidden is a state, and no failure', async () => {
    const { states } = await reflecting('optional', { as: 'nobody', isOptional: true });
    await expect.poll(() => states).toEqual(['forbidden']);
  });

  test('selects by label', async () => {
    const { states, calls } = await reflecting('labels', { labelSelector: 'app=a' });
    await expect.poll(() => states).toEqual(['fresh']);
    await create('labels', { name: 'other' });
    await create('labels', { name: 'chosen', labels: { app: 'a' } });
    await expect.poll(() => calls).toEqual(['retain 0', 'watch chosen']);
  });
});

describe('the Event recorder', () => {
  async function recording(namespace) {
    const { cluster, signal } = await clientIn(namespace);
    const counts = { written: 0, failed: 0, dropped: 0 };
    const metrics = { counter: () => ({ inc: ({ result }, by = 1) => (counts[result] += by) }) };
    const logged = [];
    const log = { warn: (fields) => logged.push(fields), error: (fields) => logged.push(fields) };
    return {
      counts,
      logged,
      newRecorder: () => createEventRecorder(cluster, 'test', metrics, log, signal),
      event: (name, type, more) => ({
        involvedObject: { apiVersion: 'v1', kind: 'Pod', namespace, name, uid: name },
        type,
        reason: 'Test',
        message: 'first',
        ...more,
      }),
      stored: async () => (await plane.must('GET', `/api/v1/namespaces/${namespace}/events`)).items,
    };
  }

  test('writes Warnings before earlier Normal Events, and drains the rest', async () => {
    const { newRecorder, event, stored, counts, logged } = await recording('burst');
    const record = newRecorder();
    for (let index = 0; index < 100; index++) record(event(`normal-${index}`, 'Normal'));
    for (let index = 0; index < 20; index++) record(event(`warning-${index}`, 'Warning'));
    await expect.poll(async () => (await stored()).filter(({ type }) => type === 'Warning')).toHaveLength(20);
    expect(counts.written).toBeLessThan(100);
    await record.drain(20_000);
    expect([(await stored()).length, counts.dropped, logged]).toEqual([120, 0, []]);
  });

  test('counts and logs what it cannot drain in time', async () => {
    const { newRecorder, event, counts, logged } = await recording('undrained');
    relay.intercept = () => true;
    const record = newRecorder();
    for (let index = 0; index < 30; index++) record(event(`pod-${index}`, index < 20 ? 'Warning' : 'Normal'));
    await record.drain(100);
    expect([counts.dropped, logged]).toMatchObject([30, [{ warnings: 20, normal: 10 }]]);
  });

  test('a later process adds to an Event with a stable name, or leaves it alone', async () => {
    const { newRecorder, event, stored } = await recording('stable');
    async function storedAfter(more) {
      const record = newRecorder();
      record(event('train', 'Warning', { subject: 'same', hasStableName: true, ...more }));
      await record.drain();
      return stored();
    }
    expect(await storedAfter({ onlyIfAbsent: true })).toMatchObject([{ count: 1, message: 'first' }]);
    expect(await storedAfter({ onlyIfAbsent: true, message: 'b' })).toMatchObject([
      { count: 1, message: 'first' },
    ]);
    expect(await storedAfter({ message: 'c', annotations: { a: 'b' } })).toMatchObject([
      { count: 2, message: 'c', metadata: { annotations: { a: 'b' } } },
    ]);
  });
});
