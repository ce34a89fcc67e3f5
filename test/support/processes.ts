import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { rejectUnknownKeys } from './options.ts';
import { CLI } from './paths.ts';

const running = new Set();

// Nothing under test may find the developer's own cluster or settings.
export function cleanEnvironment() {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(PODGROUP_GUARD_|KUBERNETES_)/.test(name),
  );
  return { ...Object.fromEntries(inherited), KUBECONFIG: '/dev/null' };
}

/** Starts a program that ends with this process, even when this one is killed. */
export function start(command, args, { env, cwd, input, ...unknown } = {}) {
  rejectUnknownKeys('start', unknown);
  const child = spawn(command, args, { cwd, env: { ...cleanEnvironment(), ...env } });
  const reaper = spawn('sh', ['-c', `read ended || kill -9 ${child.pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  reaper.stdin.on('error', () => {});
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);

  const started = {
    child,
    stdout: '',
    stderr: '',
    exited: once(child, 'close')
      .then(([code, signal]) => code ?? signal)
      .finally(() => {
        running.delete(started);
        reaper.stdin.end('\n');
      }),
    stop(signal = 'SIGKILL') {
      child.kill(signal);
      return started.exited;
    },
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (started.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (started.stderr += text));
  running.add(started);
  return started;
}

export async function stopAll() {
  await Promise.allSettled([...running].map((started) => started.stop()));
}

export async function run(command, args, options) {
  const started = start(command, args, options);
  const code = await started.exited;
  return { code, stdout: started.stdout, stderr: started.stderr };
}

/** Gives the output of a program that has to succeed. */
export async function output(command, args, options) {
  const { code, stdout, stderr } = await run(command, args, options);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} exited with ${code}:\n${stderr}${stdout}`);
  return stdout;
}

export const startCli = (args, options) => start(process.execPath, [CLI, ...args], options);
export const builtCli = (args, options) => run(process.execPath, [CLI, ...args], options);

/** Polls until `probe` gives something. It gives up early when the `watching` process ends. */
export async function until(what, probe, { timeout = 60_000, every = 50, watching, ...unknown } = {}) {
  rejectUnknownKeys('until', unknown);
  const deadline = Date.now() + timeout;
  let cause = '';
  while (Date.now() < deadline && (watching === undefined || running.has(watching))) {
    try {
      const found = await probe();
      if (found) return found;
    } catch (error) {
      cause = error.message;
    }
    await sleep(every);
  }
  throw new Error(`gave up waiting for ${what}\n${cause}\n${watching?.stderr.slice(-3000) ?? ''}`);
}

/** Below the range that the kernel hands to outgoing connections, so that the port is still free when used. */
export async function freePort() {
  for (;;) {
    const port = 15_000 + Math.floor(Math.random() * 15_000);
    const server = createServer().listen(port, '127.0.0.1');
    const isFree = await once(server, 'listening').then(
      () => true,
      () => false,
    );
    await new Promise((resolve) => server.close(resolve));
    if (isFree) return port;
  }
}
