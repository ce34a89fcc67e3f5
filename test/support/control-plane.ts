import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { DAY } from '../../src/common/duration.ts';
import { createCa, issueLeaf } from '../../src/tls/issue.ts';
import { send } from './http.ts';
import { scratch } from './paths.ts';
import { freePort, output, run, start, until } from './processes.ts';
import { programsOf } from './programs.ts';
import { WRITERS } from './writes.ts';

export const ISSUER = 'https://kubernetes.default.svc.cluster.local';

/** Kubernetes 1.34 has MutatingAdmissionPolicy only with these. */
export const ADMISSION_POLICY_FLAGS = [
  '--feature-gates=MutatingAdmissionPolicy=true',
  '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
];

/** Who can sign in, with their groups. RBAC lets `podgroup-writers` write PodGroups; `nobody` may do nothing. */
const ACCOUNTS = {
  admin: ['admin', 'system:masters'],
  nobody: ['nobody', 'system:authenticated'],
  ...Object.fromEntries(Object.entries(WRITERS).map(([kind, name]) => [kind, [name, 'podgroup-writers']])),
};

async function startEtcd(etcd, directory) {
  const [client, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const process = start(etcd, [
    `--data-dir=${join(directory, 'etcd')}`,
    `--listen-client-urls=${client}`,
    `--advertise-client-urls=${client}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    '--unsafe-no-fsync',
  ]);
  await until('etcd', async () => (await send(`${client}/health`)).status === 200, { watching: process });
  return { url: client, process };
}

/** A change to a CRD replaces its storage, and a call that meets that is told to try again, which client-go does. */
async function sendPatiently(url, options) {
  const response = await send(url, options);
  const seconds = response.headers['retry-after'];
  if (response.status !== 503 || seconds === undefined) return response;
  await sleep(Number(seconds) * 1000);
  return send(url, options);
}

/** A real etcd and kube-apiserver on loopback. There is no kubelet and no controller manager. */
export async function startControlPlane({ flags = [] } = {}) {
  const programs = await programsOf('control-plane');
  const directory = scratch();
  const file = (name, text) => {
    writeFileSync(join(directory, name), text, { mode: 0o600 });
    return join(directory, name);
  };

  const ca = await createCa('test control plane', DAY);
  const leaf = await issueLeaf(ca, { names: ['127.0.0.1', 'localhost'], lifetimeMs: DAY });
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const signingKey = file('sa.key', privateKey.export({ type: 'pkcs1', format: 'pem' }));
  const tokens = Object.fromEntries(Object.keys(ACCOUNTS).map((account) => [account, randomUUID()]));
  const tokenLines = Object.entries(ACCOUNTS).map(
    ([account, [name, group]]) => `${tokens[account]},${name},${account},${group}`,
  );

  const etcd = await startEtcd(programs.etcd, directory);
  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const args = [
    `--etcd-servers=${etcd.url}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--endpoint-reconciler-type=none',
    // A Service then gets a loopback address, on which a webhook can listen.
    '--service-cluster-ip-range=127.0.96.0/20',
    `--cert-dir=${directory}`,
    `--tls-cert-file=${file('tls.crt', leaf.cert)}`,
    `--tls-private-key-file=${file('tls.key', leaf.key)}`,
    `--token-auth-file=${file('tokens.csv', tokenLines.join('\n'))}`,
    '--authorization-mode=RBAC',
    `--service-account-issuer=${ISSUER}`,
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
    '--disable-admission-plugins=ServiceAccount',
    ...flags,
  ];

  /** `as` is one of the accounts above, or a token. */
  const kubeconfig = (as = 'admin', { server = url, namespace } = {}) =>
    file(
      `kubeconfig-${randomUUID().slice(0, 8)}`,
      JSON.stringify({
        apiVersion: 'v1',
        kind: 'Config',
        'current-context': 'test',
        clusters: [{ name: 'test', cluster: { server, 'certificate-authority-data': btoa(ca.cert) } }],
        users: [{ name: 'test', user: { token: tokens[as] ?? as } }],
        contexts: [{ name: 'test', context: { cluster: 'test', user: 'test', namespace } }],
      }),
    );
  const kubectlArgs = (rest, as) => [
    `--kubeconfig=${kubeconfig(as)}`,
    `--cache-dir=${join(directory, 'cache')}`,
    ...rest,
  ];

  const plane = {
    url,
    port,
    ca: ca.cert,
    /** The API server's certificate and key, for whatever stands in for it. */
    leaf,
    etcdUrl: etcd.url,
    programs,
    kubeconfig,
    tokenOf: (account) => tokens[account],
    apiServer: undefined,
    api(
      method,
      path,
      body,
      {
        as = 'admin',
        type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json',
        headers: more,
      } = {},
    ) {
      const headers = { authorization: `Bearer ${tokens[as] ?? as}`, 'content-type': type, ...more };
      return sendPatiently(url + path, { method, body, headers, ca: ca.cert });
    },
    /** A call that has to succeed. Gives its object. */
    async must(method, path, body, options) {
      const response = await plane.api(method, path, body, options);
      if (response.status >= 300) throw new Error(`${method} ${path}: ${response.status} ${response.text}`);
      return response.json;
    },
    /** RBAC is decided from a cache, so a new binding takes a moment. */
    untilAllowed(user, resourceAttributes) {
      const review = { spec: { user, resourceAttributes } };
      const ask = () => plane.must('POST', '/apis/authorization.k8s.io/v1/subjectaccessreviews', review);
      return until(`the rights of ${user}`, async () => (await ask()).status.allowed);
    },
    kubectl: (rest, { as, input } = {}) => run(programs.kubectl, kubectlArgs(rest, as), { input }),
    mustKubectl: (rest, { as, input } = {}) => output(programs.kubectl, kubectlArgs(rest, as), { input }),
    async startApiServer() {
      plane.apiServer = start(programs['kube-apiserver'], args);
      const isReady = async () => (await plane.api('GET', '/readyz')).status === 200;
      await until('kube-apiserver', isReady, { watching: plane.apiServer });
    },
    stop: () => Promise.all([plane.apiServer.stop(), etcd.process.stop()]),
  };
  await plane.startApiServer();
  return plane;
}
