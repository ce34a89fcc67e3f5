// The resource of which a queue has too little for a gang, and the sentence that says so.

import { GIB } from '../../common/bytes.ts';
import { namespacedName } from '../../common/object-meta.ts';
import { printable } from '../../common/printable.ts';
import type { Cause } from '../causes/cause.ts';
import { isExtendedResource } from '../counted-resources.ts';
import type { Usage } from './queue-usage.ts';

export interface Shortage extends Usage {
  readonly queue: string;
  readonly resource: string;
  readonly needed: number;
  readonly limit: number;
  /** Whose limit it is, if not plainly the queue's. It ends the sentence. */
  readonly note?: string;
}

const MAX_NAMED_HOLDERS = 3;

const isForGood = ({ needed, limit }: Shortage) => needed > limit;

/** Of those that do not fit: one that never will, then a device before CPU or memory. */
export function worstOf(candidates: readonly Shortage[]): Shortage | undefined {
  const rankOf = (shortage: Shortage) =>
    Number(!isForGood(shortage)) * 2 + Number(!isExtendedResource(shortage.resource));
  // Amounts hold thousandths, and sums of them are not exact.
  return candidates
    .filter(({ needed, used, limit }) => needed + used > limit + 1e-4)
    .sort((a, b) => rankOf(a) - rankOf(b))[0];
}

export function describeAmount(resource: string, amount: number): string {
  return /memory$|storage$|^hugepages/.test(resource) && amount > GIB / 100
    ? `${Number((amount / GIB).toFixed(2))}Gi`
    : String(amount);
}

export function causeOfShortage(shortage: Shortage): Cause {
  const { queue, resource, needed, used, limit, note = '' } = shortage;
  const shown = (amount: number) => describeAmount(resource, amount);
  const holders = shortage.holders.map(({ podGroup: { namespace, name }, amount }) => ({
    namespace,
    name,
    amount,
  }));
  const quota = { queue, resource, needed, used, limit, holders };
  const needs = `it needs ${shown(needed)} ${printable(resource)}`;
  if (isForGood(shortage)) {
    const message = `queue ${printable(queue)} can never admit it: ${needs}, and the limit is ${shown(limit)}${note}`;
    return { reason: 'ExceedsQueueLimit', message, quota };
  }

  // People know a gang by its job's name.
  const named = shortage.holders
    .slice(0, MAX_NAMED_HOLDERS)
    .map(
      ({ podGroup: { namespace, name, owner }, amount }) =>
        `, ${shown(amount)} by ${namespacedName({ namespace, name: owner?.split('/')[1] ?? name })}`,
    );
  const inUse = `${shown(used)} of ${shown(limit)} are in use${named.join('')}`;
  return {
    reason: 'QueueFull',
    message: `queue ${printable(queue)} has no room: ${needs}, and ${inUse}${note}`,
    quota,
  };
}
