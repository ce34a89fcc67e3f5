import { POD, pod } from './pods.ts';
import { running } from './writes.ts';

const GPUS = { 'nvidia.com/gpu': '8' };

/** A running Volcano gang with one pod of 8 GPUs on each of `nodes`. It plays the kubelet and the scheduler. */
export async function createGpuGang(plane, createGroup, { name, nodes }) {
  const size = nodes.length;
  const podGroup = await createGroup({
    name,
    dialect: 'volcano',
    minMember: size,
    spec: { queue: 'research', minResources: { 'nvidia.com/gpu': 8 * size } },
    status: 'Inqueue',
  });
  const pods = `/api/v1/namespaces/${podGroup.namespace}/pods`;
  const setStatus = (index, status) => plane.must('PATCH', `${pods}/${name}-${index}/status`, { status });

  async function startPod(index, node) {
    const containers = [{ name: 'main', image: 'x', resources: { limits: GPUS } }];
    await plane.must(
      'POST',
      pods,
      pod({ group: podGroup, name: `${name}-${index}`, node, spec: { containers } }),
    );
    await setStatus(index, POD.running);
  }
  for (const [index, node] of nodes.entries()) await startPod(index, node);
  await podGroup.set(running({ running: size }));

  return {
    setStatus,
    /** What the node controller does to a pod whose node has stopped reporting. The phase does not change. */
    loseNodeOf: (index) => setStatus(index, POD.cutOff(new Date().toISOString())),
    async replace(index, node) {
      await plane.must('DELETE', `${pods}/${name}-${index}?gracePeriodSeconds=0`);
      await startPod(index, node);
    },
  };
}
