// Builds the image, and runs the end-to-end suite in a kind cluster of its own. It needs docker and kind.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { ROOT, scratch } from '../support/paths.ts';

const CLUSTER = `podgroup-guard-e2e-${process.pid}`;
const IMAGE = 'podgroup-guard:e2e';
const kubeconfig = join(scratch(), 'kubeconfig');

function step(command, ...args) {
  const env = { ...process.env, KUBECONFIG: kubeconfig, E2E_KUBECONFIG: kubeconfig, E2E_IMAGE: IMAGE };
  const { status, error } = spawnSync(command, args, { cwd: ROOT, env, stdio: 'inherit' });
  if (error?.code === 'ENOENT') throw new Error(`${command} is not on the PATH`);
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} failed`);
}

function inCluster(createFlags, ...vitestArgs) {
  try {
    step('kind', 'create', 'cluster', '--name', CLUSTER, '--wait', '3m', ...createFlags);
    step('kind', 'load', 'docker-image', IMAGE, '--name', CLUSTER);
    step('npx', 'vitest', 'run', ...vitestArgs);
  } finally {
    step('kind', 'delete', 'cluster', '--name', CLUSTER);
  }
}

function runSuite() {
  step('kind', 'version');
  step('docker', 'build', '--tag', IMAGE, '.');
  inCluster([], '--project', 'integration', 'test/e2e');
  inCluster(['--config', 'test/kind/native.yaml'], '--project', 'kind');
}

// Ctrl-C then ends only the step that is running, and the cluster is still deleted.
process.on('SIGINT', () => {});
try {
  runSuite();
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
