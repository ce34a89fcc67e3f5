import { printable } from '../common/printable.ts';
import type { PodGroup } from '../model/pod-group.ts';
import { amountOf, subtractResources, sumResources } from '../model/resources.ts';
import { type SubGroupPolicy, subGroupOf } from '../model/sub-groups.ts';
import { isLive, type Member, quorumOf } from './member.ts';

/** A task or a subgroup policy that has fewer members than it needs. */
export interface ShortRole {
  readonly kind: 'task' | 'subgroup';
  readonly name: string;
  /** Pods for a task, and whole subgroups for a policy. */
  readonly has: number;
  readonly needs: number;
}

function shortTasks({ minTaskMember, state }: PodGroup, members: readonly Member[]): ShortRole[] {
  const minimums = Object.entries(minTaskMember);
  // Volcano ignores the tasks' minimums when they add up to more than minMember.
  if (minimums.length === 0 || minimums.reduce((sum, [, needs]) => sum + needs, 0) > state.minMember)
    return [];
  const sizes = new Map<string | undefined, number>();
  for (const { role } of members) sizes.set(role, (sizes.get(role) ?? 0) + 1);
  return minimums
    .map(([name, needs]): ShortRole => ({ kind: 'task', name, has: sizes.get(name) ?? 0, needs }))
    .filter(({ has, needs }) => has < needs);
}

function nameOf(policy: SubGroupPolicy): string {
  return policy.name ?? '(unnamed)';
}

function wholeSubGroups(policy: SubGroupPolicy, sizes: readonly number[]): number {
  const size = Math.max(policy.subGroupSize ?? 1, 1);
  return sizes.filter((pods) => pods >= size).length;
}

function shortSubGroups({ subGroupPolicy }: PodGroup, members: readonly Member[]): ShortRole[] {
  if (subGroupPolicy.length === 0) return [];
  const sizesByPolicy = new Map(subGroupPolicy.map((policy) => [policy, new Map<string, number>()]));
  for (const { labels = {} } of members) {
    const subGroup = subGroupOf(subGroupPolicy, labels);
    if (subGroup === undefined) continue;
    const sizes = sizesByPolicy.get(subGroup.policy);
    sizes?.set(subGroup.id, (sizes.get(subGroup.id) ?? 0) + 1);
  }
  return [...sizesByPolicy].flatMap(([policy, sizes]): ShortRole[] => {
    const has = wholeSubGroups(policy, [...sizes.values()]);
    const needs = policy.minSubGroups ?? 0;
    return has < needs ? [{ kind: 'subgroup', name: nameOf(policy), has, needs }] : [];
  });
}

/** The roles that `members` do not fill, whatever state those are in. */
export function shortRoles(podGroup: PodGroup, members: readonly Member[]): ShortRole[] {
  return [...shortTasks(podGroup, members), ...shortSubGroups(podGroup, members)];
}

const MAX_NAMED_ROLES = 5;

/** "task reducer has 0 of 1, subgroup gpu has 1 of 2". */
export function describeRoles(roles: readonly ShortRole[]): string {
  const named = roles
    .slice(0, MAX_NAMED_ROLES)
    .map(({ kind, name, has, needs }) => `${kind} ${printable(name, 64)} has ${has} of ${needs}`);
  const more = roles.length - named.length;
  return named.join(', ') + (more > 0 ? `, and ${more} more are short` : '');
}

export function countsForQuorum({ state }: Pick<Member, 'state'>): boolean {
  return state === 'running' || state === 'succeeded';
}

function fillsQuorum(podGroup: PodGroup, members: readonly Member[]): boolean {
  return members.length >= quorumOf(podGroup.state) && shortRoles(podGroup, members).length === 0;
}

/** Whether enough members run or have succeeded for `minMember`, `minTaskMember` and `subGroupPolicy`. */
export function meetsQuorum(podGroup: PodGroup, members: readonly Member[]): boolean {
  return fillsQuorum(podGroup, members.filter(countsForQuorum));
}

/** Whether the gang would have its quorum if every live pod ran. */
export function hasEnoughPods(podGroup: PodGroup, members: readonly Member[]): boolean {
  return fillsQuorum(
    podGroup,
    members.filter((member) => isLive(member) || countsForQuorum(member)),
  );
}

/** The members of the tasks and subgroups that are short, or all members when none is. */
export function membersOfShortRoles(podGroup: PodGroup, members: readonly Member[]): readonly Member[] {
  const roles = shortRoles(podGroup, members.filter(countsForQuorum));
  if (roles.length === 0) return members;
  return members.filter(({ role, labels = {} }) => {
    const policy = subGroupOf(podGroup.subGroupPolicy, labels)?.policy;
    return roles.some(({ kind, name }) => name === (kind === 'task' ? role : policy && nameOf(policy)));
  });
}

/**
 * With a `minMember` of 1, as Spark has, the driver alone makes the quorum and `minResources` holds the real
 * minimum. Gives the resources in which what runs is below that, while pods that ask for them wait.
 */
export function starvedResources(podGroup: PodGroup, members: readonly Member[]): string[] {
  if (podGroup.state.minMember > 1) return [];
  const waiting = members.filter(({ state }) => state === 'waiting');
  if (waiting.length === 0) return [];
  const running = members.filter(({ state }) => state === 'running');
  const held = sumResources(running.map(({ requests }) => requests));
  return Object.keys(subtractResources(podGroup.minRequests, held)).filter((name) =>
    waiting.some(({ requests }) => amountOf(requests, name) > 0),
  );
}

/** Whether the gang has all that it needs to work. */
export function isWhole(podGroup: PodGroup, members: readonly Member[]): boolean {
  return meetsQuorum(podGroup, members) && starvedResources(podGroup, members).length === 0;
}

/** Successes alone can make a gang whole while the rest of its pods get nowhere. */
export function isAtWork(podGroup: PodGroup, members: readonly Member[]): boolean {
  return members.some(({ state }) => state === 'running') && isWhole(podGroup, members);
}
