import { printable } from '../../common/printable.ts';
import { counted } from '../../common/words.ts';
import type { Reason } from '../../model/stated-reason.ts';
import { type Category, UNEXPLAINED } from '../../model/vocabulary.ts';
import type { Member } from '../member.ts';
import { TERMINATIONS } from '../pod/termination.ts';

export interface Cause {
  /** One word, for people: it may be a writer's or a kubelet's. Code decides by `member.termination`. */
  readonly reason: string;
  /** Plain text, safe to show. */
  readonly message: string;
  /** A person's own word, which is free text and so no label for a metric. */
  readonly isStated?: boolean;
  /** The member whose loss is the cause, if one is. */
  readonly member?: Pick<Member, 'name' | 'node' | 'termination' | 'exitCode'>;
  /** Only for the loss of a quorum. */
  readonly fault?: Fault;
  /** Only for a gang that its queue holds back. */
  readonly quota?: Quota;
}

/** The resource of which a queue has too little. What the reader may not see is null. */
export interface Quota {
  readonly queue: string;
  readonly resource: string | null;
  readonly needed: number | null;
  readonly used: number | null;
  readonly limit: number | null;
  /** The PodGroups that use the most of it. */
  readonly holders: readonly { readonly namespace: string; readonly name: string; readonly amount: number }[];
}

/** Whose fault a loss was. */
export interface Fault {
  readonly category: Category;
  /** Only for `Hardware` and `Node`. */
  readonly suspectNode?: string;
  /** Sentences that quote the signals. Safe to show. */
  readonly evidence: readonly string[];
}

/** What has to be remembered of a member to explain a loss. */
export type Witness = Pick<
  Member,
  | 'name'
  | 'node'
  | 'termination'
  | 'lostAt'
  | 'exitCode'
  | 'refusal'
  | 'statedReason'
  | 'lastWords'
  | 'deviceFault'
>;

export const NO_EVIDENCE: Cause = {
  reason: UNEXPLAINED,
  message: 'no reason was stated, and no member shows one',
};

export function statedCause({ word, text }: Pick<Reason, 'word' | 'text'>): Cause {
  return { reason: printable(word), message: printable(text ?? 'stated by the writer', 512), isStated: true };
}

function describeOthers(others: readonly Witness[]): string {
  if (others.length === 0) return '';
  const reasons = [...new Set(others.map(({ termination }) => termination))].join(', ');
  return `, and ${counted(others.length, 'other member')} ${others.length === 1 ? 'was' : 'were'} lost too (${reasons})`;
}

/** "pod w-0 on node-a was OOM-killed (exit code 137)". `all` may hold others that were lost with it, or after it. */
export function memberCause(lost: Witness, all: readonly Witness[] = []): Cause {
  const { name, node, exitCode, refusal, lastWords, termination = UNEXPLAINED, statedReason } = lost;
  const others = describeOthers(all.filter((each) => each !== lost));
  const member = { name, node, termination, exitCode };
  const place = node === undefined ? '' : ` on ${printable(node)}`;
  const exit = exitCode === undefined ? '' : ` (exit code ${exitCode})`;
  const why = refusal === undefined ? '' : ` (${refusal})`;
  const words = lastWords === undefined ? '' : `, saying "${lastWords}"`;
  const message = `pod ${printable(name)}${place} ${TERMINATIONS[termination].text}${why}${exit}${words}${others}`;
  if (statedReason === undefined) return { reason: termination, message, member };
  const stated = statedReason.text === undefined ? message : `${statedReason.text}: ${message}`;
  return { reason: statedReason.word, message: stated, isStated: true, member };
}

/** Whether the cause is the reason that a node's annotation states. */
export function isPlannedDrain({ isStated, member }: Cause): boolean {
  return isStated === true && member !== undefined;
}
