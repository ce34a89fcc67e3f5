// Who may write PodGroups, as far as RBAC says.
import { z } from 'zod';
import type { Cluster } from '../kube/cluster.ts';
import { listAll } from '../kube/list.ts';
import { impersonate } from '../policy/writers.ts';
import { includesOrWildcard } from './dialects.ts';

const metadata = z.object({ name: z.string(), namespace: z.string().optional() });
const names = z.array(z.string()).default([]);
const ruleSchema = z.object({ apiGroups: names, resources: names, resourceNames: names, verbs: names });
const roleSchema = z.object({
  metadata,
  rules: z.array(ruleSchema).nullish(),
});
const bindingSchema = z.object({
  metadata,
  roleRef: z.object({ kind: z.string(), name: z.string() }),
  subjects: z
    .array(z.object({ kind: z.string(), name: z.string(), namespace: z.string().optional() }))
    .nullish(),
});

export async function readRbac(cluster: Cluster) {
  const listBothScopes = async <T>(plural: string, schema: z.ZodType<T>) => {
    const list = (prefix: string) =>
      listAll(
        cluster,
        { apiGroup: 'rbac.authorization.k8s.io', version: 'v1', plural: prefix + plural },
        schema,
      );
    return [...(await list('cluster')), ...(await list(''))];
  };
  return {
    roles: await listBothScopes('roles', roleSchema),
    bindings: await listBothScopes('rolebindings', bindingSchema),
  };
}

type Rbac = Awaited<ReturnType<typeof readRbac>>;
type Rule = z.infer<typeof ruleSchema>;

/** A user or a service account by its user name, or a user group. */
export interface Subject {
  readonly name: string;
  readonly isGroup: boolean;
  /** Whether it may write every PodGroup in every namespace. */
  readonly hasClusterRights: boolean;
}

function grantsWrite({ apiGroups, resources, verbs }: Rule, apiGroup: string, resource: string): boolean {
  return (
    includesOrWildcard(apiGroups, apiGroup) &&
    (includesOrWildcard(resources, resource) ||
      (resource.endsWith('/status') && resources.includes('*/status'))) &&
    (includesOrWildcard(verbs, 'update') || verbs.includes('patch'))
  );
}

/** The subjects of each binding that grants the write. One subject may come several times. */
function grantsOf({ roles, bindings }: Rbac, apiGroup: string, resource: string): Subject[] {
  const rulesByRole = new Map(
    roles.map(({ metadata: { namespace = '', name }, rules }) => [`${namespace}/${name}`, rules]),
  );
  return bindings.flatMap(({ metadata: { namespace: boundIn }, roleRef, subjects }) => {
    const rules = rulesByRole.get(`${roleRef.kind === 'Role' ? boundIn : ''}/${roleRef.name}`) ?? [];
    const granting = rules.filter((rule) => grantsWrite(rule, apiGroup, resource));
    if (granting.length === 0) return [];
    const hasClusterRights =
      boundIn === undefined && granting.some(({ resourceNames }) => resourceNames.length === 0);
    return (subjects ?? []).map(({ kind, name, namespace = boundIn }) => ({
      name: kind === 'ServiceAccount' ? `system:serviceaccount:${namespace}:${name}` : name,
      isGroup: kind === 'Group',
      hasClusterRights,
    }));
  });
}

/** Everyone who may write the resource somewhere, once each and by name. */
export function writersOf(rbac: Rbac, apiGroup: string, resource: string): Subject[] {
  const keyOf = ({ name, isGroup }: Pick<Subject, 'name' | 'isGroup'>) =>
    `${isGroup ? 'group' : 'account'} ${name}`;
  const grants = grantsOf(rbac, apiGroup, resource);
  const clusterWide = new Set(grants.filter(({ hasClusterRights }) => hasClusterRights).map(keyOf));
  const hasThroughGroup = ({ name, isGroup }: Subject) =>
    !isGroup &&
    impersonate(name, []).userGroups.some((group) => clusterWide.has(keyOf({ name: group, isGroup: true })));
  return [...new Map(grants.map((subject) => [keyOf(subject), subject]))]
    .sort(([first], [second]) => first.localeCompare(second))
    .map(([key, subject]) => ({
      ...subject,
      hasClusterRights: clusterWide.has(key) || hasThroughGroup(subject),
    }));
}
