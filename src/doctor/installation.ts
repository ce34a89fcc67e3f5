import { z } from 'zod';
import { type Crd, crdSchema } from '../admission/crd-extension.ts';
import { labelSelectorSchema } from '../common/label-selector.ts';
import { unlessMissing } from '../kube/api-error.ts';
import type { Cluster } from '../kube/cluster.ts';
import { listAll } from '../kube/list.ts';
import { crdPath } from '../kube/paths.ts';
import {
  WEBHOOK_CONFIGURATIONS,
  type WebhookConfiguration,
  webhookConfigurationSchema,
} from '../kube/webhook-configurations.ts';
import { type GuardedDialect, podGroupsOf } from '../model/dialect.ts';
import { GUARDED_DIALECTS } from '../model/dialects/index.ts';
import type { WebhookName } from '../webhook/calls.ts';

const webhookSchema = webhookConfigurationSchema.shape.webhooks
  .unwrap()
  .element.extend({ namespaceSelector: labelSelectorSchema, objectSelector: labelSelectorSchema });
const withSelectorsSchema = webhookConfigurationSchema.extend({
  webhooks: z.array(webhookSchema).default([]),
});

export type Webhook = z.infer<typeof webhookSchema>;
type WithSelectors = Omit<WebhookConfiguration, 'webhooks'> & { readonly webhooks: Webhook[] };

export interface Installation {
  readonly crds: readonly { readonly dialect: GuardedDialect; readonly crd: Crd }[];
  readonly configurations: Readonly<Record<WebhookName, readonly WithSelectors[]>>;
}

async function findOurConfigurations(cluster: Cluster, webhook: WebhookName): Promise<WithSelectors[]> {
  const resource = WEBHOOK_CONFIGURATIONS[webhook];
  return (await listAll(cluster, resource, withSelectorsSchema))
    .filter(({ metadata, webhooks }) =>
      [metadata, ...webhooks].some(({ name }) => name.includes('podgroup-guard')),
    )
    .map((configuration) => ({ ...configuration, resource }));
}

export async function findInstallation(cluster: Cluster): Promise<Installation> {
  const crds = [];
  for (const dialect of GUARDED_DIALECTS) {
    const crd = await cluster.call({ path: crdPath(podGroupsOf(dialect)) }, crdSchema).catch(unlessMissing);
    if (crd !== undefined) crds.push({ dialect, crd });
  }
  const validate = await findOurConfigurations(cluster, 'validate');
  const mutate = await findOurConfigurations(cluster, 'mutate');
  return { crds, configurations: { validate, mutate } };
}

/** The chart records these settings in annotations on the ValidatingWebhookConfiguration. */
export function chartSetting(
  { configurations }: Installation,
  name: 'policy' | 'max-mode' | 'ca-secret' | 'left-out' | 'off-switch' | 'observer',
): string | undefined {
  return configurations.validate[0]?.metadata.annotations[`podgroup-guard.dev/${name}`];
}

/** Whether the chart's values turn off the mutator, or a dialect. */
export function isLeftOut(installation: Installation, part: string): boolean {
  return chartSetting(installation, 'left-out')?.split(',').includes(part) ?? false;
}

export function splitName(qualified: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = qualified.split('/');
  return { namespace, name };
}
