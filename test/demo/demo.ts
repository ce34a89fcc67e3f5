import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startControlPlane } from '../support/control-plane.ts';
import { register, startGuard } from '../support/guard.ts';
import { installPodGroups } from '../support/podgroups.ts';
import { stopAll } from '../support/processes.ts';
import { running } from '../support/writes.ts';
import { COSCHEDULING, say, tellStory } from './story.ts';

const KEEP_MINUTES = 60;
const { keep } = parseArgs({ options: { keep: { type: 'boolean' } } }).values;

async function walkThrough() {
  say('Starting etcd, kube-apiserver and the webhook on loopback');
  const [plane, guard] = await Promise.all([startControlPlane(), startGuard()]);
  const createGroup = await installPodGroups(plane);
  await register(plane, guard, ['validate', 'mutate']);
  await tellStory(plane, guard, createGroup);

  if (!keep) return;
  await createGroup({ name: 'play', status: running() });
  say(
    `It stays up until Ctrl-C, or for ${KEEP_MINUTES} minutes. The PodGroup ml/play is Running. In another terminal:`,
  );
  console.log(`export KUBECONFIG=${plane.kubeconfig('admin', { namespace: 'ml' })}`);
  console.log(
    `${plane.programs.kubectl} get ${COSCHEDULING}\ncurl -s http://127.0.0.1:${guard.metricsPort}/metrics`,
  );
  await sleep(KEEP_MINUTES * 60_000);
}

try {
  await Promise.race([walkThrough(), once(process, 'SIGINT'), once(process, 'SIGTERM')]);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
await stopAll();
process.exit();
