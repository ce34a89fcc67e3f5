import { z } from 'zod';
import { unlessMissing } from './api-error.ts';
import type { Cluster } from './cluster.ts';
import { pathOf, type Resource } from './paths.ts';

const admissionResource = (plural: string): Resource => ({
  apiGroup: 'admissionregistration.k8s.io',
  version: 'v1',
  plural,
});

export const WEBHOOK_CONFIGURATIONS = {
  validate: admissionResource('validatingwebhookconfigurations'),
  mutate: admissionResource('mutatingwebhookconfigurations'),
} as const;

const names = z.array(z.string()).default([]);
const fromBase64 = (text: string) => Buffer.from(text, 'base64').toString();

export const webhookConfigurationSchema = z.object({
  metadata: z.object({
    name: z.string(),
    resourceVersion: z.string(),
    annotations: z.record(z.string(), z.string()).default({}),
  }),
  webhooks: z
    .array(
      z.object({
        name: z.string(),
        clientConfig: z.object({
          caBundle: z.string().default('').transform(fromBase64),
          service: z
            .object({ namespace: z.string(), name: z.string(), path: z.string().optional() })
            .optional(),
          url: z.string().optional(),
        }),
        rules: z
          .array(z.object({ apiGroups: names, apiVersions: names, operations: names, resources: names }))
          .default([]),
      }),
    )
    .default([]),
});

/** A Validating- or MutatingWebhookConfiguration, with each `caBundle` as PEM. */
export type WebhookConfiguration = z.infer<typeof webhookConfigurationSchema> & {
  readonly resource: Resource;
};

/** The validating and the mutating webhook configuration of this name, as far as they exist. */
export async function readWebhookConfigurations(
  cluster: Cluster,
  name: string,
): Promise<WebhookConfiguration[]> {
  const found: WebhookConfiguration[] = [];
  for (const resource of Object.values(WEBHOOK_CONFIGURATIONS)) {
    const configuration = await cluster
      .call({ path: pathOf(resource, { name }) }, webhookConfigurationSchema)
      .catch(unlessMissing);
    if (configuration !== undefined) found.push({ ...configuration, resource });
  }
  return found;
}

export function bundlesOf(configurations: readonly WebhookConfiguration[]): string[] {
  return [
    ...new Set(
      configurations.flatMap(({ webhooks }) => webhooks.map(({ clientConfig }) => clientConfig.caBundle)),
    ),
  ];
}

/** Sets every `caBundle` and nothing else, unless the webhook configuration has changed since it was read. */
export async function setCaBundle(
  cluster: Cluster,
  configuration: WebhookConfiguration,
  pem: string,
): Promise<WebhookConfiguration> {
  if (bundlesOf([configuration]).every((bundle) => bundle === pem)) return configuration;
  const { resource, metadata, webhooks } = configuration;
  const value = Buffer.from(pem).toString('base64');
  const body = [
    { op: 'replace', path: '/metadata/resourceVersion', value: metadata.resourceVersion },
    ...webhooks.map((_webhook, index) => ({
      op: 'add',
      path: `/webhooks/${index}/clientConfig/caBundle`,
      value,
    })),
  ];
  const path = pathOf(resource, { name: metadata.name });
  return { ...(await cluster.call({ method: 'PATCH', path, body }, webhookConfigurationSchema)), resource };
}
