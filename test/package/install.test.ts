// It builds and installs for minutes, and needs the npm registry, so `npm run test:package` runs it and `npm test` does not.

import { cpSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { VERSION } from '../../src/common/version.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { attach } from '../support/guard.ts';
import { send } from '../support/http.ts';
import { ROOT, saved, scratch } from '../support/paths.ts';
import { installPodGroups } from '../support/podgroups.ts';
import { output, run, start } from '../support/processes.ts';
import { programsOf } from '../support/programs.ts';
import { review, STEP_BACK } from '../support/writes.ts';

let plane;
beforeAll(async () => {
  plane = await startControlPlane();
  await (await installPodGroups(plane))({ name: 'train', status: 'Pending' });
});

/** Runs that version of npm. The newest does not run on every Node that we support. */
async function npmOf(version) {
  const prefix = scratch();
  await output('npm', ['install', '--prefix', prefix, `npm@${version}`], { cwd: prefix });
  const node = process.versions.node.startsWith('20.') ? (await programsOf('node')).node : process.execPath;
  const PATH = [join(prefix, 'node_modules/.bin'), dirname(node), process.env.PATH].join(delimiter);
  return (args, cwd) => output('npm', args, { cwd, env: { PATH } });
}

/** A clean clone of the working tree as it stands. */
async function clone() {
  const cwd = scratch();
  const files = await output('git', ['ls-files', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
  });
  for (const file of files.trim().split('\n')) {
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(cwd, file));
  }
  const git = (...args) =>
    output('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], { cwd });
  await git('init');
  await git('add', '.');
  await git('commit', '--no-gpg-sign', '--message=tree');
  return cwd;
}

/** As the manual gives them. */
const WAYS = {
  async 'a checkout'(npm, prefix, cwd) {
    await npm(['ci'], cwd);
    await npm(['install', '--global', '--prefix', prefix, '.'], cwd);
  },
  async 'a tarball'(npm, prefix, cwd) {
    await npm(['ci'], cwd);
    await npm(['pack'], cwd);
    await npm(['install', '--global', '--prefix', prefix, `./podgroup-guard-${VERSION}.tgz`], cwd);
  },
  'a git URL': (npm, prefix, cwd) =>
    npm(['install', '--global', '--prefix', prefix, `git+file://${cwd}`], scratch()),
};

test.for([
  ['10', 'a checkout'],
  ['10', 'a git URL'],
  ['11', 'a tarball'],
  ['latest', 'a checkout'],
  ['latest', 'a tarball'],
])(
  'installed by npm %s from %s, serve, check and the kubectl plugin work',
  { timeout: 600_000 },
  async ([version, way]) => {
    const [prefix, cwd] = [scratch(), scratch()];
    await WAYS[way](await npmOf(version), prefix, await clone());
    const asUser = { cwd, env: { PATH: join(prefix, 'bin') + delimiter + process.env.PATH } };

    const { port } = await attach(start('podgroup-guard', ['serve', '--port=0', '--metrics-port=0'], asUser));
    const ca = readFileSync(join(cwd, 'certs/ca.crt'));
    const answer = await send(`https://127.0.0.1:${port}/validate`, {
      method: 'POST',
      body: review(STEP_BACK),
      ca,
    });
    expect(answer.json.response.allowed).toBe(false);

    expect(await run('podgroup-guard', ['check', saved(review(STEP_BACK))], asUser)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('[reason-required]'),
    });
    const status = ['podgroup', 'status', '-n', 'ml', '--kubeconfig', plane.kubeconfig()];
    expect(await output(plane.programs.kubectl, status, asUser)).toMatch(/^train +Pending +0\/2/m);
  },
);
