import { z } from 'zod';
import { hasCode, unlessMissing } from './api-error.ts';
import type { Cluster } from './cluster.ts';
import { apiVersionPath, pathOf, type Resource } from './paths.ts';

export interface Selection {
  readonly resource: Resource;
  readonly namespace?: string;
  readonly fieldSelector?: string;
  readonly labelSelector?: string;
  /** The one object to ask for where RBAC allows only some names. */
  readonly fallbackName?: string;
  /** How many objects a list reads at a time. */
  readonly pageSize?: number;
}

/** kubectl's page size. A page of real pods is a few megabytes. */
const PAGE_SIZE = 500;

const pageSchema = z.object({
  metadata: z.object({ resourceVersion: z.string(), continue: z.string().optional() }),
  items: z.array(z.unknown()).nullable(),
});

const discoverySchema = z.object({ resources: z.array(z.object({ name: z.string() })) });

/** A field selector that matches one name exactly. */
export function byName(name: string, field = 'metadata.name'): string {
  return `${field}=${name.replace(/[\\,=]/g, '\\$&')}`;
}

/** Asks discovery, which every account may read. */
export async function isServed(cluster: Cluster, resource: Resource): Promise<boolean> {
  const served = await cluster.call({ path: apiVersionPath(resource) }, discoverySchema).catch(unlessMissing);
  return served?.resources.some(({ name }) => name === resource.plural) ?? false;
}

const groupSchema = z.object({ versions: z.array(z.object({ version: z.string() })) });

async function servedVersion(
  cluster: Cluster,
  { otherVersions, ...resource }: Resource,
): Promise<Resource | undefined> {
  if (otherVersions === undefined) return resource;
  const group = await cluster.call({ path: `/apis/${resource.apiGroup}` }, groupSchema).catch(unlessMissing);
  for (const version of [resource.version, ...otherVersions]) {
    const isListed = group?.versions.some((served) => served.version === version);
    if (isListed && (await isServed(cluster, { ...resource, version }))) return { ...resource, version };
  }
  return undefined;
}

/** The selection as this cluster can answer it. Undefined if it serves no version of the resource. */
export async function resolveSelection(
  cluster: Cluster,
  { fallbackName, ...wanted }: Selection,
): Promise<Selection | undefined> {
  const resource = await servedVersion(cluster, wanted.resource);
  const selection = resource && { ...wanted, resource };
  if (selection === undefined || fallbackName === undefined) return selection;
  const isRefused = await currentVersion(cluster, selection).then(
    () => false,
    (error) => hasCode(error, 403),
  );
  return isRefused ? { ...selection, fieldSelector: byName(fallbackName) } : selection;
}

/**
 * Reads the objects a page at a time, so that a large list is never in memory at once. Gives the
 * list's resourceVersion, or undefined when the cluster has no such CRD.
 */
export async function listEach(
  cluster: Cluster,
  wanted: Selection,
  onObject: (object: unknown) => void,
): Promise<string | undefined> {
  const selection = await resolveSelection(cluster, wanted);
  if (selection === undefined) return undefined;
  const { resource, namespace, fieldSelector, labelSelector, pageSize = PAGE_SIZE } = selection;
  let next: string | undefined;
  try {
    for (;;) {
      const query = { limit: String(pageSize), continue: next, fieldSelector, labelSelector };
      const { items, metadata } = await cluster.call(
        { path: pathOf(resource, { namespace }), query },
        pageSchema,
      );
      for (const item of items ?? []) onObject(item);
      next = metadata.continue;
      if (!next) return metadata.resourceVersion;
    }
  } catch (error) {
    if (resource.apiGroup === '') throw error;
    // RBAC refuses before the API server looks whether the resource exists.
    const isAbsent =
      hasCode(error, 404) || (hasCode(error, 403) && !(await isServed(cluster, resource).catch(() => true)));
    if (isAbsent) return undefined;
    throw error;
  }
}

/** The API server's newest resourceVersion, from the smallest list that gives it. */
export async function currentVersion(
  cluster: Cluster,
  { resource, namespace, fieldSelector }: Selection,
): Promise<string> {
  // RBAC may allow only one name. Any other selector could make the API server read every object to find one.
  const name = fieldSelector?.startsWith('metadata.name=') ? fieldSelector : undefined;
  const call = {
    path: pathOf(resource, { namespace }),
    query: { limit: '1', fieldSelector: name },
    maxRetries: 0,
  };
  return (await cluster.call(call, pageSchema)).metadata.resourceVersion;
}

/** A whole list of a built-in kind that is never large. */
export async function listAll<T>(cluster: Cluster, resource: Resource, schema: z.ZodType<T>): Promise<T[]> {
  const items: T[] = [];
  await listEach(cluster, { resource }, (object) => items.push(schema.parse(object)));
  return items;
}
