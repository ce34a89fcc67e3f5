import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { isIP, type Socket, connect as tcpConnect } from 'node:net';
import { unescape } from 'node:querystring';
import { type ConnectionOptions, rootCertificates, connect as tlsConnect } from 'node:tls';
import { SocksClient } from 'socks';
import { type Address, addressOf } from './proxy.ts';

/** The header that gives an HTTP proxy the user and password in its URL. */
export function proxyHeaders({ username, password }: URL): Record<string, string> {
  if (username === '' && password === '') return {};
  const login = Buffer.from(`${unescape(username)}:${unescape(password)}`).toString('base64');
  return { 'proxy-authorization': `Basic ${login}` };
}

export function isSocks(proxy: URL): boolean {
  return proxy.protocol.startsWith('socks');
}

export function connectToProxy(proxy: URL, tls: ConnectionOptions): Socket {
  const address = addressOf(proxy);
  if (proxy.protocol !== 'https:') return tcpConnect(address);
  // client-go uses the cluster's TLS settings for the proxy too. A proxy with a public certificate also passes.
  const { ca, cert, key, rejectUnauthorized } = tls;
  return tlsConnect({
    ...address,
    servername: isIP(address.host) ? undefined : address.host,
    ...(ca && { ca: [ca, rootCertificates].flat(), allowPartialTrustChain: true }),
    cert,
    key,
    rejectUnauthorized,
  });
}

async function httpHandshake(socket: Socket, proxy: URL, { host, port }: Address): Promise<void> {
  const authority = `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
  const headers = { host: authority, connection: 'keep-alive', ...proxyHeaders(proxy) };
  const asked = request({ method: 'CONNECT', path: authority, headers, createConnection: () => socket });
  const [response] = (await once(asked.end(), 'connect')) as [IncomingMessage];
  if (response.statusCode !== 200) {
    throw new Error(`the proxy answered ${response.statusCode} ${response.statusMessage}`);
  }
}

async function socksHandshake(socket: Socket, proxy: URL, destination: Address): Promise<void> {
  const login = { userId: unescape(proxy.username), password: unescape(proxy.password) };
  await SocksClient.createConnection({
    command: 'connect',
    proxy: { ...addressOf(proxy), type: 5, ...login },
    destination,
    existing_socket: socket,
  });
}

/** A socket whose other end is `destination`. The proxy resolves its name. */
export async function openTunnel(
  proxy: URL,
  destination: Address,
  tls: ConnectionOptions,
  signal: AbortSignal,
): Promise<Socket> {
  const socket = connectToProxy(proxy, tls);
  // The signal covers only the handshake, because later calls reuse the tunnel.
  const cancel = () => socket.destroy();
  signal.addEventListener('abort', cancel);
  try {
    await once(socket, 'connect', { signal });
    await (isSocks(proxy) ? socksHandshake : httpHandshake)(socket, proxy, destination);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    signal.removeEventListener('abort', cancel);
  }
}
