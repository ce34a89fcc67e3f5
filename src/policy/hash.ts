import { createHash } from 'node:crypto';
import type { Policy } from './policy.ts';

/**
 * Names a policy by what it means, so that comments and layout do not change it. Nor do the time, the namespace
 * label and the off switch: a policy in force has the hash of the one that it was made from.
 */
export function policyHash(policy: Policy): string {
  const { schedulers, exempt, base, namespaces, mutations, extensions } = policy.configured ?? policy;
  const meaning = JSON.stringify({ schedulers, exempt, base, namespaces, mutations, extensions });
  return createHash('sha256').update(meaning).digest('hex').slice(0, 12);
}
