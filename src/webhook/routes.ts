// The path tells us what only the API server knows: the namespace's label, and whether the writer is a scheduler by
// its rights. The API server picks the path, so a verdict needs no cache and no call of our own.
import type { WebhookConfiguration } from '../kube/webhook-configurations.ts';

const FOR_SCHEDULERS = '/validate/scheduler';

export const ROUTES = [
  { path: '/validate', webhook: 'validate', hasEnforceLabel: false, takesSchedulers: false },
  { path: '/validate/enforce', webhook: 'validate', hasEnforceLabel: true, takesSchedulers: false },
  { path: FOR_SCHEDULERS, webhook: 'validate', hasEnforceLabel: false, takesSchedulers: true },
  { path: `${FOR_SCHEDULERS}/enforce`, webhook: 'validate', hasEnforceLabel: true, takesSchedulers: true },
  { path: '/mutate', webhook: 'mutate', hasEnforceLabel: false, takesSchedulers: true },
  { path: '/mutate/enforce', webhook: 'mutate', hasEnforceLabel: true, takesSchedulers: true },
] as const;

export type Route = (typeof ROUTES)[number];

/**
 * Whether the API server sends schedulers to their own route. Only then does a call of `/validate` show that its
 * writer is none. Where it does not, as after a rollback, to assume so would deny the real scheduler.
 */
export function separatesSchedulers(configurations: readonly WebhookConfiguration[]): boolean {
  return configurations
    .flatMap(({ webhooks }) => webhooks)
    .some(({ clientConfig: { service, url } }) => (service?.path ?? url)?.endsWith(FOR_SCHEDULERS));
}
