import { metadataOf } from '../common/object-meta.ts';
import { isRecord } from '../common/shape.ts';
import { VERSION } from '../common/version.ts';
import { policyHash } from '../policy/hash.ts';
import type { WebhookName } from './calls.ts';
import type { Handler, PolicyInForce } from './handler.ts';
import type { OffSwitchState } from './off-switch.ts';

/** `doctor` puts this label on the PodGroup of a dry-run CREATE. */
export const PROBE_LABEL = 'podgroup-guard.dev/probe';

const CANNOT_READ_OFF_SWITCH = ', cannot read the off switch';

/** What one replica says of itself. */
export interface ProbeResponse {
  readonly version: string;
  /** The policy's hash. */
  readonly policy: string;
  /** The mode at which the off switch caps this replica, whatever the ConfigMap says by now. */
  readonly cappedAt: string | undefined;
  readonly canReadOffSwitch: boolean;
}

/** Finds a webhook's response in the warnings that the API server passes on. */
export function readProbeResponse(
  webhook: WebhookName,
  warnings: readonly string[],
): ProbeResponse | undefined {
  const pattern = new RegExp(
    `podgroup-guard ${webhook}: version ([\\w.+-]+), policy (\\w+)(?:, capped at (\\w+))?(${CANNOT_READ_OFF_SWITCH})?`,
  );
  const [, version, policy, cappedAt, cannotRead] = pattern.exec(warnings.join('\n')) ?? [];
  if (version === undefined || policy === undefined) return undefined;
  return { version, policy, cappedAt, canReadOffSwitch: cannotRead === undefined };
}

function describeOffSwitch(state: OffSwitchState | undefined): string {
  const cap = state?.maxMode === undefined ? '' : `, capped at ${state.maxMode}`;
  return state?.cause === undefined ? cap : cap + CANNOT_READ_OFF_SWITCH;
}

/** Adds a `ProbeResponse`, as a warning, to the response to a probe. The probe's label does not affect any rule. */
export function withProbeResponse(
  webhook: WebhookName,
  handler: Handler,
  policy: PolicyInForce,
  getOffSwitch: (() => OffSwitchState) | undefined,
): Handler {
  return (request, call) => {
    const response = handler(request, call);
    if (!request.dryRun || request.operation !== 'CREATE') return response;
    const { labels } = metadataOf(request.object);
    if (!isRecord(labels) || !(PROBE_LABEL in labels)) return response;
    const identity = `podgroup-guard ${webhook}: version ${VERSION}, policy ${policyHash(policy(call.hasEnforceLabel))}`;
    return {
      ...response,
      warnings: [...(response.warnings ?? []), identity + describeOffSwitch(getOffSwitch?.())],
    };
  };
}
