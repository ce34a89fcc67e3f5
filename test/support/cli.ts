import { Readable } from 'node:stream';
import { vi } from 'vitest';
import { runCommand } from '../../src/cli/program.ts';
import { rejectUnknownKeys } from './options.ts';
import { cleanEnvironment } from './processes.ts';

async function runHere(args, { env, cwd = process.cwd(), input = '', ...unknown } = {}) {
  rejectUnknownKeys('cli', unknown);
  const result = { stdout: '', stderr: '' };
  const spies = ['stdout', 'stderr'].map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text, done) => {
      result[name] += text;
      done?.();
      return true;
    }),
  );
  const stdin = Readable.from([Buffer.from(input)], { objectMode: false });
  spies.push(vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin));
  const before = { env: process.env, cwd: process.cwd() };
  process.env = { ...cleanEnvironment(), ...env };
  process.chdir(cwd);
  try {
    await runCommand('podgroup-guard', args);
    return { code: process.exitCode ?? 0, ...result };
  } finally {
    process.exitCode = undefined;
    process.env = before.env;
    process.chdir(before.cwd);
    for (const spy of spies) spy.mockRestore();
  }
}

let lastRun = Promise.resolve();

/** As `builtCli`, without the cost of a process. It takes over the standard streams, so calls take turns. */
export function cli(args, options) {
  const run = lastRun.then(() => runHere(args, options));
  lastRun = run.catch(() => {});
  return run;
}
