import { z } from 'zod';
import { namespacedName } from '../../common/object-meta.ts';
import { GANG_DISRUPTIONS } from '../../history/object.ts';
import { unlessMissing } from '../../kube/api-error.ts';
import { type Cluster } from '../../kube/cluster.ts';
import {
  CONFIG_MAPS,
  CRDS,
  crdPath,
  pathOf,
  type Resource,
  resourceName,
  SECRETS,
} from '../../kube/paths.ts';
import type { Installation } from './flags.ts';
import type { Leftover } from './leftover.ts';

const CERTIFICATES: Resource = { apiGroup: 'cert-manager.io', version: 'v1', plural: 'certificates' };
const CERTIFICATE_NAME = 'cert-manager.io/certificate-name';

const objectSchema = z.object({
  metadata: z.object({
    namespace: z.string().optional(),
    name: z.string(),
    uid: z.string(),
    resourceVersion: z.string(),
    annotations: z.record(z.string(), z.string()).default({}),
  }),
});

type Metadata = z.infer<typeof objectSchema>['metadata'];

/** Deletes the object only as it was read. */
function deletion(cluster: Cluster, resource: Resource, metadata: Metadata): Leftover {
  const { namespace, name, uid, resourceVersion } = metadata;
  const path = pathOf(resource, { namespace, name });
  const body = { preconditions: { uid, resourceVersion } };
  return {
    object: `${resourceName(resource)} ${namespacedName({ namespace: namespace ?? '', name })}`,
    action: 'delete',
    async remove() {
      await cluster.call({ method: 'DELETE', path, body }, z.unknown());
    },
  };
}

/**
 * The objects that an uninstall leaves: the Secrets that cert-manager made for the chart's Certificates, the off
 * switch, which would otherwise cap the next installation, and the CRD that it keeps.
 */
export async function leftoversOfInstallation(
  cluster: Cluster,
  { namespace, name }: Installation,
): Promise<Leftover[]> {
  async function read(resource: Resource, objectName: string): Promise<Metadata | undefined> {
    const path = pathOf(resource, { namespace, name: objectName });
    return (await cluster.call({ path }, objectSchema).catch(unlessMissing))?.metadata;
  }

  const leftovers: Leftover[] = [];
  for (const { secretName, certificateName } of [
    { secretName: `${name}-root`, certificateName: `${name}-root` },
    { secretName: `${name}-tls`, certificateName: name },
  ]) {
    const secret = await read(SECRETS, secretName);
    // A user may have a Secret of this name too, for tls.existingSecret, and a Certificate that still renews it.
    if (secret?.annotations[CERTIFICATE_NAME] !== certificateName) continue;
    if ((await read(CERTIFICATES, certificateName)) !== undefined) continue;
    leftovers.push(deletion(cluster, SECRETS, secret));
  }
  const offSwitch = await read(CONFIG_MAPS, `${name}-off-switch`);
  if (offSwitch !== undefined) leftovers.push(deletion(cluster, CONFIG_MAPS, offSwitch));
  const crd = await cluster.call({ path: crdPath(GANG_DISRUPTIONS) }, objectSchema).catch(unlessMissing);
  if (crd !== undefined)
    leftovers.push({ ...deletion(cluster, CRDS, crd.metadata), action: 'delete, with all the history' });
  return leftovers;
}
