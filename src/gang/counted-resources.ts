import { amountOf, type Resources, sumResources } from '../model/resources.ts';
import { isLive, type Member, requestsOfAll } from './member.ts';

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

/** Stands for the GPUs that a pod asks for in another way than by a number of them: by a claim, or as shares. */
export const OTHER_GPUS = 'podgroup-guard.dev/gpu';

/** Koordinator counts in percent. Its webhook replaces `gpu` by the other two, which describe the same GPUs. */
function koordinatorGpus(resources: Resources): number {
  const percent = (name: string) => amountOf(resources, `koordinator.sh/${name}`);
  return (percent('gpu') + (percent('gpu-memory-ratio') || percent('gpu-core'))) / 100;
}

function isWholeGpu(name: string): boolean {
  return (name.endsWith('/gpu') && name !== 'koordinator.sh/gpu') || name === 'volcano.sh/gpu-number';
}

/** Whole GPUs, of any maker and however they were asked for. Every figure in GPUs comes from here. */
export function gpusIn(resources: Resources): number {
  const whole = Object.entries(resources).reduce(
    (sum, [name, amount]) => sum + (isWholeGpu(name) ? amount : 0),
    0,
  );
  return Math.round((whole + koordinatorGpus(resources)) * 1000) / 1000;
}

/** These give the memory or the share of GPUs, and are no devices of their own. */
const DESCRIBES_GPUS = /^(koordinator\.sh\/gpu|volcano\.sh\/v?gpu-)|\/gpu-?mem/;

/** Such as TPUs and MIG slices. They keep their names. */
export function otherDevicesIn(resources: Resources): [string, number][] {
  return Object.entries(resources).filter(
    ([name]) => isExtendedResource(name) && !isWholeGpu(name) && !DESCRIBES_GPUS.test(name),
  );
}

/** Shares out, among the members that ask for GPU memory, what their scheduler counts beyond the others' GPUs. */
export function withUnsizedGpus(
  members: readonly Member[],
  statedRequests: Resources | undefined,
): readonly Member[] {
  const unsized = statedRequests
    ? members.filter((member) => member.hasUnsizedGpu && isLive(member)).length
    : 0;
  if (statedRequests === undefined || unsized === 0) return members;
  const each = (gpusIn(statedRequests) - gpusIn(requestsOfAll(members.filter(isLive)))) / unsized;
  return members.map((member) =>
    member.hasUnsizedGpu
      ? { ...member, requests: sumResources([member.requests, { [OTHER_GPUS]: each }]) }
      : member,
  );
}
