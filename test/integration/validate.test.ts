import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { register, startGuard } from '../support/guard.ts';
import { CRD_SETS, createNamespace, groupsPath, installPodGroups } from '../support/podgroups.ts';
import { BREAK_GLASS, podGroup, running } from '../support/writes.ts';

describe.for(CRD_SETS)('a real API server with $name', ({ files }) => {
  let plane, guard, createGroup;
  beforeAll(async () => {
    plane = await startControlPlane();
    [guard, createGroup] = await Promise.all([
      startGuard({
        policy: { namespaces: [{ match: ['dev'], mode: 'warn' }] },
        args: [`--kubeconfig=${plane.kubeconfig()}`],
      }),
      installPodGroups(plane, files),
    ]);
    await register(plane, guard);
  });
  afterAll(() => Promise.all([plane.stop(), guard.process.stop()]));

  describe.for(GUARDED_NAMES)('%s', (dialect) => {
    test('kubectl is refused a step back with no reason, the rejection is counted, and a reason gets it through', async () => {
      const group = await createGroup({ dialect, status: running() });
      const refused = await group.kubectlPatch({ phase: 'Pending' });
      expect(refused.stderr).toMatch(
        /^Error from server \(Forbidden\): .*Running -> Pending violates \[reason-required\]/,
      );
      expect((await group.get()).status.phase).toBe('Running');
      const labels = {
        dialect,
        from: 'Running',
        to: 'Pending',
        rule: 'reason-required',
        resource_namespace: 'ml',
      };
      expect(await guard.metric('rejected_transitions_total', labels)).toBeGreaterThan(0);

      const accepted = await group.kubectlPatch({ phase: 'Pending' }, [
        '--field-manager=reason=NodeMaintenance: draining rack 12',
      ]);
      expect(accepted).toMatchObject({ code: 0, stderr: '' });
      expect((await group.get()).status.phase).toBe('Pending');
    });

    test('kubectl describe shows who stepped back and why, and nothing of a dry run', async () => {
      const group = await createGroup({ dialect, status: running() });
      await group.patch(
        { phase: 'Pending' },
        { as: 'user', query: '?dryRun=All&fieldManager=reason%3DRehearsal' },
      );
      await group.patch(
        { phase: 'Pending' },
        { as: 'user', query: '?fieldManager=reason%3DDrain:%20rack%2012' },
      );
      const described = () => plane.mustKubectl(['describe', ...group.target]);
      await expect
        .poll(described)
        .toMatch(/StepBackAllowed .* Running -> Pending allowed for alice. Reason: Drain: rack 12/);
      expect(await described()).not.toContain('Rehearsal');
    });

    test('the scheduler steps back when its pods are gone', async () => {
      const group = await createGroup({ dialect, status: running() });
      expect((await group.patch({ phase: 'Pending', running: null })).status).toBe(200);
    });

    test('a dry run is denied too, and is not counted', async () => {
      const group = await createGroup({ dialect, status: running() });
      const before = await guard.metric('violations_total');
      expect(before).toBeDefined();
      expect((await group.patch({ phase: 'Pending' }, { as: 'user', query: '?dryRun=All' })).status).toBe(
        403,
      );
      expect(await guard.metric('violations_total')).toBe(before);
    });
  });

  test('in a warn namespace kubectl prints the warning and the write is stored', async () => {
    await createNamespace(plane, 'dev');
    const group = await createGroup({ namespace: 'dev', status: running() });
    expect(await group.kubectlPatch({ phase: 'Pending' })).toMatchObject({
      code: 0,
      stderr: expect.stringMatching(/^Warning: .*\[reason-required\]/),
    });
  });

  test('break-glass leaves a final phase', async () => {
    const group = await createGroup({ status: { phase: 'Failed', failed: 2 } });
    const asMe = ['--as=me', '--as-group=podgroup-writers'];
    expect((await group.kubectlPatch({ phase: 'Pending' }, asMe, 'admin')).stderr).toContain('[final-phase]');
    expect(
      (await group.kubectlPatch({ phase: 'Pending' }, [...asMe, `--as-group=${BREAK_GLASS}`], 'admin')).code,
    ).toBe(0);
    await expect
      .poll(() => plane.mustKubectl(['describe', ...group.target]))
      .toMatch(/TransitionExempted .* Failed -> Pending allowed for me, who is exempt from \[final-phase\]/);
  });

  test('a Volcano group cannot be created with a success that it has not had', async () => {
    const create = (status) =>
      plane.api('POST', groupsPath('volcano'), podGroup({ dialect: 'volcano', name: 'born', status }), {
        as: 'user',
      });
    expect((await create('Completed')).json.message).toContain('[counters-contradict]');
    expect((await create('Pending')).status).toBe(201);
  });

  test('a group near the largest that etcd stores is judged', async () => {
    const group = await createGroup({ status: running({ occupiedBy: 'x'.repeat(1_400_000) }) });
    expect((await group.patch({ phase: 'Pending' }, { as: 'user' })).status).toBe(403);
  });
});
