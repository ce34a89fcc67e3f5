// The phases of scheduler-plugins, which Koordinator copied.
import type { GuardedDialect } from '../dialect.ts';
import { phaseNames } from '../phase.ts';
import { edges, type Phase, STATE_UNKNOWN } from '../phase-machine.ts';

const PHASES: readonly Phase[] = [
  { name: 'Pending', role: 'waiting', reason: 'AwaitingMembers', isFinal: false },
  { name: 'PreScheduling', role: 'starting', reason: 'MembersCreated', isFinal: false },
  { name: 'Scheduling', role: 'starting', reason: 'AwaitingPlacement', isFinal: false },
  { name: 'Scheduled', role: 'starting', reason: 'MembersPlaced', isFinal: false },
  { name: 'Running', role: 'running', reason: 'QuorumMet', isFinal: false },
  { name: 'Unknown', role: 'unknown', reason: STATE_UNKNOWN, isFinal: false },
  { name: 'Finished', role: 'succeeded', reason: 'MembersSucceeded', isFinal: true },
  { name: 'Failed', role: 'failed', reason: 'MemberFailed', isFinal: true },
];
const FINAL = phaseNames({ phases: PHASES.filter(({ isFinal }) => isFinal) });
/** From the latest phase to the earliest. A move down this list is a step back, unless it starts at Unknown. */
const DESCENT = ['Running', 'Scheduled', 'Scheduling', 'PreScheduling', 'Unknown', 'Pending'];

export const pluginMachine = {
  version: 'v1alpha1',
  canExtendStatus: true,
  hasStockConditions: false,
  needsZeroCounters: true,
  canRepair: true,
  phases: PHASES,
  quotaPhases: [],
  closedEdges: edges(['Pending'], ['Running', 'Unknown', ...FINAL]),
  stepsBack: [
    ...DESCENT.flatMap((from, rank) => (from === 'Unknown' ? [] : edges([from], DESCENT.slice(rank + 1)))),
    ...edges(FINAL, phaseNames({ phases: PHASES })),
  ],
  counterNeeds: [
    { phase: 'Running', sumOf: ['running', 'succeeded'], atLeast: 'minMember' },
    { phase: 'Finished', sumOf: ['succeeded'], atLeast: 'minMember' },
    { phase: 'Failed', sumOf: ['failed'], atLeast: 1 },
  ],
} satisfies Partial<GuardedDialect>;
