import type { Resources } from '../model/resources.ts';

/** Kubernetes calls a resource extended when its name has a domain, other than its own: `nvidia.com/gpu`. */
export function isExtendedResource(name: string): boolean {
  return name.includes('/') && !name.includes('kubernetes.io/');
}

/** Keeps the resources that are accounted for: those in `names`, or else CPU and every extended resource. */
export function countedResources(resources: Resources, names: readonly string[]): Resources {
  const isCounted = (name: string) =>
    names.length > 0 ? names.includes(name) : name === 'cpu' || isExtendedResource(name);
  return Object.fromEntries(Object.entries(resources).filter(([name]) => isCounted(name)));
}

/** A whole GPU of any maker, such as `nvidia.com/gpu` or `amd.com/gpu`. */
export function isGpu(resource: string): boolean {
  return resource.endsWith('/gpu');
}

export function gpusIn(resources: Resources): number {
  return Object.entries(resources).reduce((sum, [name, amount]) => sum + (isGpu(name) ? amount : 0), 0);
}

export function otherDevicesIn(resources: Resources): [string, number][] {
  return Object.entries(resources).filter(([name]) => isExtendedResource(name) && !isGpu(name));
}
