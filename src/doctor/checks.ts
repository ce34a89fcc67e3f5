import { InputError } from '../common/errors.ts';
import { hasCode } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { MODES } from '../model/vocabulary.ts';
import { policyInForce } from '../policy/in-force.ts';
import { type Policy, policyForNamespace } from '../policy/policy.ts';
import { DEFAULT_POLICY } from '../policy/resolve.ts';
import { checkDialects } from './dialects.ts';
import { checkExemptions } from './exemptions.ts';
import { checkExtensions } from './extensions.ts';
import { chartSetting, findInstallation } from './installation.ts';
import { checkNamespace, checkObjectSelectors, checkOtherNamespaces } from './namespaces.ts';
import { checkHistory, checkObservedDialects } from './observer.ts';
import { checkOffSwitch, findOffSwitch, type OffSwitch } from './off-switch.ts';
import { checkPolicy, expectedPolicy } from './policy.ts';
import { checkProbe, sendProbes } from './probe.ts';
import { type CheckName, failed, type ReportEntry, type Result } from './result.ts';
import { checkTrust } from './trust.ts';
import { checkWebhookConfigurations } from './webhook-configurations.ts';
import { checkWriters } from './writers.ts';

export interface DoctorOptions {
  /** The policy that should be in force. By default it is read from the chart's ConfigMap. */
  readonly policy: Policy | undefined;
  /** The namespace to check, and to send the dry-run probe to. By default it is the context's. */
  readonly namespace: string | undefined;
}

/** A check that cannot run, for want of a permission for example, is a failed check. The others still run. */
function couldNotCheck(error: unknown): Result {
  if (!(error instanceof InputError)) throw error;
  const message = `could not be checked: ${error.message}`;
  const isForbidden = hasCode(error, 403);
  return failed(
    message,
    isForbidden ? 'Run doctor with an account that has this permission.' : 'Fix that, and run doctor again.',
  );
}

/** Runs every check against the cluster, and changes nothing in it. */
export async function runChecks(cluster: Cluster, options: DoctorOptions): Promise<ReportEntry[]> {
  const installation = await findInstallation(cluster);
  const namespace = options.namespace ?? cluster.namespace;
  const now = Date.now();
  const report: ReportEntry[] = [];
  async function run(check: CheckName, getResults: () => Result[] | Promise<Result[]>): Promise<void> {
    try {
      for (const result of await getResults()) report.push({ check, ...result });
    } catch (error) {
      report.push({ check, ...couldNotCheck(error) });
    }
  }

  let policy: Policy | undefined;
  let offSwitch: OffSwitch | undefined;
  const probes = sendProbes(cluster, installation, namespace);
  // A replica may hold a cap that the ConfigMap no longer has. The probe's own check reports its error.
  const responses = await probes.then(
    (outcome) => outcome.responses.validate,
    () => [],
  );
  function modeWith(hasEnforceLabel: boolean) {
    const caps = [
      offSwitch?.maxMode.ok && offSwitch.maxMode.value,
      ...responses.map(({ cappedAt }) => cappedAt),
    ];
    const maxMode = MODES.findLast((mode) => caps.includes(mode));
    const inForce = policyInForce(policy ?? DEFAULT_POLICY, { now, maxMode, hasEnforceLabel });
    return policyForNamespace(inForce, namespace).mode;
  }

  await run('registration', () => checkWebhookConfigurations(installation));
  await run('policy', async () => {
    policy = await expectedPolicy(cluster, installation, options.policy);
    return checkPolicy(policy);
  });
  await run('off-switch', async () => {
    offSwitch = await findOffSwitch(cluster, installation);
    return checkOffSwitch(offSwitch);
  });
  await run('exemptions', () => (policy === undefined ? [] : checkExemptions(policy, now)));
  await run('dialects', async () =>
    checkDialects(installation, await checkObservedDialects(cluster, installation)),
  );
  const isNamed = options.namespace !== undefined;
  const isOffSwitchKnown = offSwitch?.maxMode.ok ?? chartSetting(installation, 'off-switch') === undefined;
  await run('namespace', () =>
    checkNamespace(cluster, installation, { namespace, isNamed, modeWith, isOffSwitchKnown }),
  );
  await run('namespace', () => checkOtherNamespaces(cluster, installation, namespace));
  await run('namespace', () => checkObjectSelectors(installation));
  await run('trust', () => checkTrust(cluster, installation));
  await run('extension', () => checkExtensions(installation, policy ?? DEFAULT_POLICY));
  await run('writers', () => checkWriters(cluster, installation, policy ?? DEFAULT_POLICY));
  await run('history', () => checkHistory(cluster, installation));
  const isUncapped = offSwitch?.maxMode.ok === true && offSwitch.maxMode.value === undefined;
  await run('probe', async () => checkProbe(installation, await probes, { policy, isUncapped }));
  return report;
}
