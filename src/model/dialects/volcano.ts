import * as z from 'zod';
import type { GuardedDialect } from '../dialect.ts';
import { phaseNames } from '../phase.ts';
import { edges, type Phase, STATE_UNKNOWN, STATUS_OVERWRITTEN } from '../phase-machine.ts';
import { readLimits, readResources, resourceListSchema } from '../resources.ts';

const PHASES: readonly Phase[] = [
  { name: 'Pending', role: 'waiting', reason: 'AwaitingMembers', isFinal: false },
  { name: 'Inqueue', role: 'queued', reason: 'Enqueued', isFinal: false },
  { name: 'Running', role: 'running', reason: 'QuorumMet', isFinal: false },
  { name: 'Unknown', role: 'unknown', reason: STATE_UNKNOWN, isFinal: false },
  { name: 'Completed', role: 'ended', reason: 'MembersEnded', isFinal: false },
];

const queueSchema = z.object({
  spec: z
    .object({
      parent: z.string().nullish(),
      capability: resourceListSchema,
      guarantee: z.object({ resource: resourceListSchema }).nullish(),
    })
    .nullish(),
  status: z.object({ state: z.string().nullish(), allocated: resourceListSchema }).nullish(),
});

function readQueue(object: unknown) {
  const { spec, status } = queueSchema.safeParse(object).data ?? {};
  return {
    closedState: status?.state === 'Closed' || status?.state === 'Closing' ? status.state : undefined,
    parent: spec?.parent || undefined,
    limits: readLimits(spec?.capability),
    guarantee: readResources(spec?.guarantee?.resource),
    allocated: readResources(status?.allocated),
  };
}

export const volcano: GuardedDialect = {
  name: 'volcano',
  apiGroup: 'scheduling.volcano.sh',
  version: 'v1beta1',
  statusOnMainResource: true,
  canExtendStatus: false,
  hasStockConditions: true,
  // Its scheduler compares the whole status each cycle, so the counters are left as it writes them.
  needsZeroCounters: false,
  // From Pending, the scheduler would enqueue the PodGroup again, and it would hold quota as before.
  canRepair: false,
  hasPrinterColumns: true,
  schedulerName: /volcano/,
  membership: [{ in: 'annotations', key: 'scheduling.k8s.io/group-name' }],
  taskKeys: [
    { in: 'annotations', key: 'volcano.sh/task-spec' },
    { in: 'labels', key: 'volcano.sh/task-spec' },
  ],
  hasSubGroups: true,
  queues: {
    version: 'v1beta1',
    read: readQueue,
    defaultName: 'default',
    refusals: {
      queue: /^queue resource quota insufficient/,
      cluster: /^resource in cluster is overused/,
      namespace: /^resource quota insufficient/,
    },
    ownSchedulingGate: 'scheduling.volcano.sh/queue-allocation-gate',
  },
  phases: PHASES,
  enqueueEdge: { from: 'Pending', to: 'Inqueue' },
  quotaPhases: ['Inqueue', 'Running', 'Unknown'],
  closedEdges: edges(['Running', 'Unknown', 'Completed'], ['Inqueue']),
  stepsBack: [
    ...edges(['Inqueue', 'Running', 'Unknown'], ['Pending']),
    ...edges(['Running'], ['Unknown']),
    ...edges(['Completed'], phaseNames({ phases: PHASES })),
  ],
  // As read from Volcano 1.9 to 1.15.
  stockEdges: [
    ...edges(['Pending'], ['Inqueue']),
    ...edges(['Inqueue'], ['Running', 'Unknown', 'Completed']),
    ...edges(['Pending', 'Running', 'Unknown', 'Completed'], ['Pending', 'Running', 'Unknown', 'Completed']),
  ],
  // Running needs nothing: its pods may be bound and not started.
  counterNeeds: [{ phase: 'Completed', sumOf: ['succeeded', 'failed'], atLeast: 'minMember' }],
  shownReasons: [
    { word: 'Reopened', from: 'Completed' },
    { word: 'BelowQuorum', evidence: 'below-quorum' },
    { word: 'Unschedulable', evidence: 'fresh-unschedulable' },
  ],
  warnOnly: [
    STATUS_OVERWRITTEN,
    { rule: 'unknown-phase', writers: ['scheduler'], why: 'a newer release may add a phase' },
  ],
};
