import { beforeAll, describe, expect, test } from 'vitest';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { helm, NAMESPACE, RELEASE } from '../support/helm.ts';
import { builtCli, until } from '../support/processes.ts';
import { BREAK_GLASS } from '../support/writes.ts';
import { openCluster } from './cluster.ts';
import { EXPECTED_ROUND, prepareWrites } from './writes.ts';

const WEBHOOK_CONFIGURATIONS = 'validatingwebhookconfigurations,mutatingwebhookconfigurations';
/** A rollout on a real cluster can take minutes. */
const TIMEOUT = 600_000;
const WEBHOOK = `--as=system:serviceaccount:${NAMESPACE}:${RELEASE}`;

const DEFAULTS = { observer: { grace: '1s' } };
const SHORT_LIVED_CERTIFICATES = {
  ...DEFAULTS,
  tls: { selfManaged: { caLifetime: '30s', leafLifetime: '12s' } },
  webhook: { extraArgs: ['--trust-interval=1s'] },
};
const DOWN = {
  policy: { namespaces: [{ match: ['dev-*'], mode: 'warn' }] },
  webhook: { replicas: 0 },
  observer: { enabled: false },
};

let cluster, writes;
/** The values of the release in the cluster, if there is one. Each test asks for the release that it needs. */
let installed;
/** What was seen while the cluster was new, since no test can bring that state back. */
const onNewCluster = {};

const doctor = (...args) => builtCli(['doctor', '--kubeconfig', cluster.kubeconfig, ...args]);
const json = async (...args) =>
  JSON.parse(await cluster.mustKubectl(['get', ...args, '-n', NAMESPACE, '-o', 'json']));
const caSecret = async () => (await json('secret', `${RELEASE}-ca`)).data;
const patchValidator = (operation, ...flags) =>
  cluster.kubectl([
    'patch',
    'validatingwebhookconfiguration',
    RELEASE,
    '--type=json',
    '-p',
    JSON.stringify([operation]),
    ...flags,
  ]);

async function upgrade(values) {
  installed = values;
  await cluster.install(values);
  await cluster.settle();
}

async function uninstall() {
  installed = undefined;
  await helm(['uninstall', RELEASE, '-n', NAMESPACE, '--kubeconfig', cluster.kubeconfig]);
  await cluster.settle();
}

/** Reinstalls when the release has other values, so that no short-lived CA is left over from another test. */
async function ensureRunning(values) {
  if (installed === values) return;
  if (installed !== undefined) await uninstall();
  await upgrade(values);
  await until('the API server to call both webhooks', writes.areWebhooksAnswering);
}

async function ensureDown() {
  if (installed === DOWN) return;
  await upgrade(DOWN);
  const enforced = await writes.runningGroup();
  const warned = await writes.runningGroup({ namespace: 'dev-1' });
  const dryRun = { dryRun: 'All' };
  await until(
    'the API server to load the webhook configuration',
    async () =>
      (await enforced.stepBack('user', dryRun)) === 500 && (await warned.stepBack('user', dryRun)) === 200,
  );
}

async function expectNoFailedCall(action) {
  const outcomes = await writes.during(action);
  expect(new Set(outcomes)).toEqual(new Set([EXPECTED_ROUND]));
  expect(outcomes.length).toBeGreaterThan(10);
}

beforeAll(async () => {
  cluster = await openCluster();
  await cluster.mustKubectl(['create', 'namespace', NAMESPACE]);
  await cluster.mustKubectl([
    'label',
    'namespace',
    NAMESPACE,
    'pod-security.kubernetes.io/enforce=restricted',
  ]);

  await upgrade(DEFAULTS);
  onNewCluster.doctorWithoutCrds = await doctor();
  writes = await prepareWrites(cluster);
  onNewCluster.doctorWithoutPodGroups = await doctor();
  onNewCluster.podGroupsAfterDoctor = (
    await json(GUARDED_DIALECTS.map(({ apiGroup }) => `podgroups.${apiGroup}`).join(), '-A')
  ).items;
}, TIMEOUT);

describe('on a new cluster, the chart', () => {
  test('installs before any PodGroup CRD exists', () => {
    expect(onNewCluster.doctorWithoutCrds).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('no PodGroup CRD'),
    });
  });

  test('passes doctor with no PodGroup, and doctor leaves none', () => {
    const { code, stdout } = onNewCluster.doctorWithoutPodGroups;
    expect(stdout).toMatch(/ok +probe +\/validate answered: version .*\nok +probe +\/mutate answered/);
    expect(stdout).toContain('schedulers matches system:serviceaccount:batch:gang-scheduler');
    expect(code).toBe(0);
    expect(onNewCluster.podGroupsAfterDoctor).toEqual([]);
  });
});

describe('with default values, the chart', { timeout: TIMEOUT }, () => {
  beforeAll(() => ensureRunning(DEFAULTS), TIMEOUT);

  test('has replicas that agree on one CA', async () => {
    const bundles = (
      await json(WEBHOOK_CONFIGURATIONS, '-l', `app.kubernetes.io/instance=${RELEASE}`)
    ).items.flatMap(({ webhooks }) => webhooks.map(({ clientConfig }) => clientConfig.caBundle));
    expect(new Set(bundles)).toEqual(new Set([(await caSecret())['ca.crt']]));
  });

  test.concurrent.for(GUARDED_NAMES)(
    'guards %s, and both processes put Events on the PodGroup',
    async (dialect, { expect }) => {
      const podGroup = await writes.runningGroup({ dialect });
      expect(await Promise.all(['user', 'serviceaccount'].map((by) => podGroup.stepBack(by)))).toEqual([
        403, 403,
      ]);
      const events = () =>
        cluster.mustKubectl([
          'get',
          'events',
          '-n',
          'ml',
          `--field-selector=involvedObject.name=${podGroup.name}`,
        ]);
      await expect
        .poll(events, { timeout: 40_000, interval: 250 })
        .toMatch(/^(?=.*TransitionDenied)(?=.*RunningWithoutMembers)/s);
    },
  );

  test('lets break-glass through in one command', async () => {
    const { name } = await writes.runningGroup({ dialect: 'coscheduling' });
    const patch = [
      'patch',
      'podgroups.scheduling.x-k8s.io',
      name,
      '-n',
      'ml',
      '--subresource=status',
      '--type=merge',
      '-p',
      '{"status":{"phase":"Pending"}}',
    ];
    expect(await cluster.kubectl([...patch, '--as=me', `--as-group=${BREAK_GLASS}`])).toMatchObject({
      code: 0,
      stderr: '',
    });
  });

  test('has pods that the restricted profile admits', async () => {
    for (const { spec } of (await json('deployments')).items) {
      const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'trial' }, spec: spec.template.spec };
      expect(
        await cluster.kubectl(
          ['create', '-n', NAMESPACE, '--dry-run=server', '-f', '-'],
          JSON.stringify(pod),
        ),
      ).toMatchObject({ code: 0, stderr: '' });
    }
  });

  test.for([
    ['', 'update', `secret/${RELEASE}-ca`, 'yes'],
    ['', 'get', 'secret/another', 'no'],
    ['', 'list', 'secrets', 'no'],
    ['', 'create', 'secrets', 'no'],
    ['', 'list', 'pods', 'no'],
    ['', 'get', 'configmap/another', 'no'],
    ['-observer', 'watch', 'nodes', 'yes'],
    ['', 'patch', 'validatingwebhookconfigurations/another', 'no'],
    ['-observer', 'get', `secret/${RELEASE}-ca`, 'no'],
    ['-observer', 'patch', 'podgroups.scheduling.sigs.k8s.io', 'no'],
  ])('has an account podgroup-guard%s that may %s %s: %s', async ([suffix, verb, target, answer]) => {
    expect(
      (
        await cluster.kubectl(['auth', 'can-i', verb, target, '-n', NAMESPACE, WEBHOOK + suffix])
      ).stdout.trim(),
    ).toBe(answer);
  });

  test.for([
    { op: 'replace', path: '/webhooks/0/failurePolicy', value: 'Ignore' },
    { op: 'replace', path: '/webhooks/0/clientConfig/service/name', value: 'elsewhere' },
    { op: 'add', path: '/webhooks/1/rules/0/resources/-', value: 'secrets' },
    { op: 'remove', path: '/webhooks/0/matchConditions' },
    { op: 'remove', path: '/webhooks/1' },
    { op: 'add', path: '/metadata/labels/a', value: 'b' },
  ])('does not let the webhook $op $path', async (operation) => {
    expect((await patchValidator(operation, WEBHOOK, '--dry-run=server')).stderr).toContain(
      'may change caBundle and nothing else',
    );
  });

  test('has an off switch that reaches every replica with no rollout', async () => {
    const podGroup = await writes.runningGroup();
    const generations = async () =>
      (await json('deployments')).items.map(({ metadata }) => metadata.generation);
    const before = await generations();
    const [, command] = /^ {2}kubectl (.* create configmap .*)$/m.exec(
      await helm(['get', 'notes', RELEASE, '-n', NAMESPACE, '--kubeconfig', cluster.kubeconfig]),
    );
    const expectEverywhere = async (isOn, code) => {
      await expect
        .poll(() => cluster.webhookMetric('off_switch_on'), { timeout: 10_000 })
        .toEqual([isOn, isOn]);
      expect(await podGroup.stepBack('user', { dryRun: 'All' })).toBe(code);
    };

    await cluster.mustKubectl(command.split(' '));
    try {
      await expectEverywhere(1, 200);
    } finally {
      await cluster.mustKubectl(['delete', 'configmap', `${RELEASE}-off-switch`, '-n', NAMESPACE]);
    }
    await expectEverywhere(0, 403);
    expect(await generations()).toEqual(before);
  });

  test('restores a caBundle that is removed', async () => {
    expect((await patchValidator({ op: 'remove', path: '/webhooks/0/clientConfig/caBundle' })).code).toBe(0);
    const podGroup = await writes.runningGroup();
    await expect
      .poll(
        async () => (await json('validatingwebhookconfiguration', RELEASE)).webhooks[0].clientConfig.caBundle,
      )
      .toBeDefined();
    await expect.poll(() => podGroup.stepBack('user')).toBe(403);
  });
});

describe('under a stream of writes, the chart', { timeout: TIMEOUT }, () => {
  test('loses no call through an upgrade, which keeps the CA', async () => {
    await ensureRunning(DEFAULTS);
    const before = await caSecret();
    await expectNoFailedCall(() => upgrade(SHORT_LIVED_CERTIFICATES));
    expect(await caSecret()).toEqual(before);
  });

  test('loses no call through an emptied Secret, leaf rotations and a CA rotation', async () => {
    await ensureRunning(SHORT_LIVED_CERTIFICATES);
    const seen = new Set([(await caSecret())['ca.crt']]);
    const isRotatedTwice = async () => {
      const data = (await caSecret()) ?? {};
      if (data['ca.crt']) seen.add(data['ca.crt']);
      return seen.size >= 3 && data['ca.crt'] && data['previous.crt'] === undefined;
    };
    await expectNoFailedCall(async () => {
      await cluster.mustKubectl([
        'patch',
        'secret',
        `${RELEASE}-ca`,
        '-n',
        NAMESPACE,
        '--type=merge',
        '-p',
        '{"data":null}',
      ]);
      await expect.poll(isRotatedTwice, { timeout: 90_000, interval: 500 }).toBe(true);
    });
  });
});

describe('with every replica down, the chart', { timeout: TIMEOUT }, () => {
  test('refuses only users, and only where the mode is enforce', async () => {
    await ensureDown();
    const codes = {};
    for (const namespace of ['ml', 'dev-1']) {
      codes[namespace] = {};
      for (const by of ['scheduler', 'serviceaccount', 'breakGlass', 'user']) {
        codes[namespace][by] = await (await writes.runningGroup({ namespace })).stepBack(by);
      }
    }
    const others = { scheduler: 200, serviceaccount: 200, breakGlass: 200 };
    expect(codes).toEqual({ ml: { ...others, user: 500 }, 'dev-1': { ...others, user: 200 } });
    expect((await (await writes.runningGroup()).set('user', { running: 3 })).status.running).toBe(3);
    expect(await doctor()).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('/validate did not answer'),
    });
  });

  test('refuses nobody once maxMode is warn', async () => {
    await ensureDown();
    const podGroup = await writes.runningGroup();
    expect(await podGroup.stepBack('user')).toBe(500);
    await upgrade({ ...DOWN, maxMode: 'warn' });
    await expect.poll(() => podGroup.stepBack('user')).toBe(200);
  });
});

test('an uninstall leaves no webhook behind', { timeout: TIMEOUT }, async () => {
  const kinds = `${WEBHOOK_CONFIGURATIONS},validatingadmissionpolicies,validatingadmissionpolicybindings,clusterroles,clusterrolebindings,secrets`;
  const objects = () => cluster.mustKubectl(['get', kinds, '-n', NAMESPACE, '-o', 'name']);
  expect(await objects()).toContain(RELEASE);
  await uninstall();
  expect(await objects()).not.toContain(RELEASE);
});
