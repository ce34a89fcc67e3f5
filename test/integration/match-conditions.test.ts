// Which of the chart's webhooks a write reaches, on a real API server.
import { beforeAll, describe, expect, test } from 'vitest';
import { policyForNamespace } from '../../src/policy/policy.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { startGuard } from '../support/guard.ts';
import { CHART, helm, installer, NAMESPACE, RELEASE, render } from '../support/helm.ts';
import { fixture } from '../support/paths.ts';
import { installPodGroups, letTenantsWrite } from '../support/podgroups.ts';
import { mapConcurrently, startRecorder } from '../support/webhook-recorder.ts';
import { policyOf, running, TENANTS, WRITERS } from '../support/writes.ts';

const LABEL = 'podgroup-guard.dev/mode';
const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

let plane, recorder, createPodGroup;

beforeAll(async () => {
  plane = await startControlPlane();
  createPodGroup = await installPodGroups(plane);
  recorder = await startRecorder(plane);
});

/** Makes a namespace with a running PodGroup, and gives a function that tries to step it back. */
async function stepBackIn(namespace, labels) {
  await plane.must('POST', '/api/v1/namespaces', { metadata: { name: namespace, labels } });
  const { statusPath } = await createPodGroup({ dialect: 'volcano', namespace, status: running() });
  return (username = WRITERS.user, userGroups = [], isTenant = false) =>
    recorder.write('PATCH', statusPath, { status: { phase: 'Pending' } }, { username, userGroups, isTenant });
}

/** The names of the webhooks that a write reached. Only `validate` and its twin fail closed. */
async function reached(write) {
  const { status, text, calls } = await write;
  expect(status, text).toBeLessThan(500);
  return calls.map(({ webhook }) => webhook).join(' ');
}

describe('a large policy', () => {
  const MODES = ['enforce', 'audit', 'enforce', 'warn'];
  const WEBHOOKS = { enforce: 'mutate validate', warn: 'mutate validate-open', audit: 'validate-open' };

  test('with 2,000 overrides, the first that fits decides', async () => {
    const namespaces = numbered(2000, (index) => ({
      match: [index % 10 === 5 ? `research-team-${index}*` : `research-team-${index}`],
      mode: MODES[index % MODES.length],
    }));
    await recorder.register(await render({ policy: { mode: 'warn', namespaces } }));
    const policy = policyOf({ mode: 'warn', namespaces });
    // The pattern of the override 15 hides 150 and 1500, and the pattern of 1995 is the last.
    const names = [0, 1, 3, 150, 246, 1500, 1002, '1995-a', 1998, 1999, 2000].map(
      (id) => `research-team-${id}`,
    );
    await mapConcurrently(names, async (name) => {
      const stepBack = await stepBackIn(name);
      expect(await reached(stepBack()), name).toBe(WEBHOOKS[policyForNamespace(policy, name).mode]);
    });
  });

  test('with 1,000 exemptions of each kind, a user in 200 groups stays within the cost limit', async () => {
    const uuid = (index) => `00000000-0000-0000-0000-${String(index).padStart(12, '0')}`;
    const policy = {
      schedulers: ['*scheduler*', ...numbered(200, (index) => `bot-${index}-*`)],
      exempt: {
        users: numbered(1000, (index) => `u${index}`),
        groups: [...numbered(1000, (index) => `g${index}`), ...numbered(440, (index) => `op${index}:*`)],
      },
      namespaces: numbered(1000, (index) => ({
        match: [`tenant-${index}`, `tenant-${index}-*`],
        exempt: { groups: [`admins-${index}`] },
      })),
    };
    await recorder.register(await render({ policy }));
    const stepBack = await stepBackIn('tenant-999-'.padEnd(63, 'x'));
    const inGroup = (name) => reached(stepBack(WRITERS.user, [...numbered(200, uuid), name]));
    expect(await inGroup('admins-998')).toBe('mutate validate');
    for (const name of ['admins-999', 'g999', 'op439:x'])
      expect(await inGroup(name)).toBe('mutate validate-open');
    expect(await reached(stepBack('u999'))).toBe('mutate validate-open');
    expect(await reached(stepBack('bot-199-a'))).toBe('mutate validate-scheduler');
  });

  test('long group names never pass the cost limit: plain ones count, and patterns are left to the webhook', async () => {
    const long = (prefix) => (index) => `${prefix}-${index}-`.padEnd(80, 'x');
    const exempt = {
      groups: [...numbered(48, long('admins')), ...numbered(48, (index) => `${long('ops')(index)}*`)],
    };
    await recorder.register(await render({ policy: { namespaces: [{ match: ['long-names'], exempt }] } }));
    const stepBack = await stepBackIn('long-names');
    await letTenantsWrite(plane, 'long-names', [WRITERS.user, TENANTS.namesake]);
    for (const username of [WRITERS.user, TENANTS.namesake]) {
      const inGroups = (count, name) =>
        reached(stepBack(username, [...numbered(count, long('staff')), name], true));
      expect(await inGroups(1000, 'nobody')).toBe('mutate validate');
      expect(await inGroups(1000, long('admins')(47))).toBe('mutate validate-open');
      expect(await inGroups(1000, long('ops')(47))).toBe('mutate validate');
      expect(await inGroups(2, long('ops')(47))).toBe('mutate validate-open');
    }
  });

  test.concurrent.for([
    [
      /2001 overrides, and the limit is 2000/,
      { namespaces: numbered(2001, (id) => ({ match: [`n${id}`] })) },
    ],
    [/the API server takes 100000/, { exempt: { users: numbered(2500, (id) => `${id}`.padEnd(40, 'x')) } }],
    [/the API server takes 100000/, { schedulers: numbered(2500, (id) => `${id}`.padEnd(40, 'x')) }],
  ])('past a limit, nothing is rendered: %s', async ([message, policy]) => {
    await expect(render({ policy })).rejects.toThrow(message);
  });
});

test('only an exemption that never ends fails open, and only where it applies', async () => {
  const until = '2999-01-01T00:00:00Z';
  const policy = {
    exempt: { users: ['ann', { name: 'tim', until }], groups: [{ name: 'sre', until }] },
    namespaces: [
      { match: ['lab-closed'] },
      { match: ['lab-*'], exempt: { users: ['b.b', { name: 'tom', until }], groups: ['lab:*'] } },
    ],
  };
  await recorder.register(await render({ policy }));
  const writers = [['ann'], ['tim'], ['tom'], ['b.b'], ['bob'], ['eve', ['sre']], ['joe', ['x', 'lab:a']]];
  const failingOpenIn = async (namespace) => {
    const stepBack = await stepBackIn(namespace);
    const webhooks = await mapConcurrently(writers, (writer) => reached(stepBack(...writer)));
    return writers.filter((_, index) => webhooks[index] === 'mutate validate-open').map(([name]) => name);
  };
  expect(await failingOpenIn('lab-1')).toEqual(['ann', 'b.b', 'joe']);
  expect(await failingOpenIn('lab-closed')).toEqual(['ann']);
  expect(await failingOpenIn('elsewhere')).toEqual(['ann']);
});

describe('the namespace label', () => {
  const policy = {
    mode: 'audit',
    namespaces: [
      { match: ['strict'], mode: 'enforce' },
      { match: ['opted-in'], exempt: { users: ['bob'] } },
    ],
  };
  const stepBack = {};

  beforeAll(async () => {
    stepBack.optedIn = await stepBackIn('opted-in', { [LABEL]: 'enforce' });
    stepBack.plain = await stepBackIn('plain');
    stepBack.strict = await stepBackIn('strict', { [LABEL]: 'audit' });
    stepBack.unselected = await stepBackIn('unselected', { [LABEL]: 'enforce', guard: 'off' });
  });

  test("raises a namespace to enforce and lowers none, within the user's own selectors", async () => {
    const matchExpressions = [{ key: 'guard', operator: 'DoesNotExist' }];
    const selected = { namespaceSelector: { matchExpressions } };
    const admission = { namespaceLabel: true, users: selected, others: selected, mutate: selected };
    const [guard, objects] = await Promise.all([startGuard({ policy }), render({ policy, admission })]);
    await recorder.register(objects, { behind: guard });

    expect(await reached(stepBack.optedIn())).toBe('mutate-labelled validate-labelled');
    for (const username of ['bob', WRITERS.serviceaccount]) {
      expect(await reached(stepBack.optedIn(username))).toBe('mutate-labelled validate-open-labelled');
    }
    expect(await reached(stepBack.optedIn(WRITERS.scheduler))).toBe(
      'mutate-labelled validate-scheduler-labelled',
    );
    expect(await reached(stepBack.plain())).toBe('validate-open');
    expect(await reached(stepBack.strict())).toBe('mutate validate');
    expect(await reached(stepBack.unselected())).toBe('');

    const responses = [stepBack.optedIn(), stepBack.optedIn('bob'), stepBack.plain(), stepBack.strict()];
    expect((await Promise.all(responses)).map(({ status }) => status)).toEqual([403, 200, 200, 403]);
    await guard.process.stop();
  });

  test.for([
    [{ admission: { namespaceLabel: true }, maxMode: 'warn' }, 'mutate-labelled validate-open-labelled'],
    [{ admission: { namespaceLabel: true }, maxMode: 'audit' }, 'validate-open-labelled'],
    [{}, 'validate-open'],
  ])('with %j, a user in a labelled namespace reaches %s', async ([values, webhooks]) => {
    await recorder.register(await render({ policy, ...values }));
    expect(await reached(stepBack.optedIn())).toBe(webhooks);
  });
});

describe('with Helm 4, where another field manager rewrites namespaceSelector as AKS does', () => {
  const PATHS = ['validating', 'mutating'].map(
    (kind) => `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations/${RELEASE}`,
  );

  async function editWebhooks(fieldManager, edit) {
    for (const path of PATHS) {
      const configuration = await plane.must('GET', path);
      for (const webhook of configuration.webhooks) edit(webhook, configuration.metadata.annotations ?? {});
      await plane.must('PUT', `${path}?fieldManager=${fieldManager}`, configuration);
    }
  }

  const rewriteAsAks = () =>
    editWebhooks('admissionsenforcer', ({ namespaceSelector }, annotations) => {
      if (annotations['admissions.enforcer/disabled'] === 'true') return;
      const others = (namespaceSelector.matchExpressions ?? []).filter(({ key }) => key !== 'control-plane');
      const expression = { key: 'control-plane', operator: 'NotIn', values: ['true'] };
      namespaceSelector.matchExpressions = [...others, expression];
    });

  test('upgrades succeed from 0.1.0 on, and turning the label on leaves every caBundle in place', async () => {
    const kubeconfig = plane.kubeconfig();
    const released = fixture('releases/0.1.0/podgroup-guard-0.1.0.tgz');
    const cluster = ['-n', NAMESPACE, '--kubeconfig', kubeconfig];
    await helm(['install', RELEASE, released, '--create-namespace', ...cluster]);
    try {
      await rewriteAsAks();
      await helm(['upgrade', RELEASE, CHART, '--reuse-values', ...cluster]);
      await editWebhooks('podgroup-guard', ({ clientConfig }) => (clientConfig.caBundle = btoa(plane.ca)));
      await rewriteAsAks();
      const upgrade = installer(kubeconfig, {});
      await upgrade({ maxMode: 'warn' });

      // The first selector has to be taken from AKS. From then on the annotation keeps AKS away.
      await helm([
        'upgrade',
        RELEASE,
        CHART,
        '--set=admission.namespaceLabel=true',
        '--force-conflicts',
        ...cluster,
      ]);
      await rewriteAsAks();
      await upgrade({ maxMode: 'warn', admission: { namespaceLabel: true } });
      for (const path of PATHS) {
        const { webhooks } = await plane.must('GET', path);
        expect(webhooks.filter(({ clientConfig }) => clientConfig.caBundle === undefined)).toEqual([]);
        expect(JSON.stringify(webhooks[0].namespaceSelector)).toContain(LABEL);
      }
    } finally {
      await helm(['uninstall', RELEASE, ...cluster]);
    }
  });
});
