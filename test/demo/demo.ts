import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { startControlPlane } from '../support/control-plane.ts';
import { createGpuGang } from '../support/gpu-gang.ts';
import { register, startGuard, startObserver } from '../support/guard.ts';
import { createObserverPod } from '../support/pod-logs.ts';
import { installPodGroups } from '../support/podgroups.ts';
import { builtCli, stopAll, until } from '../support/processes.ts';
import { running } from '../support/writes.ts';

// The full name, because `pg` is ambiguous when several PodGroup CRDs are installed.
const RESOURCE = 'podgroups.scheduling.x-k8s.io';
const KEEP_MINUTES = 60;
const { keep } = parseArgs({ options: { keep: { type: 'boolean' } } }).values;

const say = (text) => console.log(`\n# ${text}`);
const shellWord = (word) => (/^[\w=./-]+$/.test(word) ? word : `'${word}'`);

async function showLostNode(plane, createGroup) {
  const observer = await startObserver(plane.kubeconfig());
  await observer.ready();
  await createObserverPod(plane, () => observer.process.stdout);
  const logged = (kind) =>
    until(`a ${kind}`, () => observer.logs().some((line) => line.kind === kind && line.name === 'pretrain'));
  async function plugin(...args) {
    console.log(`$ kubectl podgroup ${args.join(' ')}`);
    const { stdout, stderr } = await builtCli([...args, `--kubeconfig=${plane.kubeconfig()}`]);
    process.stdout.write(stdout + stderr);
  }

  say('A Volcano gang runs on four nodes, and gpu-3 dies. The phase still says Running');
  const nodes = ['gpu-0', 'gpu-1', 'gpu-2', 'gpu-3'];
  const gang = await createGpuGang(plane, createGroup, { name: 'pretrain', nodes });
  await until('the start', () =>
    observer.logs().some((line) => line.name === 'pretrain' && line.to === 'Running'),
  );
  await gang.loseNodeOf(3);
  await logged('disruption');
  await plugin('status', 'pretrain', '-n', 'ml');

  say('Its pod is replaced on another node. Afterwards, why did it restart?');
  await gang.replace(3, 'gpu-4');
  await logged('recovery');
  await plugin('history', 'pretrain', '-n', 'ml');
}

async function walkThrough() {
  say('Starting etcd, kube-apiserver and the webhook on loopback');
  const [plane, guard] = await Promise.all([startControlPlane(), startGuard()]);
  const createGroup = await installPodGroups(plane);
  await register(plane, guard, ['validate', 'mutate']);
  const podGroup = await createGroup({ name: 'train', status: running() });

  async function kubectl(...args) {
    console.log(`$ kubectl ${args.map(shellWord).join(' ')}`);
    const { stdout, stderr } = await plane.kubectl(args, { as: 'user' });
    process.stdout.write(stdout + stderr);
  }
  const stepBack = [
    'patch',
    RESOURCE,
    'train',
    '-n',
    'ml',
    '--subresource=status',
    '--type=merge',
    '-p',
    '{"status":{"phase":"Pending"}}',
  ];

  say('A gang is running');
  await kubectl('get', RESOURCE, '-n', 'ml');
  say('Someone sets it back to Pending, and does not say why');
  await kubectl(...stepBack);
  say('The same write, with a reason');
  await kubectl(...stepBack, '--field-manager=reason=NodeMaintenance: draining rack 12');
  await kubectl('get', RESOURCE, '-n', 'ml');
  say('The rejection, on /metrics');
  console.log((await guard.get('/metrics')).text.match(/^podgroup_guard_rejected.*$/m)[0]);
  await showLostNode(plane, createGroup);

  if (!keep) return;
  await createGroup({ name: 'play', status: running() });
  say(
    `It stays up until Ctrl-C, or for ${KEEP_MINUTES} minutes. The PodGroup ml/play is Running. In another terminal:`,
  );
  console.log(`export KUBECONFIG=${plane.kubeconfig('admin', { namespace: podGroup.namespace })}`);
  console.log(
    `${plane.programs.kubectl} get ${RESOURCE}\ncurl -s http://127.0.0.1:${guard.metricsPort}/metrics`,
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
