import { InputError } from '../../common/errors.ts';
import { printable } from '../../common/printable.ts';
import { counted } from '../../common/words.ts';
import { hasCode } from '../../kube/api-error.ts';
import { type Cluster, connect } from '../../kube/cluster.ts';
import { listAll } from '../../kube/list.ts';
import { WEBHOOK_CONFIGURATIONS, webhookConfigurationSchema } from '../../kube/webhook-configurations.ts';
import { GUARDED_DIALECTS } from '../../model/dialects/index.ts';
import { print, warn } from '../output.ts';
import type { CleanupFlags } from './flags.ts';
import { leftoversOfInstallation } from './installation.ts';
import type { Leftover } from './leftover.ts';
import { leftoversInPodGroups } from './podgroups.ts';

/** Statuses with which the API server refuses one object, so that the next is still worth trying. */
const REFUSED = [400, 403, 409, 422, 500];

async function findInstalledWebhook(cluster: Cluster): Promise<string | undefined> {
  for (const resource of Object.values(WEBHOOK_CONFIGURATIONS)) {
    for (const { metadata, webhooks } of await listAll(cluster, resource, webhookConfigurationSchema)) {
      if (webhooks.some(({ name }) => name.endsWith('.podgroup-guard.dev'))) {
        return `${resource.plural}/${printable(metadata.name)}`;
      }
    }
  }
  return undefined;
}

async function removeAll(leftovers: readonly Leftover[]): Promise<void> {
  let failures = 0;
  for (const { object, action, remove } of leftovers) {
    try {
      await remove();
      print(`${object}: ${action}: done`);
    } catch (error) {
      if (hasCode(error, 404)) continue;
      if (!hasCode(error, ...REFUSED)) throw error;
      warn(`${object}: ${action}: ${error.message}`);
      failures += 1;
    }
  }
  if (failures > 0) {
    throw new InputError(
      `${counted(failures, 'object')} could not be cleaned up. It is safe to run this again.`,
    );
  }
}

export async function cleanUp(flags: CleanupFlags): Promise<void> {
  const cluster = await connect(flags);
  const installed = await findInstalledWebhook(cluster);
  if (installed !== undefined) {
    const message = `podgroup-guard is still installed (${installed}). Uninstall it first, or it puts its fields back.`;
    if (flags.apply) throw new InputError(message);
    warn(message);
  }

  const found = await Promise.all([
    ...GUARDED_DIALECTS.map((dialect) => leftoversInPodGroups(cluster, dialect)),
    leftoversOfInstallation(cluster, flags.installation),
  ]);
  const leftovers = found.flat();
  if (leftovers.length === 0) {
    const { namespace, name } = flags.installation;
    warn(`Nothing is left in any PodGroup, nor of the installation ${namespace}/${name}.`);
  } else if (flags.apply) {
    await removeAll(leftovers);
  } else {
    for (const { object, action } of leftovers) print(`${object}: ${action}`);
    warn(`Nothing was changed. Add --apply to clean up ${counted(leftovers.length, 'object')}.`);
  }
}
