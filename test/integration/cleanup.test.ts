import { beforeAll, expect, test } from 'vitest';
import { leftoversOfInstallation } from '../../src/cli/cleanup/installation.ts';
import { leftoversInPodGroups } from '../../src/cli/cleanup/podgroups.ts';
import { connect } from '../../src/kube/cluster.ts';
import { dialectNamed } from '../../src/model/dialects/index.ts';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { register, startGuard } from '../support/guard.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { until } from '../support/processes.ts';
import { running } from '../support/writes.ts';

const MUTATOR = '/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/podgroup-guard';
const THEIRS = { type: 'Scheduled', status: 'True', reason: 'Placed' };

let plane, createGroup;
/** PodGroups that the real mutator saw step back, and what `cleanup --apply` said while it was installed. */
let podGroups, whileInstalled;

const command = (...args) => cli([...args, `--kubeconfig=${plane.kubeconfig()}`]);
const statuses = () => Promise.all(podGroups.map(async ({ get }) => (await get()).status));

async function steppedBack(dialect) {
  const podGroup = await createGroup({ dialect, status: { ...running(), conditions: [THEIRS] } });
  await podGroup.set({ phase: 'Pending', running: 0 });
  return podGroup;
}

beforeAll(async () => {
  const extended = { extendedStatus: true, healthConditions: true };
  const starting = startGuard({ policy: { dialects: { coscheduling: extended, koordinator: extended } } });
  plane = await startControlPlane();
  createGroup = await installPodGroups(plane);
  await Promise.all(
    ['coscheduling', 'koordinator'].map((dialect) => command('crd-patch', dialect, '--apply')),
  );
  await register(plane, await starting, ['mutate']);
  podGroups = await Promise.all(GUARDED_NAMES.map(steppedBack));
  whileInstalled = await command('cleanup', '--apply');

  await plane.must('DELETE', MUTATOR);
  await until('the API server to drop the mutator', async () => {
    const { json } = await podGroups[0].patch({ running: null }, { query: '?dryRun=All' });
    return json.status.running === undefined;
  });
});

test('refuses while the webhook is installed', () => {
  expect(whileInstalled).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('still installed'),
  });
});

test('lists, and with --apply removes, our fields and nothing else', async () => {
  const before = await statuses();
  const listed = await command('cleanup');
  expect(listed).toMatchObject({ code: 0, stderr: expect.stringContaining('Nothing was changed') });
  expect(listed.stdout).toContain(
    `podgroups.scheduling.x-k8s.io ml/${podGroups[0].name}: remove reason, message, Regressed, Ready, Reconciling, Stalled\n`,
  );
  expect(listed.stdout).toContain(`ml/${podGroups[2].name}: remove Regressed\n`);
  expect(await statuses()).toEqual(before);

  expect(await command('cleanup', '--apply')).toMatchObject({ code: 0, stderr: '' });
  expect(await statuses()).toEqual(
    before.map(({ reason: _reason, message: _message, ...rest }) => ({ ...rest, conditions: [THEIRS] })),
  );
});

test('loses no write that comes between its read and its patch', async () => {
  const regressed = { type: 'Regressed', status: 'True' };
  const podGroup = await createGroup({
    dialect: 'volcano',
    status: { phase: 'Pending', conditions: [regressed] },
  });
  const cluster = await connect({ kubeconfig: plane.kubeconfig(), asGroup: [], requestTimeout: 30_000 });
  const leftovers = await leftoversInPodGroups(cluster, dialectNamed('volcano'));

  await podGroup.set({ phase: 'Inqueue', conditions: [regressed, THEIRS] });
  await leftovers.find(({ object }) => object.endsWith(`/${podGroup.name}`)).remove();
  const { phase, conditions } = (await podGroup.get()).status;
  expect({ phase, conditions }).toEqual({ phase: 'Inqueue', conditions: [THEIRS] });
});

test("deletes cert-manager's Secret and the off switch, but not a user's Secret of a like name", async () => {
  const base = '/api/v1/namespaces/system';
  await createNamespace(plane, 'system');
  const annotations = { 'cert-manager.io/certificate-name': 'guard-root' };
  await plane.must('POST', `${base}/secrets`, { metadata: { name: 'guard-root', annotations } });
  await plane.must('POST', `${base}/secrets`, { metadata: { name: 'guard-tls' } });
  await plane.must('POST', `${base}/configmaps`, { metadata: { name: 'guard-off-switch' } });
  const cluster = await connect({ kubeconfig: plane.kubeconfig(), asGroup: [], requestTimeout: 30_000 });
  const find = () => leftoversOfInstallation(cluster, { namespace: 'system', name: 'guard' });

  const [outdated] = await find();
  await plane.must('PATCH', `${base}/secrets/guard-root`, { stringData: { 'tls.key': 'new' } });
  await expect(outdated.remove()).rejects.toMatchObject({ code: 409 });

  for (const { remove } of await find()) await remove();
  const paths = ['secrets/guard-root', 'secrets/guard-tls', 'configmaps/guard-off-switch'];
  const answers = await Promise.all(paths.map((path) => plane.api('GET', `${base}/${path}`)));
  expect(answers.map(({ status }) => status)).toEqual([404, 200, 404]);
});
