// The installed chart with real RBAC: who is a scheduler, and what a review can make the webhook say.
import { beforeAll, describe, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { installer, localValues, NAMESPACE, RELEASE } from '../support/helm.ts';
import { send } from '../support/http.ts';
import { startNode } from '../support/node.ts';
import { groupsPath, installPodGroups, letTenantsWrite } from '../support/podgroups.ts';
import { eventsOf } from '../support/pods.ts';
import { until } from '../support/processes.ts';
import { BREAK_GLASS, podGroup, review, running, STEP_BACK, TENANTS, WRITERS } from '../support/writes.ts';

const ADMIN_NAMESAKE = 'scheduler-admin@example.com';
const NARROWED = { schedulers: ['system:kube-scheduler'], rules: { 'scheduler-only': 'enforce' } };

let plane, node, install, createPodGroup;

beforeAll(async () => {
  plane = await startControlPlane();
  createPodGroup = await installPodGroups(plane);
  await letTenantsWrite(plane, 'ml', [WRITERS.user, ...Object.values(TENANTS)]);
  await plane.must('POST', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings', {
    metadata: { name: 'cluster-wide' },
    roleRef: { kind: 'ClusterRole', name: 'podgroup-writers' },
    subjects: [WRITERS.scheduler, WRITERS.serviceaccount, ADMIN_NAMESAKE].map((name) => ({
      kind: 'User',
      name,
    })),
  });
  node = startNode(plane, NAMESPACE);
  const base = await localValues();
  const webhook = { ...base.webhook, replicas: 1, shutdownDelaySeconds: 0 };
  install = installer(plane.kubeconfig(), { ...base, webhook, observer: { enabled: false } });
});

/** The rule that denied a write, or else the HTTP status and the rule that it was warned of. */
async function outcomeOf(username, method, path, body, userGroups = []) {
  const headers = {
    'impersonate-user': username,
    ...(userGroups.length > 0 && { 'impersonate-group': userGroups }),
  };
  const response = await plane.api(method, path, body, { headers });
  const ruleIn = (text = '') => /violates \[([a-z-]+)\]/.exec(text)?.[1];
  return ruleIn(response.text) ?? [response.status, ruleIn(response.headers.warning)].join(' ').trim();
}

const volcano = (status) => createPodGroup({ dialect: 'volcano', status });

async function move(username, from, status, query = '') {
  return outcomeOf(username, 'PATCH', (await volcano(from)).path + query, { status });
}
const enqueue = (username) => move(username, 'Pending', { phase: 'Inqueue' });
const stepBack = (username, query) => move(username, running(), { phase: 'Pending', running: 0 }, query);

function create(username, phase, userGroups) {
  const body = podGroup({ dialect: 'volcano', name: `new-${crypto.randomUUID()}`, status: phase });
  return outcomeOf(username, 'POST', groupsPath('volcano'), body, userGroups);
}

async function doctorOnWriters() {
  const { stdout } = await cli(['doctor', '-o', 'json', '--kubeconfig', plane.kubeconfig()]);
  return JSON.parse(stdout).filter(
    ({ check, message }) => check === 'writers' && message.startsWith('volcano'),
  );
}

describe('with default values', () => {
  let pod;
  beforeAll(async () => {
    await install();
    await node.sync();
    [pod] = node.podsOf('webhook');
    await until('a denial', async () => (await enqueue(WRITERS.user)) === 'self-admission');
  });

  test.for([WRITERS.user, WRITERS.serviceaccount, ADMIN_NAMESAKE, ...Object.values(TENANTS)])(
    '%s is no scheduler',
    async (username) => {
      expect(await enqueue(username)).toBe('self-admission');
      expect(await create(username, 'Inqueue')).toBe('self-admission');
      expect(await stepBack(username)).toBe('reason-required');
      expect(await create(username, 'Pending')).toBe('201');
    },
  );

  test('the real one is, by its rights', async () => {
    expect([await enqueue(WRITERS.scheduler), await stepBack(WRITERS.scheduler)]).toEqual(['200', '200']);
  });

  test('an exempt writer restores a running PodGroup', async () => {
    expect(await create(WRITERS.user, 'Running', [BREAK_GLASS])).toBe('201');
  });

  test("a queue jump is counted and logged, and check repeats the log's verdict", async () => {
    await enqueue(TENANTS.namesake);
    expect(
      await pod.metric('rejected_transitions_total', { rule: 'self-admission', to: 'Inqueue' }),
    ).toBeGreaterThan(0);
    expect(await pod.metric('violations_total', { writer: 'scheduler' })).toBe(0);
    const line = await until('the line', () =>
      pod.logs().findLast(({ username }) => username === TENANTS.namesake),
    );
    expect(line.caller).toMatch(/^127\./);
    const { stdout } = await cli(['check', '-o', 'json'], { input: JSON.stringify(line) });
    expect(JSON.parse(stdout)).toMatchObject({ allowed: false, rule: line.rule, writer: 'serviceaccount' });
  });

  test('a writer cannot add Regressed', async () => {
    const { path, get } = await volcano('Pending');
    const conditions = [{ type: 'Regressed', status: 'True', reason: 'NodeFault' }];
    expect(await outcomeOf(WRITERS.user, 'PATCH', path, { status: { conditions } })).toBe('200');
    expect((await get()).status.conditions).toEqual([]);
  });

  test('a review that no write stands behind makes no Event, and a real write does', async () => {
    const target = await volcano(running());
    const { metadata } = await target.get();
    const { data } = await plane.must('GET', `/api/v1/namespaces/${NAMESPACE}/secrets/${RELEASE}-ca`);
    const post = (move) =>
      send(`https://${pod.host}:${pod.port}/validate`, {
        method: 'POST',
        body: review({
          ...STEP_BACK,
          dialect: 'volcano',
          by: 'innocent',
          name: target.name,
          metadata,
          ...move,
        }),
        ca: atob(data['ca.crt']),
        servername: `${RELEASE}.${NAMESPACE}.svc`,
      });
    const unconfirmed = () => pod.metric('events_total', { result: 'unconfirmed' });
    const before = await unconfirmed();
    const invented = [
      { name: 'absent', metadata: { uid: 'made-up' } },
      { metadata: { uid: 'made-up' } },
      { fieldManager: 'reason=Drain' },
      { groups: [BREAK_GLASS] },
      {
        from: 'Completed',
        to: running(),
        groups: [BREAK_GLASS],
        metadata: { uid: metadata.uid, resourceVersion: '1' },
      },
    ];
    for (const move of invented) expect((await post(move)).status).toBe(200);
    await expect.poll(unconfirmed).toBe(before + invented.length);

    const body = { status: { phase: 'Pending' } };
    await outcomeOf(WRITERS.user, 'PATCH', target.path, body);
    await outcomeOf(WRITERS.user, 'PATCH', `${target.path}?fieldManager=reason%3DDrain`, body);
    const reasons = async () => (await eventsOf(plane, target)).map(({ reason }) => reason).sort();
    await expect.poll(reasons).toEqual(['StepBackAllowed', 'TransitionDenied']);
    expect(JSON.stringify(await plane.must('GET', '/api/v1/events'))).not.toContain('innocent');
  });

  test("doctor takes no tenant's account for a scheduler", async () => {
    expect(await doctorOnWriters()).toMatchObject([
      { status: 'ok', message: `volcano: schedulers matches ${WRITERS.scheduler}` },
      {
        status: 'ok',
        message: expect.stringContaining(`for want of cluster-wide rights: ${TENANTS.namesake}`),
      },
      { status: 'ok' },
    ]);
  });
});

describe('with the real scheduler left out of schedulers', () => {
  beforeAll(async () => {
    await install({ policy: NARROWED });
    await node.sync();
  });

  test('it still admits jobs, with a warning, and its namesake does not', async () => {
    const { path } = await volcano();
    const admit = (username) =>
      outcomeOf(username, 'PATCH', `${path}?dryRun=All`, { status: { phase: 'Inqueue' } });
    await expect.poll(() => admit(WRITERS.scheduler)).toBe('200 scheduler-only');
    expect(await admit(TENANTS.namesake)).toBe('scheduler-only');
  });

  test('doctor advises listing it, and not its namesake', async () => {
    const [{ status, message }] = await doctorOnWriters();
    expect([status, message.split('not even ')[1]]).toEqual(['failed', WRITERS.scheduler]);
  });
});

describe('while the webhook is down', () => {
  beforeAll(async () => {
    await install();
    await node.stopPods();
  });

  test.for([WRITERS.user, ...Object.values(TENANTS)])(
    '%s admits nothing and steps nothing back',
    async (username) => {
      const stated = '?fieldManager=reason%3DDrain';
      const outcomes = [
        await enqueue(username),
        await create(username, 'Inqueue'),
        await stepBack(username, stated),
      ];
      expect(outcomes).toEqual(['500', '500', '500']);
      expect(await create(username, 'Pending')).toBe('201');
    },
  );

  test.for([WRITERS.scheduler, WRITERS.serviceaccount])('%s goes on', async (username) => {
    expect([await enqueue(username), await stepBack(username)]).toEqual(['200', '200']);
  });

  test("so does spark-submit's update with no status", async () => {
    const { path, get } = await volcano('Inqueue');
    expect(await outcomeOf(TENANTS.account, 'PUT', path, { ...(await get()), status: undefined })).toBe(
      '200',
    );
  });
});
