import { z } from 'zod';
import { VERSION } from '../common/version.ts';
import { type ApiError, hasCode } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { pathOf } from '../kube/paths.ts';
import { type GuardedDialect, podGroupsOf } from '../model/dialect.ts';
import { policyHash } from '../policy/hash.ts';
import { type Policy } from '../policy/policy.ts';
import type { WebhookName } from '../webhook/calls.ts';
import { PROBE_LABEL, type ProbeResponse, readProbeResponse } from '../webhook/probe.ts';
import { isAllowed } from './access.ts';
import type { Installation } from './installation.ts';
import { failed, ok, type Result, warning } from './result.ts';

/** What an admission plugin or a webhook refuses a write with. 500 is a webhook that fails closed. */
const REFUSALS = [400, 403, 409, 422, 500];

/** Each reaches one replica. Sent together, they make the API server open more connections, and so reach the others. */
const PARALLEL_PROBES = 16;

interface Probed {
  /** Our webhooks answer in these. The API server passes them on with a refusal too. */
  readonly warnings: readonly string[];
  /** Set when other admission control refused the probe, perhaps before our webhooks were called. */
  readonly refusal?: ApiError;
}

function mayCreate(cluster: Cluster, { apiGroup }: GuardedDialect, namespace: string): Promise<boolean> {
  return isAllowed(cluster, { verb: 'create', group: apiGroup, resource: 'podgroups', namespace });
}

async function sendProbe(cluster: Cluster, dialect: GuardedDialect, namespace: string): Promise<Probed> {
  const body = {
    apiVersion: `${dialect.apiGroup}/${dialect.version}`,
    kind: 'PodGroup',
    metadata: { generateName: 'podgroup-guard-probe-', labels: { [PROBE_LABEL]: 'true' } },
    spec: { minMember: 1 },
  };
  const path = pathOf(podGroupsOf(dialect), { namespace });
  try {
    return await cluster.exchange({ method: 'POST', path, query: { dryRun: 'All' }, body }, z.unknown());
  } catch (error) {
    // The API server names the webhook that failed, and has no field for it.
    if (!hasCode(error, ...REFUSALS) || error.message.includes('.podgroup-guard.dev"')) throw error;
    // RBAC also refuses with 403.
    if (hasCode(error, 403) && !(await mayCreate(cluster, dialect, namespace))) throw error;
    return { warnings: error.warnings, refusal: error };
  }
}

/** Tries the PodGroup CRDs in turn, until one takes the probe. */
async function probeOnce(cluster: Cluster, { crds }: Installation, namespace: string): Promise<Probed> {
  const warnings: string[] = [];
  let refusal: ApiError | undefined;
  for (const { dialect } of crds) {
    const probed = await sendProbe(cluster, dialect, namespace);
    if (probed.refusal === undefined) return probed;
    warnings.push(...probed.warnings);
    refusal ??= probed.refusal;
  }
  return { warnings, refusal };
}

function noAnswer(webhook: WebhookName, serviceNamespace: string, refusal: ApiError | undefined): Result {
  const getPods = `kubectl -n ${serviceNamespace} get pods`;
  if (refusal !== undefined) {
    return warning(
      `/${webhook} is not tested, because other admission control refused the probe: ${refusal.message}`,
      `Use -n to send the probe to another namespace, and check that the webhook is ready: ${getPods}`,
    );
  }
  return failed(
    `/${webhook} did not answer`,
    `Run: ${getPods}. If they are ready, the API server's log has the cause: a firewall, the caBundle, or its credentials.`,
  );
}

export interface ProbeOutcome {
  /** Each different response. There are several while the replicas disagree. */
  readonly responses: Readonly<Record<WebhookName, readonly ProbeResponse[]>>;
  readonly refusal: ApiError | undefined;
}

/** Sends dry-run CREATEs through the API server, which prove the route, the trust and the caller's credentials. */
export async function sendProbes(
  cluster: Cluster,
  installation: Installation,
  namespace: string,
): Promise<ProbeOutcome> {
  const send = () => probeOnce(cluster, installation, namespace);
  const first = await send();
  const more =
    first.warnings.length === 0 ? [] : await Promise.all(Array.from({ length: PARALLEL_PROBES }, send));
  const responsesOf = (webhook: WebhookName) => {
    const all = [first, ...more].flatMap(({ warnings }) => readProbeResponse(webhook, warnings) ?? []);
    return [...new Map(all.map((response) => [JSON.stringify(response), response])).values()];
  };
  return {
    responses: { validate: responsesOf('validate'), mutate: responsesOf('mutate') },
    refusal: first.refusal,
  };
}

/** What the replicas should say. */
export interface Expected {
  readonly policy: Policy | undefined;
  /** Whether the off switch is known not to be on. */
  readonly isUncapped: boolean;
}

function checkResponse(
  webhook: WebhookName,
  response: ProbeResponse,
  { policy, isUncapped }: Expected,
): Result {
  const { version, cappedAt, canReadOffSwitch } = response;
  const cap = cappedAt === undefined ? '' : `, capped at ${cappedAt} by the off switch`;
  const message = `/${webhook} answered: version ${version}, policy ${response.policy}${cap}`;
  if (policy !== undefined && response.policy !== policyHash(policy)) {
    // Another version may fill in other defaults, and so give another hash.
    return (version === VERSION ? failed : warning)(
      `${message}, where ${policyHash(policy)} was expected`,
      'Wait for the rollout to finish. If this persists, the log of a webhook pod says what is wrong with the policy.',
    );
  }
  const isCapStale = cappedAt !== undefined && isUncapped;
  if (!canReadOffSwitch) {
    return (isCapStale ? failed : warning)(
      `${message}, but it cannot read the off switch, and ${isCapStale ? 'denies nothing' : 'keeps its last state'}`,
      'The log of a webhook pod has the cause: a bad value, or no permission to get the ConfigMap.',
    );
  }
  if (!isCapStale) return ok(message);
  return warning(
    `${message}, which is no longer on`,
    'Run doctor again: a replica follows the switch within 10 s.',
  );
}

export function checkProbe(
  installation: Installation,
  { responses, refusal }: ProbeOutcome,
  expected: Expected,
): Result[] {
  if (installation.crds.length === 0) return [];
  return (['validate', 'mutate'] as const).flatMap((webhook) => {
    const [configuration] = installation.configurations[webhook];
    if (configuration === undefined) return [];
    if (responses[webhook].length > 0)
      return responses[webhook].map((response) => checkResponse(webhook, response, expected));
    const serviceNamespace = configuration.webhooks[0]?.clientConfig.service?.namespace ?? 'NAMESPACE';
    return noAnswer(webhook, serviceNamespace, refusal);
  });
}
