// A kubeconfig's credential plugin, run as client-go runs it. The client library's own runner hides the plugin's
// prompts, starts one login for each call, and waits for ever.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Socket } from 'node:net';
import { isatty } from 'node:tty';
import { z } from 'zod';
import { MIB } from '../common/bytes.ts';
import { formatDuration, MINUTE } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { jsonOrUndefined } from '../common/json.ts';
import { checkShape, isRecord } from '../common/shape.ts';
import { CallLimit } from './call-limit.ts';
import type { ExecConfig } from './kubeconfig-file.ts';
import { allowedCommand } from './kuberc.ts';

/** Long enough for a person to log in with a browser and a second factor. */
const LOGIN_MS = 5 * MINUTE;
const MAX_OUTPUT = MIB;
const STDIN_FD = 0;
const STDERR_FD = 2;

const outputSchema = z.object({
  status: z
    .object({
      token: z.string().nullish(),
      clientCertificateData: z.string().nullish(),
      clientKeyData: z.string().nullish(),
      expirationTimestamp: z.iso.datetime({ offset: true }).nullish(),
    })
    .refine((status) => status.token || status.clientCertificateData, 'no token and no certificate')
    .refine(
      (status) => Boolean(status.clientCertificateData) === Boolean(status.clientKeyData),
      'a certificate and its key must come together',
    ),
});

export type ExecCredential = z.infer<typeof outputSchema>['status'];

interface Login {
  readonly result: Promise<ExecCredential>;
  readonly stop: AbortController;
  waitingCalls: number;
}

function readCredential(output: string): ExecCredential {
  // The output may hold a secret, so no message quotes it.
  const json = jsonOrUndefined(output);
  if (!isRecord(json)) throw new Error('printed no ExecCredential in JSON');
  const checked = checkShape(outputSchema, json);
  if (!checked.ok) throw new Error(`printed a bad ExecCredential: ${checked.error}`);
  return checked.value.status;
}

function isExpired({ expirationTimestamp }: ExecCredential): boolean {
  return typeof expirationTimestamp === 'string' && Date.parse(expirationTimestamp) <= Date.now();
}

/** Gives the program's standard output. Nothing of it keeps this process alive once the promise has settled. */
async function runProgram(config: ExecConfig, execInfo: string, isInteractive: boolean, signal: AbortSignal) {
  const added = Object.fromEntries((config.env ?? []).map(({ name, value = '' }) => [name, value]));
  const child = spawn(await allowedCommand(config.command), config.args ?? [], {
    env: { ...process.env, ...added, KUBERNETES_EXEC_INFO: execInfo },
    // A pipe is copied, not inherited. Otherwise a child of the plugin could keep our own reader waiting.
    stdio: [isInteractive ? 'inherit' : 'ignore', 'pipe', isatty(STDERR_FD) ? 'inherit' : 'pipe'],
  });
  const { stdout, stderr } = child;
  stderr?.on('data', (chunk: Buffer) => process.stderr.write(chunk));
  let output = '';
  stdout?.setEncoding('utf8').on('data', (chunk: string) => {
    output += chunk;
    if (output.length > MAX_OUTPUT) stdout.destroy(new Error(`printed more than ${MAX_OUTPUT / MIB} MiB`));
  });
  try {
    await Promise.all([once(child, 'exit', { signal }), stdout && once(stdout, 'end', { signal })]);
    if (child.exitCode === null) throw new Error(`was ended by ${child.signalCode}`);
    if (child.exitCode !== 0) throw new Error(`failed with exit code ${child.exitCode}`);
    return output;
  } finally {
    // SIGTERM lets a plugin that is asking for a password turn the terminal's echo back on.
    if (child.pid !== undefined) child.kill(isInteractive ? 'SIGTERM' : 'SIGKILL');
    child.unref();
    stdout?.destroy();
    if (stderr instanceof Socket) stderr.unref();
  }
}

/** One login serves every call, until its credential expires or is refused. */
export class ExecPlugin {
  readonly #config: ExecConfig;
  readonly #timeoutMs: number;
  #credential: ExecCredential | undefined;
  #login: Login | undefined;

  constructor(config: ExecConfig, requestTimeoutMs: number) {
    this.#config = config;
    const mayWaitForPerson = isatty(STDIN_FD) || isatty(STDERR_FD) || requestTimeoutMs === 0;
    this.#timeoutMs = mayWaitForPerson ? Math.max(requestTimeoutMs, LOGIN_MS) : requestTimeoutMs;
  }

  /** `clusterInfo` is what the plugin is told of the cluster, if its `provideClusterInfo` is set. */
  async credential(clusterInfo: () => object, signal: AbortSignal | undefined): Promise<ExecCredential> {
    if (this.#credential !== undefined && !isExpired(this.#credential)) return this.#credential;
    signal?.throwIfAborted();
    if (this.#login === undefined) {
      const stop = new AbortController();
      this.#login = { stop, waitingCalls: 0, result: this.#logIn(clusterInfo, stop.signal) };
    }
    const login = this.#login;
    const cancellation = new CallLimit(0, '', signal);
    login.waitingCalls++;
    try {
      await Promise.race([login.result, once(cancellation.signal, 'abort')]);
      signal?.throwIfAborted();
      return await login.result;
    } finally {
      cancellation.release();
      login.waitingCalls--;
      // The plugin is stopped only when no call is left that wants its answer.
      if (login.waitingCalls === 0) {
        login.stop.abort();
        this.#login = undefined;
      }
    }
  }

  /** Drops a credential that the API server has refused, unless it has been replaced already. */
  drop(refused: ExecCredential): void {
    if (this.#credential === refused) this.#credential = undefined;
  }

  async #logIn(clusterInfo: () => object, stop: AbortSignal): Promise<ExecCredential> {
    const { command, apiVersion, interactiveMode, provideClusterInfo, installHint } = this.#config;
    const timeoutText = `gave no answer in ${formatDuration(this.#timeoutMs)}. If the login needs longer, raise --request-timeout`;
    const limit = new CallLimit(this.#timeoutMs, timeoutText, stop);
    try {
      const interactive = interactiveMode !== 'Never' && isatty(STDIN_FD);
      if (interactiveMode === 'Always' && !interactive) {
        throw new Error('has interactiveMode Always, and standard input is not a terminal');
      }
      const spec = { cluster: provideClusterInfo ? clusterInfo() : undefined, interactive };
      const execInfo = JSON.stringify({ kind: 'ExecCredential', apiVersion, spec });
      this.#credential = readCredential(await runProgram(this.#config, execInfo, interactive, limit.signal));
      return this.#credential;
    } catch (error) {
      let problem = errorMessage(limit.signal.aborted ? limit.signal.reason : error);
      if (isRecord(error) && error.code === 'ENOENT') {
        problem = `was not found${installHint ? `. ${installHint.trim().replace(/\s+/g, ' ')}` : ''}`;
      } else if (isRecord(error) && 'syscall' in error) {
        problem = `could not be run: ${problem}`;
      }
      throw new Error(`the plugin ${command} ${problem}`, { cause: error });
    } finally {
      limit.release();
    }
  }
}
