import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { send } from './http.ts';
import { rejectUnknownKeys } from './options.ts';
import { saved, scratch } from './paths.ts';
import { startCli, until } from './processes.ts';

export const policyFile = (document) =>
  saved(stringify({ apiVersion: 'podgroup-guard/v1', ...document }), 'policy.yaml');

/** The samples of a Prometheus text exposition. */
function parseSamples(text) {
  return [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = '', value]) => ({
    name,
    labels: Object.fromEntries(
      [...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map(([, key, text]) => [key, text]),
    ),
    value: Number(value),
  }));
}

const logsOf = ({ stdout }) =>
  stdout
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

/** Waits for a started `serve` or `observe` to listen, and gives ways to look at it. */
export async function attach(process) {
  const findAddress = () => logsOf(process).find((line) => line.metricsPort);
  return inspect(process, await until('the first log line', findAddress, { watching: process }));
}

/** Ways to look at a `serve` or `observe` whose address is known. */
export function inspect(process, { host, port, metricsPort }) {
  const get = (path) => send(`http://${host}:${metricsPort}${path}`);
  const samples = async () => parseSamples((await get('/metrics')).text);
  return {
    process,
    host,
    port,
    metricsPort,
    logs: () => logsOf(process),
    get,
    samples,
    ready: () => until('readiness', async () => (await get('/readyz')).status === 200, { watching: process }),
    /** The sum of the series of one of our metrics that have these labels, or undefined if there is none. */
    async metric(name, labels = {}) {
      const has = (sample) => Object.entries(labels).every(([key, value]) => sample.labels[key] === value);
      const found = (await samples()).filter(
        (sample) => sample.name === `podgroup_guard_${name}` && has(sample),
      );
      if (found.length === 0) return undefined;
      return found.reduce((sum, { value }) => sum + value, 0);
    },
  };
}

/** The built `serve` on free loopback ports, with a development certificate unless `args` give another. */
export async function startGuard({ args = [], policy, env, certDir = scratch(), ca, ...unknown } = {}) {
  rejectUnknownKeys('startGuard', unknown);
  const policyArgs = policy === undefined ? [] : ['--policy', policyFile(policy)];
  const process = startCli(
    ['serve', '--port=0', '--metrics-port=0', `--cert-dir=${certDir}`, ...policyArgs, ...args],
    { env },
  );
  const guard = await attach(process);
  const url = `https://${guard.host}:${guard.port}`;
  const trust = ca ?? readFileSync(join(certDir, 'ca.crt'), 'utf8');
  const post = (path, body, options) => send(url + path, { method: 'POST', body, ca: trust, ...options });
  return { ...guard, url, ca: trust, certDir, post };
}

const KINDS = { validate: 'validatingwebhookconfigurations', mutate: 'mutatingwebhookconfigurations' };

/** Registers webhooks for every write to a PodGroup, failing closed, and waits until the API server calls them. */
export async function register(plane, guard, webhooks = ['validate']) {
  const pathOf = (webhook) => `/apis/admissionregistration.k8s.io/v1/${KINDS[webhook]}`;
  for (const webhook of webhooks) await plane.api('DELETE', `${pathOf(webhook)}/podgroup-guard`);
  for (const webhook of webhooks) {
    await plane.must('POST', pathOf(webhook), {
      metadata: { name: 'podgroup-guard' },
      webhooks: [
        {
          name: `${webhook}.podgroup-guard.dev`,
          clientConfig: { url: `${guard.url}/${webhook}`, caBundle: btoa(guard.ca) },
          admissionReviewVersions: ['v1'],
          sideEffects: 'NoneOnDryRun',
          failurePolicy: 'Fail',
          rules: [
            {
              apiGroups: GUARDED_DIALECTS.map(({ apiGroup }) => apiGroup),
              apiVersions: ['*'],
              operations: ['CREATE', 'UPDATE'],
              resources: ['podgroups', 'podgroups/status'],
            },
          ],
        },
      ],
    });
    await until(`a call to /${webhook}`, async () => {
      const probe = {
        apiVersion: 'scheduling.volcano.sh/v1beta1',
        kind: 'PodGroup',
        metadata: { name: 'probe' },
      };
      await plane.api(
        'POST',
        '/apis/scheduling.volcano.sh/v1beta1/namespaces/ml/podgroups?dryRun=All',
        probe,
      );
      return (await guard.metric('admission_requests_total', { webhook })) > 0;
    });
  }
}

/** The built `observe`, with a short grace period. */
export function startObserver(kubeconfig, ...args) {
  return attach(
    startCli(['observe', '--metrics-port=0', '--grace=1s', `--kubeconfig=${kubeconfig}`, ...args]),
  );
}
