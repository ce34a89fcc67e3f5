// What the demo shows. No scheduler or kubelet runs here, so it writes what they would.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { createGpuGang } from '../support/gpu-gang.ts';
import { startObserver } from '../support/guard.ts';
import { XID } from '../support/node-signals.ts';
import { ROOT } from '../support/paths.ts';
import { CRD_PATH } from '../support/podgroups.ts';
import { node, POD } from '../support/pods.ts';
import { builtCli, until } from '../support/processes.ts';
import { running } from '../support/writes.ts';

// Full names, because `pg` is ambiguous when several PodGroup CRDs are installed.
export const COSCHEDULING = 'podgroups.scheduling.x-k8s.io';
const VOLCANO = 'podgroups.scheduling.volcano.sh';
const QUEUES = '/apis/scheduling.volcano.sh/v1beta1/queues';

export const say = (text) => console.log(`\n# ${text}`);
const shellWord = (word) => (/^[\w=./-]+$/.test(word) ? word : `'${word}'`);

async function createQueue(plane, name, gpus) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await plane.must('POST', CRD_PATH, {
    metadata: { name: 'queues.scheduling.volcano.sh' },
    spec: {
      group: 'scheduling.volcano.sh',
      scope: 'Cluster',
      names: { kind: 'Queue', plural: 'queues' },
      versions: [{ name: 'v1beta1', served: true, storage: true, schema }],
    },
  });
  const queue = {
    apiVersion: 'scheduling.volcano.sh/v1beta1',
    kind: 'Queue',
    metadata: { name },
    spec: { capability: { 'nvidia.com/gpu': gpus } },
  };
  await until('the Queue', () => plane.must('POST', QUEUES, queue));
}

export async function tellStory(plane, guard, createGroup) {
  const show = (command, args, { stdout, stderr }) =>
    process.stdout.write(`$ ${command} ${args.map(shellWord).join(' ')}\n${stdout}${stderr}`);
  const kubectl = async (...args) => show('kubectl', args, await plane.kubectl(args, { as: 'user' }));
  const plugin = async (...args) =>
    show('kubectl podgroup', args, await builtCli([...args, `--kubeconfig=${plane.kubeconfig()}`]));
  const setPhase = (phase) => ['-n', 'ml', '--type=merge', '-p', JSON.stringify({ status: { phase } })];

  const crd = parse(readFileSync(join(ROOT, 'charts/podgroup-guard/files/gangdisruptions.yaml'), 'utf8'));
  await plane.must('POST', CRD_PATH, { metadata: { name: 'gangdisruptions.podgroup-guard.dev' }, spec: crd });
  await createQueue(plane, 'research', 40);
  const observer = await startObserver(plane.kubeconfig());
  await observer.ready();
  const nodes = ['gpu-0', 'gpu-1', 'gpu-2', 'gpu-3'];
  for (const name of nodes) await plane.must('POST', '/api/v1/nodes', node({ name }));
  const pretrain = await createGpuGang(plane, createGroup, { name: 'pretrain', nodes });

  say('The job pretrain runs, and the job bert waits. Why?');
  const ownerReferences = [
    { apiVersion: 'batch.volcano.sh/v1alpha1', kind: 'Job', name: 'bert', uid: '7f3a' },
  ];
  const spec = { queue: 'research', minResources: { 'nvidia.com/gpu': 16 } };
  await createGroup({
    dialect: 'volcano',
    name: 'bert-7f3a',
    metadata: { ownerReferences },
    spec,
    status: 'Pending',
  });
  await plugin('status', 'bert', '-n', 'ml');

  say('Its owner tries to jump the queue');
  await kubectl('patch', VOLCANO, 'bert-7f3a', ...setPhase('Inqueue'));

  say('A step back needs a reason');
  await createGroup({ name: 'train', status: running() });
  const stepBack = ['patch', COSCHEDULING, 'train', '--subresource=status', ...setPhase('Pending')];
  await kubectl(...stepBack);
  await kubectl(...stepBack, '--field-manager=reason=NodeMaintenance: draining rack 12');

  say('Both rejections, on /metrics');
  console.log((await guard.get('/metrics')).text.match(/^podgroup_guard_rejected.*$/gm).join('\n'));

  say('A GPU of gpu-3 fails. The worker on gpu-0 exits first, and the node speaks up later');
  const stored = (what, isSo) =>
    until(what, async () =>
      (await plane.must('GET', '/apis/podgroup-guard.dev/v1/gangdisruptions')).items.some(({ status }) =>
        isSo(status),
      ),
    );
  await pretrain.setStatus(0, POD.exited(1, { message: 'NCCL error: remote process exited' }));
  await stored('the disruption', () => true);
  await plane.must('PATCH', '/api/v1/nodes/gpu-3/status', {
    status: node({ ...XID, since: new Date().toISOString() }).status,
  });
  await stored('the revision', ({ suspectNode }) => suspectNode);
  await pretrain.replace(3, 'gpu-4');
  await pretrain.replace(0, 'gpu-0');
  await stored('the recovery', ({ recovered }) => recovered);
  await plugin('history', 'pretrain', '-n', 'ml');
  await plugin('history', '-A', '--by=node');
}
