import { once } from 'node:events';
import { type IncomingMessage, Agent as PlainAgent, request as plainRequest } from 'node:http';
import { type RequestOptions, Agent as TlsAgent, request as tlsRequest } from 'node:https';
import { isIP, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { type ConnectionOptions, checkServerIdentity, connect as tlsConnect } from 'node:tls';
import { SECOND } from '../common/duration.ts';
import { VERSION } from '../common/version.ts';
import type { ClusterFlags } from './access.ts';
import { type Credentials, credentialsOf, type GetCredentials } from './credentials.ts';
import { loadTarget, type Target } from './kubeconfig.ts';
import type { UserEntry } from './kubeconfig-file.ts';
import { addressOf, proxyFor } from './proxy.ts';
import { connectToProxy, isSocks, openTunnel, proxyHeaders } from './tunnel.ts';

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer | undefined;
}

/** Node hands an agent the request's options without its `signal`, so a tunnel gets it under another name. */
type TunnelOptions = RequestOptions & ConnectionOptions & { readonly tunnelSignal: AbortSignal };

/** Well below the idle limit of the API server and of load balancers, so that a call never races a close. */
const IDLE_MS = 20 * SECOND;

/** Node writes each character of a header as one byte, and the API server reads those bytes as UTF-8. */
function asHeaderValue(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function impersonationHeaders(user: UserEntry): Record<string, string[]> {
  if (user.as === undefined) return {};
  const headers: Record<string, string[]> = {
    'impersonate-user': [user.as],
    'impersonate-uid': user['as-uid'] ? [user['as-uid']] : [],
    'impersonate-group': user['as-groups'] ?? [],
  };
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = values;
  }
  return Object.fromEntries(
    Object.entries(headers).map(([name, values]) => [name, values.map(asHeaderValue)]),
  );
}

/** The name that the server's certificate must have. TLS does not allow an IP address as the SNI name. */
function identityOptions(name: string): ConnectionOptions {
  return {
    servername: isIP(name) ? '' : name,
    checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
  };
}

/** How requests get to one API server: the proxy, TLS, and the headers that every request has. */
export class Transport {
  readonly server: string;
  /** The namespace of the current context. */
  readonly namespace: string;
  /** The server and its proxy, for messages. It holds no password. */
  readonly route: string;
  readonly credentials: GetCredentials;
  readonly #url: URL;
  readonly #proxy: URL | undefined;
  readonly #headers: Readonly<Record<string, string | string[]>>;
  readonly #asksForGzip: boolean;
  readonly #identity: ConnectionOptions;
  readonly #pooled: PlainAgent;
  readonly #unpooled: PlainAgent;

  constructor(target: Target, requestTimeoutMs: number) {
    const { cluster, user } = target;
    this.server = cluster.server;
    this.namespace = target.namespace;
    this.credentials = credentialsOf(target, requestTimeoutMs);
    this.#url = new URL(cluster.server);
    const proxy = proxyFor(this.#url, cluster['proxy-url'], process.env);
    this.#proxy = proxy;
    this.route = proxy ? `${this.server} through the proxy ${proxy.protocol}//${proxy.host}` : this.server;
    this.#headers = { 'user-agent': `podgroup-guard/${VERSION}`, ...impersonationHeaders(user) };
    this.#asksForGzip = !cluster['disable-compression'];
    this.#identity = identityOptions(cluster['tls-server-name'] || addressOf(this.#url).host);
    // Node does not wait for an agent's idle sockets when it exits.
    this.#pooled = this.#createAgent({ keepAlive: true, timeout: IDLE_MS });
    this.#unpooled = this.#createAgent({});
  }

  /** Gives the response with its body still to read. A stream gets a connection of its own. */
  async send(
    { method, url, headers, body }: HttpRequest,
    credentials: Credentials,
    { signal, isStream }: { signal: AbortSignal; isStream: boolean },
  ): Promise<IncomingMessage> {
    const forwardProxy = this.#forwardProxy;
    const options: TunnelOptions = {
      ...credentials.tls,
      ...this.#identity,
      // Go trusts every certificate in the CA file. By default OpenSSL trusts only the self-signed ones.
      allowPartialTrustChain: credentials.tls.ca !== undefined,
      ...(forwardProxy && { path: url.href }),
      method,
      headers: {
        ...this.#headers,
        ...credentials.headers,
        // The API server compresses only whole answers.
        ...(this.#asksForGzip && !isStream && { 'accept-encoding': 'gzip' }),
        ...(forwardProxy && proxyHeaders(forwardProxy)),
        ...headers,
        // Node would send the body of a DELETE with no length.
        ...(body && { 'content-length': body.length }),
      },
      agent: isStream ? this.#unpooled : this.#pooled,
      signal,
      tunnelSignal: signal,
    };
    const request = (url.protocol === 'http:' ? plainRequest : tlsRequest)(url, options);
    // Once the response has begun, its own stream reports the error.
    request.on('error', () => {}).end(body);
    const [response] = (await once(request, 'response', { signal })) as [IncomingMessage];
    return response;
  }

  /** An HTTP proxy is sent a plain HTTP request whole, with no tunnel. Most allow CONNECT only to TLS ports. */
  get #forwardProxy(): URL | undefined {
    const proxy = this.#proxy;
    return proxy && !isSocks(proxy) && this.#url.protocol === 'http:' ? proxy : undefined;
  }

  #createAgent(pooling: { keepAlive?: boolean; timeout?: number }): PlainAgent {
    const agent = this.#url.protocol === 'http:' ? new PlainAgent(pooling) : new TlsAgent(pooling);
    const proxy = this.#proxy;
    if (proxy === undefined) return agent;
    const createConnection = (options: TunnelOptions, done: (error: unknown, socket?: Duplex) => void) => {
      this.#connectThrough(proxy, options).then((socket) => done(null, socket), done);
    };
    return Object.assign(agent, { createConnection });
  }

  async #connectThrough(proxy: URL, options: TunnelOptions): Promise<Socket> {
    if (this.#forwardProxy) return connectToProxy(proxy, options);
    const socket = await openTunnel(proxy, addressOf(this.#url), options, options.tunnelSignal);
    return this.#url.protocol === 'http:' ? socket : tlsConnect({ ...options, socket });
  }
}

export async function openTransport(flags: ClusterFlags): Promise<Transport> {
  return new Transport(await loadTarget(flags), flags.requestTimeout);
}
