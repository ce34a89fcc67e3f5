// Proxies on loopback. Each takes every name to 127.0.0.1, and notes in `asked` what it was asked for.
import { once } from 'node:events';
import { createServer as createHttpServer, request } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';

export async function listenOnLoopback(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

function splice(client, port) {
  const upstream = connect(port, '127.0.0.1');
  client.on('error', () => upstream.destroy()).pipe(upstream);
  upstream.on('error', () => client.destroy()).pipe(client);
}

/** With `login` it wants that "user:password". With `tls` it is an https:// proxy. */
export async function startHttpProxy({ login, tls } = {}) {
  const asked = [];
  const server = tls ? createHttpsServer(tls) : createHttpServer();
  server.on('connect', ({ url, headers }, client) => {
    asked.push(`CONNECT ${url}`);
    if (login && headers['proxy-authorization'] !== `Basic ${btoa(login)}`) {
      client.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
      return;
    }
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(client, Number(url.split(':').at(-1)));
  });
  server.on('request', ({ method, url, headers }, outgoing) => {
    const { origin, port, pathname } = new URL(url);
    asked.push(`${method} ${origin}`);
    request({ host: '127.0.0.1', port, path: pathname, headers }, (answer) => answer.pipe(outgoing)).end();
  });
  return { asked, address: `127.0.0.1:${await listenOnLoopback(server)}` };
}

/** It takes only a name, not an address, so a client that resolves the name itself fails. */
export async function startSocksProxy() {
  const asked = [];
  const server = createServer((client) => {
    client.once('data', () => {
      client.write(Buffer.from([5, 0]));
      client.once('data', (message) => {
        const port = message.readUInt16BE(message.length - 2);
        asked.push(`SOCKS ${message.subarray(5, -2)}:${port}`);
        client.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
        splice(client, port);
      });
    });
  });
  return { asked, address: `127.0.0.1:${await listenOnLoopback(server)}` };
}

/** Accepts connections and never answers. */
export async function startSilentServer() {
  const server = createServer((client) => client.on('error', () => {}).resume());
  return { address: `127.0.0.1:${await listenOnLoopback(server)}` };
}
