import { z } from 'zod';
import { parseQuantity } from '../common/quantity.ts';

/** Amounts by resource name, in cores, bytes or devices. No amount is 0. */
export type Resources = Readonly<Record<string, number>>;

export const NO_RESOURCES: Resources = {};

export const resourceListSchema = z.record(z.string(), z.union([z.string(), z.number()])).nullish();
export type ResourceList = z.infer<typeof resourceListSchema>;

/** Kubernetes counts to a thousandth. Rounding to that keeps 0.1 + 0.2 equal to 0.3. */
function resourcesFrom(amounts: Iterable<readonly [string, number]>): Resources {
  const rounded = [...amounts].map(([name, amount]) => [name, Math.round(amount * 1000) / 1000] as const);
  return Object.fromEntries(rounded.filter(([, amount]) => amount > 0));
}

/** A value that is no quantity is left out. */
export function readResources(list: ResourceList): Resources {
  return resourcesFrom(
    Object.entries(list ?? {}).map(([name, text]) => {
      const amount = parseQuantity(text) ?? 0;
      // Koordinator's spare capacity is CPU and memory by other names, and its CPU is in thousandths.
      const [, plain] = /^kubernetes\.io\/(?:batch|mid)-(cpu|memory)$/.exec(name) ?? [];
      return [plain ?? name, plain === 'cpu' ? amount / 1000 : amount];
    }),
  );
}

/** Keeps a limit of 0 devices. For CPU and memory, 0 means that there is no limit. */
export function readLimits(list: ResourceList): Resources {
  const isNone = (name: string) => name.includes('/') && parseQuantity(list?.[name] ?? '') === 0;
  const none = Object.keys(list ?? {})
    .filter(isNone)
    .map((name) => [name, 0] as const);
  return { ...readResources(list), ...Object.fromEntries(none) };
}

/** Volcano writes `minResources` as a quota's usage: `requests.cpu` beside `cpu`, with limits and pod counts. */
export function readMinResources(list: ResourceList): Resources {
  const requests = Object.entries(list ?? {})
    .filter(([name]) => !/^(limits\.|count\/|pods$)/.test(name))
    .map(([name, text]) => [name.replace(/^requests\./, ''), text] as const);
  return readResources(Object.fromEntries(requests));
}

export function amountOf(resources: Resources, name: string): number {
  return Object.hasOwn(resources, name) ? (resources[name] ?? 0) : 0;
}

function combine(all: readonly Resources[], merge: (a: number, b: number) => number): Resources {
  const amounts = new Map<string, number>();
  for (const resources of all) {
    for (const [name, amount] of Object.entries(resources)) {
      amounts.set(name, merge(amounts.get(name) ?? 0, amount));
    }
  }
  return resourcesFrom(amounts);
}

export function sumResources(all: readonly Resources[]): Resources {
  return combine(all, (a, b) => a + b);
}

export function maxResources(all: readonly Resources[]): Resources {
  return combine(all, Math.max);
}

/** What is left of `from`. A resource that is used up is left out. */
export function subtractResources(from: Resources, taken: Resources): Resources {
  return resourcesFrom(Object.entries(from).map(([name, amount]) => [name, amount - amountOf(taken, name)]));
}
