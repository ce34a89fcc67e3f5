// The chart's MutatingAdmissionPolicy stores what the mutator would, on a real API server with no webhook running.
import { beforeAll, expect, test } from 'vitest';
import { ADMISSION_POLICY_FLAGS, startControlPlane } from '../support/control-plane.ts';
import { installer, localValues, render } from '../support/helm.ts';
import { mutated } from '../support/mutations.ts';
import { createNamespace, installPodGroups } from '../support/podgroups.ts';
import { until } from '../support/processes.ts';
import { mapConcurrently } from '../support/webhook-recorder.ts';
import { review } from '../support/writes.ts';

const ZEROS = { running: 0, succeeded: 0, failed: 0 };
const STATUSES = [
  {},
  { phase: 'Pending' },
  { phase: 'Pending', running: 0 },
  { phase: 'Pending', ...ZEROS },
  { phase: 'Scheduling', running: 1 },
  { phase: 'Scheduling', running: 1, failed: 0 },
  { phase: 'Scheduling', running: 1, occupiedBy: 'job' },
];
const policy = { mode: 'warn', namespaces: [{ match: ['quiet'], mode: 'audit' }] };

let plane, createPodGroup, install, stored;

const policies = async () =>
  (await plane.must('GET', '/apis/admissionregistration.k8s.io/v1beta1/mutatingadmissionpolicies')).items;

beforeAll(async () => {
  plane = await startControlPlane({ flags: ADMISSION_POLICY_FLAGS });
  createPodGroup = await installPodGroups(plane);
  await createNamespace(plane, 'quiet');
  const wanted = ['ml', 'quiet'].flatMap((namespace) =>
    ['coscheduling', 'koordinator', 'volcano'].flatMap((dialect) =>
      STATUSES.map((status) => ({ namespace, dialect, status })),
    ),
  );
  const valid = wanted.filter(({ dialect, status }) => dialect !== 'volcano' || status.phase === 'Pending');
  stored = await mapConcurrently(valid, createPodGroup);
  install = installer(plane.kubeconfig(), await localValues());
  await install({ policy });
  for (const dialect of ['coscheduling', 'koordinator']) {
    const { patch } = await createPodGroup({ dialect });
    await until(
      'the policy',
      async () => (await patch({ phase: 'Pending' }, { query: '?dryRun=All' })).json.status.failed === 0,
    );
  }
});

test('each write is stored as the mutator would have it, and a no-op stays one', async () => {
  await mapConcurrently(stored, async ({ namespace, dialect, statusPath, get }) => {
    const object = await get();
    for (const to of STATUSES.filter(
      ({ phase }) => phase === 'Pending' || (phase && dialect !== 'volcano'),
    )) {
      const { status } = await plane.must(
        'PUT',
        `${statusPath}?dryRun=All`,
        { ...object, status: to },
        { as: 'scheduler' },
      );
      const write = { namespace, dialect, by: 'scheduler', from: object.status, to };
      expect(status, JSON.stringify(write)).toEqual(mutated(review(write), policy).status);
    }
  });
});

test('it covers only the dialects whose zeros are all that the mutator adds', async () => {
  await install({
    policy: { dialects: { koordinator: { extendedStatus: true } } },
    admission: { namespaceLabel: true },
  });
  const apiGroups = (await policies()).map(({ spec }) =>
    spec.matchConstraints.resourceRules.flatMap((rule) => rule.apiGroups),
  );
  expect(apiGroups).toEqual([['scheduling.x-k8s.io'], ['scheduling.x-k8s.io']]);
});

test.for([
  { policy: { mutations: { zeroCounters: false } } },
  { maxMode: 'audit' },
  { admission: { mutate: { enabled: false } } },
  { admission: { mutate: { admissionPolicy: false } } },
])('there is none with %j', async (values) => {
  await install(values);
  expect(await policies()).toEqual([]);
});

test('nor for an API server that lacks the kind', async () => {
  expect((await render()).filter(({ kind }) => kind.startsWith('MutatingAdmissionPolicy'))).toEqual([]);
});
