import type { GuardedDialect } from '../dialect.ts';
import { phaseNames } from '../phase.ts';
import { edges, type Phase, STATE_UNKNOWN, STATUS_OVERWRITTEN } from '../phase-machine.ts';

const PHASES: readonly Phase[] = [
  { name: 'Pending', role: 'waiting', reason: 'AwaitingMembers', isFinal: false },
  { name: 'Inqueue', role: 'queued', reason: 'Enqueued', isFinal: false },
  { name: 'Running', role: 'running', reason: 'QuorumMet', isFinal: false },
  { name: 'Unknown', role: 'unknown', reason: STATE_UNKNOWN, isFinal: false },
  { name: 'Completed', role: 'ended', reason: 'MembersEnded', isFinal: false },
];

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
  membership: [{ in: 'annotations', key: 'scheduling.k8s.io/group-name' }],
  taskKeys: [
    { in: 'annotations', key: 'volcano.sh/task-spec' },
    { in: 'labels', key: 'volcano.sh/task-spec' },
  ],
  hasSubGroups: true,
  queues: { defaultName: 'default', ownSchedulingGate: 'scheduling.volcano.sh/queue-allocation-gate' },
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
