/** A kind of object, as the API server's paths name it. */
export interface Resource {
  /** Empty for the core API group. */
  readonly apiGroup: string;
  readonly version: string;
  readonly plural: string;
  /** To try in turn where the cluster does not serve `version`. */
  readonly otherVersions?: readonly string[];
}

export const PODS: Resource = { apiGroup: '', version: 'v1', plural: 'pods' };
export const NAMESPACES: Resource = { apiGroup: '', version: 'v1', plural: 'namespaces' };
export const NODES: Resource = { apiGroup: '', version: 'v1', plural: 'nodes' };
export const EVENTS: Resource = { apiGroup: '', version: 'v1', plural: 'events' };
export const RESOURCE_CLAIMS: Resource = {
  apiGroup: 'resource.k8s.io',
  version: 'v1',
  otherVersions: ['v1beta2', 'v1beta1'],
  plural: 'resourceclaims',
};
export const CONFIG_MAPS: Resource = { apiGroup: '', version: 'v1', plural: 'configmaps' };
export const SECRETS: Resource = { apiGroup: '', version: 'v1', plural: 'secrets' };
export const CRDS: Resource = {
  apiGroup: 'apiextensions.k8s.io',
  version: 'v1',
  plural: 'customresourcedefinitions',
};

/** "pods", "podgroups.scheduling.volcano.sh". For a custom resource it is also the name of its CRD. */
export function resourceName({ apiGroup, plural }: Resource): string {
  return apiGroup === '' ? plural : `${plural}.${apiGroup}`;
}

export function apiVersionPath({ apiGroup, version }: Resource): string {
  return `${apiGroup === '' ? '/api' : `/apis/${apiGroup}`}/${version}`;
}

/** Without a namespace, the path covers all namespaces, or names a cluster-scoped object. */
export function pathOf(resource: Resource, where: { namespace?: string; name?: string } = {}): string {
  const namespace = where.namespace ? `/namespaces/${encodeURIComponent(where.namespace)}` : '';
  const name = where.name ? `/${encodeURIComponent(where.name)}` : '';
  return `${apiVersionPath(resource)}${namespace}/${resource.plural}${name}`;
}

export function crdPath(resource: Resource): string {
  return pathOf(CRDS, { name: resourceName(resource) });
}
