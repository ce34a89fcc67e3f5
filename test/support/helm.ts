import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { ROOT, saved, scratch } from './paths.ts';
import { freePort, output } from './processes.ts';
import { programsOf } from './programs.ts';

export const CHART = join(ROOT, 'charts/podgroup-guard');
export const RELEASE = 'podgroup-guard';
export const NAMESPACE = 'podgroup-guard';

/** The values schema accepts it, and `serve` does not: the pattern is no regular expression. */
export const REFUSED_POLICY = { reasons: { pattern: 'OPS-(' } };

export async function helm(args, version = 'helm4') {
  const home = scratch();
  const env = { HELM_CACHE_HOME: home, HELM_CONFIG_HOME: home, HELM_DATA_HOME: home };
  return output((await programsOf(version)).helm, args, { env });
}

const valueFlags = (layers) => layers.flatMap((values) => ['-f', saved(values, 'values.json')]);

/** The objects that the chart renders. */
export async function render(values = {}, version = 'helm4', chart = CHART, flags = []) {
  const text = await helm(
    ['template', RELEASE, chart, '-n', NAMESPACE, '--kube-version=1.30.0', ...valueFlags([values]), ...flags],
    version,
  );
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter((object) => object !== null);
}

/** The same, for an API server that has MutatingAdmissionPolicy. */
export const renderWithAdmissionPolicy = (values) =>
  render(values, 'helm4', CHART, [
    '--api-versions=admissionregistration.k8s.io/v1beta1/MutatingAdmissionPolicy',
  ]);

/** Gives a function that installs or upgrades the release with `base`, and then the values that it is given. */
export function installer(kubeconfig, base, version = 'helm4') {
  return (values = {}) =>
    helm(
      [
        'upgrade',
        '--install',
        RELEASE,
        CHART,
        '-n',
        NAMESPACE,
        '--create-namespace',
        '--kubeconfig',
        kubeconfig,
        ...valueFlags([base, values]),
      ],
      version,
    );
}

/** Values for a run on one busy machine with no root. */
export async function localValues() {
  const patient = { timeoutSeconds: 10 };
  return {
    service: { port: await freePort() },
    admission: { users: patient, others: patient, mutate: patient },
    webhook: { shutdownDelaySeconds: 2, port: await freePort(), metricsPort: await freePort() },
    observer: { metricsPort: await freePort() },
  };
}
