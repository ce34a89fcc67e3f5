import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { startControlPlane } from '../support/control-plane.ts';
import { createGpuGang } from '../support/gpu-gang.ts';
import { register, startGuard, startObserver } from '../support/guard.ts';
import { send } from '../support/http.ts';
import { DASHBOARD, PANELS, RULES_FILE } from '../support/monitoring.ts';
import { saved, scratch } from '../support/paths.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { createPods, POD } from '../support/pods.ts';
import { freePort, start, until } from '../support/processes.ts';
import { programsOf } from '../support/programs.ts';
import { running } from '../support/writes.ts';

let plane, createGroup;
beforeAll(async () => {
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane);
});

/** A webhook, an observer and a Prometheus for one test, so that no other test's trouble shows in them. */
async function startMonitored({ namespace, scrapesApiServer }) {
  const [guard, observer] = await Promise.all([
    startGuard({ args: ['--recent-rejections'], policy: { namespaces: [{ match: ['dev'], mode: 'warn' }] } }),
    startObserver(plane.kubeconfig(), ...(namespace ? ['-n', namespace] : [])),
    namespace && createNamespace(plane, namespace),
  ]);
  await Promise.all([register(plane, guard, ['validate', 'mutate']), observer.ready()]);

  const ours = {
    job_name: 'guard',
    static_configs: [{ targets: [guard, observer].map(({ metricsPort }) => `127.0.0.1:${metricsPort}`) }],
  };
  const apiServer = {
    job_name: 'apiserver',
    scrape_interval: '4s',
    scheme: 'https',
    tls_config: { ca_file: saved(plane.ca) },
    authorization: { credentials: plane.tokenOf('admin') },
    static_configs: [{ targets: [`127.0.0.1:${plane.port}`] }],
    metric_relabel_configs: [
      { source_labels: ['__name__'], regex: 'apiserver_admission_webhook_.*', action: 'keep' },
    ],
  };
  const config = saved({
    global: { scrape_interval: '1s', evaluation_interval: '1s' },
    rule_files: [RULES_FILE],
    scrape_configs: scrapesApiServer ? [ours, apiServer] : [ours],
  });
  const address = `127.0.0.1:${await freePort()}`;
  const prometheus = start((await programsOf('prometheus')).prometheus, [
    `--config.file=${config}`,
    `--storage.tsdb.path=${scratch()}`,
    `--web.listen-address=${address}`,
  ]);
  onTestFinished(() => Promise.all([prometheus, guard.process, observer.process].map(({ stop }) => stop())));
  const api = async (path) => {
    const { json } = await send(`http://${address}/api/v1/${path}`);
    if (json.status !== 'success') throw new Error(json.error);
    return json.data;
  };
  const query = async (expr) => (await api(`query?query=${encodeURIComponent(expr)}`)).result;
  const targets = scrapesApiServer ? 3 : 2;
  await until('the scrapes', async () => (await query('up == 1')).length === targets, {
    watching: prometheus,
  });
  const alerts = async () => (await api('alerts')).alerts;
  const firing = async () => (await alerts()).filter(({ state }) => state === 'firing');
  return { guard, api, query, alerts, firing };
}

test('a normal start, a single preemption and a finish leave no alert firing or pending', async () => {
  const { query, alerts } = await startMonitored({ namespace: 'quiet' });
  const group = await createGroup({ namespace: 'quiet', dialect: 'volcano', status: 'Inqueue' });
  const [victim, other] = await createPods(plane, group, POD.running, POD.running);
  await group.set(running());
  await victim.evict();
  for (const phase of ['Unknown', 'Pending', 'Inqueue']) await group.set({ phase, running: 1 });
  const [replacement] = await createPods(plane, group, POD.running);
  await group.set(running());
  await Promise.all([other, replacement].map((pod) => pod.set(POD.succeeded)));
  await group.set({ phase: 'Completed', running: 0, succeeded: 2 });

  const completed = 'podgroup_guard_transitions_total{to="Completed",reason="MembersEnded"} offset 3s';
  await expect.poll(() => query(completed)).toHaveLength(1);
  // Most alerts wait for minutes before they fire. Until then they are pending.
  expect(await alerts()).toEqual([]);
});

test('the first time that kubectl is denied, the alert fires and says who and where', async () => {
  const { firing } = await startMonitored({ namespace: 'denied' });
  const group = await createGroup({ namespace: 'denied', status: running() });
  expect((await group.kubectlPatch({ phase: 'Pending' })).code).toBe(1);
  await expect.poll(firing).toMatchObject([
    {
      labels: { alertname: 'PodGroupGuardTransitionRejected', severity: 'warning' },
      annotations: {
        summary: `A write by alice to PodGroup denied/${group.name} was rejected by reason-required`,
      },
    },
  ]);
});

test('every query of the dashboard has data', async () => {
  const { api, query } = await startMonitored({ scrapesApiServer: true });
  await (await createGroup({ status: running() })).patch({ phase: 'Pending' }, { as: 'user' });
  await createNamespace(plane, 'dev');
  const group = await createGroup({ namespace: 'dev', status: 'Pending' });
  await group.patch(running(), { as: 'user' });

  await createGroup({
    dialect: 'volcano',
    status: 'Inqueue',
    spec: { minResources: { 'nvidia.com/gpu': '8' } },
  });
  const gangs = await Promise.all(
    ['first', 'second'].map((name) => createGpuGang(plane, createGroup, { name, nodes: ['gpu-0', 'gpu-1'] })),
  );
  const started = 'sum(podgroup_guard_transitions_total{to="Running",dialect="volcano",from="Inqueue"}) >= 2';
  await expect.poll(() => query(started)).toHaveLength(1);
  for (const gang of gangs) await gang.loseNodeOf(1);
  await expect.poll(() => query('podgroup_guard_disruptions_total')).toHaveLength(1);
  await gangs[0].replace(1, 'gpu-2');
  await (await createGroup({ status: running() })).set({ phase: 'Pending', running: 0 });

  const filled = (expr) =>
    expr.replace(/\$__(rate_interval|range)/g, '5m').replace(/\$(dialect|namespace)/g, '.*');
  const hasData = async ({ expr }) =>
    (await query(filled(expr))).some(({ value }) => Number.isFinite(Number(value[1])));
  async function emptyPanels() {
    const empty = [];
    for (const { title, targets } of PANELS)
      for (const target of targets) if (!(await hasData(target))) empty.push(title);
    return empty;
  }
  await expect.poll(emptyPanels, { interval: 1000 }).toEqual([]);

  for (const variable of DASHBOARD.templating.list.filter(({ type }) => type === 'query')) {
    const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(variable.query);
    expect(
      (await api(`label/${label}/values?match[]=${encodeURIComponent(selector)}`)).length,
    ).toBeGreaterThan(1);
  }
});

test("calls that fail open fire by the API server's own metric", async () => {
  const { guard, firing } = await startMonitored({ namespace: 'open', scrapesApiServer: true });
  const path = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/podgroup-guard';
  await plane.must('PATCH', path, [{ op: 'replace', path: '/webhooks/0/failurePolicy', value: 'Ignore' }], {
    type: 'application/json-patch+json',
  });
  const group = await createGroup({ status: running() });
  await guard.process.stop();
  const failingOpen = async () => {
    await group.patch({});
    return (await firing()).find(({ labels }) => labels.alertname === 'PodGroupGuardFailingOpen')?.labels
      .name;
  };
  await expect.poll(failingOpen, { interval: 300 }).toBe('mutate.podgroup-guard.dev');
});
