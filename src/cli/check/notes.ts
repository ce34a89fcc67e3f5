// What `check` tells the user about a log as a whole.

import { quoted } from '../../common/printable.ts';
import { dialectOf, GUARDED_DIALECTS } from '../../model/dialects/index.ts';
import { whyNotGuarded } from '../../model/vocabulary.ts';
import { REORDER_WINDOW } from '../../replay/audit-order.ts';

/** The audit policy that replay needs. */
export const AUDIT_POLICY = `apiVersion: audit.k8s.io/v1
kind: Policy
rules:
  - level: RequestResponse
    omitStages: [RequestReceived]
    verbs: [create, update, patch, delete, deletecollection]
    resources:
${GUARDED_DIALECTS.map(({ apiGroup }) => `      - {group: ${apiGroup}, resources: [podgroups, podgroups/status]}`).join('\n')}`;

const WHAT_TO_LOG = `Put this rule first in the API server's audit policy:

${AUDIT_POLICY}

On a managed cluster, where you cannot, give check the log of the webhook's pods instead.`;

export const NO_BODIES = `the audit log has no request and response bodies for writes to PodGroups, so they cannot be judged. ${WHAT_TO_LOG}`;

export const NO_POD_GROUP_WRITES = `the audit log holds no write to a PodGroup. ${WHAT_TO_LOG}`;

export const TOO_LATE =
  `some events came more than ${REORDER_WINDOW} PodGroup writes after their place, so the verdicts on their ` +
  'PodGroups may be wrong. Name each file on the command line, in any order, instead of joining them.';

export const SERVE_LOG_LEAVES_OUT =
  "serve's log holds only the writes that broke a rule of the policy then in force, or that stepped back with a " +
  'stated reason or an exemption. It leaves out all others, so a stricter policy may deny more than is shown ' +
  'here. Each line is an attempt, and a retry counts again.';

export const AT_IS_NOT_USED = '--at does not apply to a write in a log, which is judged as of its own time.';

export const NOTHING_TO_JUDGE =
  'the input holds no AdmissionReview, audit event or log line with a write that can be judged';

/** Undefined for the PodGroups of a guarded dialect. */
export function whyNotJudged(apiVersion: string): string | undefined {
  const dialect = dialectOf(apiVersion);
  return dialect
    ? whyNotGuarded(dialect.name)
    : `the PodGroups of ${quoted(apiVersion)} are of no known dialect`;
}
