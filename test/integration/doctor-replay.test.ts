// doctor, replay and the restore recipe share one API server with an audit log, and one release of the chart.
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { AUDIT_POLICY } from '../../src/cli/check/notes.ts';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { phaseNames } from '../../src/model/phase.ts';
import { jsonLines } from '../support/audit.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { policyFile } from '../support/guard.ts';
import { installer, localValues, NAMESPACE, RELEASE, render } from '../support/helm.ts';
import { startNode } from '../support/node.ts';
import { ROOT, saved, scratch } from '../support/paths.ts';
import { createNamespace, groupsPath, installPodGroups, WRITE } from '../support/podgroups.ts';
import { run, until } from '../support/processes.ts';
import { BREAK_GLASS, podGroup, running, WRITERS } from '../support/writes.ts';

const ADMISSION = '/apis/admissionregistration.k8s.io/v1';
const RBAC = '/apis/rbac.authorization.k8s.io/v1';
const MODE_LABEL = 'podgroup-guard.dev/mode';

const [, RECIPE] = readFileSync(join(ROOT, 'docs/outages.md'), 'utf8').split('## Restore from a backup');
const blocksOf = (language) =>
  [...RECIPE.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs'))].map(([, text]) => text);
const [RESTORER] = parse(blocksOf('yaml')[0]).policy.exempt.users;

const VALUES = {
  webhook: { replicas: 1, shutdownDelaySeconds: 0 },
  observer: { enabled: false },
  admission: { namespaceLabel: true },
  policy: {
    exempt: { users: [{ ...RESTORER, until: '2099-01-01T00:00:00Z' }] },
    dialects: { coscheduling: { extendedStatus: true } },
    namespaces: [{ match: ['lab*'], mode: 'warn', reasons: { allowed: ['Drain'] } }],
  },
};

let plane, install, createGroup, webhook, auditLog;

/** Creates an object for one test. */
async function createForTest(path, object) {
  await plane.must('POST', path, object);
  onTestFinished(() => plane.must('DELETE', `${path}/${object.metadata.name}`));
}

const writerBinding = (name, user) => ({
  metadata: { name },
  roleRef: { kind: 'ClusterRole', name: 'podgroup-writers' },
  subjects: [{ kind: 'User', name: user }],
});

beforeAll(async () => {
  auditLog = join(scratch(), 'audit.log');
  // The second rule mixes other resources in.
  const auditPolicy = saved(`${AUDIT_POLICY}\n  - level: Metadata\n`);
  // With its watch cache, the API server may try a write on a stale object first, and the webhook sees both tries.
  plane = await startControlPlane({
    flags: ['--watch-cache=false', `--audit-policy-file=${auditPolicy}`, `--audit-log-path=${auditLog}`],
  });
  createGroup = await installPodGroups(plane);
  await plane.must('POST', `${RBAC}/clusterrolebindings`, writerBinding('scheduler', WRITERS.scheduler));
  await createNamespace(plane, 'lab');
  await cli(['crd-patch', 'coscheduling', '--apply', `--kubeconfig=${plane.kubeconfig()}`]);
  const node = startNode(plane, NAMESPACE);
  install = installer(plane.kubeconfig(), await localValues(), 'helm3');
  await install(VALUES);
  await node.sync();
  [webhook] = node.podsOf('webhook');
  const { patch } = await createGroup({ status: running() });
  const isDenied = async () =>
    (await patch({ phase: 'Pending' }, { as: 'user', query: '?dryRun=All' })).status === 403;
  await until('the API server to call the webhook', isDenied);
});

describe('doctor', () => {
  async function doctor(flags = [], as = 'admin') {
    const { code, stdout } = await cli([
      'doctor',
      '--output=json',
      `--kubeconfig=${plane.kubeconfig(as)}`,
      ...flags,
    ]);
    const lines = JSON.parse(stdout).map(
      ({ status, check, message, remedy }) => `${status} ${check}: ${message} ${remedy ?? ''}`,
    );
    return { code, lines, problems: lines.filter((line) => !line.startsWith('ok ')) };
  }
  const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

  /** The API server takes a moment to act on a new webhook or policy. */
  const untilCreateGives = (dialect, status) =>
    until(`a create to give ${status}`, async () => {
      const response = await plane.api('POST', `${groupsPath(dialect)}?dryRun=All`, podGroup({ dialect }));
      return response.status === status;
    });

  test('a sound installation passes against its own values, with its timed exemption and the label', async () => {
    const metadata = { name: 'lab-opted-in', labels: { [MODE_LABEL]: 'enforce' } };
    await plane.must('POST', '/api/v1/namespaces', { metadata });
    const { code, lines, problems } = await doctor([`--values=${saved(VALUES)}`, '-n', metadata.name]);
    expect({ code, problems }).toEqual({ code: 0, problems: [] });
    expect(lines).toEqual(
      expect.arrayContaining(
        matching(
          /^ok exemptions: .* user \S+velero ends at 2099-01-01T00:00:00Z/,
          /^ok namespace: lab-opted-in is guarded in mode enforce, with the label/,
        ),
      ),
    );
  });

  test('it says what the observer lacks to keep history', async () => {
    const path = `${ADMISSION}/validatingwebhookconfigurations/${RELEASE}`;
    const annotate = (account) =>
      plane.must('PATCH', path, { metadata: { annotations: { 'podgroup-guard.dev/observer': account } } });
    await annotate('ml/observer');
    onTestFinished(() => annotate(null));
    expect((await doctor()).problems).toEqual(
      matching(/^warning history: the observer has no CRD.*installCrd/),
    );
    const crd = (await render()).find(({ kind }) => kind === 'CustomResourceDefinition');
    await createForTest('/apis/apiextensions.k8s.io/v1/customresourcedefinitions', crd);
    await expect
      .poll(async () => (await doctor()).problems)
      .toEqual(matching(/^warning history: the observer may not get, .* or delete/));
  });

  test('it names each problem of a policy, and its remedy', async () => {
    await createForTest(`${RBAC}/clusterrolebindings`, writerBinding('second', 'system:second-scheduler'));
    await plane.untilAllowed('system:second-scheduler', WRITE);
    const policy = policyFile({
      schedulers: [WRITERS.scheduler],
      exempt: { groups: ['sre', { name: 'old-team', until: '2020-01-01T00:00:00Z' }] },
      dialects: { koordinator: { extendedStatus: true } },
      namespaces: [{ match: ['Prod_*'], mode: 'warn' }],
    });
    const { code, problems } = await doctor([`--policy=${policy}`]);
    expect(code).toBe(1);
    expect(problems).toEqual(
      expect.arrayContaining(
        matching(
          /^warning policy: namespaces\[0\].match: no namespace can fit/,
          /^warning exemptions: exempt.groups has dropped podgroup-guard:break-glass/,
          /^warning exemptions: the exemption of group old-team ended at 2020-01-01T00:00:00Z/,
          /^failed extension: koordinator: extendedStatus is on.* crd-patch koordinator --apply/,
          /^warning writers: volcano: schedulers matches \S+gang-scheduler, but not system:second-scheduler/,
          /^failed probe: \/validate answered: .* was expected/,
        ),
      ),
    );
  });

  test('it names what the values and a changed webhook configuration leave unguarded', async () => {
    await plane.must('PATCH', '/api/v1/namespaces/ml', { metadata: { labels: { [MODE_LABEL]: 'enforce' } } });
    await createGroup({ namespace: 'lab', name: 'unguarded' });
    const path = `${ADMISSION}/validatingwebhookconfigurations/${RELEASE}`;
    onTestFinished(async () => {
      await plane.must('PATCH', '/api/v1/namespaces/ml', { metadata: { labels: { [MODE_LABEL]: null } } });
      await install(VALUES);
    });
    // The pod is not replaced, so only the webhook configurations and the ConfigMap change.
    await install({
      ...VALUES,
      policy: { ...VALUES.policy, schedulers: ['nobody'] },
      admission: {
        dialects: { koordinator: false },
        users: { namespaceSelector: { matchLabels: { guarded: 'yes' } } },
        others: { objectSelector: { matchExpressions: [{ key: 'skip', operator: 'DoesNotExist' }] } },
      },
    });
    const { rules } = (await plane.must('GET', path)).webhooks[1];
    const setRules = (value) =>
      plane.must('PATCH', path, [{ op: 'replace', path: '/webhooks/1/rules', value }], {
        type: 'application/json-patch+json',
      });
    await setRules(rules.slice(1));
    const { code, problems } = await doctor(['-n', 'ml']);
    await setRules(rules);

    expect(code).toBe(1);
    expect(problems).toEqual(
      expect.arrayContaining(
        matching(
          /^failed dialects: coscheduling .* no rule of validate-open.podgroup-guard.dev reaches Run helm upgrade/,
          /^warning dialects: koordinator .* leaves it out/,
          /^failed namespace: admission.users.namespaceSelector leaves out namespace ml/,
          /^warning namespace: the label .* on namespace ml does nothing Set admission.namespaceLabel=true/,
          /^warning namespace: .* leaves out namespaces that hold PodGroups: lab /,
          /^warning namespace: admission.others.objectSelector leaves out some PodGroups/,
          /^failed writers: volcano: schedulers matches no account .* not even .*gang-scheduler/,
        ),
      ),
    );
  });

  test('it shows the off switch and a bad value in it, and the policy still agrees', async () => {
    const configMaps = `/api/v1/namespaces/${NAMESPACE}/configmaps`;
    const name = `${RELEASE}-off-switch`;
    const { patch } = await createGroup({ status: running() });
    const untilStepBackGives = (status) =>
      expect
        .poll(async () => (await patch({ phase: 'Pending' }, { as: 'user', query: '?dryRun=All' })).status)
        .toBe(status);
    onTestFinished(() => untilStepBackGives(403));
    await createForTest(configMaps, { metadata: { name }, data: { maxMode: 'warn' } });
    await untilStepBackGives(200);
    const { code, lines, problems } = await doctor(['-n', 'ml']);
    expect({ code, problems }).toEqual({
      code: 0,
      problems: matching(/^warning off-switch: the off switch is on.* delete configmap/),
    });
    expect(lines).toContainEqual(expect.stringContaining('ml is guarded in mode warn'));

    await plane.must('PATCH', `${configMaps}/${name}`, { data: { maxMode: 'off' } });
    await expect.poll(() => webhook.metric('off_switch_error')).toBe(1);
    const stillCapped = /^warning probe: .* capped at warn by the off switch, but it cannot read/;
    expect(await doctor()).toMatchObject({
      code: 1,
      lines: expect.arrayContaining(matching(/^ok namespace: .* unless the off switch caps that/)),
      problems: matching(/^failed off-switch: .* bad value.* got "off"/, stillCapped, stillCapped),
    });
  });

  const EVERY_CREATE = {
    apiGroups: GUARDED_DIALECTS.map(({ apiGroup }) => apiGroup),
    apiVersions: ['*'],
    operations: ['CREATE'],
    resources: ['podgroups'],
  };

  test('another validating webhook may refuse the probe, as Volcano does for a closed queue', async () => {
    onTestFinished(() => untilCreateGives('volcano', 201));
    await createForTest(`${ADMISSION}/validatingwebhookconfigurations`, {
      metadata: { name: 'queues' },
      webhooks: [
        {
          name: 'queues.example.com',
          // With no caBundle the call fails, and a webhook fails closed by default.
          clientConfig: { url: `https://${webhook.host}:${webhook.port}/queues` },
          admissionReviewVersions: ['v1'],
          sideEffects: 'None',
          rules: [EVERY_CREATE],
        },
      ],
    });
    await untilCreateGives('volcano', 500);
    expect(await doctor()).toMatchObject({ code: 0, problems: [] });
  });

  test('a plugin that refuses the probe before the validator is called is a warning', async () => {
    const metadata = { name: 'closed' };
    onTestFinished(() => untilCreateGives('volcano', 201));
    await createForTest(`${ADMISSION}/validatingadmissionpolicies`, {
      metadata,
      spec: {
        matchConstraints: { resourceRules: [EVERY_CREATE] },
        validations: [{ expression: 'false', message: 'the queue is closed', reason: 'Forbidden' }],
      },
    });
    await createForTest(`${ADMISSION}/validatingadmissionpolicybindings`, {
      metadata,
      spec: { policyName: metadata.name, validationActions: ['Deny'] },
    });
    await untilCreateGives('volcano', 403);
    expect(await doctor()).toMatchObject({
      code: 0,
      problems: matching(/^warning probe: \/validate is not tested.* the queue is closed/),
    });
  });

  test('a check that the account has no permission for fails', async () => {
    const metadata = { name: 'reader' };
    const apiGroups = ['apiextensions.k8s.io', 'admissionregistration.k8s.io', 'rbac.authorization.k8s.io'];
    await createForTest(`${RBAC}/clusterroles`, {
      metadata,
      rules: [
        { apiGroups, resources: ['*'], verbs: ['get', 'list'] },
        { apiGroups: [''], resources: ['configmaps', 'secrets'], verbs: ['get'] },
      ],
    });
    await createForTest(`${RBAC}/clusterrolebindings`, {
      ...writerBinding('reader', 'nobody'),
      roleRef: { kind: 'ClusterRole', ...metadata },
    });
    await plane.untilAllowed('nobody', { verb: 'get', resource: 'secrets' });
    expect((await doctor([], 'nobody')).problems).toEqual(
      matching(
        /^failed namespace: could not be checked.* permission/,
        /^failed probe: could not be checked.* permission/,
      ),
    );
  });
});

describe('replay', () => {
  const REQUESTS_PER_POD_GROUP = 40;
  const impersonating = (user, ...userGroups) => ({
    headers: { 'impersonate-user': user, 'impersonate-group': ['podgroup-writers', ...userGroups] },
  });
  const OPTIONS = [
    { as: 'user' },
    { as: 'scheduler' },
    { as: 'serviceaccount' },
    impersonating('bob'),
    impersonating('carol', BREAK_GLASS),
  ];
  const QUERIES = [
    '',
    '',
    '',
    '?dryRun=All',
    '?fieldManager=reason%3DDrain%3A+rack+12',
    '?fieldManager=reason%3DWhim',
  ];

  /** Seeded choices among the values of a list. */
  function chooser(seed) {
    let state = seed;
    return (values) => {
      state = (state * 48_271) % 2_147_483_647;
      return values[state % values.length];
    };
  }

  /** Writes of every kind, by every kind of writer. The namespace's mode is warn, so a violation is stored too. */
  async function liveOneLife(dialect, choose) {
    const { path, statusPath, get } = await createGroup({
      dialect: dialect.name,
      namespace: 'lab',
      name: 'replayed',
    });
    for (let request = 0; request < REQUESTS_PER_POD_GROUP; request++) {
      const status = {
        phase: choose(phaseNames(dialect)),
        running: choose([0, 2]),
        succeeded: choose([0, 2]),
      };
      if (dialect.name === 'coscheduling' && choose([true, false, false]))
        status.reason = choose(['Drain', 'Whim']);
      const options = choose(OPTIONS);
      const url = statusPath + choose(QUERIES);
      const send = choose([
        () => plane.must('PATCH', url, { status }, options),
        async () => plane.must('PUT', url, { ...(await get()), status }, options),
        () =>
          plane.must('PATCH', url, [{ op: 'add', path: '/status', value: status }], {
            ...options,
            type: 'application/json-patch+json',
          }),
        () => plane.must('PATCH', path, { metadata: { labels: { request: `r${request}` } } }, options),
      ]);
      await send();
    }
    await plane.must('DELETE', path);
  }

  async function violationsIn(args, options) {
    const { stdout, stderr } = await cli(
      ['check', '--output=json', `--values=${saved(VALUES)}`, ...args],
      options,
    );
    expect(stderr).not.toMatch(/error|lacks|does not show/);
    return stdout
      .match(/.+/g)
      .map((line) => JSON.parse(line))
      .filter(({ name, rule }) => name === 'replayed' && rule !== null)
      .map(({ username, message }) => `${username}: ${message}`)
      .sort();
  }

  test("the audit log and the webhook's log each give what the live webhook found", async () => {
    const seed = Number(process.env.SEED ?? 1);
    await Promise.all(
      GUARDED_DIALECTS.map(async (dialect, index) => {
        const choose = chooser(seed * 1000 + index);
        await liveOneLife(dialect, choose);
        await liveOneLife(dialect, choose);
      }),
    );
    // The log is written in order, so once this line is there, so are the others.
    await (await createGroup({ namespace: 'lab', name: 'last', status: 'Failed' })).patch({
      phase: 'Pending',
    });
    await until("the webhook's log", () => webhook.logs().some(({ group }) => group === 'lab/last'));

    const live = webhook
      .logs()
      .filter(({ group, rule, dryRun }) => group === 'lab/replayed' && rule && !dryRun);
    expect(new Set(live.map(({ rule }) => rule)).size).toBeGreaterThanOrEqual(5);
    const expected = live.map(({ username, msg }) => `${username}: ${msg}`).sort();
    expect(await violationsIn([auditLog])).toEqual(expected);
    expect(await violationsIn([], { input: jsonLines(webhook.logs()) })).toEqual(expected);
  });
});

describe('the recipe for a restore', () => {
  const [CREATE, WRITE_STATUS] = blocksOf('sh');
  const FINISHED = { phase: 'Finished', succeeded: 2 };

  /** Saves and deletes a PodGroup. Gives it, and a way to run the recipe's commands on the backup as some user. */
  async function backedUp(dialect, status) {
    const group = await createGroup({ dialect, status });
    const cwd = scratch();
    writeFileSync(join(cwd, 'train.yaml'), await plane.mustKubectl(['get', ...group.target, '-o=yaml']));
    await plane.must('DELETE', group.path);
    const runAs = (user, commands) => {
      const asUser = `kubectl() { command kubectl --cache-dir=cache --as=${user} --as-group=podgroup-writers "$@"; }`;
      const env = {
        KUBECONFIG: plane.kubeconfig(),
        PATH: `${dirname(plane.programs.kubectl)}:${process.env.PATH}`,
      };
      return run('sh', ['-ec', `${asUser}\n${commands}`], { cwd, env });
    };
    return { ...group, runAs };
  }

  test('coscheduling: after the controller has written Pending, only the exempt account gets the status back', async () => {
    const { runAs, set, get } = await backedUp('coscheduling', FINISHED);
    expect(await runAs(RESTORER.name, CREATE)).toMatchObject({ code: 0 });
    await set({ phase: 'Pending' });
    expect((await runAs('alice', WRITE_STATUS)).stderr).toContain('[illegal-transition]');
    expect(await runAs(RESTORER.name, WRITE_STATUS)).toMatchObject({ code: 0 });
    expect((await get()).status).toMatchObject(FINISHED);
  });

  test('koordinator: anyone gets it back with the object', async () => {
    const { runAs, get } = await backedUp('koordinator', running());
    expect(await runAs('alice', CREATE)).toMatchObject({ code: 0 });
    expect((await get()).status).toMatchObject(running());
  });

  test('volcano: only the exempt account gets back a PodGroup that holds quota', async () => {
    const { runAs, get } = await backedUp('volcano', running());
    expect((await runAs('alice', CREATE)).stderr).toContain('[self-admission]');
    expect(await runAs(RESTORER.name, CREATE)).toMatchObject({ code: 0 });
    expect((await get()).status).toMatchObject(running());
  });
});
