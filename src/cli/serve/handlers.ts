import type { AppOptions } from '../../webhook/app.ts';
import type { ConfirmedEvents } from '../../webhook/confirmed-events.ts';
import type { PolicyInForce } from '../../webhook/handler.ts';
import { countViolations } from '../../webhook/listeners/counters.ts';
import { recordEvents } from '../../webhook/listeners/events.ts';
import { logWrites } from '../../webhook/listeners/log.ts';
import { trackLongestDenial } from '../../webhook/listeners/longest-denial.ts';
import { showRecentRejections } from '../../webhook/listeners/recent-rejections.ts';
import { createMutator } from '../../webhook/mutator.ts';
import type { OffSwitchState } from '../../webhook/off-switch.ts';
import { withProbeResponse } from '../../webhook/probe.ts';
import { createValidator } from '../../webhook/validator.ts';
import type { Dependencies } from './dependencies.ts';
import type { ServeFlags } from './flags.ts';

/** `events` is undefined when there is no cluster, and `getOffSwitch` without `--off-switch`. */
export function createHandlers(
  policy: PolicyInForce,
  getOffSwitch: (() => OffSwitchState) | undefined,
  events: ConfirmedEvents | undefined,
  flags: ServeFlags,
  { metrics, log }: Dependencies,
): AppOptions['handlers'] {
  const listeners = [
    countViolations(metrics, flags.maxNamespaces),
    trackLongestDenial(metrics),
    logWrites(log),
  ];
  if (flags.recentRejections) listeners.push(showRecentRejections(metrics));
  if (events !== undefined) listeners.push(recordEvents(events));
  return {
    validate: withProbeResponse('validate', createValidator(policy, listeners), policy, getOffSwitch),
    mutate: withProbeResponse('mutate', createMutator(policy), policy, getOffSwitch),
  };
}
