import type { Dialect, Edge, WarnOnlyCase } from './dialect.ts';
import { type Phase, phaseNames, STATE_UNKNOWN } from './phase.ts';
import type { DialectName } from './vocabulary.ts';

function edges(sources: readonly string[], targets: readonly string[]): Edge[] {
  return sources.flatMap((from) => targets.filter((to) => to !== from).map((to) => ({ from, to })));
}

const STATUS_OVERWRITTEN: WarnOnlyCase = {
  rule: 'phase-erased',
  writers: ['scheduler', 'serviceaccount'],
  onlyIfPhaseOmitted: true,
  why: 'only when an update leaves the phase out. The mutator restores it, and a denial makes spark-submit delete its driver',
};

const PLUGIN_PHASES: readonly Phase[] = [
  { name: 'Pending', role: 'waiting', reason: 'AwaitingMembers', isFinal: false },
  { name: 'PreScheduling', role: 'starting', reason: 'MembersCreated', isFinal: false },
  { name: 'Scheduling', role: 'starting', reason: 'AwaitingPlacement', isFinal: false },
  { name: 'Scheduled', role: 'starting', reason: 'MembersPlaced', isFinal: false },
  { name: 'Running', role: 'running', reason: 'QuorumMet', isFinal: false },
  { name: 'Unknown', role: 'unknown', reason: STATE_UNKNOWN, isFinal: false },
  { name: 'Finished', role: 'succeeded', reason: 'MembersSucceeded', isFinal: true },
  { name: 'Failed', role: 'failed', reason: 'MemberFailed', isFinal: true },
];
const PLUGIN_FINAL = phaseNames({ phases: PLUGIN_PHASES.filter(({ isFinal }) => isFinal) });
/** From the latest phase to the earliest. A move down this list is a step back, unless it starts at Unknown. */
const PLUGIN_DESCENT = ['Running', 'Scheduled', 'Scheduling', 'PreScheduling', 'Unknown', 'Pending'];

/** The state machine of scheduler-plugins, which Koordinator shares. */
const pluginMachine = {
  version: 'v1alpha1',
  canExtendStatus: true,
  hasStockConditions: false,
  needsZeroCounters: true,
  canRepair: true,
  taskKeys: [],
  hasSubGroups: false,
  phases: PLUGIN_PHASES,
  quotaPhases: [],
  closedEdges: edges(['Pending'], ['Running', 'Unknown', ...PLUGIN_FINAL]),
  stepsBack: [
    ...PLUGIN_DESCENT.flatMap((from, rank) =>
      from === 'Unknown' ? [] : edges([from], PLUGIN_DESCENT.slice(rank + 1)),
    ),
    ...edges(PLUGIN_FINAL, phaseNames({ phases: PLUGIN_PHASES })),
  ],
  counterNeeds: [
    { phase: 'Running', sumOf: ['running', 'succeeded'], atLeast: 'minMember' },
    { phase: 'Finished', sumOf: ['succeeded'], atLeast: 'minMember' },
    { phase: 'Failed', sumOf: ['failed'], atLeast: 1 },
  ],
} satisfies Partial<Dialect>;

const coscheduling: Dialect = {
  ...pluginMachine,
  name: 'coscheduling',
  apiGroup: 'scheduling.x-k8s.io',
  statusOnMainResource: false,
  hasPrinterColumns: true,
  membership: [{ in: 'labels', key: 'scheduling.x-k8s.io/pod-group' }],
  shownReasons: [{ word: 'BelowQuorum', evidence: 'below-quorum' }],
  warnOnly: [],
};

/** Also scheduler-plugins up to 0.24, whose CRD Koordinator copied. */
const koordinator: Dialect = {
  ...pluginMachine,
  name: 'koordinator',
  apiGroup: 'scheduling.sigs.k8s.io',
  statusOnMainResource: true,
  hasPrinterColumns: false,
  membership: [
    { in: 'labels', key: 'pod-group.scheduling.sigs.k8s.io' },
    { in: 'labels', key: 'pod-group.scheduling.sigs.k8s.io/name' },
    { in: 'annotations', key: 'gang.scheduling.koordinator.sh/name' },
  ],
  missesEndedPods: true,
  podDeclaredGangs: {
    minMember: [
      { in: 'labels', key: 'pod-group.scheduling.sigs.k8s.io/min-available' },
      { in: 'annotations', key: 'gang.scheduling.koordinator.sh/min-available' },
    ],
    unless: { in: 'labels', key: 'pod-group.scheduling.sigs.k8s.io' },
  },
  partnersAnnotation: 'gang.scheduling.koordinator.sh/groups',
  // Its controller leaves the counters stale on the way back, so they cannot be asked for.
  shownReasons: [
    { word: 'BelowQuorum', evidence: 'below-quorum' },
    { word: 'MembersGone', to: 'Pending' },
    { word: 'Rescheduling' },
  ],
  warnOnly: [
    STATUS_OVERWRITTEN,
    {
      rule: 'final-phase',
      writers: ['scheduler'],
      why: 'its scheduler retries without checking for a final phase, so a denial would repeat for ever',
    },
  ],
};

const VOLCANO_PHASES: readonly Phase[] = [
  { name: 'Pending', role: 'waiting', reason: 'AwaitingMembers', isFinal: false },
  { name: 'Inqueue', role: 'queued', reason: 'Enqueued', isFinal: false },
  { name: 'Running', role: 'running', reason: 'QuorumMet', isFinal: false },
  { name: 'Unknown', role: 'unknown', reason: STATE_UNKNOWN, isFinal: false },
  { name: 'Completed', role: 'ended', reason: 'MembersEnded', isFinal: false },
];

const volcano: Dialect = {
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
  phases: VOLCANO_PHASES,
  enqueueEdge: { from: 'Pending', to: 'Inqueue' },
  quotaPhases: ['Inqueue', 'Running', 'Unknown'],
  closedEdges: edges(['Running', 'Unknown', 'Completed'], ['Inqueue']),
  stepsBack: [
    ...edges(['Inqueue', 'Running', 'Unknown'], ['Pending']),
    ...edges(['Running'], ['Unknown']),
    ...edges(['Completed'], phaseNames({ phases: VOLCANO_PHASES })),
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

export const DIALECTS: readonly Dialect[] = [coscheduling, koordinator, volcano];

const BY_NAME: Readonly<Record<DialectName, Dialect>> = { coscheduling, koordinator, volcano };

export function dialectNamed(name: DialectName): Dialect {
  return BY_NAME[name];
}

/** The one that is named, or else all. */
export function dialectsFor(name: DialectName | undefined): readonly Dialect[] {
  return name === undefined ? DIALECTS : [dialectNamed(name)];
}

/** Takes an API group, or an `apiVersion` that starts with one. */
export function dialectOf(apiGroup: string): Dialect | undefined {
  const slash = apiGroup.indexOf('/');
  const group = slash < 0 ? apiGroup : apiGroup.slice(0, slash);
  return DIALECTS.find((dialect) => dialect.apiGroup === group);
}

/** One value for each dialect. */
export function perDialect<T>(make: (dialect: Dialect) => T): Record<DialectName, T> {
  return { coscheduling: make(coscheduling), koordinator: make(koordinator), volcano: make(volcano) };
}
