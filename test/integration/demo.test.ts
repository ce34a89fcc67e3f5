import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { output, start, until } from '../support/processes.ts';

test('the demo shows a wait, a queue jump and a GPU fault, hands over a working kubeconfig, and cleans up', async () => {
  const demo = start(process.execPath, ['--import=tsx', 'test/demo/demo.ts', '--keep'], { cwd: ROOT });
  const handover = () => /export KUBECONFIG=(.*)\n(.*) get (\S+)\n/.exec(demo.stdout);
  const [, kubeconfig, kubectl, resource] = await until('the kubeconfig', handover, { watching: demo });
  expect(demo.stdout).toContain('it needs 16 nvidia.com/gpu, and 32 of 40 are in use, 32 by ml/pretrain');
  expect(demo.stdout).toMatch(
    /\[self-admission\].*\[reason-required\].* patched\n.*rejected_transitions_total\{.*\} 1\n/s,
  );
  expect(demo.stdout).toMatch(
    /Disrupted \(NonZeroExit, Hardware\).*Recovered after .*GPU-hours lost\n.*\ngpu-3 .* Hardware=1/s,
  );
  expect(
    await output(kubectl, ['get', resource, 'train', `--cache-dir=${kubeconfig}.cache`], {
      env: { KUBECONFIG: kubeconfig },
    }),
  ).toContain('Pending');

  expect(await demo.stop('SIGINT')).toBe(0);
  expect(existsSync(kubeconfig)).toBe(false);
});
