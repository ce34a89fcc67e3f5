import { z } from 'zod';
import { type Labels, labelSelectorSchema, labelValue, selects } from '../common/label-selector.ts';

const policySchema = z.object({
  name: z.string().nullish(),
  subGroupSize: z.int().nullish(),
  minSubGroups: z.int().nullish(),
  labelSelector: labelSelectorSchema.nullish(),
  matchLabelKeys: z.array(z.string()).nullish(),
});
export type SubGroupPolicy = z.infer<typeof policySchema>;

/** Volcano's `spec.subGroupPolicy`. An entry with no keys takes no pods there, and so asks for none. */
export const subGroupPoliciesSchema = z
  .array(policySchema)
  .transform((policies) => policies.filter(({ matchLabelKeys }) => matchLabelKeys?.length));

/** The subgroup of a pod: the first policy that takes it, and the pod's values of that policy's `matchLabelKeys`. */
export function subGroupOf(
  policies: readonly SubGroupPolicy[],
  labels: Labels,
): { policy: SubGroupPolicy; id: string } | undefined {
  for (const policy of policies) {
    const values = (policy.matchLabelKeys ?? []).map((key) => labelValue(labels, key));
    const isTaken = values.every(Boolean) && selects(policy.labelSelector ?? {}, labels);
    if (isTaken) return { policy, id: values.join('/') };
  }
  return undefined;
}
