// GPUs that pods ask for by a ResourceClaim.
import { z } from 'zod';
import { remember } from '../common/bounded.ts';
import { namesOf, namespacedName } from '../common/object-meta.ts';
import { OTHER_GPUS } from '../gang/counted-resources.ts';
import { isLive, type Member } from '../gang/member.ts';
import { sumResources } from '../model/resources.ts';
import { keyedStore } from './keyed-store.ts';

const GPU_DRIVERS = ['gpu.nvidia.com', 'gpu.amd.com'];
/** A claim is deleted with its pod, and is still needed to say what the loss cost. */
const MAX_DELETED = 20_000;

const text = z.string().nullish();
const request = z.object({
  deviceClassName: text,
  allocationMode: text,
  count: z.number().nullish(),
  adminAccess: z.boolean().nullish(),
});
const result = z.object({ driver: text, device: text, adminAccess: z.boolean().nullish() });

const claimSchema = z.object({
  // v1beta1 has no level `exactly`.
  spec: z
    .object({
      devices: z
        .object({ requests: z.array(request.extend({ exactly: request.nullish() })).nullish() })
        .nullish(),
    })
    .nullish(),
  status: z
    .object({
      allocation: z.object({ devices: z.object({ results: z.array(result).nullish() }).nullish() }).nullish(),
    })
    .nullish(),
});

/** Those that it was given, or else those that it asks for by number. A MIG slice is no GPU. */
function gpusOfClaim(object: unknown): number {
  const { spec, status } = claimSchema.safeParse(object).data ?? {};
  const results = status?.allocation?.devices?.results;
  if (results) {
    return results.filter(
      ({ driver, device, adminAccess }) =>
        GPU_DRIVERS.includes(driver ?? '') && !adminAccess && !device?.includes('-mig-'),
    ).length;
  }
  return (spec?.devices?.requests ?? [])
    .map((each) => each.exactly ?? each)
    .filter(
      ({ deviceClassName, allocationMode, adminAccess }) =>
        GPU_DRIVERS.includes(deviceClassName ?? '') && allocationMode !== 'All' && !adminAccess,
    )
    .reduce((sum, { count }) => sum + (count ?? 1), 0);
}

export class Claims {
  readonly #gpus = new Map<string, number>();
  readonly #deleted = new Map<string, number>();

  readonly store = keyedStore({
    keyOf: (object) => namespacedName(namesOf(object)),
    put: (key, object) => this.#gpus.set(key, gpusOfClaim(object)),
    remove: (key) => {
      remember(this.#deleted, key, this.#gpus.get(key) ?? 0, MAX_DELETED);
      this.#gpus.delete(key);
    },
  });

  /** Adds each claim's GPUs to the requests of one member, which is a live one if it can be. */
  addTo(members: readonly Member[], namespace: string): readonly Member[] {
    const holders = new Map<string, Member>();
    for (const member of members) {
      for (const name of member.claims ?? []) {
        const known = holders.get(name);
        if (known === undefined || (!isLive(known) && isLive(member))) holders.set(name, member);
      }
    }
    if (holders.size === 0) return members;
    return members.map((member) => {
      const keys = (member.claims ?? [])
        .filter((name) => holders.get(name) === member)
        .map((name) => namespacedName({ namespace, name }));
      const claimed = keys.map((key) => ({
        [OTHER_GPUS]: this.#gpus.get(key) ?? this.#deleted.get(key) ?? 0,
      }));
      return { ...member, requests: sumResources([member.requests, ...claimed]) };
    });
  }
}
