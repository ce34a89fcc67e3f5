import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { output, start, until } from '../support/processes.ts';

test('the demo shows the denial, the metric and the history of a lost node, hands over a working kubeconfig, and cleans up', async () => {
  const demo = start(process.execPath, ['--import=tsx', 'test/demo/demo.ts', '--keep'], { cwd: ROOT });
  const handover = () => /export KUBECONFIG=(.*)\n(.*) get (\S+)\n/.exec(demo.stdout);
  const [, kubeconfig, kubectl, resource] = await until('the kubeconfig', handover, { watching: demo });
  expect(demo.stdout).toMatch(
    /\(Forbidden\).*\[reason-required\].* patched\n.*rejected_transitions_total\{.*\} 1\n/s,
  );
  expect(demo.stdout).toMatch(
    /Disrupted \(NodeLost, Node\): pod pretrain-3 on gpu-3.*Recovered after .*\n1 disruption, \d+ s down, [\d.]+ GPU-hours lost\n/s,
  );
  expect(
    await output(kubectl, ['get', resource, 'train', `--cache-dir=${kubeconfig}.cache`], {
      env: { KUBECONFIG: kubeconfig },
    }),
  ).toContain('Pending');

  expect(await demo.stop('SIGINT')).toBe(0);
  expect(existsSync(kubeconfig)).toBe(false);
});
