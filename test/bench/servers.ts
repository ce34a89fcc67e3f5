import { join } from 'node:path';
import { DAY } from '../../src/common/duration.ts';
import { createCa, issueLeaf } from '../../src/tls/issue.ts';
import { attach } from '../support/guard.ts';
import { send } from '../support/http.ts';
import { CLI, saved } from '../support/paths.ts';
import { freePort, start, until } from '../support/processes.ts';
import { programsOf } from '../support/programs.ts';
import { review, STEP_BACK } from '../support/writes.ts';
import { nodeOptionsOf } from './node-options.ts';

const SERVICE_NAMES = ['opa', 'guard', 'exact', 'no-policy', 'hung'].map((name) => `${name}.default.svc`);
export const CA = await createCa('bench', DAY);
const leaf = await issueLeaf(CA, { names: ['127.0.0.1', ...SERVICE_NAMES], lifetimeMs: DAY });
const CERT = saved(leaf.cert);
const KEY = saved(leaf.key);

const OPA_RULE = `package system
main := {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": {"uid": input.request.uid, "allowed": allowed}}
default allowed := true
allowed := false if {
  input.request.oldObject.status.phase == "Running"
  input.request.object.status.phase == "Pending"
  input.request.object.status.running >= input.request.object.spec.minMember
}
`;

/** The load has core 1. Through the API server nothing is pinned, since there the two take turns. */
const launch = ({ isPinned = true, env }, ...command) =>
  isPinned
    ? start('taskset', ['-c', '0', ...command], { env })
    : start(command[0], command.slice(1), { env });

async function answering(process, url) {
  const options = { method: 'POST', body: review(STEP_BACK), ca: CA.cert, servername: SERVICE_NAMES[0] };
  await until(url, async () => (await send(url, options)).status === 200, { watching: process });
  return { process, url };
}

export async function startBare() {
  const port = await freePort();
  return answering(
    launch(
      { env: { NODE_OPTIONS: await nodeOptionsOf('webhook') } },
      process.execPath,
      join(import.meta.dirname, 'bare-server.mjs'),
      String(port),
      CERT,
      KEY,
    ),
    `https://127.0.0.1:${port}/`,
  );
}

export async function startOpa(where = {}) {
  const { host = '127.0.0.1', port = await freePort() } = where;
  const flags = [
    '--server',
    '--skip-version-check',
    '--log-level=error',
    `--addr=${host}:${port}`,
    `--tls-cert-file=${CERT}`,
    `--tls-private-key-file=${KEY}`,
  ];
  return answering(
    launch(where, (await programsOf('opa')).opa, 'run', ...flags, saved(OPA_RULE, 'rule.rego')),
    `https://${host}:${port}/`,
  );
}

export async function startServe(args = [], where = {}) {
  const { host = '127.0.0.1', port = 0 } = where;
  const certificate = args.some((arg) => arg.startsWith('--ca-secret'))
    ? []
    : [`--tls-cert-file=${CERT}`, `--tls-key-file=${KEY}`];
  const guard = await attach(
    launch(
      { ...where, env: { NODE_OPTIONS: await nodeOptionsOf('webhook') } },
      process.execPath,
      CLI,
      'serve',
      `--host=${host}`,
      `--port=${port}`,
      '--metrics-port=0',
      ...certificate,
      ...args,
    ),
  );
  await guard.ready();
  // A million denials would otherwise pile up in this process.
  guard.process.child.stdout.removeAllListeners('data').resume();
  return { ...guard, url: `https://${host}:${guard.port}` };
}
