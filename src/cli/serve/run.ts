import { setTimeout as sleep } from 'node:timers/promises';
import { VERSION } from '../../common/version.ts';
import { isInPod } from '../../kube/access.ts';
import { connect } from '../../kube/cluster.ts';
import { policyHash } from '../../policy/hash.ts';
import { listen } from '../../telemetry/listen.ts';
import { startOpsServer } from '../../telemetry/ops-server.ts';
import { startTelemetry } from '../../telemetry/telemetry.ts';
import { createApp } from '../../webhook/app.ts';
import { createConfirmedEvents } from '../../webhook/confirmed-events.ts';
import { followOffSwitch } from '../../webhook/off-switch.ts';
import { separatesSchedulers } from '../../webhook/routes.ts';
import { createWebhookServer } from '../../webhook/server.ts';
import { livePolicy } from '../live-policy.ts';
import { warn } from '../output.ts';
import { stopSignal, whenAborted, withLifetime } from '../signals.ts';
import { startAuthentication } from './authentication.ts';
import { startCertificates, usesDevelopmentCertificate } from './certificates.ts';
import { clusterFor } from './dependencies.ts';
import type { ServeFlags } from './flags.ts';
import { createHandlers } from './handlers.ts';
import { curlLine } from './try-it.ts';

async function serveUntilStopped(flags: ServeFlags, signal: AbortSignal): Promise<void> {
  const telemetry = startTelemetry('serve', flags.logLevel, signal);
  const { metrics, log } = telemetry;
  const policy = await livePolicy(flags, metrics, log, signal);
  const cluster = flags.kubeconfig !== undefined || isInPod() ? await connect(flags, signal) : undefined;
  const dependencies = { cluster, metrics, log, signal };
  const { authenticate, clientCa, notReadyReason } = await startAuthentication(flags, dependencies);
  let isSeparated = false;
  const servingCertificate = await startCertificates(flags, dependencies, (configurations) => {
    isSeparated = separatesSchedulers(configurations);
  });
  // Before the port opens, so that a new replica never denies what the others allow.
  const getOffSwitch =
    flags.offSwitch &&
    (await followOffSwitch({
      ...dependencies,
      cluster: clusterFor('--off-switch', dependencies),
      configMap: flags.offSwitch,
      onChange: policy.setOffSwitch,
    }));
  let isClosing = false;

  const events = cluster && createConfirmedEvents({ ...dependencies, cluster });
  const handlers = createHandlers(policy, getOffSwitch, events, flags, dependencies);
  const app = createApp({
    handlers,
    authenticate,
    separatesSchedulers: () => isSeparated,
    isClosing: () => isClosing,
    metrics,
    log,
  });
  const credentials = () => ({ ...servingCertificate.pair, ca: clientCa?.pem });
  const { server, drain } = createWebhookServer(app, credentials(), telemetry.reportRefusal);
  const reloadCredentials = () => server.setSecureContext(credentials());
  clientCa?.on('change', reloadCredentials);
  servingCertificate.on('change', reloadCredentials);
  const whyNotReady = () =>
    isClosing ? 'shutting down' : (servingCertificate.notReadyReason() ?? notReadyReason());

  const address = await listen(server, flags, signal);
  const { port: metricsPort } = await startOpsServer(
    telemetry,
    { host: flags.host, port: flags.metricsPort },
    whyNotReady,
  );
  const stop = stopSignal();
  log.info({ ...address, metricsPort, version: VERSION, policy: policyHash(policy()) }, 'serving');
  if (usesDevelopmentCertificate(flags)) {
    warn(`Serving with a development certificate. To see a denial:\n${curlLine(address, flags.certDir)}`);
  }

  await whenAborted(stop);
  log.info({ signal: stop.reason }, 'shutting down');
  isClosing = true;
  // Calls keep arriving until every node has removed this pod from the Service's endpoints.
  await sleep(flags.shutdownDelay);
  await drain();
  await events?.drain();
}

/** The loops and the metrics port outlive SIGTERM: calls during the shutdown delay still need them. */
export function serve(flags: ServeFlags): Promise<void> {
  return withLifetime((signal) => serveUntilStopped(flags, signal));
}
