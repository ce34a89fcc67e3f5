import { remember } from '../../common/bounded.ts';
import { matches } from '../../common/patterns.ts';
import { printable } from '../../common/printable.ts';
import type { SignalRule } from './rule.ts';

const MAX_NAMES = 10_000;

/** A condition, taint, label or Event of a Node. */
export interface Mark {
  readonly kind: 'condition' | 'taint' | 'label' | 'event';
  readonly name: string;
  readonly value?: string | null;
  readonly reason?: string | null;
  readonly message?: string | null;
  readonly since?: number;
}

/** Something that a node says of itself, and that can explain the loss of a member. */
export interface Signal {
  /** Tells it from the node's others. */
  readonly name: string;
  /** `Dead` is a node that is not Ready, and `Cordon` one that is cordoned. Other signals say why, if there are any. */
  readonly category: Exclude<SignalRule['category'], 'Harmless'> | 'Dead' | 'Cordon';
  /** What follows the node's name in a sentence. Safe to show. */
  readonly text: string;
  readonly explainsOnlyRemovals?: boolean;
  /** Undefined if it was there before we looked, and does not say since when. */
  readonly since?: number;
  /** Undefined while it lasts. */
  readonly until?: number;
}

export function isFault({ category, explainsOnlyRemovals }: Signal): boolean {
  return (category === 'Hardware' || category === 'Node') && !explainsOnlyRemovals;
}

const fits = (pattern: string | undefined, text: string | null | undefined) =>
  pattern === undefined || matches(pattern, text ?? '');

function describe({ kind, name, value, reason, message }: Mark): string {
  const details = [reason, message].filter(Boolean).join(': ');
  const mark = `${kind === 'event' ? 'Event' : kind} ${name}${value ? `=${value}` : ''}`;
  return printable(`has the ${mark}${details && ` (${details})`}`, 320);
}

export type MatchSignal = (mark: Mark) => Signal | undefined;

/** A cluster has thousands of nodes with the same hundred labels, so the rules for each name are looked up once. */
export function signalMatcher(rules: readonly SignalRule[]): MatchSignal {
  const byName = new Map<string, readonly SignalRule[]>();
  return (mark) => {
    const { kind, name, value, reason, message, since } = mark;
    const key = `${kind} ${name}`;
    let candidates = byName.get(key);
    if (candidates === undefined) {
      candidates = rules.filter((rule) => rule[kind] !== undefined && fits(rule[kind], name));
      remember(byName, key, candidates, MAX_NAMES);
    }
    const usualValue = kind === 'condition' ? 'True' : undefined;
    const rule = candidates.find(
      (each) =>
        fits(each.value ?? usualValue, value) && fits(each.reason, reason) && fits(each.message, message),
    );
    if (rule === undefined || rule.category === 'Harmless') return undefined;
    return {
      name: key,
      category: rule.category,
      text: describe(mark),
      explainsOnlyRemovals: rule.explainsOnlyRemovals,
      since,
    };
  };
}
