// What the chart's webhooks cost a scheduler, through a real API server.
import fc from 'fast-check';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { ADMISSION_POLICY_FLAGS, startControlPlane } from '../support/control-plane.ts';
import { policyFile } from '../support/guard.ts';
import { render, renderWithAdmissionPolicy } from '../support/helm.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { freePort, until } from '../support/processes.ts';
import { running, WRITERS } from '../support/writes.ts';
import { finishGang, WRITES_PER_GANG } from './gang-life.ts';
import { alternating, median, printTable, target } from './measure.ts';
import { CA, startOpa, startServe } from './servers.ts';

const GANGS = 181;
const WARM_UP_GANGS = 20;
const STEPS_BACK = 301;
const EXACT = { schedulers: [WRITERS.scheduler] };

/** Each contender has a namespace of this name, so that all can take turns on one API server. */
const CONTENDERS = ['none', 'opa', 'chart', 'exact', 'hung', 'no-policy', 'hung-no-policy'];

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Behind a Service the API server speaks HTTP/1.1, as it does in a cluster. */
async function behindService(plane, name, startServer) {
  const port = await freePort();
  const { spec } = await plane.must('POST', '/api/v1/namespaces/default/services', {
    metadata: { name },
    spec: { ports: [{ port }] },
  });
  const server = await startServer({ host: spec.clusterIP, port, isPinned: false });
  return {
    server,
    clientConfig: (path) => ({
      service: { namespace: 'default', name, port, path },
      caBundle: btoa(CA.cert),
    }),
  };
}

const selectorOf = (namespace) => ({ matchLabels: { 'kubernetes.io/metadata.name': namespace } });

function register(plane, kind, namespace, webhooks) {
  const namespaceSelector = selectorOf(namespace);
  return plane.must('POST', `/apis/admissionregistration.k8s.io/v1/${kind.toLowerCase()}s`, {
    metadata: { name: namespace },
    webhooks: webhooks.map((webhook) => ({ ...webhook, namespaceSelector })),
  });
}

/** The chart's own objects. Only their names, the namespace that they select and the Service are changed. */
async function registerChart(plane, namespace, { clientConfig }, values = {}) {
  const admission = { mutate: { ...values.mutate, namespaceSelector: selectorOf(namespace) } };
  const objects = await renderWithAdmissionPolicy({
    policy: values.policy,
    admission,
    fullnameOverride: namespace,
  });
  for (const { kind, webhooks } of objects.filter((object) => object.webhooks)) {
    const pointed = webhooks.map((webhook) => ({
      ...webhook,
      clientConfig: clientConfig(webhook.clientConfig.service.path),
    }));
    await register(plane, kind, namespace, pointed);
  }
  for (const object of objects.filter(({ kind }) => kind.startsWith('MutatingAdmissionPolicy'))) {
    await plane.mustKubectl(['create', '-f', '-'], { input: JSON.stringify(object) });
  }
}

/** OPA the usual way: one validating webhook with the same rules, and no match condition. */
async function registerOpa(plane, { clientConfig }) {
  const { kind, webhooks } = (await render()).find((object) => object.kind.startsWith('ValidatingWebhook'));
  await register(plane, kind, 'opa', [
    { ...webhooks[0], matchConditions: [], clientConfig: clientConfig('/') },
  ]);
}

async function setUp() {
  const plane = await startControlPlane({ flags: ADMISSION_POLICY_FLAGS });
  const createPodGroup = await installPodGroups(plane);
  const serve = (name, args = []) => behindService(plane, name, (where) => startServe(args, where));
  const chart = await serve('guard');
  const exact = await serve('exact', ['--policy', policyFile(EXACT)]);
  const noPolicy = await serve('no-policy');
  const hung = await serve('hung');
  await registerOpa(plane, await behindService(plane, 'opa', startOpa));
  await registerChart(plane, 'chart', chart);
  await registerChart(plane, 'exact', exact, { policy: EXACT });
  await registerChart(plane, 'hung', hung);
  await registerChart(plane, 'no-policy', noPolicy, { mutate: { admissionPolicy: false } });
  await registerChart(plane, 'hung-no-policy', hung, { mutate: { admissionPolicy: false } });

  for (const namespace of CONTENDERS) {
    await createNamespace(plane, namespace);
    if (namespace === 'none') continue;
    const { patch } = await createPodGroup({ namespace, dialect: 'volcano', status: running() });
    const stepBack = () => patch({ phase: 'Pending' }, { query: '?dryRun=All' });
    await until(`a denial in ${namespace}`, async () => /denied the request/.test((await stepBack()).text));
  }
  hung.server.process.child.kill('SIGSTOP');
  return { plane, createPodGroup, servers: { chart: chart.server, 'no-policy': noPolicy.server } };
}

/** Like `alternating`, in a new order each round: a turn that calls a webhook leaves work that slows the next one. */
async function inShuffledTurns(names, rounds, measure) {
  const results = Object.fromEntries(names.map((name) => [name, []]));
  const orders = fc.sample(fc.shuffledSubarray(names, { minLength: names.length }), {
    numRuns: rounds,
    seed: 1,
    unbiased: true,
  });
  for (const name of orders.flat()) results[name].push(await measure(name));
  return results;
}

async function measureDialect({ plane, createPodGroup, servers }, dialect) {
  const timeGang = async (namespace) => finishGang(plane, await createPodGroup({ dialect, namespace }));
  const inTurns = CONTENDERS.filter((name) => name !== 'hung-no-policy');
  const callsTo = (name) => servers[name].metric('admission_requests_total');

  await inShuffledTurns(inTurns, WARM_UP_GANGS, timeGang);
  const before = { chart: await callsTo('chart'), 'no-policy': await callsTo('no-policy') };
  const times = await inShuffledTurns(inTurns, GANGS, timeGang);
  const callsPerWrite = async (name) => ((await callsTo(name)) - before[name]) / (GANGS * WRITES_PER_GANG);
  // With no admission policy, each write may wait out a timeout, so one gang has to do.
  const hungNoPolicyMs = await timeGang('hung-no-policy');

  // Turns of one round lie within a fifth of a second, so their ratio is spared most of the machine's noise.
  const againstNone = (name) => median(times[name].map((time, round) => time / times.none[round]));
  return {
    dialect,
    noneMs: median(times.none),
    opa: againstNone('opa'),
    chart: againstNone('chart'),
    exact: againstNone('exact'),
    noPolicy: againstNone('no-policy'),
    calls: await callsPerWrite('chart'),
    callsNoPolicy: await callsPerWrite('no-policy'),
    hungNoPolicyMs,
    // A median would hide the rare call that waits out its timeout.
    hung: sum(times.hung) / sum(times.chart),
  };
}

/** The median time of a scheduler's step back, which does call both webhooks. */
async function measureStepBack({ createPodGroup }) {
  const podGroups = {};
  for (const namespace of ['none', 'opa', 'chart']) {
    podGroups[namespace] = await createPodGroup({ namespace, dialect: 'volcano' });
  }
  const times = await alternating(podGroups, STEPS_BACK, async ({ set }) => {
    await set(running());
    const start = performance.now();
    await set({ phase: 'Pending', running: 1 });
    return performance.now() - start;
  });
  return Object.values(times).map(median);
}

export async function apiServerLatency() {
  const bench = await setUp();
  const results = [];
  for (const dialect of GUARDED_NAMES) results.push(await measureDialect(bench, dialect));
  const stepBack = await measureStepBack(bench);

  const row = (label, field, digits = 2) => [
    label,
    ...results.map((result) => result[field].toFixed(digits)),
  ];
  printTable(
    [`A gang's ${WRITES_PER_GANG} writes`, ...GUARDED_NAMES],
    row('With no webhook, ms', 'noneMs', 1),
    row('With OPA, against no webhook', 'opa'),
    row('With the chart, against no webhook', 'chart'),
    row('The same, with exact schedulers', 'exact'),
    row('Webhook calls for each write', 'calls', 3),
    row('With the webhook hung, against healthy', 'hung'),
    row('With no admission policy, against no webhook', 'noPolicy'),
    row('The same, calls for each write', 'callsNoPolicy', 3),
    row('The same, one gang with the webhook hung, ms', 'hungNoPolicyMs', 0),
  );
  printTable(
    ["Volcano's step back with", 'no webhook', 'OPA', 'the validator and the mutator'],
    ['Median, ms', ...stepBack.map((time) => time.toFixed(2))],
  );
  for (const { dialect, chart, exact, opa, calls, hung } of results) {
    target(`${dialect}: a gang's time against no webhook`, chart, '<=', dialect === 'volcano' ? 1.35 : 1.45);
    if (dialect === 'volcano') target('volcano: the same, with exact schedulers', exact, '<=', 1.25);
    target(`${dialect}: the same, beside OPA's`, chart, '<=', opa);
    target(`${dialect}: calls for 100 writes`, calls * 100, '<=', 2);
    target(`${dialect}: hung against healthy`, hung, '<=', 1.2);
  }
}
