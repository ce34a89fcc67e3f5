import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { beforeAll, describe, expect, test } from 'vitest';
import { DAY } from '../../src/common/duration.ts';
import { createCa, issueLeaf } from '../../src/tls/issue.ts';
import { CLOCK_AHEAD, certificateOf } from '../support/certificates.ts';
import { startGuard } from '../support/guard.ts';
import { saved } from '../support/paths.ts';
import { builtCli } from '../support/processes.ts';
import { review, STEP_BACK } from '../support/writes.ts';

const BODY = review(STEP_BACK);

describe('tokens', () => {
  const CLAIMS = { iss: 'issuer', aud: 'guard', sub: 'caller' };
  const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
  let guard, file, first, second;

  async function signer(kid) {
    const { privateKey, publicKey } = await generateKeyPair('ES256');
    const sign = (claims, header) =>
      new SignJWT({ ...CLAIMS, exp: inSeconds(600), ...claims })
        .setProtectedHeader({ alg: 'ES256', kid, ...header })
        .sign(privateKey);
    return { sign, keySet: JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), kid }] }) };
  }
  const answerTo = (token) =>
    guard.post('/validate', BODY, { headers: { authorization: `Bearer ${token}` } });
  const statusWith = async (token) => (await answerTo(token)).status;

  beforeAll(async () => {
    [first, second] = [await signer('1'), await signer('2')];
    file = saved(first.keySet);
    guard = await startGuard({
      args: [
        '--jwt-issuer=issuer',
        '--jwt-audience=guard',
        '--jwt-subject=caller',
        `--jwks-file=${file}`,
        '--log-level=debug',
      ],
    });
  });

  test.for([
    [401, '"iss" claim', () => first.sign({ iss: 'other' })],
    [401, '"aud" claim', () => first.sign({ aud: 'other' })],
    [403, 'subject "other"', () => first.sign({ sub: 'other' })],
    [401, '"exp" claim', () => first.sign({ exp: undefined })],
    [401, '"nbf" claim', () => first.sign({ nbf: inSeconds(300) })],
    [401, 'has expired', () => first.sign({ exp: inSeconds(-1) })],
    [401, 'key that is not known', () => second.sign()],
    [401, 'wrong signature', () => second.sign({}, { kid: '1' })],
    [401, 'algorithm', () => new UnsecuredJWT({ ...CLAIMS, exp: inSeconds(600) }).encode()],
    [
      401,
      'algorithm',
      () =>
        new SignJWT({ ...CLAIMS, exp: inSeconds(600) })
          .setProtectedHeader({ alg: 'HS256', kid: '1' })
          .sign(Buffer.from(first.keySet)),
    ],
    [401, 'not a JWT', () => 'a-secret-of-another-kind'],
  ])('%i for %s, and the token is not logged', async ([status, cause, make]) => {
    const token = await make();
    const answer = await answerTo(token);
    expect([answer.status, answer.json.message]).toEqual([status, expect.stringContaining(cause)]);
    await expect.poll(() => guard.logs().at(-1).msg).toContain(cause);
    expect(answer.text + guard.process.stdout + guard.process.stderr).not.toContain(token.slice(-20));
  });

  test('a cached token is refused once it has expired', async () => {
    const token = await first.sign({ exp: inSeconds(3) });
    expect(await statusWith(token)).toBe(200);
    await expect.poll(() => statusWith(token)).toBe(401);
  });

  test('a new key set takes over, and a broken one does not', async () => {
    const [old, fresh] = [await first.sign(), await second.sign()];
    expect(await statusWith(old)).toBe(200);
    writeFileSync(file, second.keySet);
    await expect.poll(() => Promise.all([old, fresh].map(statusWith))).toEqual([401, 200]);
    writeFileSync(file, '{');
    await expect.poll(() => guard.logs().at(-1).msg).toContain('not reloaded');
    expect(await statusWith(fresh)).toBe(200);
  });
});

test('a client certificate needs the CA and an allowed name, and the CA file is reloaded', async () => {
  const [ca, next] = [await createCa('callers', DAY), await createCa('next', DAY)];
  const file = saved(ca.cert);
  const guard = await startGuard({ args: ['--client-ca-file', file, '--client-name=apiserver'] });
  const statusAs = async (issuer, ...names) =>
    (
      await guard.post('/validate', BODY, {
        ...(await issueLeaf(issuer, { names, lifetimeMs: DAY, usage: 'clientAuth' })),
        agent: false,
      })
    ).status;

  expect([
    await statusAs(ca, 'apiserver'),
    await statusAs(ca, 'other', 'apiserver'),
    await statusAs(ca, 'other'),
    await statusAs(next, 'apiserver'),
  ]).toEqual([200, 200, 403, 401]);
  writeFileSync(file, next.cert);
  await expect
    .poll(() => Promise.all([ca, next].map((issuer) => statusAs(issuer, 'apiserver'))))
    .toEqual([401, 200]);
});

test('certificate files are reloaded, and a broken pair leaves the last good one serving', async () => {
  const [first, second] = [await createCa('first', DAY), await createCa('second', DAY)];
  const leafOf = (ca, days) => issueLeaf(ca, { names: ['127.0.0.1'], lifetimeMs: days * DAY });
  const [old, fresh] = [await leafOf(first, 1), await leafOf(second, 30)];
  const [cert, key] = [saved(old.cert), saved(old.key)];
  const guard = await startGuard({ args: ['--tls-cert-file', cert, '--tls-key-file', key], ca: first.cert });
  const statusUnder = async (ca) =>
    (await guard.post('/validate', BODY, { ca: ca.cert, agent: false })).status;

  writeFileSync(cert, fresh.cert);
  await expect.poll(() => guard.logs().at(-1).cause).toContain('is not the key of');
  expect(await statusUnder(first)).toBe(200);
  writeFileSync(key, fresh.key);
  await expect.poll(() => statusUnder(second)).toBe(200);
  expect(await guard.metric('certificate_expiry_timestamp_seconds')).toBeGreaterThan(
    (Date.now() + 29 * DAY) / 1000,
  );
});

test("an intermediate CA is enough for client certificates, and does not let in its sibling's", async () => {
  const root = await certificateOf('root', { isCa: true });
  const ours = await certificateOf('ours', { issuer: root, isCa: true });
  const sibling = await certificateOf('sibling', { issuer: root, isCa: true });
  const guard = await startGuard({ args: ['--client-ca-file', saved(ours.cert)] });
  async function statusUnder(issuer, { chain = '', until, usage } = {}) {
    const { cert, key } = usage
      ? await issueLeaf(issuer, { names: ['caller'], lifetimeMs: DAY, usage })
      : await certificateOf('caller', { issuer, until });
    return (await guard.post('/validate', BODY, { cert: cert + chain, key, agent: false })).status;
  }
  expect(await statusUnder(ours)).toBe(200);
  expect(await statusUnder(ours, { chain: ours.cert + root.cert })).toBe(200);
  expect(await statusUnder(sibling, { chain: sibling.cert + root.cert })).toBe(401);
  expect(await statusUnder(ours, { until: Date.now() - 2000 })).toBe(401);
  expect(await statusUnder(ours, { usage: 'serverAuth' })).toBe(401);
});

test('the gauge and /readyz describe the certificate that is served', async () => {
  const ca = await certificateOf('ca', { isCa: true });
  const startingAt = (from) => certificateOf('leaf', { issuer: ca, from });
  const inSeconds = (seconds) => Math.floor(Date.now() / 1000) + seconds;
  const [cert, key] = [saved(''), saved('')];
  const publish = (pair, chain = '') => {
    writeFileSync(cert, pair.cert + chain);
    writeFileSync(key, pair.key);
  };
  publish(await startingAt(inSeconds(3600) * 1000));
  const guard = await startGuard({ args: ['--tls-cert-file', cert, '--tls-key-file', key], ca: ca.cert });
  const servedStart = () => guard.metric('certificate_start_timestamp_seconds');
  expect((await guard.get('/readyz')).text).toContain('is not valid before');
  expect(await guard.metric('ready', { component: 'serve' })).toBe(0);

  const goodStart = inSeconds(-60);
  publish(await startingAt(goodStart * 1000));
  await guard.ready();
  publish(await startingAt(inSeconds(-30) * 1000), ca.cert.slice(0, 200));
  await expect.poll(() => guard.logs().at(-1).cause).toContain('damaged or cut short');
  expect([await servedStart(), await guard.metric('ready')]).toEqual([goodStart, 1]);

  const soon = inSeconds(4);
  publish(await startingAt(soon * 1000));
  await expect.poll(servedStart).toBe(soon);
  expect((await guard.post('/validate', BODY, { agent: false })).status).toBe(200);
});

test('a development certificate from a clock that ran ahead is replaced', async () => {
  const guard = await startGuard({ env: CLOCK_AHEAD });
  guard.process.child.kill('SIGUSR2');
  await expect.poll(() => guard.logs().at(-1).msg).toBe('certificate issued');
  const ca = readFileSync(join(guard.certDir, 'ca.crt'));
  expect((await guard.post('/validate', BODY, { ca })).status).toBe(200);
});

test.for([
  [['--off-switch=a/b'], '--off-switch needs a cluster'],
  [['--off-switch=b'], 'Expected NAMESPACE/NAME'],
  [['--jwt-issuer=a', '--jwt-audience=b'], 'give all of --jwt-issuer, --jwt-audience and --jwt-subject'],
  [['--jwt-issuer=a', '--jwt-audience=b', '--jwt-subject=c'], 'needs a cluster'],
  [['--client-name=a'], 'needs --client-ca-file'],
  [['--client-ca-file=/dev/null'], 'holds no PEM certificate'],
  [['--ca-secret=a/b'], 'needs --webhook-configuration and --dns-name'],
])('serve %j exits 2', async ([flags, cause]) => {
  expect(await builtCli(['serve', '--port=0', '--metrics-port=0', ...flags])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(cause),
  });
});
