import { dialectNamed } from '../../src/model/dialects/index.ts';
import { rejectUnknownKeys } from './options.ts';
import { podGroup, WRITERS } from './writes.ts';

const START = Date.parse('2027-01-05T00:00:00Z');

/** The time of the event with this serial number: they are a second apart. */
export const auditTime = (serial) => new Date(START + serial * 1000).toISOString().replace('Z', '000Z');

/**
 * The audit event of a merge patch that stored `status`. Its resourceVersion and its time follow from `serial`.
 * `event` replaces whole fields of it.
 */
export function auditEvent({
  serial,
  status,
  verb = 'patch',
  by = 'user',
  query = '',
  dialect = 'coscheduling',
  namespace = 'ml',
  name = 'train',
  metadata,
  event,
  ...unknown
}) {
  rejectUnknownKeys('auditEvent', unknown);
  const { apiGroup, version, statusOnMainResource } = dialectNamed(dialect);
  const uid = `uid-${namespace}-${name}`;
  const stored = { uid, resourceVersion: String(serial), ...metadata };
  const object = podGroup({ dialect, namespace, name, status, metadata: stored });
  const subresource = statusOnMainResource || verb === 'create' || verb === 'delete' ? undefined : 'status';
  const deleted = { kind: 'Status', apiVersion: 'v1', status: 'Success', details: { name, uid: stored.uid } };
  return {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: 'RequestResponse',
    auditID: `audit-${serial}`,
    stage: 'ResponseComplete',
    requestURI: `/apis/${apiGroup}/${version}/namespaces/${namespace}/podgroups/${name}${query}`,
    verb,
    user: { username: WRITERS[by] ?? by, groups: ['system:authenticated'] },
    objectRef: { resource: 'podgroups', namespace, name, apiGroup, apiVersion: version, subresource },
    responseStatus: { metadata: {}, code: verb === 'create' ? 201 : 200 },
    requestObject: verb === 'patch' ? { status: object.status } : undefined,
    responseObject: verb === 'delete' ? deleted : object,
    requestReceivedTimestamp: auditTime(serial),
    stageTimestamp: auditTime(serial),
    ...event,
  };
}

/** An event about another resource, as most of a real log is. */
export const otherEvent = (serial) =>
  auditEvent({
    serial,
    event: {
      objectRef: {
        resource: 'leases',
        namespace: 'kube-system',
        name: 'lock',
        apiGroup: 'coordination.k8s.io',
      },
      responseObject: { kind: 'Lease', metadata: { name: 'lock' } },
    },
  });

export const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
