import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { DAY } from '../../src/common/duration.ts';
import { VERSION } from '../../src/common/version.ts';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { DEFAULT_POLICY } from '../../src/policy/resolve.ts';
import { isExempt } from '../../src/policy/writers.ts';
import { createCa, issueLeaf } from '../../src/tls/issue.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import {
  CHART,
  helm,
  installer,
  localValues,
  NAMESPACE,
  REFUSED_POLICY,
  RELEASE,
  render,
} from '../support/helm.ts';
import { startNode } from '../support/node.ts';
import { ROOT, scratch } from '../support/paths.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { output, run } from '../support/processes.ts';
import { programsOf } from '../support/programs.ts';
import { BREAK_GLASS, policyOf, running, WRITERS } from '../support/writes.ts';

const ofKind = (objects, wanted) => objects.filter(({ kind }) => kind === wanted);

let renderedDefaults;
const defaultObjects = () => (renderedDefaults ??= render());

const policyIn = (objects) =>
  ofKind(objects, 'ConfigMap').find(({ data }) => data?.['policy.yaml']).data['policy.yaml'];

describe.concurrent('rendering', () => {
  test.for(['helm3', 'helm4'])('%s lints it, and gives the same objects each time', async (version) => {
    expect(await helm(['lint', '--strict', CHART], version)).toContain('0 chart(s) failed');
    expect(new Set(await render({}, version))).toEqual(new Set(await defaultObjects()));
  });

  test('the defaults are the default policy, this version, an empty Secret and no caBundle', async () => {
    const objects = await defaultObjects();
    expect(parsePolicy(policyIn(objects), 'chart')).toEqual(DEFAULT_POLICY);
    expect(parse(readFileSync(join(CHART, 'Chart.yaml'), 'utf8'))).toMatchObject({
      version: VERSION,
      appVersion: VERSION,
    });
    expect(ofKind(objects, 'Secret').map(({ data }) => data)).toEqual([undefined]);
    expect(JSON.stringify(ofKind(objects, 'ValidatingWebhookConfiguration'))).not.toContain('caBundle');
  });

  test.for([
    { mode: 'certManager' },
    { mode: 'existingSecret', existingSecret: 'mine', caBundle: '-----BEGIN CERTIFICATE-----' },
  ])('$mode grants no access to Secrets, and no patch of the webhook configurations', async (tls) => {
    const objects = await render({ tls });
    const rules = [...ofKind(objects, 'Role'), ...ofKind(objects, 'ClusterRole')].flatMap(
      (role) => role.rules,
    );
    const sensitive = rules.filter(({ resources }) => /secrets|webhookconfigurations/.test(resources.join()));
    expect(sensitive.map(({ verbs }) => verbs)).toEqual([['get']]);
    expect([...ofKind(objects, 'Secret'), ...ofKind(objects, 'ValidatingAdmissionPolicy')]).toEqual([]);
  });

  test("cert-manager's Certificate is the one that is mounted and injected", async () => {
    const objects = await render({ tls: { mode: 'certManager' } });
    const { metadata, spec } = ofKind(objects, 'Certificate').find(({ spec }) => spec.dnsNames);
    expect(spec.dnsNames).toEqual([`${RELEASE}.${NAMESPACE}.svc`]);
    expect(JSON.stringify(ofKind(objects, 'Deployment'))).toContain(`"secretName":"${spec.secretName}"`);
    for (const kind of ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration']) {
      expect(ofKind(objects, kind)[0].metadata.annotations['cert-manager.io/inject-ca-from']).toBe(
        `${NAMESPACE}/${metadata.name}`,
      );
    }
  });

  test.for([
    [{ webhook: { replica: 3 } }, /replica/],
    [{ policy: { mode: 'Warn' } }, /mode/],
    [{ policy: { rules: { 'reason-requierd': 'warn' } } }, /reason-requierd/],
    [{ tls: { mode: 'existingSecret', existingSecret: 'mine' } }, /needs tls.caBundle/],
    [{ callers: { jwt: { issuer: 'x' } } }, /needs all of issuer, audience and subjects/],
  ])('%j is refused', async ([values, cause]) => {
    await expect(render(values)).rejects.toThrow(cause);
  });

  test.for([
    [{ mode: null, schedulers: null, exempt: null }],
    [
      {
        exempt: { users: null, groups: null },
        mutations: null,
        dialects: { volcano: null },
        namespaces: null,
      },
    ],
  ])('the nulls in %j mean the defaults', async ([policy]) => {
    const decidedByPolicy = (objects) =>
      objects.filter(({ kind }) => /WebhookConfiguration|ClusterRole/.test(kind));
    for (const version of ['helm3', 'helm4']) {
      const objects = await render({ policy }, version);
      expect(parsePolicy(policyIn(objects), 'chart')).toEqual(DEFAULT_POLICY);
      expect(new Set(decidedByPolicy(objects))).toEqual(new Set(decidedByPolicy(await defaultObjects())));
    }
  });

  test.for([
    [[BREAK_GLASS], true],
    [['sre', 'podgroup-guard:*'], true],
    [['podgroup-guard:break'], false],
    [['podgroup-guard.break-glass'], false],
    [[], false],
  ])('with exempt groups %j, break-glass is exempt and has RBAC: %s', async ([groups, expected]) => {
    const policy = { exempt: { groups } };
    const subjects = ofKind(await render({ policy }), 'ClusterRoleBinding').flatMap(
      (binding) => binding.subjects,
    );
    expect(subjects.some(({ name }) => name === BREAK_GLASS)).toBe(expected);
    expect(isExempt(policyOf(policy), 'ml', { username: 'me', userGroups: [BREAK_GLASS] })).toBe(expected);
  });

  test("only the observer sets NODE_OPTIONS, and extraEnv replaces a variable of the chart's", async () => {
    const envOf = (objects, component) =>
      ofKind(objects, 'Deployment')
        .map(({ spec }) => spec.template.spec.containers[0])
        .find(({ name }) => name === component).env;
    const host = { name: 'PODGROUP_GUARD_HOST', value: '::' };
    expect(envOf(await defaultObjects(), 'webhook')).toEqual([host]);
    expect(envOf(await defaultObjects(), 'observer')).toEqual([
      { name: 'NODE_OPTIONS', value: expect.stringContaining('--max-semi-space-size=') },
      host,
    ]);

    const nodeOptions = { name: 'NODE_OPTIONS', value: '--max-old-space-size=900' };
    const ipv4Host = { ...host, value: '0.0.0.0' };
    const objects = await render({
      observer: { extraEnv: [nodeOptions] },
      webhook: { extraEnv: [ipv4Host] },
    });
    expect(envOf(objects, 'observer')).toEqual([host, nodeOptions]);
    expect(envOf(objects, 'webhook')).toEqual([ipv4Host]);
  });

  test('a published chart names the real image and runbook', async () => {
    const chart = join(scratch(), 'podgroup-guard');
    cpSync(CHART, chart, { recursive: true });
    await output(join(ROOT, '.ci/name-release'), [
      'registry.test/team',
      'https://git.test/runbook.md',
      chart,
    ]);
    const text = JSON.stringify(
      await render({ prometheusRule: { enabled: true }, alerts: null }, 'helm4', chart),
    );
    expect(text).toMatch(/registry\.test\/team\/podgroup-guard:.*git\.test\/runbook\.md#/);
    expect(text + readFileSync(join(chart, 'monitoring/grafana-alerts.yaml'), 'utf8')).not.toContain(
      'example.com',
    );
  });

  test('probes and the progress deadline are values', async () => {
    const slow = { startupProbe: { failureThreshold: 300 }, progressDeadlineSeconds: 1800 };
    const deployments = ofKind(await render({ webhook: slow, observer: slow }), 'Deployment');
    const startupProbe = { httpGet: { path: '/healthz' }, failureThreshold: 300 };
    const spec = { progressDeadlineSeconds: 1800, template: { spec: { containers: [{ startupProbe }] } } };
    expect(deployments).toMatchObject([{ spec }, { spec }]);
  });

  test('the workflows pass actionlint', async () => {
    const { actionlint } = await programsOf('actionlint');
    const workflows = ['ci', 'release'].map((name) => join(ROOT, `.github/workflows/${name}.yaml`));
    expect(await run(actionlint, workflows)).toMatchObject({
      code: 0,
      stdout: '',
    });
  });
});

describe('with Helm 3, on a real API server', () => {
  let plane, node, install, createGroup;
  const doctor = async (...flags) => {
    const { code, stdout } = await cli([
      'doctor',
      '-o',
      'json',
      '--kubeconfig',
      plane.kubeconfig(),
      ...flags,
    ]);
    return {
      code,
      problems: JSON.parse(stdout)
        .filter(({ status }) => status !== 'ok')
        .map(({ status, message, remedy }) => `${status}: ${message} ${remedy}`),
    };
  };
  const ONE_POD = { webhook: { replicas: 1, shutdownDelaySeconds: 0 }, observer: { enabled: false } };

  const REPAIRING = { ...ONE_POD, observer: { enabled: true, repair: true, grace: '1s' } };

  /** Installs or upgrades the release, and waits for its pods. Pods whose template is unchanged keep running. */
  async function deploy(values) {
    await install(values);
    await node.sync();
  }

  beforeAll(async () => {
    plane = await startControlPlane();
    createGroup = await installPodGroups(plane);
    const subjects = [{ kind: 'User', name: WRITERS.scheduler }];
    await plane.must('POST', '/apis/rbac.authorization.k8s.io/v1/clusterrolebindings', {
      metadata: { name: 'scheduler' },
      roleRef: { kind: 'ClusterRole', name: 'podgroup-writers' },
      subjects,
    });
    node = startNode(plane, NAMESPACE);
    install = installer(plane.kubeconfig(), await localValues(), 'helm3');
  });

  test('the API server accepts every optional object and field', async () => {
    const workload = {
      priorityClassName: 'high',
      nodeSelector: { pool: 'system' },
      tolerations: [{ operator: 'Exists' }],
      podLabels: { team: 'ml' },
      extraEnv: [{ name: 'A', value: '1' }],
      extraVolumes: [{ name: 'more', emptyDir: {} }],
      extraVolumeMounts: [{ name: 'more', mountPath: '/more' }],
    };
    const objects = await render({
      fullnameOverride: 'x'.repeat(70),
      image: { registry: 'example.com', digest: `sha256:${'0'.repeat(64)}` },
      imagePullSecrets: [{ name: 'pull' }],
      global: { imagePullSecrets: ['shared'] },
      commonAnnotations: { team: 'ml' },
      webhook: { ...workload, hostNetwork: true },
      observer: { ...workload, repair: true },
      callers: {
        clientCa: { configMap: 'ca', names: ['a'] },
        jwt: { issuer: 'i', audience: 'a', subjects: ['s'] },
      },
      networkPolicy: { enabled: true, webhookFrom: [{ ipBlock: { cidr: '10.0.0.0/28' } }] },
    });
    await createNamespace(plane, NAMESPACE);
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
    expect(
      await plane.kubectl(['create', '--dry-run=server', '--validate=strict', '-f', '-'], { input }),
    ).toMatchObject({ code: 0, stderr: '' });
  });

  test('an upgrade keeps the CA and the caBundle', async () => {
    await deploy(ONE_POD);
    await install({ ...ONE_POD, admission: { users: { timeoutSeconds: 9 } } });
    expect(await doctor()).toEqual({ code: 0, problems: [] });

    const [pod] = node.podsOf('webhook');
    expect(pod.logs().filter(({ level }) => level === 'error')).toEqual([]);
  });

  test('the chart can leave out schedulers, and a dialect', async () => {
    await deploy({ ...ONE_POD, admission: { includeSchedulers: false, dialects: { volcano: false } } });
    const [plugins, volcano] = [
      await createGroup({ status: running() }),
      await createGroup({ dialect: 'volcano', status: running() }),
    ];
    const codeOf = async (group, as) =>
      (await group.patch({ phase: 'Pending' }, { as, query: '?dryRun=All' })).status;
    await expect
      .poll(() =>
        Promise.all([codeOf(plugins, 'user'), codeOf(plugins, 'scheduler'), codeOf(volcano, 'user')]),
      )
      .toEqual([403, 200, 200]);
  });

  test("each command in the chart's notes shows its dialect's denial", async () => {
    const notes = await install(ONE_POD);
    await node.sync();
    const commands = [...notes.matchAll(/^ {2}# (\w+)\n {2}kubectl (.*)$/gm)];
    expect(new Set(commands.map(([, dialect]) => dialect))).toEqual(new Set(GUARDED_NAMES));
    for (const [, dialect, command] of commands) {
      const { name, namespace } = await createGroup({ dialect, status: running() });
      const args = command
        .replace('NAMESPACE', namespace)
        .replace('NAME', name)
        .replaceAll("'", '')
        .split(' ');
      await expect
        .poll(async () => (await plane.kubectl(args, { as: 'user' })).stderr)
        .toContain('[reason-required]');
    }
  });

  test('a refused policy stops the rollout, and the old pods run on and can be rescheduled', async () => {
    await deploy(REPAIRING);
    const pods = () => [...node.podsOf('webhook'), ...node.podsOf('observer')];
    const before = pods();
    await expect(deploy({ ...REPAIRING, policy: REFUSED_POLICY })).rejects.toThrow(
      /gave up waiting.*reasons\.pattern/s,
    );
    expect(pods()).toEqual(before);

    await Promise.all(before.map(node.reschedule));
    expect(await Promise.all(pods().map(async (pod) => (await pod.get('/readyz')).status))).toEqual([
      200, 200,
    ]);
  });

  test('the observer may repair when the chart says so', async () => {
    await deploy(REPAIRING);
    const groups = [
      await createGroup({ status: running() }),
      await createGroup({ dialect: 'koordinator', status: running() }),
    ];
    await expect
      .poll(() => Promise.all(groups.map(async ({ get }) => (await get()).status.phase)))
      .toEqual(['Pending', 'Pending']);
  });

  test('an existing Secret is served, and a pod is ready only while the caBundle trusts it', async () => {
    const [ca, stranger] = [await createCa('mine', DAY), await createCa('stranger', DAY)];
    const leaf = await issueLeaf(ca, { names: [`${RELEASE}.${NAMESPACE}.svc`], lifetimeMs: DAY });
    await plane.must('POST', `/api/v1/namespaces/${NAMESPACE}/secrets`, {
      metadata: { name: 'mine' },
      stringData: { 'tls.crt': leaf.cert, 'tls.key': leaf.key },
    });
    const trusting = ({ cert }) =>
      install({ ...ONE_POD, tls: { mode: 'existingSecret', existingSecret: 'mine', caBundle: cert } });
    await trusting(ca);
    await node.sync();
    expect(await doctor()).toEqual({ code: 0, problems: [] });

    await trusting(stranger);
    const [pod] = node.podsOf('webhook');
    await expect
      .poll(async () => (await pod.get('/readyz')).text)
      .toContain('does not trust the serving certificate');
    expect((await pod.get('/healthz')).status).toBe(200);
    expect((await doctor()).problems).toContainEqual(expect.stringContaining('/validate did not answer'));
  });
});
