import { type Command, Option } from 'commander';
import { withClusterFlags } from '../cluster-flags.ts';
import {
  durationOption,
  listOption,
  objectName,
  ServiceCommand,
  switchOption,
  wholeNumber,
} from '../flags.ts';
import type { ServeFlags } from './flags.ts';

export function serveCommand(): Command {
  const command = new ServiceCommand('serve')
    .description('run the admission webhook')
    .option('--port <port>', 'HTTPS port for /validate and /mutate', wholeNumber(65_535), 8443)
    .addOption(durationOption('--shutdown-delay', 'how long to keep serving after SIGTERM', '0s'))
    .option(
      '--off-switch <namespace/name>',
      'a ConfigMap whose key maxMode caps every mode, for as long as it exists',
      objectName,
    )
    .addOption(
      switchOption('--recent-rejections', 'name the PodGroup and user of the last few denials in a metric'),
    )
    .option(
      '--repair-user <name>',
      'the user of observe --repair, which needs no approved reason; any service account by default',
    )
    .optionsGroup('Certificate options:')
    .option('--tls-cert-file <file>', 'serving certificate, with its chain (PEM)')
    .option('--tls-key-file <file>', 'its private key (PEM)')
    .option(
      '--cert-dir <directory>',
      'where the development certificate is kept when no other is given',
      'certs',
    )
    .addOption(
      new Option('--ca-secret <namespace/name>', 'keep a CA in this Secret, and sign the certificate with it')
        .argParser(objectName)
        .conflicts(['tlsCertFile', 'tlsKeyFile']),
    )
    .addOption(listOption('--dns-name <name>', 'with --ca-secret: a name that the API server calls'))
    .addOption(
      durationOption('--ca-lifetime', 'lifetime of the CA; it is rotated when a third is left', '365d'),
    )
    .addOption(
      durationOption(
        '--leaf-lifetime',
        'lifetime of the serving certificate; it is renewed when half is left',
        '24h',
      ),
    )
    .option(
      '--webhook-configuration <name>',
      'the one that calls this webhook: be ready only while its caBundle trusts the certificate, and take its word for who is a scheduler',
    )
    .addOption(durationOption('--trust-interval', 'how often the caBundle is checked', '5s'))
    .optionsGroup('Caller options:')
    .option('--client-ca-file <file>', 'accept callers with a client certificate from this CA (PEM)')
    .addOption(
      listOption(
        '--client-name <name>',
        'a common or DNS name that the client certificate must have; any by default',
      ),
    )
    .option('--jwt-issuer <issuer>', 'accept callers with a service-account token of this issuer')
    .option('--jwt-audience <audience>', 'the audience that the token must have')
    .addOption(listOption('--jwt-subject <subject>', 'a subject that the token may have'))
    .option('--jwks-file <file>', "the keys that sign tokens; by default the cluster's")
    .action(async (flags: ServeFlags) => {
      await (await import('./run.ts')).serve(flags);
    });
  return withClusterFlags(command);
}
