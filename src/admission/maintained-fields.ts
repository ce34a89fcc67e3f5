import type { GuardedDialect } from '../model/dialect.ts';
import type { Policy } from '../policy/policy.ts';

/** Which fields of status the mutator maintains: those that the CRD has, and that the policy turns on. */
export interface MaintainedFields {
  readonly reasonAndMessage: boolean;
  readonly healthConditions: boolean;
  readonly regressedCondition: boolean;
}

export function maintainedFields(
  dialect: GuardedDialect,
  { extensions, mutations }: Policy,
): MaintainedFields {
  const { extendedStatus, healthConditions } = extensions[dialect.name];
  return {
    reasonAndMessage: extendedStatus,
    healthConditions,
    regressedCondition: mutations.regressedCondition && (extendedStatus || dialect.hasStockConditions),
  };
}
