import { closest, distance } from 'fastest-levenshtein';

/** "a, b or c". */
export function oneOf(words: readonly string[]): string {
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`;
}

/** "1 pod", "2 pods". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** The candidate that `typed` most likely means, or nothing when none is close. */
export function nearest(typed: string, candidates: readonly string[]): string | undefined {
  const wanted = typed.trim().slice(0, 64).toLowerCase();
  const lowered = candidates.map((candidate) => candidate.toLowerCase());
  if (lowered.length === 0) return undefined;
  const best = closest(wanted, lowered);
  return distance(wanted, best) <= Math.ceil(best.length / 3) ? candidates[lowered.indexOf(best)] : undefined;
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
