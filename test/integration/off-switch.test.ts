import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.ts';
import { startGuard } from '../support/guard.ts';
import { installPodGroups } from '../support/podgroups.ts';
import { startRelay } from '../support/relay.ts';
import { review, STEP_BACK } from '../support/writes.ts';

const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';

let plane;
beforeAll(async () => {
  plane = await startControlPlane();
});

async function startReplica(name, { kubeconfig = plane.kubeconfig(), policy } = {}) {
  const guard = await startGuard({
    policy,
    args: [`--off-switch=default/${name}`, `--kubeconfig=${kubeconfig}`],
  });
  const action = async (path = '/validate', move = {}) =>
    (await guard.post(path, review({ ...STEP_BACK, ...move }))).json.response.auditAnnotations.action;
  const state = async () => ({
    action: await action(),
    on: await guard.metric('off_switch_on'),
    error: await guard.metric('off_switch_error'),
  });
  onTestFinished(() => guard.process.stop());
  return { ...guard, action, state };
}

const turnOn = (name) => plane.mustKubectl(['create', 'configmap', name, '--from-literal=maxMode=warn']);

test('it makes the mode milder and never stricter, a bad value changes nothing, and deleting it ends it', async () => {
  const guard = await startReplica('life', { policy: { namespaces: [{ match: ['lab'], mode: 'audit' }] } });
  expect(await guard.state()).toEqual({ action: 'denied', on: 0, error: 0 });

  await turnOn('life');
  await expect.poll(guard.state).toEqual({ action: 'warned', on: 1, error: 0 });
  expect(await guard.action('/validate', { namespace: 'lab' })).toBe('audited');
  expect(await guard.action('/validate/enforce')).toBe('warned');
  expect(await guard.metric('policy_info', { hash: guard.logs()[0].policy, mode: 'warn' })).toBe(1);

  await plane.must('PATCH', `${CONFIG_MAPS}/life`, { data: { maxMode: 'off' } });
  await expect.poll(guard.state).toEqual({ action: 'warned', on: 1, error: 1 });
  await expect
    .poll(() => guard.logs().find(({ configMap, cause }) => configMap && cause)?.cause)
    .toContain('got "off"');

  await plane.must('DELETE', `${CONFIG_MAPS}/life`);
  await expect.poll(guard.state).toEqual({ action: 'denied', on: 0, error: 0 });
});

test('a new replica waits for its first read, keeps its state through an outage, and gets past a hung read', async () => {
  await turnOn('trouble');
  const relay = await startRelay(plane);
  relay.intercept = () => sleep(500);
  const guard = await startReplica('trouble', { kubeconfig: relay.kubeconfig() });
  expect(await guard.action()).toBe('warned');

  relay.intercept = (request) => request.socket.destroy();
  await expect.poll(guard.state).toEqual({ action: 'warned', on: 1, error: 1 });

  await plane.must('DELETE', `${CONFIG_MAPS}/trouble`);
  let hung;
  relay.intercept = (request) => {
    if (hung !== undefined || !request.url.includes('configmaps')) return false;
    hung = request.socket;
    return true;
  };
  await expect.poll(guard.state).toEqual({ action: 'denied', on: 0, error: 0 });
  expect(hung.destroyed).toBe(false);
});

test('a new replica that cannot read it denies nothing until it can, and says so', async () => {
  const relay = await startRelay(plane);
  relay.intercept = (request) => request.socket.destroy();
  const guard = await startReplica('unread', { kubeconfig: relay.kubeconfig() });
  expect(await guard.state()).toEqual({ action: 'warned', on: 1, error: 1 });
  expect([await guard.metric('ready'), guard.logs()[0].msg]).toEqual([
    1,
    expect.stringContaining('no write is denied'),
  ]);

  relay.intercept = () => false;
  await expect.poll(guard.state).toEqual({ action: 'denied', on: 0, error: 0 });
});

test('Events that are still queued at SIGTERM are written', async () => {
  const guard = await startReplica('events');
  const createPodGroup = await installPodGroups(plane);
  const reviews = [];
  for (let index = 0; index < 30; index++) {
    const { name, get } = await createPodGroup({ namespace: 'default' });
    reviews.push(review({ ...STEP_BACK, namespace: 'default', name, metadata: (await get()).metadata }));
  }
  for (const body of reviews) await guard.post('/validate', body);
  expect(await guard.process.stop('SIGTERM')).toBe(0);
  const { items } = await plane.must(
    'GET',
    '/api/v1/namespaces/default/events?fieldSelector=reason%3DTransitionDenied',
  );
  expect(items).toHaveLength(30);
});
