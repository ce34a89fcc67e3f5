// Stands between a real API server and the chart's webhooks, to tell which of them each write reached.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { DAY } from '../../src/common/duration.ts';
import { createCa, issueLeaf } from '../../src/tls/issue.ts';
import { groupsPath } from './podgroups.ts';
import { until } from './processes.ts';
import { podGroup } from './writes.ts';

const CONFIGURATIONS = '/apis/admissionregistration.k8s.io/v1';
const KINDS = ['ValidatingWebhookConfiguration', 'MutatingWebhookConfiguration'];

/** Runs `work` on each item, a few at a time, and gives the results in order. */
export async function mapConcurrently(items, work) {
  const results = [];
  const entries = items.entries();
  const worker = async () => {
    for (const [index, item] of entries) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: 8 }, worker));
  return results;
}

export async function startRecorder(plane) {
  const ca = await createCa('recorder', DAY);
  const leaf = await issueLeaf(ca, { names: ['127.0.0.1'], lifetimeMs: DAY });
  const callsByWrite = new Map();
  let guard;

  async function answer(webhook, path, review) {
    const { uid, userInfo } = review.request;
    const { response } =
      guard === undefined ? { response: { uid, allowed: true } } : (await guard.post(path, review)).json;
    callsByWrite.get(userInfo.uid)?.push({ webhook, path, response });
    return { apiVersion: review.apiVersion, kind: review.kind, response };
  }

  const server = createServer({ ...leaf, keepAliveTimeout: 120_000 }, async (request, response) => {
    const [, webhook, path] = /^\/([^/]+)([^?]*)/.exec(request.url);
    response.setHeader('content-type', 'application/json');
    try {
      response.end(JSON.stringify(await answer(webhook, path, await json(request))));
    } catch (error) {
      response.writeHead(500).end(JSON.stringify(error.message));
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');

  /** A dry run by any user, with cluster-wide rights unless `isTenant`. Gives the API server's response, and the `calls` that it made. */
  async function write(
    method,
    path,
    body,
    { username, userGroups = [], fieldManager = 'test', isTenant = false },
  ) {
    const uid = randomUUID();
    const calls = [];
    callsByWrite.set(uid, calls);
    const headers = {
      'impersonate-user': username,
      'impersonate-uid': uid,
      'impersonate-group': [...(isTenant ? [] : ['podgroup-writers']), ...userGroups],
    };
    const query = new URLSearchParams({ dryRun: 'All', fieldManager });
    const response = await plane.api(method, `${path}?${query}`, body, { headers });
    callsByWrite.delete(uid);
    return { ...response, calls };
  }

  /** Every webhook fails closed here, so that an error in a match condition shows. */
  function redirected(webhook, name) {
    const url = `https://127.0.0.1:${server.address().port}/${name}${webhook.clientConfig.service.path}`;
    return {
      ...webhook,
      clientConfig: { url, caBundle: btoa(ca.cert) },
      failurePolicy: 'Fail',
      timeoutSeconds: 30,
    };
  }

  /**
   * Registers the rendered webhook configurations in place of the last ones, and waits until they are in effect.
   * `behind` is the `serve` that answers: with none, every call is allowed. `edit` may change each list of webhooks.
   */
  async function register(objects, { behind, edit = (webhooks) => webhooks } = {}) {
    guard = behind;
    const marker = randomUUID();
    for (const kind of KINDS) {
      const { webhooks } = objects.find((object) => object.kind === kind);
      const isProbe = ({ name }) => name.startsWith('probe.');
      const path = `${CONFIGURATIONS}/${kind.toLowerCase()}s`;
      await plane.api('DELETE', `${path}/recorded`);
      await plane.must('POST', path, {
        metadata: { name: 'recorded' },
        webhooks: [
          redirected(webhooks.find(isProbe), marker),
          ...edit(webhooks.filter((webhook) => !isProbe(webhook))).map((webhook) =>
            redirected(webhook, webhook.name.split('.')[0]),
          ),
        ],
      });
    }
    const probe = podGroup({ name: 'probe', metadata: { labels: { 'podgroup-guard.dev/probe': '' } } });
    await until('the webhook configurations to take effect', async () => {
      const { calls } = await write('POST', groupsPath('coscheduling'), probe, { username: 'probe' });
      return calls.filter(({ webhook }) => webhook === marker).length === KINDS.length;
    });
  }

  return { register, write };
}
