import { dialectNamed } from '../../src/model/dialects/index.ts';
import { rejectUnknownKeys } from './options.ts';

const container = (state, more) => [
  { name: 'main', image: 'x', imageID: '', ready: false, restartCount: 0, state, ...more },
];

/** Pod statuses as the kubelet writes them. */
export const POD = {
  waiting: { phase: 'Pending' },
  running: { phase: 'Running' },
  succeeded: { phase: 'Succeeded', containerStatuses: container({ terminated: { exitCode: 0 } }) },
  held: (reason) => ({ phase: 'Pending', containerStatuses: container({ waiting: { reason } }) }),
  unschedulable: (message, reason = 'Unschedulable') => ({
    phase: 'Pending',
    conditions: [{ type: 'PodScheduled', status: 'False', reason, message }],
  }),
  crashing: (terminated = { exitCode: 1 }, restartCount = 6) => ({
    phase: 'Running',
    containerStatuses: container(
      { waiting: { reason: 'CrashLoopBackOff' } },
      { restartCount, lastState: { terminated } },
    ),
  }),
  /** As the node controller leaves a pod whose node has stopped reporting. */
  cutOff: (lastTransitionTime) => ({
    phase: 'Running',
    conditions: [
      { type: 'Ready', status: 'False', lastTransitionTime },
      { type: 'ContainersReady', status: 'True' },
    ],
  }),
  exited: (exitCode, more) => ({
    phase: exitCode === 0 ? 'Succeeded' : 'Failed',
    containerStatuses: container({ terminated: { exitCode, ...more } }),
  }),
};

export const disrupted = (reason, more) => ({
  conditions: [{ type: 'DisruptionTarget', status: 'True', reason, ...more }],
});

/** A member of `group`. `node: null` leaves it unplaced. */
export function pod({
  group = {},
  name = 'w-0',
  node = 'node-a',
  status,
  metadata,
  spec,
  requests,
  ...unknown
} = {}) {
  rejectUnknownKeys('pod', unknown);
  const { dialect = 'coscheduling', namespace = 'ml', name: groupName = 'train' } = group;
  const [mark] = dialectNamed(dialect).membership;
  const marks = mark && { [mark.in]: { [mark.key]: groupName, ...metadata?.[mark.in] } };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace, ...metadata, ...marks },
    spec: {
      nodeName: node ?? undefined,
      containers: [{ name: 'main', image: 'x', resources: requests && { requests } }],
      schedulingGroup: mark ? undefined : { podGroupName: groupName },
      ...spec,
    },
    status,
  };
}

export function node({
  name = 'node-a',
  ready = 'True',
  since,
  reason,
  isCordoned = reason !== undefined,
  labels,
  taints,
  conditions = [],
  status,
} = {}) {
  const readiness = conditions.some(({ type }) => type === 'Ready') ? [] : [{ type: 'Ready', status: ready }];
  return {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name, labels, annotations: reason && { 'podgroup-guard.dev/reason': reason } },
    spec: { unschedulable: isCordoned, taints },
    status: {
      ...status,
      conditions: [...readiness, ...conditions].map((each) => ({ lastTransitionTime: since, ...each })),
    },
  };
}

let serial = 0;

/** Makes a pod on a control plane with no kubelet, and gives ways to play the kubelet's part. */
export async function createPod(
  plane,
  group,
  status,
  { name = `${group.name}-w${serial++}`, ...options } = {},
) {
  const pods = `/api/v1/namespaces/${group.namespace}/pods`;
  const path = `${pods}/${name}`;
  const member = {
    name,
    set: (patch) => plane.must('PATCH', `${path}/status`, { status: patch }),
    evict: () =>
      plane.must('POST', `${path}/eviction`, {
        apiVersion: 'policy/v1',
        kind: 'Eviction',
        metadata: { name },
      }),
    remove: () => plane.must('DELETE', `${path}?gracePeriodSeconds=0`),
  };
  await plane.must('POST', pods, pod({ group, name, ...options }));
  if (status !== undefined) await member.set(status);
  return member;
}

export const createPods = (plane, group, ...statuses) =>
  Promise.all(statuses.map((status) => createPod(plane, group, status)));

export async function eventsOf(plane, { namespace, name }) {
  const selector = encodeURIComponent(`involvedObject.name=${name}`);
  return (await plane.must('GET', `/api/v1/namespaces/${namespace}/events?fieldSelector=${selector}`)).items;
}
