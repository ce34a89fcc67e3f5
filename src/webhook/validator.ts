import { type AdmissionRequest, writeOf } from '../admission/review.ts';
import { describeEdge } from '../model/phase.ts';
import type { PodGroupWrite } from '../model/write.ts';
import { judge, type Verdict } from '../policy/verdict.ts';
import { withoutClusterRights } from '../policy/writers.ts';
import {
  type AdmissionResponse,
  ALLOWED,
  type CallInfo,
  type Handler,
  HttpError,
  type PolicyInForce,
} from './handler.ts';
import { describeReason } from './stated-step-back.ts';

/** A write that has a reason or fails a rule. No other reaches a listener, so that a bare allow costs nothing more. */
export interface JudgedRequest {
  readonly request: AdmissionRequest;
  readonly write: PodGroupWrite;
  readonly verdict: Verdict;
  readonly call: CallInfo;
}

export type VerdictListener = (judged: JudgedRequest) => void;

function auditAnnotations({ before, after }: PodGroupWrite, { writer, reason, violation }: Verdict) {
  return {
    transition: describeEdge(before.phase, after.phase),
    writer,
    ...(reason && { reason: describeReason(reason), 'reason-source': reason.source }),
    ...violation,
  };
}

function responseFor(write: PodGroupWrite, verdict: Verdict): AdmissionResponse {
  const { allowed, violation } = verdict;
  const response = { allowed, auditAnnotations: auditAnnotations(write, verdict) };
  if (violation?.action === 'denied') {
    return { ...response, status: { code: 403, reason: 'Forbidden', message: violation.message } };
  }
  return violation?.action === 'warned' ? { ...response, warnings: [violation.message] } : response;
}

export function createValidator(policy: PolicyInForce, listeners: readonly VerdictListener[]): Handler {
  return (request, call) => {
    const checked = writeOf(request);
    if (!checked.ok) throw new HttpError(400, checked.error);
    if (checked.value === undefined) return ALLOWED;

    const inForce = policy(call.hasEnforceLabel);
    const write = call.isNoScheduler ? withoutClusterRights(checked.value, inForce) : checked.value;
    const verdict = judge(write, inForce);
    if (verdict.reason === undefined && verdict.violation === undefined) return ALLOWED;
    for (const listener of listeners) listener({ request, write, verdict, call });
    return responseFor(write, verdict);
  };
}
