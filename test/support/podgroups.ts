import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { DIALECTS, dialectNamed, dialectOf, GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { fixture, SHARED } from './paths.ts';
import { until } from './processes.ts';
import { podGroup, statusOf } from './writes.ts';

export const CRD_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

export const fixtureCrd = (dialect) => fixture(`crds/${dialect}.yaml`);
const real = (...names) => names.map((name) => join(SHARED, 'crds', `${name}.yaml`));

/** Sets of one CRD for each dialect. */
export const CRD_SETS = [
  { name: 'fixture CRDs', files: GUARDED_DIALECTS.map(({ name }) => fixtureCrd(name)) },
  ...(SHARED === undefined
    ? []
    : [
        {
          name: 'current real CRDs',
          files: real(
            'scheduler-plugins.x-k8s.io.v0.34.7',
            'koordinator.sigs.k8s.io.v1.8.0',
            'volcano.v1.15.1',
          ),
        },
        {
          name: 'older real CRDs',
          files: real(
            'scheduler-plugins.x-k8s.io.v0.34.7',
            'scheduler-plugins.legacy-sigs.k8s.io.v0.24.9',
            'volcano.v1.13.3',
          ),
        },
      ]),
];

export function groupsPath(dialect, namespace = 'ml') {
  const { apiGroup, version } = dialectNamed(dialect);
  return `/apis/${apiGroup}/${version}/namespaces/${namespace}/podgroups`;
}

export async function createNamespace(plane, name) {
  await plane.api('POST', '/api/v1/namespaces', { metadata: { name } });
}

/** One of the rights that `podgroup-writers` gives. */
export const WRITE = { verb: 'patch', group: 'scheduling.volcano.sh', resource: 'podgroups' };

async function letWritersWrite(plane) {
  const rbac = '/apis/rbac.authorization.k8s.io/v1';
  const metadata = { name: 'podgroup-writers' };
  const rules = [
    {
      apiGroups: DIALECTS.map(({ apiGroup }) => apiGroup),
      resources: ['podgroups', 'podgroups/status'],
      verbs: ['*'],
    },
  ];
  await plane.api('POST', `${rbac}/clusterroles`, { metadata, rules });
  await plane.api('POST', `${rbac}/clusterrolebindings`, {
    metadata,
    roleRef: { kind: 'ClusterRole', ...metadata },
    subjects: [{ kind: 'Group', ...metadata }],
  });
}

/** Lets users and service accounts, by their user names, write the PodGroups of one namespace. */
export async function letTenantsWrite(plane, namespace, names) {
  await plane.must('POST', `/apis/rbac.authorization.k8s.io/v1/namespaces/${namespace}/rolebindings`, {
    metadata: { generateName: 'tenants-' },
    roleRef: { kind: 'ClusterRole', name: 'podgroup-writers' },
    subjects: names.map((name) => ({ kind: 'User', name })),
  });
  await plane.untilAllowed(names[0], { ...WRITE, namespace });
}

/** Installs CRDs and the namespace `ml`, and gives a maker of PodGroups. */
export async function installPodGroups(plane, files = CRD_SETS[0].files) {
  await Promise.all([createNamespace(plane, 'ml'), letWritersWrite(plane)]);
  const hasSubresource = {};
  for (const file of files) {
    const crd = await plane.must('POST', CRD_PATH, parse(readFileSync(file, 'utf8')));
    const { name } = dialectOf(crd.spec.group);
    hasSubresource[name] = crd.spec.versions[0].subresources?.status !== undefined;
    await until(crd.metadata.name, () => plane.must('GET', groupsPath(name), undefined, { as: 'user' }));
  }

  let serial = 0;
  /** Creates a group, and has the scheduler give it its first status. */
  return async function createGroup({
    dialect = 'coscheduling',
    name = `gang-${++serial}`,
    namespace = 'ml',
    status,
    ...more
  } = {}) {
    const path = `${groupsPath(dialect, namespace)}/${name}`;
    const statusPath = hasSubresource[dialect] ? `${path}/status` : path;
    const resource = `podgroups.${dialectNamed(dialect).apiGroup}`;
    const group = {
      dialect,
      namespace,
      name,
      path,
      statusPath,
      hasSubresource: hasSubresource[dialect],
      /** How kubectl names it. */
      target: [resource, name, '-n', namespace],
      get: () => plane.must('GET', path),
      /** A merge patch of status. Gives the API server's response. */
      patch: (patch, { as = 'scheduler', query = '' } = {}) =>
        plane.api('PATCH', statusPath + query, { status: patch }, { as }),
      set: (patch) => plane.must('PATCH', statusPath, { status: patch }, { as: 'scheduler' }),
      kubectlPatch(patch, flags = [], as = 'user') {
        const subresource = hasSubresource[dialect] ? ['--subresource=status'] : [];
        return plane.kubectl(
          [
            'patch',
            ...group.target,
            ...subresource,
            '--type=merge',
            '-p',
            JSON.stringify({ status: patch }),
            ...flags,
          ],
          { as },
        );
      },
    };
    const created = await plane.must(
      'POST',
      groupsPath(dialect, namespace),
      podGroup({ dialect, name, namespace, ...more }),
    );
    if (status !== undefined) await group.set(statusOf(status));
    return { ...group, uid: created.metadata.uid };
  };
}
