import type { GuardedDialect } from '../model/dialect.ts';
import { type Exemption, exemptionsIn, exemptionsOf } from './exemptions.ts';
import { type NamespacePolicy, overrideFor, type Policy } from './policy.ts';
import type { Writer } from './writers.ts';

/** What the `policy` command is asked to show. */
export interface PolicyQuery {
  readonly policy: Policy;
  readonly dialects: readonly GuardedDialect[];
  readonly now: number;
  /** Without one, the top level is shown, and the overrides are listed. */
  readonly namespace: string | undefined;
  /** Without one, an edge that is open to named writers is marked as such. */
  readonly writer: Writer | undefined;
}

export interface PolicyView extends PolicyQuery {
  readonly namespacePolicy: NamespacePolicy;
  /** Those of the top level and of this namespace, or all when no namespace was asked for. Ended ones are kept. */
  readonly exemptions: readonly Exemption[];
}

export function viewOf(query: PolicyQuery): PolicyView {
  const { policy, namespace } = query;
  const override = namespace === undefined ? undefined : overrideFor(policy, namespace);
  const namespacePolicy = override?.namespacePolicy ?? policy.base;
  const exemptions =
    namespace === undefined
      ? exemptionsOf(policy)
      : [...exemptionsIn(policy.exempt), ...exemptionsIn(namespacePolicy.exempt, override?.match)];
  return {
    ...query,
    namespacePolicy,
    exemptions,
  };
}
