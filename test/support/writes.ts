import { stringify } from 'yaml';
import { decodeAdmissionReview, writeOf } from '../../src/admission/review.ts';
import { dialectNamed } from '../../src/model/dialects/index.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { judge } from '../../src/policy/verdict.ts';
import { withoutClusterRights } from '../../src/policy/writers.ts';
import { rejectUnknownKeys } from './options.ts';

/** One writer of each kind, under the default policy. */
export const WRITERS = {
  user: 'alice',
  scheduler: 'system:serviceaccount:batch:gang-scheduler',
  serviceaccount: 'system:serviceaccount:ci:deployer',
};

/** These may write only where `letTenantsWrite` says so. */
export const TENANTS = {
  account: 'system:serviceaccount:ml:trainer',
  namesake: 'system:serviceaccount:ml:my-scheduler',
};

export const BREAK_GLASS = 'podgroup-guard:break-glass';

export const statusOf = (status) => (typeof status === 'string' ? { phase: status } : status);

/** A PodGroup. `status` is a status, or only a phase. */
export function podGroup({
  dialect = 'coscheduling',
  namespace = 'ml',
  name = 'train',
  minMember = 2,
  status,
  metadata,
  spec,
  ...unknown
} = {}) {
  rejectUnknownKeys('podGroup', unknown);
  const { apiGroup, version } = dialectNamed(dialect);
  return {
    apiVersion: `${apiGroup}/${version}`,
    kind: 'PodGroup',
    metadata: { name, namespace, ...metadata },
    spec: {
      ...(dialect === 'kubernetes' ? { schedulingPolicy: { gang: { minCount: minMember } } } : { minMember }),
      ...spec,
    },
    ...(status !== undefined && { status: statusOf(status) }),
  };
}

/** An AdmissionReview of a move between two statuses. `by` is a kind of writer, or a user name. */
export function review({
  from,
  to,
  by = 'user',
  groups = [],
  fieldManager,
  request,
  dialect: dialectName = 'coscheduling',
  namespace,
  name,
  minMember,
  metadata,
  spec,
  ...unknown
}) {
  rejectUnknownKeys('review', unknown);
  const shared = { dialect: dialectName, namespace, name, minMember, metadata, spec };
  const dialect = dialectNamed(dialectName);
  const object = podGroup({ ...shared, status: to });
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: {
      uid: 'review-1',
      resource: { group: dialect.apiGroup, version: dialect.version, resource: 'podgroups' },
      ...(!dialect.statusOnMainResource && { subResource: 'status' }),
      name: object.metadata.name,
      namespace: object.metadata.namespace,
      operation: 'UPDATE',
      userInfo: { username: Object.hasOwn(WRITERS, by) ? WRITERS[by] : by, groups },
      object,
      oldObject: podGroup({ ...shared, status: from }),
      options: { fieldManager },
      ...request,
    },
  };
}

// Property tests ask for the same few policies thousands of times.
const policies = new Map();

export const writeIn = (move) => writeOf(decodeAdmissionReview(review(move)).value).value;

export function policyOf(document = {}) {
  const key = JSON.stringify(document);
  if (!policies.has(key)) {
    policies.set(
      key,
      parsePolicy(stringify({ apiVersion: 'podgroup-guard/v1', ...document }), 'policy.yaml'),
    );
  }
  return policies.get(key);
}

const DEFAULTS = policyOf();

/** The verdict on a review, or on the arguments of `review` with an optional `policy` document and `hasClusterRights`. */
export function verdictOn({ policy, hasClusterRights = true, ...move }) {
  const write = writeOf(decodeAdmissionReview(move.kind === 'AdmissionReview' ? move : review(move)).value);
  if (!write.ok) throw new Error(write.error);
  const inForce = policy === undefined ? DEFAULTS : policyOf(policy);
  return judge(hasClusterRights ? write.value : withoutClusterRights(write.value, inForce), inForce);
}

/** "allowed", or the action and the rule, such as "denied final-phase". */
export function outcomeOf(move) {
  const { violation } = verdictOn(move);
  return violation === undefined ? 'allowed' : `${violation.action} ${violation.rule}`;
}

export const messageOf = (move) => verdictOn(move).violation?.message;

/** A group with its quorum of two running. */
export const running = (more) => ({ phase: 'Running', running: 2, ...more });

/** The write that this project is named for: Running to Pending, with the quorum intact and no reason. */
export const STEP_BACK = { from: running(), to: running({ phase: 'Pending' }) };
