import { matches, matchesAny } from '../common/patterns.ts';
import type { WriterKind } from '../model/vocabulary.ts';
import type { PodGroupWrite } from '../model/write.ts';
import { nameOf } from './exemptions.ts';
import { DEFAULT_SCHEDULERS, type ExemptName, type Policy, policyForNamespace } from './policy.ts';

export type Writer = Pick<PodGroupWrite, 'username' | 'userGroups' | 'lacksClusterRights'>;

export interface NamedWriters {
  readonly users?: readonly ExemptName[] | undefined;
  readonly groups?: readonly ExemptName[] | undefined;
}

function isListedByName({ schedulers }: Policy, username: string): boolean {
  return !username.includes('*') && schedulers.includes(username);
}

/** Anyone can choose a name that fits a pattern, so a pattern counts only together with cluster-wide rights. */
export function writerKind(policy: Policy, { username, lacksClusterRights }: Writer): WriterKind {
  const isScheduler = lacksClusterRights
    ? isListedByName(policy, username)
    : matchesAny(policy.schedulers, username);
  if (isScheduler) return 'scheduler';
  return username.startsWith('system:serviceaccount:') ? 'serviceaccount' : 'user';
}

/** The write of someone who is no scheduler by its rights. That is worth noting only where its name says otherwise. */
export function withoutClusterRights(write: PodGroupWrite, policy: Policy): PodGroupWrite {
  const { username } = write;
  const isNamedLikeOne = matchesAny(policy.schedulers, username) || matchesAny(DEFAULT_SCHEDULERS, username);
  return isNamedLikeOne && !isListedByName(policy, username) ? { ...write, lacksClusterRights: true } : write;
}

/** No check of the policy file can tell that a narrowed `schedulers` has left the real scheduler out. */
export function isSchedulerByDefault({ username, lacksClusterRights }: Writer): boolean {
  return !lacksClusterRights && matchesAny(DEFAULT_SCHEDULERS, username);
}

/** The writer that a request made with `--as` and `--as-group` would have, with the groups that Kubernetes adds. */
export function impersonate(username: string | undefined, userGroups: readonly string[]): Writer {
  const [, namespace] = /^system:serviceaccount:([^:]+):/.exec(username ?? '') ?? [];
  const ofAccount =
    namespace === undefined ? [] : ['system:serviceaccounts', `system:serviceaccounts:${namespace}`];
  return { username: username ?? 'user', userGroups: [...userGroups, ...ofAccount, 'system:authenticated'] };
}

/** Whether the writer is one of `users`, or a member of one of `groups`. */
export function isNamed(
  { users = [], groups = [] }: NamedWriters,
  { username, userGroups }: Writer,
): boolean {
  return (
    users.some((entry) => matches(nameOf(entry), username)) ||
    groups.some((entry) => userGroups.some((userGroup) => matches(nameOf(entry), userGroup)))
  );
}

/** `until` is not read: `policyInForce` drops what has ended. */
export function isExempt(policy: Policy, namespace: string, writer: Writer): boolean {
  return [policy, policyForNamespace(policy, namespace)].some(({ exempt }) => isNamed(exempt, writer));
}
