// KAI on a real API server. That cannot serve Kubernetes' own PodGroup, so a relay answers for it.
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { startObserver } from '../support/guard.ts';
import { NAMESPACE, RELEASE, render } from '../support/helm.ts';
import { SHARED, saved } from '../support/paths.ts';
import { createNamespace, fixtureCrd, installPodGroups } from '../support/podgroups.ts';
import { createPods, POD } from '../support/pods.ts';
import { until } from '../support/processes.ts';
import { startRelay } from '../support/relay.ts';
import { gang } from '../support/scenes.ts';

let plane, createGroup, token, chart;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane, [
    SHARED ? join(SHARED, 'crds/kai.v0.17.0.yaml') : fixtureCrd('kai'),
  ]);
  await createNamespace(plane, NAMESPACE);
  chart = await render();
  const items = chart.filter(({ kind }) => /Role|Definition|ServiceAccount|ConfigMap|Validating/.test(kind));
  await plane.mustKubectl(['create', '-f', saved({ apiVersion: 'v1', kind: 'List', items })]);
  const account = `/api/v1/namespaces/${NAMESPACE}/serviceaccounts/${RELEASE}-observer`;
  token = (await plane.must('POST', `${account}/token`, { spec: {} })).status.token;
});

const command = (...args) => cli([...args, '-n', 'ml', `--kubeconfig=${plane.kubeconfig()}`]);
const dialectChecks = async () =>
  JSON.parse((await command('doctor', '-ojson', '--request-timeout=2s')).stdout).filter(
    ({ check }) => check === 'dialects',
  );

test("with the chart's rights, a KAI gang is waited for, observed and kept in history, and never guarded", async () => {
  const observer = await startObserver(plane.kubeconfig(token));
  const group = await createGroup({ dialect: 'kai' });
  const [member] = await createPods(plane, group, POD.running, POD.running);
  expect(await command('wait', group.name, '--for=running')).toMatchObject({ code: 0 });
  expect(await command('status', '--node=node-a')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Breaks'),
  });
  await until('running time', async () => (await observer.metric('podgroups', { dialect: 'kai' })) === 1);

  await member.evict();
  await expect.poll(() => observer.metric('findings', { dialect: 'kai', type: 'PartialGang' })).toBe(1);
  await expect
    .poll(async () => (await command('history', group.name)).stdout)
    .toMatch(/\(kai\).*Disrupted \(Evicted/s);
  expect(await dialectChecks()).toMatchObject([
    { status: 'ok', message: expect.stringMatching(/^kai .* the observer may read it$/) },
  ]);
  const admission = chart.filter(({ kind }) => /Webhook|AdmissionPolicy/.test(kind));
  expect(JSON.stringify(admission)).not.toMatch(/scheduling\.(run\.ai|k8s\.io)"/);
  await observer.process.stop();
});

test('an observer that may not read KAI works on without it, and doctor says so', async () => {
  const path = `/apis/rbac.authorization.k8s.io/v1/clusterroles/${RELEASE}-observer`;
  const { rules } = await plane.must('GET', path);
  const withoutKai = (rule) => ({
    ...rule,
    apiGroups: rule.apiGroups.map((name) => name.replace('run.ai', 'example.com')),
  });
  await plane.must('PATCH', path, { rules: rules.map(withoutKai) });
  await expect.poll(dialectChecks).toMatchObject([{ status: 'warning' }]);

  const observer = await startObserver(
    plane.kubeconfig(token),
    `--checkpoint=${NAMESPACE}/${RELEASE}-checkpoint`,
  );
  await observer.ready();
  expect(await observer.metric('findings')).toBeUndefined();
  expect(observer.logs().filter(({ level }) => level === 'error')).toEqual([]);
  await observer.process.stop();
});

test.each(['v1alpha2', 'v1beta1'])('the native group is found by discovery, at %s', async (version) => {
  const [podGroup, ...pods] = gang({
    dialect: 'kubernetes',
    name: 'native',
    pods: [POD.running, POD.running],
  });
  const list = (items) => ({
    metadata: { resourceVersion: '1' },
    items: items.map((item) => ({ ...item, metadata: { ...item.metadata, uid: item.metadata.name } })),
  });
  const answers = {
    '/apis/scheduling.k8s.io': { versions: [{ version: 'v1' }, { version }] },
    [`/apis/scheduling.k8s.io/${version}`]: { resources: [{ name: 'podgroups' }] },
    [`/apis/scheduling.k8s.io/${version}/namespaces/ml/podgroups`]: list([podGroup]),
    '/api/v1/namespaces/ml/pods': list(pods),
  };
  const relay = await startRelay(plane);
  relay.intercept = ({ url }, response) => {
    const answer = answers[url.split('?')[0]];
    if (answer !== undefined && !url.includes('watch=')) response.end(JSON.stringify(answer));
    return answer !== undefined;
  };
  const flags = ['native', '-n', 'ml', `--kubeconfig=${relay.kubeconfig()}`];
  expect(JSON.parse((await cli(['status', ...flags, '-ojson'])).stdout)).toMatchObject([
    { dialect: 'kubernetes', stage: 'Running' },
  ]);
  expect(await cli(['wait', ...flags, '--for=running'])).toMatchObject({ code: 0 });
});
