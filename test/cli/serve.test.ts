import { mkdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { DAY } from '../../src/common/duration.ts';
import { timestamp } from '../../src/common/time.ts';
import { VERSION } from '../../src/common/version.ts';
import { RULE_IDS } from '../../src/model/vocabulary.ts';
import { issueLeaf } from '../../src/tls/issue.ts';
import { imageNodeOptions } from '../bench/node-options.ts';
import { CLOCK_AHEAD } from '../support/certificates.ts';
import { startGuard } from '../support/guard.ts';
import { saved, scratch } from '../support/paths.ts';
import { builtCli, output } from '../support/processes.ts';
import { BREAK_GLASS, review, STEP_BACK } from '../support/writes.ts';

const answerOf = async (guard, move) =>
  (await guard.post('/validate', review({ ...STEP_BACK, ...move }))).json.response;

describe('/validate', () => {
  let guard;
  beforeAll(async () => {
    const namespaces = ['warn', 'audit'].map((mode) => ({ match: [mode], mode }));
    guard = await startGuard({ policy: { namespaces } });
  });

  test('the metrics that alerts need exist at 0 before any call', async () => {
    const guard = await startGuard();
    const samples = await guard.samples();
    const values = (name) => samples.filter((sample) => sample.name === name).map(({ value }) => value);
    expect(values('podgroup_guard_violations_total')).toEqual(Array(3 * RULE_IDS.length * 3 * 4).fill(0));
    expect(values('process_resident_memory_bytes')[0]).toBeGreaterThan(0);
    expect(await guard.metric('build_info', { version: VERSION })).toBe(1);
    expect([(await guard.get('/healthz')).status, (await guard.get('/readyz')).status]).toEqual([200, 200]);
  });

  test('an ordinary allow is bare, and is not logged', async () => {
    // The log is written asynchronously, so two denials mark the start and the end.
    await answerOf(guard, { name: 'before' });
    expect((await guard.post('/validate', review({ from: 'Pending', to: 'Scheduling' }))).json).toEqual({
      apiVersion: 'admission.k8s.io/v1',
      kind: 'AdmissionReview',
      response: { uid: 'review-1', allowed: true },
    });
    await answerOf(guard, { name: 'next' });
    await expect
      .poll(() => guard.logs().slice(-2))
      .toMatchObject([{ group: 'ml/before' }, { group: 'ml/next' }]);
  });

  test('a denial is a 403 with audit annotations, a log line and a count', async () => {
    expect(await answerOf(guard, { namespace: 'prod' })).toMatchObject({
      allowed: false,
      status: { code: 403, reason: 'Forbidden', message: expect.stringContaining('[reason-required]') },
      auditAnnotations: {
        rule: 'reason-required',
        action: 'denied',
        transition: 'Running -> Pending',
        writer: 'user',
      },
    });
    const edge = { dialect: 'coscheduling', from: 'Running', to: 'Pending', rule: 'reason-required' };
    await expect
      .poll(() => guard.logs().at(-1))
      .toMatchObject({ ...edge, level: 'warn', writer: 'user', username: 'alice', group: 'prod/train' });
    expect(await guard.metric('rejected_transitions_total', { ...edge, resource_namespace: 'prod' })).toBe(1);
  });

  test.for([
    [
      'warned',
      { namespace: 'warn' },
      [expect.stringContaining('is allowed, but violates [reason-required]')],
    ],
    ['audited', { namespace: 'audit' }, undefined],
    ['exempted', { namespace: 'sos', groups: [BREAK_GLASS] }, undefined],
  ])('a write that is %s is allowed and recorded, and is no rejection', async ([action, move, warnings]) => {
    const answer = await answerOf(guard, move);
    expect([answer.allowed, answer.warnings, answer.auditAnnotations.action]).toEqual([
      true,
      warnings,
      action,
    ]);
    expect(await guard.metric('violations_total', { action })).toBe(1);
    expect(
      await guard.metric('rejected_transitions_total', { resource_namespace: move.namespace }),
    ).toBeUndefined();
    expect(
      await guard.metric('allowed_violations_total', { action, resource_namespace: move.namespace }),
    ).toBe(action === 'exempted' ? undefined : 1);
  });

  test('a step back with a stated reason is logged with its user, and one that a scheduler shows is not', async () => {
    await answerOf(guard, { name: 'start' });
    await answerOf(guard, { by: 'scheduler', to: 'Pending' });
    await answerOf(guard, { fieldManager: 'reason=Drain: rack 12' });
    await expect
      .poll(() => guard.logs().slice(-2))
      .toMatchObject([
        { group: 'ml/start' },
        {
          username: 'alice',
          reason: 'Drain',
          msg: 'PodGroup ml/train: Running -> Pending is allowed with the reason Drain: rack 12',
        },
      ]);
  });

  test('longest_denial_seconds is for writers that retry, and ends with a write that passes', async () => {
    const longest = (writer) => guard.metric('longest_denial_seconds', { writer });
    for (const by of ['user', 'scheduler', 'user', 'scheduler']) await answerOf(guard, { by, name: 'stuck' });
    expect(await longest('user')).toBeUndefined();
    expect(await longest('scheduler')).toBeGreaterThan(0);
    await answerOf(guard, { by: 'scheduler', name: 'stuck', to: 'Pending' });
    expect(await longest('scheduler')).toBeUndefined();
  });

  test('no metric names a user unless that is asked for', async () => {
    await answerOf(guard);
    expect((await guard.get('/metrics')).text).not.toContain('alice');
  });

  test('a stated reason goes to the audit log', async () => {
    const { auditAnnotations } = await answerOf(guard, { fieldManager: 'reason=Drain: rack 12' });
    expect(auditAnnotations).toMatchObject({ reason: 'Drain: rack 12', 'reason-source': 'field-manager' });
  });

  test.for([
    ['another resource', { resource: { group: 'scheduling.x-k8s.io', resource: 'elasticquotas' } }],
    ["KAI's PodGroup", { resource: { group: 'scheduling.run.ai', resource: 'podgroups' } }],
    ['DELETE', { operation: 'DELETE', object: null }],
    ['CONNECT', { operation: 'CONNECT' }],
  ])('%s passes untouched', async ([, request]) => {
    expect(await answerOf(guard, { request })).toEqual({ uid: 'review-1', allowed: true });
  });

  test('phases outside the dialect fold into None and Other', async () => {
    await answerOf(guard, { from: undefined, to: 'Paused' });
    expect(await guard.metric('rejected_transitions_total', { from: 'None', to: 'Other' })).toBe(1);
  });

  test("an idle connection outlives the API server's 90 s", async () => {
    expect((await guard.post('/validate', review(STEP_BACK))).headers['keep-alive']).toBe('timeout=120');
  });

  test('the curl line that it prints works', async () => {
    const line = guard.process.stderr.split('\n').find((text) => text.startsWith('curl'));
    expect(await output('sh', ['-c', line], { env: { NO_PROXY: '*' } })).toContain('[reason-required]');
  });
});

describe('the enforce routes', () => {
  const enforced = async (guard, path = '/validate/enforce') =>
    (await guard.post(path, review(STEP_BACK))).json.response;

  test('raise the mode for both webhooks, and count under the same label', async () => {
    const guard = await startGuard({
      policy: { mode: 'audit', dialects: { coscheduling: { extendedStatus: true } } },
      args: ['--recent-rejections'],
    });
    expect([(await answerOf(guard)).allowed, (await enforced(guard)).allowed]).toEqual([true, false]);
    expect(await guard.metric('admission_requests_total', { webhook: 'validate' })).toBe(2);
    expect(await guard.metric('recent_rejection_info', { podgroup: 'train', username: 'alice' })).toBe(1);
    await expect.poll(() => guard.logs().at(-1).write).toMatchObject({ hasEnforceLabel: true });

    // In audit mode the mutator changes nothing.
    const stated = review({ ...STEP_BACK, fieldManager: 'reason=Drain' });
    const patchFrom = async (path) => (await guard.post(path, stated)).json.response.patch;
    expect(await patchFrom('/mutate')).toBeUndefined();
    expect(atob(await patchFrom('/mutate/enforce'))).toContain('Drain');
  });

  test('stay under --max-mode', async () => {
    const guard = await startGuard({ policy: { mode: 'audit' }, args: ['--max-mode=warn'] });
    expect((await enforced(guard)).auditAnnotations.action).toBe('warned');
  });
});

describe('the policy file', () => {
  test('an exemption follows the clock with no reload, and the hash stays', async () => {
    const until = timestamp(Date.now() + DAY / 2);
    const guard = await startGuard({
      policy: { exempt: { users: [{ name: 'alice', until }] } },
      env: CLOCK_AHEAD,
    });
    // Its certificate is from tomorrow.
    const post = () => guard.post('/validate', review(STEP_BACK), { rejectUnauthorized: false });
    const action = async () => (await post()).json.response.auditAnnotations.action;
    expect(await action()).toBe('denied');
    guard.process.child.kill('SIGUSR2');
    await expect.poll(action).toBe('exempted');
    expect(await guard.metric('policy_info', { hash: guard.logs()[0].policy })).toBe(1);
  });

  test('its warnings are logged at the start and at a reload, and an exemption ends on time', async () => {
    const namespaces = [{ match: ['Prod_*'], mode: 'warn' }];
    const file = saved({ namespaces });
    const guard = await startGuard({ args: ['--policy', file] });
    const warnings = () => guard.logs().filter(({ warning }) => warning?.includes('Prod_*'));
    expect(warnings()).toHaveLength(1);
    const until = timestamp(Date.now() + 3000);
    writeFileSync(file, JSON.stringify({ namespaces, exempt: { users: [{ name: 'alice', until }] } }));
    await expect.poll(warnings).toHaveLength(2);
    await expect.poll(async () => (await answerOf(guard)).allowed).toBe(false);
    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(until));
  });

  test('a mistake at the start exits 2', async () => {
    const file = saved('\nmode: off');
    expect(await builtCli(['serve', '--policy', file])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`${file}:2: mode: expected`),
    });
  });

  test("it is reloaded through a ConfigMap's symlink swap, and a bad one leaves the last good", async () => {
    const mount = scratch();
    let version = 0;
    const publish = (text) => {
      mkdirSync(join(mount, `..${++version}`));
      writeFileSync(join(mount, `..${version}/policy.yaml`), text);
      symlinkSync(`..${version}`, join(mount, '..data_tmp'));
      renameSync(join(mount, '..data_tmp'), join(mount, '..data'));
      rmSync(join(mount, `..${version - 1}`), { recursive: true, force: true });
    };
    publish('mode: enforce');
    symlinkSync('..data/policy.yaml', join(mount, 'policy.yaml'));
    const guard = await startGuard({ args: ['--policy', join(mount, 'policy.yaml')] });
    const action = async () => (await answerOf(guard)).auditAnnotations.action;
    expect(await action()).toBe('denied');

    publish('mode: warn');
    await expect.poll(action).toBe('warned');

    publish('mode: audit\nrulez: {}');
    await expect.poll(() => guard.metric('policy_last_reload_successful')).toBe(0);
    await expect
      .poll(() => guard.logs().find(({ level }) => level === 'error')?.cause)
      .toContain('policy.yaml:2: rulez');
    expect(await action()).toBe('warned');

    publish('mode: audit');
    await expect.poll(action).toBe('audited');
    expect(await guard.metric('policy_last_reload_successful')).toBe(1);
    expect(await guard.metric('policy_reloads_total', { result: 'failure' })).toBe(1);
    expect(await guard.metric('policy_info', { mode: 'audit' })).toBe(1);
    expect(await guard.metric('policy_info')).toBe(1);
  });

  test('--max-mode works from the environment too', async () => {
    const guard = await startGuard({ env: { PODGROUP_GUARD_MAX_MODE: 'audit' } });
    expect(await answerOf(guard)).toMatchObject({ allowed: true, auditAnnotations: { action: 'audited' } });
  });
});

test('the development certificate is private, is reused, and is renewed under the same CA once expired', async () => {
  const certDir = scratch();
  const read = (name) => readFileSync(join(certDir, name), 'utf8');
  const serveOnce = async () => {
    const guard = await startGuard({ certDir });
    expect((await answerOf(guard)).allowed).toBe(false);
    expect(await guard.process.stop('SIGTERM')).toBe(0);
    return { ca: read('ca.crt'), leaf: read('tls.crt') };
  };
  const first = await serveOnce();
  expect(['ca.key', 'tls.key'].map((name) => statSync(join(certDir, name)).mode & 0o777)).toEqual([
    0o600, 0o600,
  ]);
  expect(await serveOnce()).toEqual(first);

  const expired = await issueLeaf(
    { cert: first.ca, key: read('ca.key') },
    { names: ['127.0.0.1'], lifetimeMs: -1000 },
  );
  writeFileSync(join(certDir, 'tls.crt'), expired.cert);
  writeFileSync(join(certDir, 'tls.key'), expired.key);
  expect((await serveOnce()).ca).toBe(first.ca);
});

test("Node accepts the image's NODE_OPTIONS", async () => {
  const env = { NODE_OPTIONS: imageNodeOptions() };
  expect(await builtCli(['--version'], { env })).toEqual({ code: 0, stdout: `${VERSION}\n`, stderr: '' });
});
