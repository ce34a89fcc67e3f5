// A gang's minimum as a tree of subgroups: a leaf needs pods, and a parent some of its children.
import { groupBy } from '../common/group-by.ts';
import type { Checked } from '../common/shape.ts';

export interface TaskTree {
  readonly name: string;
  readonly needs: number;
  readonly children: readonly TaskTree[];
}

interface SubGroup {
  readonly name: string;
  readonly parent?: string | null;
  readonly minMember?: number | null;
  readonly minSubGroup?: number | null;
}

const MAX_DEPTH = 32;

/** Undefined where there is no subgroup. */
export function readTree(
  subGroups: readonly SubGroup[],
  minSubGroup?: number | null,
): Checked<TaskTree | undefined> {
  // With one entry for each name, no path from the root can be a circle.
  const distinct = new Map(
    subGroups.filter(({ name }) => name !== '').map((subGroup) => [subGroup.name, subGroup]),
  );
  const byParent = groupBy([...distinct.values()], ({ parent }) => parent ?? '');
  let isTooDeep = false;
  function build(node: SubGroup, depth: number): TaskTree {
    isTooDeep ||= depth > MAX_DEPTH;
    const children = isTooDeep ? [] : (byParent.get(node.name) ?? []).map((child) => build(child, depth + 1));
    const needs =
      children.length > 0
        ? Math.min(node.minSubGroup ?? children.length, children.length)
        : (node.minMember ?? 1);
    return { name: node.name, needs, children };
  }
  const root = build({ name: '', minSubGroup }, 0);
  if (isTooDeep) return { ok: false, error: `spec.subGroups: more than ${MAX_DEPTH} levels` };
  return { ok: true, value: root.children.length > 0 ? root : undefined };
}

export function fewestPods({ needs, children }: TaskTree): number {
  if (children.length === 0) return needs;
  return children
    .map(fewestPods)
    .sort((a, b) => a - b)
    .slice(0, needs)
    .reduce((sum, pods) => sum + pods, 0);
}

/** The leaves for want of which the tree is short. None if it is not. */
export function shortLeaves(tree: TaskTree, podsIn: (leaf: string) => number): TaskTree[] {
  if (tree.children.length === 0) return podsIn(tree.name) < tree.needs ? [tree] : [];
  const short = tree.children.map((child) => shortLeaves(child, podsIn));
  return short.filter((leaves) => leaves.length === 0).length >= tree.needs ? [] : short.flat();
}
