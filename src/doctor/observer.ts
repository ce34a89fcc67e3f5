// What the observer needs beyond pods. It works on without, so a lack is a warning.

import { oneOf } from '../common/words.ts';
import { GANG_DISRUPTIONS } from '../history/object.ts';
import type { Cluster } from '../kube/cluster.ts';
import { isServed, resolveSelection } from '../kube/list.ts';
import { type Resource, resourceName } from '../kube/paths.ts';
import { isGuarded, podGroupsOf } from '../model/dialect.ts';
import { DIALECTS } from '../model/dialects/index.ts';
import { isAllowed } from './access.ts';
import { chartSetting, type Installation, splitName } from './installation.ts';
import { ok, type Result, warning } from './result.ts';

/** A warning about those of `verbs` that the observer's account lacks, if it does. */
async function missingRights(
  cluster: Cluster,
  account: string,
  resource: Resource,
  verbs: readonly string[],
  loss: string,
) {
  const { namespace, name } = splitName(account);
  const user = `system:serviceaccount:${namespace}:${name}`;
  const groups = ['system:serviceaccounts', `system:serviceaccounts:${namespace}`, 'system:authenticated'];
  const missing: string[] = [];
  for (const verb of verbs) {
    const action = { group: resource.apiGroup, resource: resource.plural, verb };
    if (!(await isAllowed(cluster, action, { user, groups }))) missing.push(verb);
  }
  if (missing.length === 0) return undefined;
  return warning(
    `the observer may not ${oneOf(missing)} ${resourceName(resource)}, so ${loss}`,
    `Grant that to ${user}.`,
  );
}

export async function checkHistory(cluster: Cluster, installation: Installation): Promise<Result[]> {
  const account = chartSetting(installation, 'observer');
  if (account === undefined) return [];
  const loss = 'its log is the only history';
  if (!(await isServed(cluster, GANG_DISRUPTIONS))) {
    const remedy = 'Set observer.history.installCrd=true, and run helm upgrade.';
    return [warning(`the observer has no CRD ${resourceName(GANG_DISRUPTIONS)}, so ${loss}`, remedy)];
  }
  const verbs = ['get', 'list', 'watch', 'create', 'patch', 'delete'];
  return [
    (await missingRights(cluster, account, GANG_DISRUPTIONS, verbs, loss)) ??
      ok('the observer may store GangDisruptions'),
  ];
}

/** One line for each installed dialect that has no phase. */
export async function checkObservedDialects(cluster: Cluster, installation: Installation): Promise<Result[]> {
  const account = chartSetting(installation, 'observer');
  const results: Result[] = [];
  for (const dialect of DIALECTS.filter((each) => !isGuarded(each))) {
    const { resource } = (await resolveSelection(cluster, { resource: podGroupsOf(dialect) })) ?? {};
    if (resource === undefined || !(await isServed(cluster, resource))) continue;
    const found = `${dialect.name} (${resourceName(resource)}) has no phase to guard`;
    const lack =
      account &&
      (await missingRights(cluster, account, resource, ['list', 'watch'], 'it leaves those gangs out'));
    results.push(lack || ok(`${found}${account ? ', and the observer may read it' : ''}`));
  }
  return results;
}
