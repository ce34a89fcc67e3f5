import { setMaxListeners } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createGunzip } from 'node:zlib';
import type { z } from 'zod';
import { formatDuration, MINUTE, SECOND } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { jsonOrUndefined } from '../common/json.ts';
import { checkShape, isRecord } from '../common/shape.ts';
import type { ClusterFlags } from './access.ts';
import { ApiError } from './api-error.ts';
import { CallLimit } from './call-limit.ts';
import type { HttpRequest, Transport } from './transport.ts';

export interface Call {
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | undefined>>;
  /** For PATCH, a list is a JSON patch and an object a merge patch. */
  readonly body?: unknown;
  readonly accept?: string;
  /** How often the call is made again when the server answers with Retry-After. */
  readonly maxRetries?: number;
}

interface ClusterOptions {
  /** How long a call may take. 0 is no limit. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal | undefined;
}

interface Timeout {
  readonly timeoutMs: number;
  readonly timeoutText: string;
}

interface Waiting extends Timeout {
  readonly isStream: boolean;
}

/** A successful response. Its reader must release the limit. */
interface Opened {
  readonly response: IncomingMessage;
  readonly limit: CallLimit;
}

/** As in client-go. */
const MAX_RETRIES = 10;

function contentType({ method, body }: Call): string {
  if (method !== 'PATCH') return 'application/json';
  return Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
}

function requestFor(server: string, call: Call): HttpRequest {
  const { method = 'GET', path, query = {}, body, accept = 'application/json' } = call;
  const url = new URL(server + path);
  for (const [key, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(key, value);
  }
  const headers = { accept, 'content-type': contentType(call) };
  return { method, url, headers, body: body === undefined ? undefined : Buffer.from(JSON.stringify(body)) };
}

function warningsOf(response: IncomingMessage): string[] {
  return response.headersDistinct.warning ?? [];
}

/** The wait that a 429 or a 5xx asks for, if it does. */
function retryAfterMs({ statusCode = 0, headers }: IncomingMessage): number | undefined {
  const seconds = headers['retry-after'] ?? '';
  if ((statusCode !== 429 && statusCode < 500) || !/^\d+$/.test(seconds)) return undefined;
  return Math.min(Number(seconds) * SECOND, MINUTE);
}

/**
 * Calls to the API server. The client library's own calls are not used, because they cannot be cancelled while they
 * wait for an answer, and drop the fields that its models do not know. Between calls a Cluster holds nothing that
 * keeps the process alive.
 */
export class Cluster {
  readonly server: string;
  /** The namespace of the current context. */
  readonly namespace: string;
  readonly #transport: Transport;
  readonly #options: ClusterOptions;

  constructor(transport: Transport, options: ClusterOptions) {
    this.server = transport.server;
    this.namespace = transport.namespace;
    this.#transport = transport;
    this.#options = options;
    // Each call in flight listens to the signal, and Node warns of a leak from 10 listeners on.
    if (options.signal !== undefined) setMaxListeners(0, options.signal);
  }

  /** The same cluster, with calls that fail with the code `cancelled` once `signal` is aborted. */
  withSignal(signal: AbortSignal): Cluster {
    return new Cluster(this.#transport, { ...this.#options, signal });
  }

  /** The same cluster, with another limit on how long a call may take. */
  withTimeout(timeoutMs: number): Cluster {
    return new Cluster(this.#transport, { ...this.#options, timeoutMs });
  }

  /** The answer, checked against `schema`. */
  async call<T>(call: Call, schema: z.ZodType<T>): Promise<T> {
    return (await this.exchange(call, schema)).value;
  }

  /** As `call`, with the warnings that came with the answer. */
  async exchange<T>(call: Call, schema: z.ZodType<T>): Promise<{ value: T; warnings: string[] }> {
    const { response, limit } = await this.#open(call, { ...this.#usualTimeout(), isStream: false });
    const text = await this.#readAll({ response, limit });
    return { value: this.#decode(call, text, schema), warnings: warningsOf(response) };
  }

  /** The JSON lines of a watch. It fails if the server says nothing for `silenceMs`. */
  async *stream<T>(call: Call, schema: z.ZodType<T>, silenceMs: number): AsyncGenerator<T> {
    const timeoutText = `the watch was silent for ${formatDuration(silenceMs)}`;
    for await (const line of this.#lines(call, { timeoutMs: silenceMs, timeoutText })) {
      yield this.#decode(call, line, schema);
    }
  }

  /** The lines of a text, such as a pod's log, as they arrive. The timeout is for each silence, not for the whole. */
  lines(call: Call): AsyncGenerator<string> {
    return this.#lines(call, this.#usualTimeout());
  }

  #usualTimeout(): Timeout {
    const { timeoutMs } = this.#options;
    return { timeoutMs, timeoutText: `no answer in ${formatDuration(timeoutMs)}` };
  }

  /** Makes the call, again after a new login or a wait where that can help, and throws if it is refused. */
  async #open(call: Call, waiting: Waiting): Promise<Opened> {
    const { maxRetries = MAX_RETRIES } = call;
    let hasDroppedCredentials = false;
    let retries = 0;
    let waitedMs = 0;
    for (;;) {
      const { response, limit, dropCredentials } = await this.#send(call, waiting);
      const status = response.statusCode ?? 0;
      if (status < 300) return { response, limit };
      const message = this.#describeRefusal(status, await this.#readAll({ response, limit }));
      const waitMs = retryAfterMs(response);
      const refusal = new ApiError(status, message, { retryAfterMs: waitMs, warnings: warningsOf(response) });

      if (status === 401 && dropCredentials !== undefined) {
        dropCredentials();
        if (hasDroppedCredentials) throw refusal;
        hasDroppedCredentials = true;
        continue;
      }
      waitedMs += waitMs ?? 0;
      const isOutOfTime = waiting.timeoutMs > 0 && waitedMs > waiting.timeoutMs;
      if (waitMs === undefined || retries >= maxRetries || isOutOfTime) throw refusal;
      retries++;
      await sleep(waitMs, undefined, { signal: this.#options.signal }).catch((error: unknown) => {
        throw this.#connectionError(error);
      });
    }
  }

  async #send(call: Call, { timeoutMs, timeoutText, isStream }: Waiting) {
    let limit: CallLimit | undefined;
    try {
      // A login has a time limit of its own, so the call's starts after it.
      const credentials = await this.#transport.credentials(this.#options.signal);
      limit = new CallLimit(timeoutMs, timeoutText, this.#options.signal);
      const { signal } = limit;
      signal.throwIfAborted();
      const response = await this.#transport.send(requestFor(this.server, call), credentials, {
        signal,
        isStream,
      });
      return { response, limit, dropCredentials: credentials.drop };
    } catch (error) {
      limit?.release();
      throw this.#connectionError(error, limit);
    }
  }

  async #readAll({ response, limit }: Opened): Promise<string> {
    try {
      const isGzipped = response.headers['content-encoding'] === 'gzip';
      return await textOf(isGzipped ? pipeline(response, createGunzip(), () => {}) : response);
    } catch (error) {
      throw this.#connectionError(error, limit);
    } finally {
      limit.release();
    }
  }

  async *#lines(call: Call, timeout: Timeout): AsyncGenerator<string> {
    const { response, limit } = await this.#open(call, { ...timeout, isStream: true });
    try {
      // Leaving the loop early cuts the response, and that error comes when the loop no longer listens.
      for await (const line of createInterface({ input: response, crlfDelay: Infinity }).on(
        'error',
        () => {},
      )) {
        limit.restart();
        yield line;
      }
    } catch (error) {
      // What the consumer of a generator throws never arrives here, so its bugs keep their own message.
      throw this.#connectionError(error, limit);
    } finally {
      limit.release();
      response.destroy();
    }
  }

  #decode<T>({ path }: Call, text: string, schema: z.ZodType<T>): T {
    const checked = checkShape(schema, jsonOrUndefined(text));
    if (checked.ok) return checked.value;
    const message = `cannot read the answer of ${this.server}${path}: ${checked.error}`;
    throw new ApiError('unreadable-answer', message);
  }

  #connectionError(error: unknown, limit?: CallLimit): ApiError {
    if (this.#options.signal?.aborted) {
      return new ApiError('cancelled', `the call to ${this.server} was cancelled`);
    }
    if (error instanceof ApiError) return error;
    const cause = errorMessage(limit?.signal.aborted ? limit.signal.reason : error);
    return new ApiError('unreachable', `cannot reach ${this.#transport.route}: ${cause}`);
  }

  #describeRefusal(status: number, text: string): string {
    if (status === 401) return `${this.server} does not accept these credentials (401)`;
    const answer = jsonOrUndefined(text);
    if (isRecord(answer) && typeof answer.message === 'string') return answer.message;
    return `${this.#transport.route} answered ${status}: ${text.trim()}`;
  }
}

/** Finds the cluster as kubectl would. Aborting `signal` cancels the calls that are in flight. */
export async function connect(flags: ClusterFlags, signal?: AbortSignal): Promise<Cluster> {
  // The client library is slow to load and takes some 50 MB, so only a command that needs it loads it.
  const { openTransport } = await import('./transport.ts');
  return new Cluster(await openTransport(flags), { timeoutMs: flags.requestTimeout, signal });
}
