// Which stored disruptions have to go.
import type { NamespacedName } from '../common/object-meta.ts';

export interface Retention {
  readonly historyRetention: number;
  readonly historyLimit: number;
}

export interface Indexed extends NamespacedName {
  readonly at: number;
}

/** Those that are too old, and then the oldest of the fullest namespace, until there is room for `adding` more. */
export function surplus<Entry extends Indexed>(
  byNamespace: Iterable<readonly Entry[]>,
  adding: number,
  now: number,
  { historyRetention, historyLimit }: Retention,
): Entry[] {
  const isOld = ({ at }: Entry) => now - at > historyRetention;
  const all = [...byNamespace];
  const going = all.flatMap((entries) => entries.filter(isOld));
  const kept = all.map((entries) => entries.filter((entry) => !isOld(entry)));
  const excess = kept.reduce((count, { length }) => count + length, adding) - historyLimit;
  if (excess <= 0) return going;

  for (const entries of kept) entries.sort((a, b) => b.at - a.at);
  for (let count = 0; count < excess; count++) {
    const fullest = kept.reduce((a, b) => (b.length > a.length ? b : a), []);
    going.push(...fullest.splice(-1));
  }
  return going;
}
