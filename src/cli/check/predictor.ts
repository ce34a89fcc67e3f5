import { InputError } from '../../common/errors.ts';
import { matchesAny } from '../../common/patterns.ts';
import { quoted } from '../../common/printable.ts';
import type { PodGroupWrite } from '../../model/write.ts';
import { EXPECTED_INSTANT, parseInstant } from '../../policy/fields.ts';
import { policyOverTime } from '../../policy/in-force.ts';
import type { Policy } from '../../policy/policy.ts';
import { type Prediction, predict, predictValidator } from '../../policy/prediction.ts';
import { warn } from '../output.ts';
import { LABEL_IS_OFF, loadSettings } from '../policy-file.ts';
import type { CheckFlags } from './flags.ts';

/** What a log says about the circumstances of a write. */
interface Logged {
  readonly time: number | undefined;
  readonly hasEnforceLabel?: boolean;
}

/** Gives the cluster's answer to one write, under the policy that is in force for it. */
export interface Predictor {
  /** For a write as its client sent it. */
  readonly ofWrite: (write: PodGroupWrite, logged?: Logged) => Prediction;
  /** For an AdmissionReview, which is what the validator saw after the mutator. */
  readonly ofReview: (write: PodGroupWrite) => Prediction;
}

function timeOf(text: string): number {
  const time = parseInstant(text);
  if (time === undefined) throw new InputError(`--at: expected ${EXPECTED_INSTANT}, got ${quoted(text)}`);
  return time;
}

export async function loadPredictor(flags: CheckFlags): Promise<Predictor> {
  const at = flags.at === undefined ? undefined : timeOf(flags.at);
  const { policy, admission } = await loadSettings(flags);
  if (!admission.namespaceLabel && flags.enforceLabel.length > 0)
    warn(`warning: --enforce-label ${LABEL_IS_OFF}`);
  const policyAt = policyOverTime(policy);

  function policyFor({ namespace }: PodGroupWrite, logged?: Logged): Policy {
    const hasEnforceLabel = logged?.hasEnforceLabel || matchesAny(flags.enforceLabel, namespace);
    return policyAt(logged?.time ?? at ?? Date.now(), hasEnforceLabel && admission.namespaceLabel);
  }

  return {
    ofWrite: (write, logged) => predict(write, policyFor(write, logged), admission),
    ofReview: (write) => predictValidator(write, policyFor(write), admission),
  };
}
