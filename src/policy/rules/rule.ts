import { printable } from '../../common/printable.ts';
import { oneOf } from '../../common/words.ts';
import type { Reason } from '../../model/stated-reason.ts';
import type { RuleId, WriterKind } from '../../model/vocabulary.ts';
import type { PodGroupWrite } from '../../model/write.ts';
import { nextPhases } from '../edges.ts';
import type { ApprovedReasons, NamespacePolicy } from '../policy.ts';

/** A write that changes the phase, with what the policy makes of it. */
export interface RuleContext {
  readonly write: PodGroupWrite;
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly writer: WriterKind;
  /** As it holds for this writer: without the edges that are open only to others. */
  readonly namespacePolicy: NamespacePolicy;
  /** Whether the policy opens this edge for some writers. A rule that finds it closed says so. */
  readonly isOpenToSome: boolean;
  /** Whether an entry of `allow` names this writer for this move. */
  readonly isNamedForMove: boolean;
  /** That entry's, or else the namespace's. */
  readonly reasons: ApprovedReasons;
  readonly repairUser: string;
  readonly reason: Reason | undefined;
}

export interface Rule {
  readonly id: RuleId;
  /** Completes "Fails when …" in the rule table. */
  readonly failsWhen: string;
  /** What is wrong, or nothing when the transition passes. */
  readonly check: (context: RuleContext) => string | undefined;
  /** What a person at a keyboard can do about it. `remedy.ts` knows what to tell other writers. */
  readonly advice?: (context: RuleContext) => string;
  /** Whether an entry of `allow` that names the writer passes this rule. */
  readonly yieldsToAllow?: true;
}

export function describeNotNamed({ write }: RuleContext): string {
  return `the policy opens this edge for named writers only, and ${printable(write.username)} is not one`;
}

export function describeNextPhases({ write, namespacePolicy }: RuleContext, from: string): string {
  const next = nextPhases(write.dialect, namespacePolicy, from);
  return next.length === 0 ? `${from} leads nowhere` : `${from} leads to ${oneOf(next)}`;
}
