import { z } from 'zod';
import { connect } from '../../src/kube/cluster.ts';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { GUARDED_NAMES } from '../../src/model/vocabulary.ts';
import { fixtureCrd, groupsPath } from '../support/podgroups.ts';
import { BREAK_GLASS, podGroup, running, WRITERS } from '../support/writes.ts';

/** Installs the CRDs, and gives ways to write PodGroups as each kind of writer, by impersonation. */
export async function prepareWrites({ kubeconfig, mustKubectl }) {
  await mustKubectl(['create', ...GUARDED_NAMES.flatMap((dialect) => ['-f', fixtureCrd(dialect)])]);
  await mustKubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  for (const namespace of ['ml', 'dev-1']) await mustKubectl(['create', 'namespace', namespace]);
  const resources = GUARDED_DIALECTS.flatMap(({ apiGroup }) => [
    `podgroups.${apiGroup}`,
    ...(apiGroup.includes('x-k8s') ? [`podgroups.${apiGroup}/status`] : []),
  ]);
  await mustKubectl(['create', 'clusterrole', 'writers', '--verb=*', `--resource=${resources}`]);
  await mustKubectl([
    'create',
    'clusterrolebinding',
    'writers',
    '--clusterrole=writers',
    ...Object.values(WRITERS).map((name) => `--user=${name}`),
  ]);

  const accounts = { ...WRITERS, breakGlass: 'me' };
  const clients = {};
  for (const [kind, as] of Object.entries(accounts)) {
    clients[kind] = await connect({
      kubeconfig,
      as,
      asGroup: kind === 'breakGlass' ? [BREAK_GLASS] : [],
      requestTimeout: 30_000,
    });
  }

  let serial = 0;
  async function runningGroup({ dialect = 'volcano', namespace = 'ml' } = {}) {
    const name = `gang-${++serial}`;
    const path = `${groupsPath(dialect, namespace)}/${name}${dialect === 'coscheduling' ? '/status' : ''}`;
    const set = (by, status, query) =>
      clients[by].call({ method: 'PATCH', path, query, body: { status } }, z.any());
    await clients.scheduler.call(
      { method: 'POST', path: groupsPath(dialect, namespace), body: podGroup({ dialect, namespace, name }) },
      z.any(),
    );
    await set('scheduler', running());
    /** The HTTP status of a step back with no reason. */
    const stepBack = (by, query) =>
      set(by, { phase: 'Pending' }, query).then(
        () => 200,
        ({ code }) => code,
      );
    return { name, set, stepBack };
  }

  /** Writes that each show whether their webhook answered, even one that fails open. */
  async function round(group) {
    const codes = [await group.stepBack('user'), await group.stepBack('scheduler')];
    const back = await group.set('scheduler', { phase: 'Pending', running: 0 });
    const forth = await group.set('scheduler', running());
    return [...codes, ...[back, forth].map(({ status }) => status.conditions?.[0].status)].join();
  }

  /** Keeps writing while `action` runs. Gives how each round went. */
  async function during(action) {
    const outcomes = [];
    let isOver = false;
    const stream = async (group) => {
      while (!isOver) outcomes.push(await round(group).catch(({ message }) => message));
    };
    const streams = [await runningGroup(), await runningGroup()].map(stream);
    try {
      await action();
    } finally {
      isOver = true;
      await Promise.all(streams);
    }
    return outcomes;
  }

  const areWebhooksAnswering = async () => (await round(await runningGroup())) === EXPECTED_ROUND;
  return { runningGroup, during, areWebhooksAnswering };
}

/** Both steps back with no reason are denied. The mutator sets Regressed to True, and then back to False. */
export const EXPECTED_ROUND = '403,403,True,False';
