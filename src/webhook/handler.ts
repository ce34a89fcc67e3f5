import type { AdmissionRequest } from '../admission/review.ts';
import type { Policy } from '../policy/policy.ts';

/** The `response` of an AdmissionReview, without the uid that it echoes. */
export interface AdmissionResponse {
  readonly allowed: boolean;
  readonly status?: { readonly code: 403; readonly reason: 'Forbidden'; readonly message: string };
  readonly warnings?: readonly string[];
  readonly auditAnnotations?: Readonly<Record<string, string>>;
  readonly patchType?: 'JSONPatch';
  readonly patch?: string;
}

export const ALLOWED: AdmissionResponse = { allowed: true };

/** What we know of a call besides its body. */
export interface CallInfo {
  /** True on the `/enforce` routes, which the API server calls for namespaces with that label. */
  readonly hasEnforceLabel: boolean;
  /** True when the API server sends schedulers to a route of their own, and this call came by another. */
  readonly isNoScheduler: boolean;
  /** The IP address that the call came from. */
  readonly caller: string | undefined;
}

export type Handler = (request: AdmissionRequest, call: CallInfo) => AdmissionResponse;

export type PolicyInForce = (hasEnforceLabel: boolean) => Policy;

/** A call that gets an HTTP error and no verdict, so that the webhook configuration's `failurePolicy` decides. */
export class HttpError extends Error {
  override readonly name = 'HttpError';
  /** The HTTP status. */
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}
