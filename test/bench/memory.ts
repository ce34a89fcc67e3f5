import { startControlPlane } from '../support/control-plane.ts';
import { send } from '../support/http.ts';
import { load, sampleReview } from './load.ts';
import { memoryOf, printTable, target } from './measure.ts';
import { startServe } from './servers.ts';

const REVIEWS = 1_000_000;
/** The chart's request and limit for the webhook, in MB. */
const REQUEST = 201;
const LIMIT = 536;

/** A million reviews with ever-new names and namespaces, a tenth of them denied. */
async function soak(guard) {
  const names = { name: 'gang-SERIAL', namespace: 'team-SERIAL' };
  const traffic = {
    url: `${guard.url}/validate`,
    body: sampleReview(names),
    everyTenth: sampleReview({ ...names, by: 'user-SERIAL' }),
  };
  const marks = [];
  for (let done = 0; done < REVIEWS; ) {
    done += (await load(traffic, 3)).requests;
    if (done >= ((marks.length + 1) * REVIEWS) / 4) marks.push(memoryOf(guard.process).now);
  }
  return { marks, peak: memoryOf(guard.process).peak };
}

/** 64 callers at once with the bodies that cost the most to hold and to parse, then denials of huge names. */
async function flood(guard) {
  const padded = (padding) => sampleReview({ metadata: { padding } });
  const bodies = [
    padded('x'.repeat(3_600_000)),
    padded(Array.from({ length: 120_000 }, () => ({}))),
    padded('é'.repeat(1_800_000)),
  ];
  const post = (path, body) =>
    send(guard.url + path, { method: 'POST', body, rejectUnauthorized: false, agent: false }).catch(() => {});
  await Promise.all(
    Array.from({ length: 64 }, async (_, caller) => {
      for (let round = 0; round < 6; round++) await post('/mutate', bodies[(caller + round) % bodies.length]);
    }),
  );
  for (let serial = 0; serial < 300; serial++) {
    await post('/validate', sampleReview({ by: 'user', name: `${serial}`.padEnd(2_000_000, 'x') }));
  }
  return memoryOf(guard.process).peak;
}

/** As the chart runs it: with the cluster client, a self-managed certificate, and Events. */
async function startInCluster() {
  const plane = await startControlPlane();
  const metadata = { name: 'bench' };
  const webhook = {
    name: 'a.example.com',
    clientConfig: { url: 'https://127.0.0.1' },
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  await plane.must('POST', '/api/v1/namespaces/default/secrets', { metadata });
  await plane.must('POST', '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations', {
    metadata,
    webhooks: [webhook],
  });
  return startServe([
    `--kubeconfig=${plane.kubeconfig()}`,
    '--ca-secret=default/bench',
    '--webhook-configuration=bench',
    '--dns-name=127.0.0.1',
  ]);
}

export async function memory() {
  const rows = [];
  for (const [name, startOne, limit] of [
    ['alone', startServe, 110],
    ['with the cluster client', startInCluster, REQUEST],
  ]) {
    const guard = await startOne();
    const { marks, peak } = await soak(guard);
    rows.push({ name, limit, marks, peak, flooded: await flood(guard) });
    await guard.process.stop();
  }
  printTable(
    ['serve, in MB', 'After 250,000', '500,000', '750,000', '1,000,000', 'Peak', 'Peak under large bodies'],
    ...rows.map(({ name, marks, peak, flooded }) => [name, ...marks, peak, flooded]),
  );
  for (const { name, limit, marks, peak, flooded } of rows) {
    target(`peak ${name}`, peak, '<=', limit);
    target(`growth over the last half ${name}`, marks[3] / marks[1], '<=', 1.05);
    target(`peak under large bodies ${name}`, flooded, '<=', LIMIT);
  }
}
