import type { Crd } from '../admission/crd-extension.ts';
import { resourceName } from '../kube/paths.ts';
import type { WebhookConfiguration } from '../kube/webhook-configurations.ts';
import { type GuardedDialect, podGroupsOf } from '../model/dialect.ts';
import { type Installation, isLeftOut } from './installation.ts';
import { failed, ok, REINSTALL, type Result, warning } from './result.ts';

type Rules = WebhookConfiguration['webhooks'][number]['rules'];

export function includesOrWildcard(list: readonly string[], value: string): boolean {
  return list.includes(value) || list.includes('*');
}

/** The resource through which status is written. */
export function writePathOf(crd: Crd): 'podgroups' | 'podgroups/status' {
  return crd.spec.versions.some(({ subresources }) => subresources?.status !== undefined)
    ? 'podgroups/status'
    : 'podgroups';
}

function matchesWrites(rules: Rules, { apiGroup, version }: GuardedDialect, resource: string): boolean {
  const operations = resource === 'podgroups' ? ['CREATE', 'UPDATE'] : ['UPDATE'];
  const spellings =
    resource === 'podgroups' ? [resource, '*', '*/*'] : [resource, 'podgroups/*', '*/status', '*/*'];
  return operations.every((operation) =>
    rules.some(
      (rule) =>
        includesOrWildcard(rule.apiGroups, apiGroup) &&
        includesOrWildcard(rule.apiVersions, version) &&
        includesOrWildcard(rule.operations, operation) &&
        rule.resources.some((name) => spellings.includes(name)),
    ),
  );
}

/** `observed` are the results for the dialects that have no phase. */
export function checkDialects(installation: Installation, observed: readonly Result[]): Result[] {
  const { crds, configurations } = installation;
  if (crds.length + observed.length === 0) {
    return [
      warning(
        'the cluster has no PodGroup CRD, so there is nothing to guard or probe',
        'Install a gang scheduler. The guard takes effect by itself.',
      ),
    ];
  }
  const webhooks = [...configurations.validate, ...configurations.mutate]
    .flatMap((configuration) => configuration.webhooks)
    .filter(({ name }) => !name.startsWith('probe.'));

  const guarded = crds.map(({ dialect, crd }) => {
    const path = writePathOf(crd);
    const found = `${dialect.name} (${resourceName(podGroupsOf(dialect))}) is written through ${path}`;
    const missing = webhooks
      .filter(({ rules }) => !matchesWrites(rules, dialect, path))
      .map(({ name }) => name);
    if (webhooks.length > 0 && missing.length === 0) return ok(`${found}, and the rules reach it`);
    if (isLeftOut(installation, dialect.name)) {
      return warning(
        `${found}, and the chart leaves it out`,
        `To guard it, set admission.dialects.${dialect.name}=true.`,
      );
    }
    return failed(`${found}, which no rule of ${missing.join(', ') || 'any webhook'} reaches`, REINSTALL);
  });
  return [...guarded, ...observed];
}
