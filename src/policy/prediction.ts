// `judge` is the validator's answer. In a cluster, the chart's values and the mutator have their say first.
import { GUARDED_NAMES, type GuardedName } from '../model/vocabulary.ts';
import type { PodGroupWrite } from '../model/write.ts';
import { type Policy, policyForNamespace } from './policy.ts';
import { judge, type Verdict, violationOf } from './verdict.ts';

/** What the chart's `admission` values send to the webhook. */
export interface AdmissionSettings {
  readonly dialects: readonly GuardedName[];
  readonly includeSchedulers: boolean;
  readonly hasMutator: boolean;
  readonly namespaceLabel: boolean;
}

/** A policy file says nothing of the chart, so everything counts. */
export const EVERYTHING_SENT: AdmissionSettings = {
  dialects: GUARDED_NAMES,
  includeSchedulers: true,
  hasMutator: true,
  namespaceLabel: true,
};

export interface Prediction extends Verdict {
  /** The value that keeps the write from the webhook. */
  readonly skippedBy?: string;
  /** Whether the rule is broken only until the stored status has been put back. */
  readonly isMended?: true;
}

/** The verdict on a write that the validator sees as it is here, unless the values keep it away. */
export function predictValidator(
  write: PodGroupWrite,
  policy: Policy,
  admission: AdmissionSettings,
): Prediction {
  const verdict = judge(write, policy);
  const unjudged = { allowed: true, writer: verdict.writer, reason: undefined, violation: undefined };
  if (!admission.dialects.includes(write.dialect.name)) {
    return { ...unjudged, skippedBy: `admission.dialects.${write.dialect.name}` };
  }
  if (verdict.writer === 'scheduler' && !admission.includeSchedulers) {
    return { ...unjudged, skippedBy: 'admission.includeSchedulers' };
  }
  return verdict;
}

function keepsStoredStatus(write: PodGroupWrite, policy: Policy, { hasMutator }: AdmissionSettings): boolean {
  if (write.subresource !== undefined || !write.after.isPhaseOmitted) return false;
  // The API server does this by itself for a CRD with the status subresource.
  if (!write.dialect.statusOnMainResource) return true;
  return (
    hasMutator &&
    policy.mutations.restoreStatus &&
    policyForNamespace(policy, write.namespace).mode !== 'audit'
  );
}

/** What becomes of a write as its client sends it. */
export function predict(write: PodGroupWrite, policy: Policy, admission: AdmissionSettings): Prediction {
  const prediction = predictValidator(write, policy, admission);
  if (prediction.violation === undefined || !keepsStoredStatus(write, policy, admission)) return prediction;
  const detail = 'the update has no status.phase, so the stored status is kept.';
  return {
    ...prediction,
    allowed: true,
    isMended: true,
    violation: violationOf(write, 'phase-erased', 'warned', detail),
  };
}
