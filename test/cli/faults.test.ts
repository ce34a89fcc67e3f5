import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect as connectPlain, createServer } from 'node:net';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MIB } from '../../src/common/bytes.ts';
import { ACTIVE_CHARACTER, HOSTILE } from '../support/arbitraries.ts';
import { policyFile, startGuard, startObserver } from '../support/guard.ts';
import { saved, scratch } from '../support/paths.ts';
import { builtCli, freePort } from '../support/processes.ts';
import { review, running, STEP_BACK } from '../support/writes.ts';

const SOUND = JSON.stringify(review(STEP_BACK));
const head = (length) =>
  `POST /validate HTTP/1.1\r\nHost: guard\r\nContent-Type: application/json\r\nContent-Length: ${length}\r\n\r\n`;
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

/** A connection that has sent `text`. `closed` gives all that came back. */
async function opened({ host, port, ca }, text) {
  const socket = ca ? connect({ host, port, ca }) : connectPlain(port, host);
  await once(socket, ca ? 'secureConnect' : 'connect');
  let answer = '';
  socket.on('data', (piece) => (answer += piece)).on('error', () => {});
  const closed = new Promise((resolve) => socket.on('close', () => resolve(answer)));
  await new Promise((resolve) => socket.write(text, resolve));
  return { socket, closed };
}

describe('serve serves on', () => {
  let guard;
  beforeAll(async () => {
    guard = await startGuard({ args: ['--max-namespaces=20'] });
  });

  async function expectVerdicts() {
    expect((await guard.post('/validate', SOUND)).json.response.allowed).toBe(false);
  }
  afterEach(expectVerdicts);

  test.for([
    ['empty', '', 400, 'the body is empty'],
    ['cut short', SOUND.slice(0, -9), 400, 'the body is not JSON'],
    ['not JSON', Buffer.from([0x1b, 0x5b, 0xff, 0]), 400, 'the body is not JSON'],
    ['not an object', 'null', 400, 'not an AdmissionReview: expected an object, got nothing'],
    ['of v1beta1', SOUND.replace('/v1"', '/v1beta1"'), 400, 'apiVersion: expected admission.k8s.io/v1'],
    ['without a uid', review({ request: { uid: null } }), 400, 'request.uid: expected a string'],
    [
      'wrong in 400,000 places',
      review({ groups: Array(400_000).fill(1) }),
      400,
      'request.userInfo.groups: expected',
    ],
    ['deeply nested', nested(1_000_000), 400, 'nested deeper than 2500 levels'],
    ['of too many values', `[${'{},'.repeat(1_000_000)}{}]`, 413, 'more than 500000 JSON values'],
    ['past the limit', SOUND.padEnd(7 * MIB + 1), 413, 'larger than 7 MiB'],
    [
      'past the limit, in chunks',
      SOUND.padEnd(8 * MIB),
      413,
      'larger than 7 MiB',
      { 'transfer-encoding': 'chunked' },
    ],
    ['of another type', SOUND, 415, 'got "text/plain"', { 'content-type': 'text/plain' }],
  ])('after a body that is %s', async ([, body, code, cause, headers]) => {
    for (const webhook of ['validate', 'mutate']) {
      const invalid = () => guard.metric('admission_requests_total', { webhook, result: 'invalid' });
      const before = await invalid();
      const { status, json } = await guard.post(`/${webhook}`, body, { headers });
      expect([status, json.kind, json.response]).toEqual([code, 'Status', undefined]);
      expect(json.message).toContain(cause);
      expect(json.message).not.toMatch(/\n|node_modules/);
      expect(await invalid()).toBe(before + 1);
    }
  });

  test('after a PodGroup that cannot be read, which gets no verdict and no patch', async () => {
    const body = review({ from: running(), to: { phase: 7 } });
    expect((await guard.post('/validate', body)).json).toMatchObject({
      code: 400,
      message: 'request.object.status.phase: expected a string, got 7',
    });
    expect((await guard.post('/mutate', body)).json.response).toEqual({ uid: 'review-1', allowed: true });
  });

  test('after bodies just inside the limits, which are answered', async () => {
    const from = running({ odd: 'ODD' });
    const deep = (to) =>
      JSON.stringify(review({ dialect: 'koordinator', from, to })).replaceAll('"ODD"', nested(2490));
    for (const body of [SOUND.padEnd(7 * MIB), deep(from), deep(undefined)]) {
      for (const path of ['/validate', '/mutate']) expect((await guard.post(path, body)).status).toBe(200);
    }
  });

  test.for([
    ['GET', '/validate', 405],
    ['POST', '/', 404],
    ['POST', '/%E0%A4%A', 404],
  ])('after %s %s', async ([method, path, code]) => {
    expect((await guard.post(path, undefined, { method })).json).toMatchObject({ kind: 'Status', code });
  });

  test('while large bodies fill their budget, and gets it back when they are abandoned', async () => {
    const large = SOUND.padEnd(MIB);
    const stalled = [];
    for (let count = 0; count < 4; count++)
      stalled.push(await opened(guard, head(7 * MIB) + ' '.repeat(7 * MIB - 1)));
    await expect
      .poll(async () => (await guard.post('/validate', large)).json.message)
      .toContain('too many large');
    await expectVerdicts();

    for (const { socket } of stalled) socket.destroy();
    await expect.poll(async () => (await guard.post('/validate', SOUND.padEnd(7 * MIB))).status).toBe(200);
  });

  test('while connections are slow or silent, and closes them', async () => {
    const dripping = await opened(guard, head(1000));
    const drip = setInterval(() => dripping.socket.write(' '), 200);
    const slow = [
      dripping,
      await opened(guard, ''),
      await opened(guard, 'POST /validate HTTP/1.1\r\n'),
      await opened({ ...guard, ca: undefined }, ''),
      await opened({ ...guard, ca: undefined }, head(0)),
      await opened(guard, 'not HTTP\r\n\r\n'),
    ];
    await expectVerdicts();
    const answers = await Promise.all(slow.map(({ closed }) => closed)).finally(() => clearInterval(drip));
    expect(answers.map((answer) => /^HTTP\/1.1 (\d+)/.exec(answer)?.[1])).toEqual([
      '408',
      '408',
      '408',
      undefined,
      undefined,
      '400',
    ]);
  });

  test('after hostile names, phases and reasons, which stay text', async () => {
    const lines = guard.logs().length;
    const moves = HOSTILE.flatMap((text) => {
      const names = { name: text, namespace: text, by: text };
      return [
        { ...names, from: 'Running', to: text },
        { ...names, ...STEP_BACK, fieldManager: `reason=?${text}` },
        { ...names, from: 'Failed', to: { phase: 'Pending', reason: text, message: text } },
      ];
    });
    for (const move of moves) {
      const { status, auditAnnotations } = (await guard.post('/validate', review(move))).json.response;
      expect([status.message, ...Object.values(auditAnnotations)].join()).not.toMatch(
        /[\p{Cc}\p{Cf}\p{Cs}]/u,
      );
    }
    await expect.poll(() => guard.logs().length).toBeGreaterThanOrEqual(lines + moves.length);
    expect(guard.logs().flatMap(Object.values).join()).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}]/u);
    expect(guard.logs().map(({ username }) => username)).toEqual(
      expect.arrayContaining(['__proto__', 'a\\nb', '%s %o']),
    );
    const { text } = await guard.get('/metrics');
    expect(text).not.toMatch(ACTIVE_CHARACTER);
    expect(text).not.toMatch(/__proto__|evil|%s/);
  });

  test('after hostile names in the opt-in metric, which stay text', async () => {
    const naming = await startGuard({ args: ['--recent-rejections'] });
    for (const text of HOSTILE) {
      await naming.post('/validate', review({ ...STEP_BACK, name: text, namespace: text, by: text }));
      const lines = (await naming.get('/metrics')).text
        .split('\n')
        .filter((line) => line.startsWith('podgroup_guard_recent_'));
      expect(lines.at(-1)).toMatch(/^\w+\{(\w+="([^"\\]|\\["\\])*",?){4}\} 1$/);
      expect(lines.join()).not.toMatch(ACTIVE_CHARACTER);
    }
  });

  test('after a flood of new phases and namespaces, which makes no more series', async () => {
    async function seriesAfter(first) {
      for (let n = first; n < first + 200; n++) {
        await guard.post(
          '/validate',
          review({ namespace: `team-${n}`, by: `u${n}`, from: `A${n}`, to: `B${n}` }),
        );
      }
      return (await guard.samples()).filter(({ name }) => name.startsWith('podgroup_guard')).length;
    }
    expect(await seriesAfter(0)).toBe(await seriesAfter(200));
    expect(await guard.metric('rejected_transitions_total', { from: 'Other', to: 'Other' })).toBe(400);
  });
});

test('on SIGTERM serve turns unready, serves on for its delay, and finishes the call in flight', async () => {
  const guard = await startGuard({ args: ['--shutdown-delay=2s'] });
  const inFlight = await opened(guard, head(SOUND.length) + SOUND.slice(0, 10));
  const exited = guard.process.stop('SIGTERM');

  await expect.poll(async () => (await guard.get('/readyz')).text).toBe('shutting down\n');
  expect(await guard.post('/validate', SOUND)).toMatchObject({
    status: 200,
    headers: { connection: 'close' },
  });
  await expect.poll(() => guard.post('/validate', SOUND).catch(({ code }) => code)).toBe('ECONNREFUSED');

  inFlight.socket.write(SOUND.slice(10));
  expect(await inFlight.closed).toMatch(/^HTTP\/1.1 200 .*\[reason-required\]/s);
  expect(await exited).toBe(0);
});

test('SIGTERM ends serve at once while every loop runs and the API server does not answer', async () => {
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1');
  onTestFinished(() => silent.close());
  await once(silent, 'listening');
  const called = once(silent, 'connection');
  const { certDir, ca } = await startGuard();
  const guard = await startGuard({
    ca,
    policy: { mode: 'enforce' },
    args: [
      '--kubeconfig=/dev/null',
      `--server=https://127.0.0.1:${silent.address().port}`,
      '--request-timeout=0',
      '--webhook-configuration=guard',
      `--tls-cert-file=${join(certDir, 'tls.crt')}`,
      `--tls-key-file=${join(certDir, 'tls.key')}`,
      `--client-ca-file=${saved(ca)}`,
      '--jwt-issuer=a',
      '--jwt-audience=b',
      '--jwt-subject=c',
    ],
  });
  await called;
  expect(await guard.process.stop('SIGTERM')).toBe(0);
  expect(guard.logs().map(({ msg }) => msg)).toEqual(['serving', 'shutting down']);
  expect(guard.logs().at(-1).signal).toBe('SIGTERM');
});

describe('one line names the cause', () => {
  const serve = (...args) =>
    builtCli(['serve', '--port=0', '--metrics-port=0', `--cert-dir=${scratch()}`, ...args]);
  const failure = (line) => ({ code: 2, stdout: '', stderr: `error: ${line}\n` });

  test.for(['--port', '--metrics-port'])(
    'of a %s in use, and what had already started is stopped',
    async (flag) => {
      const taken = createServer().listen(0, '127.0.0.1');
      await once(taken, 'listening');
      const { port } = taken.address();
      expect(
        await serve(`${flag}=${port}`, `--policy=${policyFile({})}`).finally(() => taken.close()),
      ).toEqual(failure(`cannot listen on 127.0.0.1:${port}: address already in use`));
    },
  );

  test('of a cluster that observe cannot reach, for each watch, and it keeps trying', async () => {
    const server = `https://127.0.0.1:${await freePort()}`;
    const observer = await startObserver('/dev/null', `--server=${server}`);
    const cause = `cannot reach ${server}: connection refused`;
    const resources = () => observer.logs().map(({ resource }) => resource);
    await expect
      .poll(resources)
      .toEqual(expect.arrayContaining(['pods', 'nodes', 'podgroups.scheduling.volcano.sh']));
    for (const line of observer.logs().slice(1)) expect(line).toMatchObject({ level: 'error', cause });
    expect(await observer.get('/readyz')).toMatchObject({ status: 503, text: `pods: ${cause}\n` });
  });

  test('of a key that cannot be read or used', async () => {
    const { certDir } = await startGuard();
    const [cert, missing, directory, other] = ['tls.crt', 'none', 'keys', 'ca.key'].map((name) =>
      join(certDir, name),
    );
    const garbage = saved('not a key');
    mkdirSync(directory);
    for (const [key, line] of [
      [missing, `cannot read ${missing}: no such file or directory`],
      [directory, `cannot read ${directory}: illegal operation on a directory`],
      [garbage, `${garbage} holds no unencrypted PEM private key`],
      [other, `${other} is not the key of ${cert}`],
    ]) {
      expect(await serve(`--tls-cert-file=${cert}`, `--tls-key-file=${key}`)).toEqual(failure(line));
    }
  });
});
