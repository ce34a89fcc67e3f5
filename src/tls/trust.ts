import { MINUTE } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { pause } from '../common/pause.ts';
import { hasCode } from '../kube/api-error.ts';
import { type Cluster } from '../kube/cluster.ts';
import {
  bundlesOf,
  readWebhookConfigurations,
  type WebhookConfiguration,
} from '../kube/webhook-configurations.ts';
import type { Logger } from '../telemetry/log.ts';
import type { CaReconciler } from './ca-reconciler.ts';
import { trustAnchorOf } from './key-pair.ts';
import type { ServingCertificate } from './serving-certificate.ts';
import { TrustTimer } from './trust-timer.ts';

/** The interval while a change is expected soon. */
const FAST_INTERVAL_MS = 500;

/** Helm creates the webhook configurations after the pods, so a process this young expects them soon. */
const START_UP_MS = MINUTE;

export interface TrustOptions {
  readonly cluster: Cluster;
  /** The name of the validating and the mutating webhook configuration. */
  readonly name: string;
  readonly intervalMs: number;
  readonly servingCertificate: ServingCertificate;
  /** Only with `--ca-secret`. Without it, the loop reads and never writes. */
  readonly reconciler: CaReconciler | undefined;
  /** Gets the webhook configurations after each check, which is before the pod is first ready. */
  readonly onRead: (configurations: readonly WebhookConfiguration[]) => void;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

/** Reads the webhook configurations and runs the reconciler. If they cannot be read, `lastKnown` stands in. */
async function sync({ cluster, name, reconciler }: TrustOptions, lastKnown: readonly WebhookConfiguration[]) {
  let configurations = lastKnown;
  const errors: unknown[] = [];
  try {
    configurations = await readWebhookConfigurations(cluster, name);
    const reconciled = await reconciler?.reconcile(configurations);
    configurations = reconciled?.configurations ?? configurations;
    if (reconciled?.secretError !== undefined) errors.push(reconciled.secretError);
  } catch (error) {
    errors.push(error);
  }
  await reconciler?.renewLeaf(configurations).catch((error) => errors.push(error));

  // A conflict means that another replica wrote first. The next round reads what it wrote.
  const isConflict = (error: unknown) => hasCode(error, 409);
  const [failure] = errors.filter((error) => !isConflict(error)).map(errorMessage);
  return { configurations, failure, hadConflict: errors.some(isConflict) };
}

/**
 * Keeps the pod ready only while every caBundle trusts its certificate, until `signal` aborts. While the API server
 * cannot be reached the last known caBundles apply, so that its outage never takes the webhook out of service.
 */
export async function followTrust(options: TrustOptions): Promise<void> {
  const { name, intervalMs, servingCertificate, log, signal } = options;
  const trustTimer = new TrustTimer();
  let lastKnown: readonly WebhookConfiguration[] = [];
  let lastLogged: string | undefined;
  servingCertificate.untrustedReason = 'the webhook configurations have not been read yet';

  while (!signal.aborted) {
    const { configurations, failure, hadConflict } = await sync(options, lastKnown);
    if (signal.aborted) return;
    lastKnown = configurations;
    options.onRead(configurations);

    const chain = servingCertificate.pair?.cert ?? '';
    const state = trustTimer.check(chain, configurations);
    const whyUntrusted =
      configurations.length === 0
        ? `there is no webhook configuration ${name}`
        : `the caBundle of ${name} does not trust the serving certificate`;
    servingCertificate.trustAnchor =
      trustAnchorOf(chain, bundlesOf(configurations)[0] ?? '') ?? servingCertificate.trustAnchor;
    servingCertificate.untrustedReason = {
      trusted: undefined,
      propagating: 'the caBundle is reaching the API servers',
      untrusted: failure ?? whyUntrusted,
    }[state];

    const cause = failure ?? (state === 'untrusted' && !hadConflict ? whyUntrusted : undefined);
    if (cause !== undefined && cause !== lastLogged) log.error({ cause }, 'the certificate check failed');
    lastLogged = cause;

    const isStartingUp = state === 'untrusted' && performance.now() < START_UP_MS;
    const expectsChange = hadConflict || state === 'propagating' || isStartingUp;
    const delayMs = expectsChange ? Math.min(FAST_INTERVAL_MS, intervalMs) : intervalMs;
    await pause(delayMs, signal);
  }
}
