import { steadyClock } from '../../common/clock.ts';
import { InputError } from '../../common/errors.ts';
import { jsonOrUndefined } from '../../common/json.ts';
import { printable } from '../../common/printable.ts';
import { checkShape } from '../../common/shape.ts';
import { VERSION } from '../../common/version.ts';
import { type SignalRule, signalRuleSchema } from '../../gang/signals/rule.ts';
import { connect } from '../../kube/cluster.ts';
import { createEventRecorder } from '../../kube/events.ts';
import { createObserver } from '../../observer/observer.ts';
import { startOpsServer } from '../../telemetry/ops-server.ts';
import { startTelemetry } from '../../telemetry/telemetry.ts';
import { livePolicy } from '../live-policy.ts';
import { stopSignal, withLifetime } from '../signals.ts';
import type { ObserveFlags } from './flags.ts';

function parseSignalRule(text: string): SignalRule {
  const rule = checkShape(signalRuleSchema, jsonOrUndefined(text));
  if (!rule.ok) throw new InputError(`--node-signal ${printable(text)}: ${rule.error}`);
  return rule.value;
}

export function observe(flags: ObserveFlags): Promise<void> {
  return withLifetime(async (signal) => {
    const nodeSignal = flags.nodeSignal?.map(parseSignalRule);
    const telemetry = startTelemetry('observe', flags.logLevel, signal);
    const { metrics, log } = telemetry;
    const policy = await livePolicy(flags, metrics, log, signal);
    const cluster = await connect(flags);
    const recordEvent = createEventRecorder(cluster, 'podgroup-guard-observer', metrics, log, signal);
    const observer = createObserver(
      { cluster, clock: steadyClock(), policy, recordEvent, metrics, log },
      { ...flags, nodeSignal },
    );

    const address = { host: flags.host, port: flags.metricsPort };
    const { host, port: metricsPort } = await startOpsServer(telemetry, address, () =>
      observer.whyNotReady(),
    );
    const stop = stopSignal();
    // `history` takes this line for the start of the log, so --log-level does not apply to it.
    log
      .child({}, { level: 'info' })
      .info({ host, metricsPort, server: cluster.server, version: VERSION }, 'observing');
    // `signal` stops the other loops when one of them throws.
    await observer.run(AbortSignal.any([stop, signal]));
    log.info({ signal: String(stop.reason) }, 'shutting down');
    await recordEvent.drain();
  });
}
