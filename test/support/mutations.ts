import { applyPatch } from 'rfc6902';
import { decodeAdmissionReview } from '../../src/admission/review.ts';
import { createMutator } from '../../src/webhook/mutator.ts';
import { policyOf } from './writes.ts';

const bothPlugins = (settings) => ({ dialects: { coscheduling: settings, koordinator: settings } });
export const EXTENDED = bothPlugins({ extendedStatus: true });
export const WITH_HEALTH = bothPlugins({ extendedStatus: true, healthConditions: true });

/** Puts a review through the mutator. Gives its answer, and the review as the validator would then get it. */
export function mutated(original, policy) {
  const body = JSON.parse(JSON.stringify(original));
  const answer = createMutator(() => policyOf(policy))(decodeAdmissionReview(body).value, {});
  const operations =
    answer.patch === undefined ? [] : JSON.parse(Buffer.from(answer.patch, 'base64').toString());
  const failure = applyPatch(body.request.object ?? {}, operations).find((result) => result !== null);
  if (failure) throw failure;
  return { answer, operations, review: body, status: body.request.object?.status };
}

export const condition = (status, type) => status.conditions?.find((entry) => entry.type === type);

/** How kstatus reads a custom resource: its generic rules, in their order. */
export function kstatus({ metadata = {}, status = {} }) {
  if (metadata.deletionTimestamp) return 'Terminating';
  if ((status.observedGeneration ?? metadata.generation) !== metadata.generation) return 'InProgress';
  const abnormal = status.conditions?.find(
    ({ type, status }) => status === 'True' && (type === 'Reconciling' || type === 'Stalled'),
  );
  if (abnormal) return abnormal.type === 'Stalled' ? 'Failed' : 'InProgress';
  return (condition(status, 'Ready')?.status ?? 'True') === 'True' ? 'Current' : 'InProgress';
}
