import { once } from 'node:events';
import { createServer, request } from 'node:https';

/**
 * Stands between a client and the real API server, to make the faults that it cannot be made to have.
 * Set `intercept` to answer a request in its place.
 */
export async function startRelay(plane) {
  const open = new Set();
  const server = createServer({ cert: plane.leaf.cert, key: plane.leaf.key }, (incoming, outgoing) => {
    relay.requests.push(`${incoming.method} ${incoming.url}`);
    void Promise.resolve(relay.intercept?.(incoming, outgoing)).then((isAnswered) => {
      if (isAnswered) return;
      const { method, headers, url } = incoming;
      const upstream = request(plane.url + url, { method, headers, ca: plane.ca, agent: false }, (answer) => {
        const pair = { answer, outgoing };
        open.add(pair);
        outgoing.on('close', () => open.delete(pair) && answer.destroy());
        outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
        answer.on('error', () => outgoing.destroy()).pipe(outgoing);
      });
      incoming.pipe(upstream.on('error', () => outgoing.destroy()));
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  const relay = {
    requests: [],
    intercept: undefined,
    kubeconfig: (as) => plane.kubeconfig(as, { server: `https://127.0.0.1:${server.address().port}` }),
    /** The open responses to these paths go silent, and stay open. */
    stall(paths) {
      for (const { answer, outgoing } of open) if (paths.test(outgoing.req.url)) answer.unpipe(outgoing);
    },
    cut: () => server.closeAllConnections(),
  };
  return relay;
}
