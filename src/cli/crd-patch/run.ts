import { crdSchema, extensionPatch, stockVersions } from '../../admission/crd-extension.ts';
import { InputError } from '../../common/errors.ts';
import { hasCode, unlessMissing } from '../../kube/api-error.ts';
import { type Cluster, connect } from '../../kube/cluster.ts';
import { crdPath, resourceName } from '../../kube/paths.ts';
import type { GuardedDialect } from '../../model/dialect.ts';
import { podGroupsOf } from '../../model/dialect.ts';
import { dialectNamed } from '../../model/dialects/index.ts';
import type { GuardedName } from '../../model/vocabulary.ts';
import { print, warn } from '../output.ts';
import type { CrdPatchFlags } from './flags.ts';

const ATTEMPTS = 3;

/** Returns whether the CRD changed. */
async function apply(
  cluster: Cluster,
  dialect: GuardedDialect,
  revert: boolean,
  attempt = 1,
): Promise<boolean> {
  const path = crdPath(podGroupsOf(dialect));
  const crd = await cluster.call({ path }, crdSchema).catch(unlessMissing);
  if (crd === undefined) {
    throw new InputError(
      `${cluster.server} has no CRD ${resourceName(podGroupsOf(dialect))}: install it first`,
    );
  }
  // The patch names versions by position, so it is good only for the CRD that we read.
  const { resourceVersion } = crd.metadata;
  const body = [
    { op: 'replace', path: '/metadata/resourceVersion', value: resourceVersion },
    ...extensionPatch(crd.spec.versions, { revert }),
  ];
  try {
    const query = { fieldManager: 'podgroup-guard' };
    const patched = await cluster.call({ method: 'PATCH', path, query, body }, crdSchema);
    return patched.metadata.resourceVersion !== resourceVersion;
  } catch (error) {
    if (!hasCode(error, 409) || attempt === ATTEMPTS) throw error;
    return apply(cluster, dialect, revert, attempt + 1);
  }
}

export async function patchCrd(name: GuardedName, flags: CrdPatchFlags): Promise<void> {
  const dialect = dialectNamed(name);
  if (!dialect.canExtendStatus) {
    throw new InputError(`the ${name} CRD needs no patch: its stock conditions carry the reason`);
  }
  const revert = flags.revert ?? false;
  const crd = resourceName(podGroupsOf(dialect));
  const setting = `dialects.${name}.extendedStatus`;

  if (!flags.apply) {
    print(JSON.stringify(extensionPatch(stockVersions(dialect), { revert }), null, 2));
    warn(
      `Nothing was changed. Add --apply, or give this to: kubectl patch crd ${crd} --type=json --patch-file FILE`,
    );
    return;
  }
  const hasChanged = await apply(await connect(flags), dialect, revert);
  const change = revert ? 'reverted' : 'extended';
  print(`${crd} ${hasChanged ? change : 'unchanged'}`);
  warn(
    revert ? `Make sure that ${setting} is off in the policy.` : `Now set ${setting}: true in the policy.`,
  );
}
