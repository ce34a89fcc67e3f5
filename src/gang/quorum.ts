// What a gang needs in order to run, and what a set of its members falls short of.

import { printable } from '../common/printable.ts';
import { type PodGroup, quorumOf } from '../model/pod-group.ts';
import { amountOf } from '../model/resources.ts';
import { type SubGroupPolicy, subGroupOf } from '../model/sub-groups.ts';
import { shortLeaves, type TaskTree } from '../model/task-tree.ts';
import type { DeletedSuccesses } from './gang.ts';
import type { LeadRole, Member } from './member.ts';
import { isLive } from './member.ts';

/** A part of a gang that has a minimum of its own. */
interface Part {
  /** A task, a subgroup policy, or the pod that the job cannot do without. */
  readonly kind: 'task' | 'subgroup' | 'driver';
  readonly name: string;
  /** Pods, or for a policy whole subgroups. */
  readonly needs: number;
  readonly includes: (member: Member) => boolean;
  /** For a policy: the member's subgroup, and how many members make one whole. */
  readonly subGroups?: { readonly idOf: (member: Member) => string | undefined; readonly size: number };
}

export interface Requirements {
  readonly members: number;
  readonly parts: readonly Part[];
  readonly tree?: TaskTree;
  /** What the running members must have, of the resources that waiting ones ask for. */
  readonly resources: readonly { readonly name: string; readonly needs: number }[];
}

export interface Shortfall {
  /** Members that count, and `minMember`. There may be enough of them, and something else be short. */
  readonly has: number;
  readonly needs: number;
  readonly parts: readonly (Part & { readonly has: number })[];
  /** The resources of which it has less than `minResources`. */
  readonly starvedOf: readonly string[];
}

/** The member on which a job ends. A pod that owns its PodGroup is a `driver`. */
export interface Lead {
  readonly member: Member;
  readonly role: LeadRole;
}

function taskPart(kind: Part['kind'], name: string, needs: number): Part {
  return { kind, name, needs, includes: ({ task }) => task === name };
}

function taskParts({ minTaskMember, state }: PodGroup): Part[] {
  const minimums = Object.entries(minTaskMember);
  // Volcano ignores the tasks' minimums when they add up to more than minMember.
  if (minimums.reduce((sum, [, needs]) => sum + needs, 0) > state.minMember) return [];
  return minimums.map(([name, needs]) => taskPart('task', name, needs));
}

function subGroupPart(policy: SubGroupPolicy, _index: number, policies: readonly SubGroupPolicy[]): Part {
  const subGroup = ({ labels = {} }: Member) => subGroupOf(policies, labels);
  return {
    kind: 'subgroup',
    name: policy.name ?? '(unnamed)',
    needs: policy.minSubGroups ?? 0,
    includes: (member) => subGroup(member)?.policy === policy,
    subGroups: { idOf: (member) => subGroup(member)?.id, size: Math.max(policy.subGroupSize ?? 1, 1) },
  };
}

function driverParts(lead: Lead | undefined): Part[] {
  if (lead?.role !== 'driver') return [];
  return [
    { kind: 'driver', name: lead.member.name, needs: 1, includes: ({ name }) => name === lead.member.name },
  ];
}

/** With a `minMember` of 1, as Spark has, the driver alone makes the quorum and `minResources` holds the real minimum. */
export function requirementsOf(podGroup: PodGroup, pods: readonly Member[], lead?: Lead): Requirements {
  const { state, minRequests, subGroupPolicy } = podGroup;
  const waiting = pods.filter((member) => member.state === 'waiting');
  const resources = Object.entries(state.minMember > 1 ? {} : minRequests)
    .filter(([name]) => waiting.some(({ requests }) => amountOf(requests, name) > 0))
    .map(([name, needs]) => ({ name, needs }));
  const parts = [...taskParts(podGroup), ...subGroupPolicy.map(subGroupPart), ...driverParts(lead)];
  // A PodGroup that does not exist gives no minimum, so every pod that names it is taken to be needed.
  const members = quorumOf(
    podGroup.origin === 'missing' ? { minMember: pods.filter(isLive).length || pods.length } : state,
  );
  return { members, parts, tree: podGroup.taskTree, resources };
}

/** Amounts hold thousandths, and sums of them are not exact. */
const ROUNDING = 1e-4;

/** Counts members against requirements. Adding or removing one takes the same time in a gang of any size. */
export class Tally {
  #members = 0;
  readonly #needs: number;
  readonly #parts;
  readonly #resources;
  readonly #tree: TaskTree | undefined;
  readonly #byTask: Map<string | undefined, number>;

  /** `unseen` are successes of which only the number is known. */
  constructor({ members, parts, tree, resources }: Requirements, unseen: DeletedSuccesses = {}) {
    this.#needs = members;
    this.#tree = tree;
    this.#byTask = new Map(Object.entries(unseen));
    this.#members = Object.values(unseen).reduce((sum, count) => sum + count, 0);
    this.#parts = parts.map((part) => {
      const has = part.kind === 'task' ? this.#membersOf(part.name) : 0;
      return { ...part, has, sizes: new Map<string | undefined, number>() };
    });
    this.#resources = resources.map((resource) => ({ ...resource, has: 0 }));
  }

  /** A `count` of -1 removes it. */
  add(member: Member, count: 1 | -1 = 1): void {
    this.#members += count;
    this.#byTask.set(member.task, this.#membersOf(member.task) + count);
    for (const part of this.#parts) {
      if (!part.includes(member)) continue;
      const { subGroups, sizes } = part;
      if (subGroups === undefined) {
        part.has += count;
        continue;
      }
      const id = subGroups.idOf(member);
      const size = sizes.get(id) ?? 0;
      sizes.set(id, size + count);
      part.has += Number(size + count >= subGroups.size) - Number(size >= subGroups.size);
    }
    if (member.state === 'succeeded') return;
    for (const resource of this.#resources) resource.has += count * amountOf(member.requests, resource.name);
  }

  readonly #membersOf = (task: string | undefined): number => this.#byTask.get(task) ?? 0;

  addAll(members: readonly Member[]): this {
    for (const member of members) this.add(member);
    return this;
  }

  shortfall(): Shortfall | undefined {
    const leaves = this.#tree ? shortLeaves(this.#tree, this.#membersOf) : [];
    const parts = [
      ...this.#parts.filter(({ has, needs }) => has < needs).map((part) => ({ ...part })),
      ...leaves.map(({ name, needs }) => ({
        ...taskPart('subgroup', name, needs),
        has: this.#membersOf(name),
      })),
    ];
    const starvedOf = this.#resources
      .filter(({ has, needs }) => has < needs - ROUNDING)
      .map(({ name }) => name);
    const isMet = this.#members >= this.#needs && parts.length + starvedOf.length === 0;
    return isMet ? undefined : { has: this.#members, needs: this.#needs, parts, starvedOf };
  }
}

/** Whether it lacks members, and not only resources. */
export function lacksMembers(shortfall: Shortfall | undefined): boolean {
  return shortfall !== undefined && (shortfall.has < shortfall.needs || shortfall.parts.length > 0);
}

export function isOnlyStarved(shortfall: Shortfall | undefined): boolean {
  return shortfall !== undefined && !lacksMembers(shortfall);
}

/** When a part is short, only its own members can be what the gang lacks. */
export function isNeededFor(shortfall: Shortfall | undefined, member: Member): boolean {
  return !shortfall?.parts.length || shortfall.parts.some((part) => part.includes(member));
}

const MAX_NAMED_PARTS = 5;

/** "task reducer has 0 of 1, subgroup gpu has 1 of 2". Undefined when no part is short. */
export function describeParts({ parts }: Shortfall): string | undefined {
  const named = parts.slice(0, MAX_NAMED_PARTS).map(({ kind, name, has, needs }) => {
    return `${kind} ${printable(name, 64)} ${kind === 'driver' ? 'does not run' : `has ${has} of ${needs}`}`;
  });
  const more = parts.length - named.length;
  return named.join(', ') + (more > 0 ? `, and ${more} more are short` : '') || undefined;
}

/** "less cpu than minResources". */
export function describeStarvation({ starvedOf }: Shortfall): string {
  return `less ${printable(starvedOf.join(', '))} than minResources`;
}
