// The real kubectl and our client call a server that echoes who called, and must be seen alike.
import { gzipSync } from 'node:zlib';
import { UnsecuredJWT } from 'jose';
import 'reflect-metadata';
import { createPrivateKey, createPublicKey, webcrypto } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer as createPlainServer } from 'node:http';
import { createServer } from 'node:https';
import { dirname, join } from 'node:path';
import * as x509 from '@peculiar/x509';
import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { DAY } from '../../src/common/duration.ts';
import { connect } from '../../src/kube/cluster.ts';
import { createCa, issueLeaf } from '../../src/tls/issue.ts';
import { saved, scratch } from '../support/paths.ts';
import { builtCli, output, startCli, until } from '../support/processes.ts';
import { programsOf } from '../support/programs.ts';
import { listenOnLoopback, startHttpProxy, startSilentServer, startSocksProxy } from '../support/proxies.ts';

/** Only the tests' proxies know this name. */
const HIDDEN = 'api.cluster.test';
const EXEC_V1 = 'client.authentication.k8s.io/v1';

let kubectl, ca, sibling, serving, port, plainPort, calls, refuse;

async function intermediateOf(root, name) {
  const algorithm = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
  const { cert, key } = await createCa(name, DAY);
  const rootKey = createPrivateKey(root.key).export({ type: 'pkcs8', format: 'der' });
  const issued = await x509.X509CertificateGenerator.create({
    subject: `CN=${name}`,
    issuer: 'CN=root',
    notBefore: new Date(Date.now() - DAY),
    publicKey: createPublicKey(key).export({ type: 'spki', format: 'der' }),
    signingKey: await webcrypto.subtle.importKey('pkcs8', rootKey, algorithm, false, ['sign']),
    signingAlgorithm: algorithm,
    extensions: new x509.X509Certificate(cert).extensions,
  });
  return { cert: `${issued.toString('pem')}\n`, key };
}

function echo(request, response) {
  if (request.url === '/large' && request.headers['accept-encoding'] === 'gzip')
    return response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('{"isGzipped":true}'));
  const identity = Object.entries(request.headersDistinct).filter(([name]) =>
    /^(authoriz|imperson)/.test(name),
  );
  const caller = {
    ...Object.fromEntries(identity),
    certificate: request.socket.getPeerCertificate?.().subject?.CN,
  };
  calls.push(caller);
  const [status, headers] = refuse(caller) || [200];
  response.writeHead(status, headers).end(JSON.stringify(caller));
}

beforeAll(async () => {
  ({ kubectl } = await programsOf('control-plane'));
  const root = await createCa('root', DAY);
  ca = await intermediateOf(root, 'cluster');
  sibling = await intermediateOf(root, 'sibling');
  serving = await issueLeaf(ca, { names: [HIDDEN, '127.0.0.1'], lifetimeMs: DAY });
  port = await listenOnLoopback(
    createServer({ ...serving, requestCert: true, rejectUnauthorized: false }, echo),
  );
  plainPort = await listenOnLoopback(createPlainServer(echo));
});

beforeEach(() => {
  calls = [];
  refuse = () => undefined;
  for (const name of ['http_proxy', 'https_proxy', 'no_proxy']) {
    vi.stubEnv(name, '');
    vi.stubEnv(name.toUpperCase(), '');
  }
});
afterEach(() => vi.unstubAllEnvs());

function kubeconfigWith({ cluster, user = { token: 'stored' }, unused = {} } = {}) {
  const usual = { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': btoa(ca.cert) };
  return saved({
    'current-context': 'test',
    contexts: [...(unused.contexts ?? []), { name: 'test', context: { cluster: 'test', user: 'test' } }],
    clusters: [...(unused.clusters ?? []), { name: 'test', cluster: { ...usual, ...cluster } }],
    users: [...(unused.users ?? []), { name: 'test', user }],
  });
}

const open = (kubeconfig, flags) => connect({ kubeconfig, asGroup: [], requestTimeout: 20_000, ...flags });
const callerOn = (cluster) => cluster.call({ path: '/caller' }, z.unknown());

async function callerOfKubectl(kubeconfig, ...args) {
  const common = [`--kubeconfig=${kubeconfig}`, `--cache-dir=${scratch()}`];
  return JSON.parse(await output(kubectl, [...common, ...args, 'get', '--raw=/caller']));
}

/** Gives the caller that the server saw, which must be the same for kubectl. */
async function sameAsKubectl(kubeconfig, flags = {}, args = []) {
  const caller = await callerOn(await open(kubeconfig, flags));
  expect(caller).toEqual(await callerOfKubectl(kubeconfig, ...args));
  return caller;
}

describe('a login', () => {
  test('is not sent to a server with no TLS, though an impersonation is', async () => {
    const kubeconfig = kubeconfigWith({
      cluster: { server: `http://127.0.0.1:${plainPort}` },
      user: { token: 'secret', as: 'bob' },
    });
    expect(await sameAsKubectl(kubeconfig, { token: 'flag' }, ['--token=flag'])).toEqual({
      'impersonate-user': ['bob'],
    });
  });

  test('by OIDC uses a fresh token, and with any other makes no call and says what to run', async () => {
    const tokenFor = (seconds) =>
      `${new UnsecuredJWT({ exp: Math.floor(Date.now() / 1000) + seconds }).encode()}x`;
    const withToken = (token) =>
      kubeconfigWith({
        user: {
          'auth-provider': {
            name: 'oidc',
            config: { 'id-token': token, 'client-id': 'me', 'idp-issuer-url': 'https://127.0.0.1:1' },
          },
        },
      });
    for (const token of [tokenFor(-1), undefined, 'no-jwt'])
      await expect(callerOn(await open(withToken(token)))).rejects.toThrow('Run "kubectl auth whoami"');
    expect(calls).toEqual([]);
    const fresh = tokenFor(600);
    expect(await sameAsKubectl(withToken(fresh))).toEqual({ authorization: [`Bearer ${fresh}`] });
  });

  test.for([
    [{ credentialPluginPolicy: 'DenyAll' }, 'is not allowed by the credentialPluginPolicy'],
    [
      { credentialPluginPolicy: 'Allowlist', credentialPluginAllowlist: [{ command: '/elsewhere/sh' }] },
      'is not allowed',
    ],
    [{ credentialPluginPolicy: 'Denyall' }, 'cannot be read'],
    [{ credentialPluginPolicy: 'Allowlist', credentialPluginAllowlist: [{ name: 'sh' }] }, 'exit code 7'],
    [{ aliases: [] }, 'exit code 7'],
  ])('by a plugin follows the kuberc %j', async ([preference, problem]) => {
    vi.stubEnv('KUBERC', saved(preference));
    const exec = { apiVersion: EXEC_V1, command: 'sh', args: ['-c', 'exit 7'], interactiveMode: 'Never' };
    await expect(callerOn(await open(kubeconfigWith({ user: { exec } })))).rejects.toThrow(problem);
  });
});

describe('the kubeconfig', () => {
  test.for([false, true])('disable-compression: %s is followed', async (isDisabled) => {
    const cluster = await open(kubeconfigWith({ cluster: { 'disable-compression': isDisabled } }));
    expect((await cluster.call({ path: '/large' }, z.unknown())).isGzipped ?? false).toBe(!isDisabled);
  });

  test('an intermediate CA is trusted, and vouches for nothing that its sibling signed', async () => {
    expect(await sameAsKubectl(kubeconfigWith())).toEqual({ authorization: ['Bearer stored'] });
    const other = kubeconfigWith({ cluster: { 'certificate-authority-data': btoa(sibling.cert) } });
    await expect(callerOn(await open(other))).rejects.toThrow('issuer certificate');
    await expect(callerOfKubectl(other)).rejects.toThrow('unknown authority');
  });

  test('tls-server-name is the name that the certificate must have', async () => {
    const kubeconfig = kubeconfigWith({ cluster: { 'tls-server-name': 'other.test' } });
    await expect(callerOn(await open(kubeconfig))).rejects.toThrow('other.test');
    await sameAsKubectl(kubeconfig, { tlsServerName: HIDDEN }, [`--tls-server-name=${HIDDEN}`]);
  });

  test('incomplete entries matter only when they are used', async () => {
    const kubeconfig = kubeconfigWith({
      unused: {
        contexts: [
          { name: 'empty', context: { cluster: '', user: '' } },
          { name: 'bare' },
          { name: 'half', context: { cluster: 'bare', user: 'gone' } },
        ],
        clusters: [{ name: 'bare', cluster: { server: '' } }],
        users: [{ name: 'bare', user: { 'token-file': '/no/such/file', exec: {} } }],
      },
    });
    await sameAsKubectl(kubeconfig);
    await expect(open(kubeconfig, { context: 'half' })).rejects.toThrow('cluster "bare" has no server');
    await expect(open(kubeconfig, { user: 'bare' })).rejects.toThrow('user "bare": exec.command: expected');
    await sameAsKubectl(kubeconfig, { context: 'half', cluster: 'test', token: 'given' }, [
      '--context=half',
      '--cluster=test',
      '--token=given',
    ]);
  });

  test('impersonation is sent whole, in UTF-8', async () => {
    const as = {
      as: 'Zoë 李',
      'as-uid': '7',
      'as-groups': ['a,b', 'c'],
      'as-user-extra': { 'a.io/x': ['y'] },
    };
    const caller = await sameAsKubectl(kubeconfigWith({ user: { token: 'stored', ...as } }));
    expect(caller).toMatchObject({ 'impersonate-group': ['a,b', 'c'], 'impersonate-uid': ['7'] });
  });

  test('--as-group keeps its commas', async () => {
    const args = ['--as=me', '--as-group=CN=ml,DC=corp', '--as-group=staff'];
    const kubeconfig = kubeconfigWith();
    await builtCli(['status', `--kubeconfig=${kubeconfig}`, ...args]);
    expect(calls[0]['impersonate-group']).toEqual(['CN=ml,DC=corp', 'staff']);
    expect(calls[0]).toEqual(await callerOfKubectl(kubeconfig, ...args));
  });
});

describe('Retry-After', () => {
  test.for([429, 503])('a %i is waited out', async (status) => {
    refuse = () => calls.length % 2 === 1 && [status, { 'retry-after': '0' }];
    await sameAsKubectl(kubeconfigWith());
    expect(calls).toHaveLength(4);
  });

  test.for([
    ['after 10 retries', { 'retry-after': '0' }, 11],
    ['when the wait is past the timeout', { 'retry-after': '21' }, 1],
    ['without the header', {}, 1],
  ])('the call fails %s', async ([, headers, count]) => {
    refuse = () => [429, headers];
    await expect(callerOn(await open(kubeconfigWith()))).rejects.toMatchObject({ code: 429 });
    expect(calls).toHaveLength(count);
  });
});

describe('proxies', () => {
  const hidden = (more) => kubeconfigWith({ cluster: { server: `https://${HIDDEN}:${port}`, ...more } });

  test.for([
    ['http', 'CONNECT', () => startHttpProxy({ login: 'me:p@ss' }), 'me:p%40ss@'],
    ['https', 'CONNECT', () => startHttpProxy({ tls: serving }), ''],
    ['socks5', 'SOCKS', startSocksProxy, ''],
  ])(
    '%s: the proxy resolves the name, from HTTPS_PROXY or proxy-url',
    async ([scheme, verb, start, login]) => {
      const { address, asked } = await start();
      const url = `${scheme}://${login}${address}`;
      await sameAsKubectl(hidden({ 'proxy-url': url }));
      vi.stubEnv('HTTPS_PROXY', url);
      await sameAsKubectl(hidden());
      await sameAsKubectl(kubeconfigWith());
      expect(asked).toEqual(Array(4).fill(`${verb} ${HIDDEN}:${port}`));
    },
  );

  test('a kind of proxy that kubectl refuses is refused', async () => {
    await expect(open(hidden({ 'proxy-url': 'socks4://127.0.0.1:1' }))).rejects.toThrow(
      'is not an http, https or socks5 URL',
    );
  });

  test('calls share a tunnel, and the certificate is checked against the server and not the proxy', async () => {
    const { address, asked } = await startHttpProxy();
    const cluster = await open(hidden({ 'proxy-url': `http://${address}` }));
    await callerOn(cluster);
    await callerOn(cluster);
    expect(asked).toHaveLength(1);
    const other = hidden({ server: `https://other.test:${port}`, 'proxy-url': `http://${address}` });
    await expect(callerOn(await open(other))).rejects.toThrow('does not match');
  });

  test('plain HTTP goes to HTTP_PROXY with no tunnel', async () => {
    const { address, asked } = await startHttpProxy();
    const server = `http://${HIDDEN}:${plainPort}`;
    vi.stubEnv('HTTP_PROXY', address);
    await sameAsKubectl(kubeconfigWith({ cluster: { server }, user: {} }));
    expect(asked).toEqual([`GET ${server}`, `GET ${server}`]);
  });

  test('a refusal names the proxy and not its password', async () => {
    const { address } = await startHttpProxy({ login: 'me:right' });
    await expect(callerOn(await open(hidden({ 'proxy-url': `http://me:wrong@${address}` })))).rejects.toThrow(
      `through the proxy http://${address}: the proxy answered 407 Proxy Authentication Required`,
    );
  });

  test.for(['http', 'socks5'])('a silent %s proxy does not keep a command alive', async (scheme) => {
    const { address } = await startSilentServer();
    const kubeconfig = hidden({ 'proxy-url': `${scheme}://${address}` });
    expect(await builtCli(['status', `--kubeconfig=${kubeconfig}`, '--request-timeout=300ms'])).toMatchObject(
      {
        code: 2,
        stderr: expect.stringMatching(/^error: cannot reach .* through the proxy .*: no answer in/),
      },
    );
  });
});

describe('exec plugins', () => {
  /** The plugin lies beside its kubeconfig, and notes each run. `$RUN` counts them from 1. */
  function withPlugin(script, { exec, cluster } = {}) {
    const user = {
      exec: { apiVersion: EXEC_V1, command: './login', interactiveMode: 'IfAvailable', ...exec },
    };
    const kubeconfig = kubeconfigWith({ cluster, user });
    const log = join(dirname(kubeconfig), 'runs');
    const start = `#!/bin/sh\necho "$KUBERNETES_EXEC_INFO" | head -1 >> ${log}\nRUN=$(($(wc -l < ${log})))\n`;
    writeFileSync(join(dirname(kubeconfig), 'login'), `${start}${script}\n`, { mode: 0o755 });
    const runs = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n').map(JSON.parse) : []);
    return { kubeconfig, runs };
  }
  const printing = (status) =>
    `cat <<END\n${JSON.stringify({ apiVersion: EXEC_V1, kind: 'ExecCredential', status })}\nEND`;
  const tokenOn = async (cluster) => (await callerOn(cluster)).authorization[0];

  test.for([true, false])(
    'it is told what kubectl tells it, with provideClusterInfo %s',
    async (isProvided) => {
      const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'a' } }];
      const { kubeconfig, runs } = withPlugin(printing({ token: '$1-$WHO' }), {
        exec: { provideClusterInfo: isProvided, args: ['one'], env: [{ name: 'WHO', value: 'me' }] },
        cluster: { extensions, 'tls-server-name': HIDDEN },
      });
      expect(await sameAsKubectl(kubeconfig)).toEqual({ authorization: ['Bearer one-me'] });
      expect(runs()[0]).toEqual(runs()[1]);
      expect('cluster' in runs()[0].spec).toBe(isProvided);
    },
  );

  test('one login serves parallel and later calls, until a 401 drops it', async () => {
    const { kubeconfig, runs } = withPlugin(printing({ token: '$RUN' }));
    const cluster = await open(kubeconfig);
    const tokens = async () => [...new Set(await Promise.all([cluster, cluster, cluster].map(tokenOn)))];
    expect([await tokens(), await tokens()]).toEqual([['Bearer 1'], ['Bearer 1']]);
    refuse = ({ authorization }) => authorization[0] === 'Bearer 1' && [401];
    expect([await tokens(), runs().length]).toEqual([['Bearer 2'], 2]);
    refuse = () => [401];
    await expect(callerOn(cluster)).rejects.toMatchObject({ code: 401 });
  });

  test.for([
    ['2001-01-01T00:00:00Z', 'Bearer 2'],
    ['2999-01-01T00:00:00.123456789+02:00', 'Bearer 1'],
  ])('with an expiry of %s the second call has %s', async ([expirationTimestamp, second]) => {
    const cluster = await open(withPlugin(printing({ token: '$RUN', expirationTimestamp })).kubeconfig);
    expect([await tokenOn(cluster), await tokenOn(cluster)]).toEqual(['Bearer 1', second]);
  });

  test('--token wins, and the plugin is not run', async () => {
    const { kubeconfig, runs } = withPlugin('exit 1');
    await sameAsKubectl(kubeconfig, { token: 'given' }, ['--token=given']);
    expect(runs()).toEqual([]);
  });

  test('it may give a client certificate', async () => {
    const { cert, key } = await issueLeaf(ca, { names: ['me'], lifetimeMs: DAY, usage: 'clientAuth' });
    const { kubeconfig } = withPlugin(printing({ clientCertificateData: cert, clientKeyData: key }));
    expect(await sameAsKubectl(kubeconfig)).toEqual({ certificate: 'me' });
  });

  test.for([
    ['failed with exit code 3', 'exit 3'],
    ['printed no ExecCredential in JSON', 'echo a-secret'],
    ['no token and no certificate', printing({})],
    ['must come together', printing({ clientCertificateData: 'x' })],
    ['printed more than 1 MiB', 'exec yes 2>/dev/null'],
    ['standard input is not a terminal', '', { interactiveMode: 'Always' }],
    [
      'was not found. Ask the platform team',
      '',
      { command: './gone', installHint: 'Ask the\nplatform team' },
    ],
  ])('an error ends in "%s"', async ([ending, script, exec]) => {
    await expect(callerOn(await open(withPlugin(script, { exec }).kubeconfig))).rejects.toMatchObject({
      code: 'no-credentials',
      message: expect.stringMatching(`${ending}$`),
    });
  });

  // The loop is a child of the plugin that outlives it, and ends when its standard error is closed.
  const HANGING = 'echo Open your browser >&2\n(while printf . >&2; do sleep 1; done) &\nwait';

  test('its prompt is shown, and when it hangs the command ends', async () => {
    const { kubeconfig, runs } = withPlugin(HANGING);
    expect(await builtCli(['status', `--kubeconfig=${kubeconfig}`, '--request-timeout=1s'])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^Open your browser\n\.*error: .*login gave no answer in 1s/),
    });
    expect(runs()).toHaveLength(1);
  });

  test('SIGTERM ends the observer during a login', async () => {
    const { kubeconfig } = withPlugin(HANGING);
    const observer = startCli([
      'observe',
      '--metrics-port=0',
      `--kubeconfig=${kubeconfig}`,
      '--request-timeout=0',
    ]);
    await until('the prompt', () => observer.stderr.includes('Open your browser'), { watching: observer });
    expect(await observer.stop('SIGTERM')).toBe(0);
  });
});
