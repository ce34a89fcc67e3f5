import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { CHART, helm, localValues, NAMESPACE, RELEASE } from '../support/helm.ts';
import { startNode } from '../support/node.ts';
import { saved } from '../support/paths.ts';
import { CRD_PATH, createNamespace, installPodGroups } from '../support/podgroups.ts';
import { eventsOf } from '../support/pods.ts';
import { until } from '../support/processes.ts';
import { RELEASES, withoutWording } from './releases.ts';
import { seriesOf } from './series.ts';

const CA_SECRET = `/api/v1/namespaces/${NAMESPACE}/secrets/${RELEASE}-ca`;
const VALIDATING = `/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/${RELEASE}`;
const RUNNING = { phase: 'Running', running: 2 };

let plane;
let createPodGroup;
beforeAll(async () => {
  plane = await startControlPlane();
  createPodGroup = await installPodGroups(plane);
  await createNamespace(plane, NAMESPACE);
  // The upgrade step for those who write their own RBAC.
  const podGroups = GUARDED_DIALECTS.map(({ apiGroup }) => `podgroups.${apiGroup}`);
  await plane.mustKubectl(['create', 'clusterrole', 'added', '--verb=get', `--resource=${podGroups}`]);
  const account = `--serviceaccount=${NAMESPACE}:${RELEASE}`;
  await plane.mustKubectl(['create', 'clusterrolebinding', 'added', '--clusterrole=added', account]);
});

const withCluster = (args) => cli([...args, `--kubeconfig=${plane.kubeconfig()}`]);
const helmOnCluster = (version, args) =>
  helm([...args, '-n', NAMESPACE, '--kubeconfig', plane.kubeconfig()], version);

/** Installs the release's chart and its CA Secret. Its pods run today's code, with the chart's args and accounts. */
async function install(release, helmVersion, values) {
  const small = { webhook: { replicas: 1, shutdownDelaySeconds: 0 } };
  const files = [await localValues(), small, values].flatMap((layer) => ['-f', saved(layer, 'values.json')]);
  await helmOnCluster(helmVersion, ['install', RELEASE, release.chart, ...files]);
  const node = startNode(plane, NAMESPACE);
  onTestFinished(async () => {
    await helmOnCluster(helmVersion, ['uninstall', RELEASE]);
    await Promise.all(
      [...node.podsOf('webhook'), ...node.podsOf('observer')].map((pod) => pod.process.stop()),
    );
  });
  await plane.must('PATCH', CA_SECRET, release.readGiven('ca-secret.json'));
  await node.sync();
  return node;
}

/** Waits until the API server has the webhook's denial of a step back with no reason. */
async function expectDenial(podGroup) {
  const attempt = async (options) =>
    (await podGroup.patch({ phase: 'Pending' }, { as: 'user', ...options })).text;
  await expect.poll(() => attempt({ query: '?dryRun=All' })).toContain('[reason-required]');
  expect(await attempt()).toContain('[reason-required]');
}

async function expectCaKept(release) {
  const { data } = release.readGiven('ca-secret.json');
  expect((await plane.must('GET', CA_SECRET)).data).toMatchObject(data);
  for (const { clientConfig } of (await plane.must('GET', VALIDATING)).webhooks) {
    expect(atob(clientConfig.caBundle)).toContain(atob(data['ca.crt']).trim());
    expect(atob(clientConfig.caBundle)).toContain(atob(data['previous.crt']).trim());
  }
}

async function doctor() {
  const { code, stdout } = await withCluster(['doctor', '-n', 'ml', '-o', 'json']);
  const results = JSON.parse(stdout).map((result) => [
    result.check,
    withoutWording(result, 'message', 'remedy'),
  ]);
  return { code, checks: Object.fromEntries(results) };
}

describe.for(RELEASES)('a cluster that had $version', (release) => {
  test('its RBAC and CA Secret still serve, and the series, Events and doctor keep their fields', async () => {
    await createPodGroup({ dialect: 'volcano', status: 'Inqueue', spec: { minResources: { cpu: '1' } } });
    // The observer cannot judge a count that is too large to be exact.
    await createPodGroup({ minMember: 2 ** 53 });
    const node = await install(release, 'helm4', { observer: { grace: '1s', repair: true } });
    const [webhook] = node.podsOf('webhook');
    const [observer] = node.podsOf('observer');

    const denied = await createPodGroup({ dialect: 'volcano', status: RUNNING });
    await expectDenial(denied);
    const isDenial = ({ reason }) => reason === 'TransitionDenied';
    await until("the webhook's Event", async () => (await eventsOf(plane, denied)).some(isDenial));

    // They say Running and have no pod, so the observer repairs them.
    const repaired = [];
    for (const dialect of ['coscheduling', 'koordinator']) {
      const podGroup = await createPodGroup({ dialect, status: 'Pending' });
      await podGroup.set({ phase: 'Scheduling' });
      await podGroup.set(RUNNING);
      repaired.push(podGroup);
    }
    const reasonsOf = async (podGroup) =>
      (await eventsOf(plane, podGroup)).map(({ reason }) => reason).sort();
    for (const podGroup of repaired) {
      await expect
        .poll(() => reasonsOf(podGroup))
        .toEqual(expect.arrayContaining(['Repaired', 'NoLivePods']));
    }

    const { name, namespace } = repaired[0];
    const [{ reason, events }] = JSON.parse(
      (await withCluster(['status', name, '-n', namespace, '-o', 'json'])).stdout,
    );
    const byReason = events.map((event) => [event.reason, withoutWording(event, 'message', 'time')]);
    expect(release.breaksIn('status-events', { reason, events: Object.fromEntries(byReason) })).toEqual([]);
    expect(release.breaksIn('doctor', await doctor())).toEqual([]);
    expect(release.breaksIn('observe-series', await seriesOf(observer))).toEqual([]);
    const expiry = (await seriesOf(webhook)).podgroup_guard_certificate_expiry_timestamp_seconds;
    expect(release.breaksIn('serve-certificate-series', expiry)).toEqual([]);
    await expectCaKept(release);
  });

  // Helm 3 and 4 take turns, since each upgrade takes long.
  test.for([['helm4', 'helm3'][RELEASES.indexOf(release) % 2]])(
    '%s upgrades it with --reuse-values, and the webhook works',
    async (helmVersion) => {
      const podGroup = await createPodGroup({ dialect: 'volcano', status: RUNNING });
      const node = await install(release, helmVersion, { policy: { exempt: { users: ['oncall'] } } });
      const upgrade = (policy) =>
        helmOnCluster(helmVersion, ['upgrade', RELEASE, CHART, '--reuse-values', '-f', saved({ policy })]);

      await upgrade({ reasons: { pattern: 'OPS-[0-9]+' } });
      await node.sync();

      await expectDenial(podGroup);
      const { json } = await podGroup.patch(
        { phase: 'Pending' },
        { as: 'user', query: '?fieldManager=reason%3DDrain:OPS-1' },
      );
      expect(json.status.conditions).toMatchObject([{ type: 'Regressed', status: 'True', reason: 'Drain' }]);
      const { data } = await plane.must(
        'GET',
        `/api/v1/namespaces/${NAMESPACE}/configmaps/${RELEASE}-policy`,
      );
      expect(data['policy.yaml']).toContain('oncall');
      expect(await doctor()).toMatchObject({ code: 0, checks: { probe: { status: 'ok' } } });
      await expectCaKept(release);
    },
  );

  test.for([
    ['coscheduling', 'podgroups.scheduling.x-k8s.io'],
    ['koordinator', 'podgroups.scheduling.sigs.k8s.io'],
  ])('crd-patch extends %s in the same way, and reverts what the release added', async ([dialect, crd]) => {
    const path = `${CRD_PATH}/${crd}`;
    const versions = async () => (await plane.must('GET', path)).spec.versions;
    const stock = await versions();
    onTestFinished(() => plane.must('PATCH', path, { spec: { versions: stock } }));

    await withCluster(['crd-patch', dialect, '--apply']);
    expect(release.breaksIn(`extended-crd-${dialect}`, withMarksOnly(await versions()))).toEqual([]);

    await plane.must('PATCH', path, { spec: { versions: release.recorded(`extended-crd-${dialect}`) } });
    await withCluster(['crd-patch', dialect, '--apply', '--revert']);
    expect(await versions()).toEqual(stock);
  });
});

/** A revert knows our fields by the start of their description. The rest of it may be reworded. */
function withMarksOnly(versions) {
  return JSON.parse(JSON.stringify(versions), (key, value) =>
    key === 'description' ? value.split(/[:.]/)[0] : value,
  );
}
