import { SECOND } from '../../common/duration.ts';
import { InputError } from '../../common/errors.ts';
import { CaReconciler } from '../../tls/ca-reconciler.ts';
import { followCertificateFiles } from '../../tls/certificate-files.ts';
import { followDevelopmentCertificate } from '../../tls/development.ts';
import { ServingCertificate } from '../../tls/serving-certificate.ts';
import { followTrust, type TrustOptions } from '../../tls/trust.ts';
import { clusterFor, type Dependencies } from './dependencies.ts';
import type { ServeFlags } from './flags.ts';

const MIN_TRUST_INTERVAL_MS = 100;

export function usesDevelopmentCertificate({ caSecret, tlsCertFile, tlsKeyFile }: ServeFlags): boolean {
  return (caSecret ?? tlsCertFile ?? tlsKeyFile) === undefined;
}

/** Starts the source of certificates that the flags choose. Only `--ca-secret` has a reconciler. */
async function startSource(
  flags: ServeFlags,
  servingCertificate: ServingCertificate,
  dependencies: Dependencies,
): Promise<CaReconciler | undefined> {
  const { caSecret, dnsName, caLifetime, leafLifetime, tlsCertFile, tlsKeyFile } = flags;
  const { log, signal } = dependencies;
  if (caSecret !== undefined) {
    if (flags.webhookConfiguration === undefined || dnsName.length === 0) {
      throw new InputError('--ca-secret needs --webhook-configuration and --dns-name');
    }
    // A leaf must be renewed, and a new CA reach every pod, with several trust checks to spare.
    if (leafLifetime < 4 * flags.trustInterval || caLifetime < Math.max(leafLifetime * 2, 15 * SECOND)) {
      throw new InputError(
        '--leaf-lifetime must be at least 4 times --trust-interval, and --ca-lifetime at least twice that lifetime and 15s',
      );
    }
    const cluster = clusterFor('--ca-secret', dependencies);
    return new CaReconciler({
      cluster,
      secret: caSecret,
      dnsNames: dnsName,
      caLifetime,
      leafLifetime,
      servingCertificate,
      log,
    });
  }
  if (usesDevelopmentCertificate(flags))
    await followDevelopmentCertificate(servingCertificate, flags, log, signal);
  else if (tlsCertFile && tlsKeyFile)
    await followCertificateFiles(servingCertificate, { cert: tlsCertFile, key: tlsKeyFile }, log, signal);
  else throw new InputError('give both --tls-cert-file and --tls-key-file, or neither');
  return undefined;
}

export async function startCertificates(
  flags: ServeFlags,
  dependencies: Dependencies,
  onRead: TrustOptions['onRead'],
): Promise<ServingCertificate> {
  const servingCertificate = new ServingCertificate(dependencies.metrics);
  const reconciler = await startSource(flags, servingCertificate, dependencies);
  const { webhookConfiguration: name, trustInterval } = flags;
  if (name !== undefined) {
    const cluster = clusterFor('--webhook-configuration', dependencies);
    void followTrust({
      cluster,
      name,
      intervalMs: Math.max(trustInterval, MIN_TRUST_INTERVAL_MS),
      servingCertificate,
      reconciler,
      onRead,
      log: dependencies.log,
      signal: dependencies.signal,
    });
  }
  return servingCertificate;
}
