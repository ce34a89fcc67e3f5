// Kubernetes' own PodGroup, with the real scheduler and kubelet. run.ts makes the cluster.
import { expect, test } from 'vitest';
import { openCluster } from '../e2e/cluster.ts';
import { cli } from '../support/cli.ts';
import { gang } from '../support/scenes.ts';

test('a native gang runs, and is partial when a member has gone though its condition stays True', async () => {
  const { mustKubectl, kubeconfig } = await openCluster();
  const command = (...args) => cli([...args, '-n', 'ml', `--kubeconfig=${kubeconfig}`]);
  const containers = [{ name: 'main', image: 'busybox', command: ['sleep', '600'] }];
  const member = { node: null, spec: { containers, terminationGracePeriodSeconds: 1 } };
  const items = gang({ dialect: 'kubernetes', pods: [member, member] });
  await mustKubectl(['create', 'namespace', 'ml']);
  await mustKubectl(['wait', '--for=create', 'serviceaccount/default', '-n', 'ml']);
  await mustKubectl(['create', '-f', '-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  expect(await command('wait', 'train', '--for=running', '--timeout=3m')).toMatchObject({ code: 0 });

  await mustKubectl(['delete', 'pod', 'w-1', '-n', 'ml']);
  const [report] = JSON.parse((await command('status', 'train', '--grace=0s', '-ojson')).stdout);
  expect(report).toMatchObject({ dialect: 'kubernetes', stage: 'Down', findings: [{ type: 'PartialGang' }] });
}, 300_000);
