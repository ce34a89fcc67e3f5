import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { dialectNamed } from '../../src/model/dialects/index.ts';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { register, startGuard } from '../support/guard.ts';
import { condition, kstatus, WITH_HEALTH } from '../support/mutations.ts';
import { saved } from '../support/paths.ts';
import { CRD_PATH, CRD_SETS, createNamespace, installPodGroups } from '../support/podgroups.ts';
import { until } from '../support/processes.ts';
import { podGroup, running } from '../support/writes.ts';

const PLUGINS = ['coscheduling', 'koordinator'];
const DRAIN = `fieldManager=${encodeURIComponent('reason=NodeMaintenance: draining rack 12')}`;

/** What a Go client sends: no zeros, and only the fields that its type has. */
function typed(object) {
  const known = [
    'phase',
    'running',
    'succeeded',
    'failed',
    ...(object.apiVersion.includes('volcano') ? ['conditions'] : []),
  ];
  const status = Object.entries(object.status).filter(([key, value]) => known.includes(key) && value !== 0);
  return { ...object, status: Object.fromEntries(status) };
}

describe.for(CRD_SETS)('both webhooks, with $name', ({ files }) => {
  let plane, guard, createGroup;
  const crdPatch = (...args) => cli(['crd-patch', ...args, '--kubeconfig', plane.kubeconfig()]);
  const crdName = (dialect) => `podgroups.${dialectNamed(dialect).apiGroup}`;
  const crdSpec = async (dialect) => (await plane.must('GET', `${CRD_PATH}/${crdName(dialect)}`)).spec;
  const table = async (group) => {
    const [heading, row] = (await plane.mustKubectl(['get', ...group.target])).split('\n');
    return Object.fromEntries(row.split(/ +/).map((cell, index) => [heading.split(/ +/)[index], cell]));
  };

  /** Each way in which a client can move a group to a phase. */
  const WAYS = {
    'merge patch': (group, phase, query) => group.patch({ phase }, { as: 'user', query: `?${query}` }),
    'JSON patch': (group, phase, query) =>
      plane.api(
        'PATCH',
        `${group.statusPath}?${query}`,
        [{ op: 'replace', path: '/status/phase', value: phase }],
        {
          as: 'user',
          type: 'application/json-patch+json',
        },
      ),
    async 'typed PUT'(group, phase, query) {
      const object = typed(await group.get());
      object.status.phase = phase;
      return plane.api('PUT', `${group.statusPath}?${query}`, object, { as: 'user' });
    },
    'server-side apply': ({ statusPath, dialect, name }, phase, query) =>
      plane.api('PATCH', `${statusPath}?force=true&${query}`, podGroup({ dialect, name, status: phase }), {
        as: 'user',
        type: 'application/apply-patch+yaml',
      }),
  };

  function testEveryWay(dialects, expected) {
    describe.for(dialects)('%s', (dialect) => {
      test.for(Object.keys(WAYS))(
        'a %s is mutated, and its repeat leaves resourceVersion alone',
        async (way) => {
          const group = await createGroup({ dialect, status: running() });
          expect((await WAYS[way](group, 'Pending', DRAIN)).status).toBe(200);
          const stored = await group.get();
          expect(stored.status).toEqual({ ...running({ phase: 'Pending' }), ...expected(dialect) });

          expect((await WAYS[way](group, 'Pending', DRAIN)).status).toBe(200);
          await group.set({});
          expect((await group.get()).metadata.resourceVersion).toBe(stored.metadata.resourceVersion);
        },
      );

      test.for(Object.keys(WAYS))('a %s with no reason is still denied', async (way) => {
        const group = await createGroup({ dialect, status: running() });
        expect((await WAYS[way](group, 'Pending', 'fieldManager=me')).json.message).toContain(
          '[reason-required]',
        );
      });

      test('a dry run shows the mutation and stores nothing', async () => {
        const group = await createGroup({ dialect, status: running() });
        const before = await group.get();
        const { json } = await WAYS['merge patch'](group, 'Pending', `${DRAIN}&dryRun=All`);
        expect(json.status).toMatchObject(expected(dialect));
        expect(await group.get()).toEqual(before);
      });

      test('a stale resourceVersion gets its 409', async () => {
        const group = await createGroup({ dialect, status: 'Pending' });
        const stale = typed(await group.get());
        await group.set({ phase: dialect === 'volcano' ? 'Inqueue' : 'Scheduling' });
        await group.set(running());
        stale.status.running = 2;
        expect((await plane.api('PUT', group.statusPath, stale, { as: 'user' })).status).toBe(409);
      });
    });
  }

  const regressed = expect.objectContaining({
    type: 'Regressed',
    status: 'True',
    reason: 'NodeMaintenance',
    message: 'Running -> Pending: draining rack 12 (2 of 2 members running)',
  });

  async function serveWith(policy) {
    const earlier = guard;
    guard = await startGuard({ policy });
    await register(plane, guard, ['mutate', 'validate']);
    await earlier?.process.stop();
  }

  beforeAll(async () => {
    plane = await startControlPlane();
    createGroup = await installPodGroups(plane, files);
    await serveWith({});
  });
  afterAll(() => Promise.all([plane.stop(), guard.process.stop()]));

  describe('on the stock CRDs', () => {
    testEveryWay(GUARDED_NAMES, (dialect) =>
      dialect === 'volcano' ? { conditions: [regressed] } : { succeeded: 0, failed: 0 },
    );

    test('kubectl get shows zero counters', async () => {
      const group = await createGroup({ status: 'Pending' });
      expect(await table(group)).toMatchObject({
        PHASE: 'Pending',
        RUNNING: '0',
        SUCCEEDED: '0',
        FAILED: '0',
      });
    });

    test("Regressed lasts through Volcano's Pending and Inqueue, beside the scheduler's own condition", async () => {
      const theirs = { type: 'Unschedulable', status: 'True', transitionID: 'a' };
      const group = await createGroup({ dialect: 'volcano', status: running() });
      await group.set({ phase: 'Pending', running: null, conditions: [theirs] });
      const { status } = await group.set({ phase: 'Inqueue' });
      expect(status.conditions).toMatchObject([
        theirs,
        { type: 'Regressed', status: 'True', reason: 'BelowQuorum' },
      ]);
      expect(condition((await group.set(running())).status, 'Regressed').status).toBe('False');
    });

    test.for(GUARDED_NAMES)('kubectl replace with no status leaves the status of %s', async (dialect) => {
      const group = await createGroup({ dialect, status: running() });
      const { status } = await group.get();
      const input = JSON.stringify(podGroup({ dialect, name: group.name, minMember: 1 }));
      const { code, stderr } = await plane.kubectl(['replace', '--validate=false', '-f', '-'], {
        input,
        as: 'user',
      });
      expect([code, /^Warning: .*stored status is kept/.test(stderr)]).toEqual([
        0,
        dialect !== 'coscheduling',
      ]);
      expect(await group.get()).toMatchObject({ spec: { minMember: 1 }, status });
    });

    test('an object that the schema refuses gets the error of the schema', async () => {
      const group = await createGroup({ status: 'Pending' });
      expect((await group.patch({ phase: 7 })).json).toMatchObject({ code: 422, reason: 'Invalid' });
    });
  });

  describe.for(PLUGINS)('crd-patch %s', (dialect) => {
    test('can be applied twice, and reverted twice, back to the stock CRD', async () => {
      const stock = await crdSpec(dialect);
      const said = [];
      for (const flags of [[], [], ['--revert'], ['--revert']]) {
        said.push((await crdPatch(dialect, '--apply', ...flags)).stdout.trim().split(' ')[1]);
      }
      expect(said).toEqual(['extended', 'unchanged', 'reverted', 'unchanged']);
      expect(await crdSpec(dialect)).toEqual(stock);
    });

    test('prints patches that kubectl applies, twice too', async () => {
      const fields = async () =>
        Object.keys((await crdSpec(dialect)).versions[0].schema.openAPIV3Schema.properties.status.properties);
      const stock = await fields();
      const applyTwice = async (...flags) => {
        const file = saved((await cli(['crd-patch', dialect, ...flags])).stdout);
        const patch = () =>
          plane.mustKubectl(['patch', 'crd', crdName(dialect), '--type=json', '--patch-file', file]);
        await patch();
        return patch();
      };
      expect(await applyTwice()).toContain('(no change)');
      expect(await fields()).toEqual([...stock, 'reason', 'message', 'conditions'].sort());
      expect(await applyTwice('--revert')).toContain('(no change)');
      expect(await fields()).toEqual(stock);
    });
  });

  test('the costs of the extension are those in the docs', async () => {
    await crdPatch('coscheduling', '--apply');
    const input = readFileSync(files[0], 'utf8');
    const apply = (...flags) => plane.kubectl(['apply', '-f', '-', ...flags], { input });
    expect((await apply('--server-side')).stderr).toMatch(/conflict with "podgroup-guard".*\.spec\.versions/);
    await apply();
    expect(JSON.stringify(await crdSpec('coscheduling'))).not.toContain('podgroup-guard');
  });

  describe('on the extended CRDs, with health conditions', () => {
    beforeAll(async () => {
      for (const dialect of PLUGINS) {
        await crdPatch(dialect, '--apply');
        const group = await createGroup({ dialect, status: 'Pending' });
        await until('the new schema', async () => (await group.set({ message: 'x' })).status.message);
      }
      await createNamespace(plane, 'prod');
      const reasons = { allowed: ['Incident'], pattern: '^OPS-[0-9]+$' };
      await serveWith({ ...WITH_HEALTH, namespaces: [{ match: ['prod'], reasons }] });
    });

    testEveryWay(PLUGINS, () => ({
      succeeded: 0,
      failed: 0,
      reason: 'NodeMaintenance',
      message: 'draining rack 12 (2 of 2 members running)',
      conditions: [
        regressed,
        ...['Ready', 'Reconciling', 'Stalled'].map((type) => expect.objectContaining({ type })),
      ],
    }));

    test.for(PLUGINS)('kubectl wait, the Reason column and kstatus follow a %s group', async (dialect) => {
      const group = await createGroup({ dialect, status: 'Pending' });
      const wait = (timeout) =>
        plane.kubectl(['wait', ...group.target, '--for=condition=Ready', `--timeout=${timeout}`]);
      expect([(await wait('0s')).code, kstatus(await group.get())]).toEqual([1, 'InProgress']);

      const waiting = wait('30s');
      await group.set({ phase: 'Scheduling' });
      expect(kstatus(await group.set(running()))).toBe('Current');
      expect((await waiting).code).toBe(0);
      expect(await table(group)).toMatchObject({ PHASE: 'Running', REASON: 'QuorumMet' });
      expect(kstatus(await group.set({ phase: 'Failed', failed: 1 }))).toBe('Failed');

      const finished = await createGroup({ dialect, status: { phase: 'Finished', succeeded: 2 } });
      expect(kstatus(await finished.get())).toBe('Current');
    });

    test('a stated status.reason of any text is stored, and counts only once', async () => {
      const group = await createGroup({ status: running() });
      const stated = { reason: '12: \u001b[2Jrack\n节点', message: 'a\nb' };
      expect((await group.patch({ phase: 'Scheduling', ...stated }, { as: 'user' })).json.status.reason).toBe(
        stated.reason,
      );
      expect((await group.patch({ phase: 'Pending' }, { as: 'user' })).json.message).toContain(
        'is left over',
      );
    });

    test('a ticket in status.message still matches after the mutator has added the counters', async () => {
      const group = await createGroup({ namespace: 'prod', status: running() });
      const stepBack = (message) =>
        group.patch({ phase: 'Pending', reason: 'Incident', message }, { as: 'user' });
      expect((await stepBack('it broke')).json.message).toContain('[reason-rejected]');
      expect((await stepBack('OPS-12')).json.status.message).toBe('OPS-12 (2 of 2 members running)');
    });

    test("another writer's condition survives a typed client's PUT", async () => {
      const group = await createGroup({ status: running() });
      const theirs = { type: 'example.com/Billed', status: 'True' };
      await group.set({ conditions: [theirs] });
      const { status } = (await WAYS['typed PUT'](group, 'Pending', DRAIN)).json;
      expect(status.conditions).toEqual(expect.arrayContaining([theirs, regressed]));
    });
  });
});
