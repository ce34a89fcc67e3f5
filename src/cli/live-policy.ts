import { followFiles } from '../files/live-files.ts';
import type { Mode } from '../model/vocabulary.ts';
import { policyHash } from '../policy/hash.ts';
import { policyOverTime } from '../policy/in-force.ts';
import { capMode, type Policy } from '../policy/policy.ts';
import { DEFAULT_POLICY } from '../policy/resolve.ts';
import { policyWarnings } from '../policy/warnings.ts';
import type { Logger } from '../telemetry/log.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import { policyFiles, type ServiceFlags } from './flags.ts';

export interface LivePolicy {
  /** The policy in force now. `hasEnforceLabel` asks for that of a namespace with the enforce label. */
  (hasEnforceLabel?: boolean): Policy;
  /** Caps every mode, or lifts that cap. */
  readonly setOffSwitch: (maxMode: Mode | undefined) => void;
}

/** Follows the policy's files and the clock. A broken file throws at start-up; later, the last good policy stays. */
export async function livePolicy(
  flags: ServiceFlags & { readonly repairUser?: string },
  metrics: Metrics,
  log: Logger,
  signal: AbortSignal,
): Promise<LivePolicy> {
  const reloads = metrics.counter('policy_reloads_total');
  const lastReloadSuccessful = metrics.gauge('policy_last_reload_successful');
  for (const result of ['success', 'failure']) reloads.inc({ result }, 0);
  lastReloadSuccessful.set(1);

  let configured = capMode(DEFAULT_POLICY, flags.maxMode);
  let offSwitch: Mode | undefined;
  const overTime = () => policyOverTime(configured, { maxMode: offSwitch, repairUser: flags.repairUser });
  let policyAt = overTime();
  const inForce = (hasEnforceLabel = false) => policyAt(Date.now(), hasEnforceLabel);

  function use(policy: Policy): void {
    configured = policy;
    policyAt = overTime();
    for (const warning of policyWarnings(policy)) log.warn({ warning }, 'the policy may do harm');
  }

  function setOffSwitch(maxMode: Mode | undefined): void {
    offSwitch = maxMode;
    policyAt = overTime();
  }

  const policyInfo = () => ({ hash: policyHash(configured), mode: inForce().base.mode });
  metrics.gauge('policy_info', (info) => {
    info.reset();
    info.set(policyInfo(), 1);
  });

  const files = policyFiles(flags);
  if (files.length > 0) {
    const { parsePolicyFiles } = await import('./policy-file.ts');
    const first = await followFiles({
      files,
      signal,
      parse: (texts) => capMode(parsePolicyFiles(flags, texts), flags.maxMode),
      onChange(policy) {
        use(policy);
        reloads.inc({ result: 'success' });
        lastReloadSuccessful.set(1);
        log.info(policyInfo(), 'policy reloaded');
      },
      onError(cause) {
        reloads.inc({ result: 'failure' });
        lastReloadSuccessful.set(0);
        log.error({ ...policyInfo(), cause }, 'policy not reloaded: the last good one stays in force');
      },
    });
    use(first);
  }
  return Object.assign(inForce, { setOffSwitch });
}
