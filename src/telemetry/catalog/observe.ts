import type { MetricSpec } from './spec.ts';

/** From a second to a day. */
const GANG_BUCKETS = [1, 5, 15, 60, 300, 900, 3600, 4 * 3600, 24 * 3600];

export const OBSERVE_METRICS = {
  transitions_total: {
    type: 'counter',
    from: 'observe',
    help: 'Phase changes that were stored.',
    labels: ['dialect', 'from', 'to', 'reason', 'resource_namespace'],
  },
  illegal_transitions_total: {
    type: 'counter',
    from: 'observe',
    help: 'Stored phase changes that a rule forbids. Every series starts at 0.',
    labels: ['dialect', 'rule'],
  },
  recent_quorum_losses: {
    type: 'gauge',
    from: 'observe',
    help: 'Gangs that lost their quorum or stepped back from Running in the last 5 minutes. Ordinary ends, jobs that fail for good by themselves, and drains with a reason are left out.',
    labels: ['dialect', 'reason'],
  },
  phase_duration_seconds: {
    type: 'histogram',
    from: 'observe',
    help: 'Time spent in a phase, when the observer saw both its start and its end.',
    labels: ['dialect', 'phase'],
    buckets: GANG_BUCKETS,
  },
  start_duration_seconds: {
    type: 'histogram',
    from: 'observe',
    help: 'Time from the creation of a PodGroup to its first Running.',
    labels: ['dialect'],
    buckets: GANG_BUCKETS,
  },
  podgroups: {
    type: 'gauge',
    from: 'observe',
    help: 'PodGroups by phase.',
    labels: ['dialect', 'phase', 'resource_namespace'],
  },
  waiting_gangs: {
    type: 'gauge',
    from: 'observe',
    help: 'Gangs that wait for pods or for room, by the reason that status gives for the wait.',
    labels: ['queue', 'reason'],
  },
  findings: {
    type: 'gauge',
    from: 'observe',
    help: 'PodGroups with a finding that has outlasted the grace period.',
    labels: ['dialect', 'type', 'resource_namespace'],
  },
  planned_findings: {
    type: 'gauge',
    from: 'observe',
    help: 'Those of the findings whose gang is down because a node was drained with a stated reason.',
    labels: ['dialect', 'type', 'resource_namespace'],
  },
  unjudged_podgroups: {
    type: 'gauge',
    from: 'observe',
    help: 'PodGroups that cannot be read. Each has a CannotJudge Event that says why.',
    labels: ['dialect', 'resource_namespace'],
  },
  repairs_total: {
    type: 'counter',
    from: 'observe',
    help: 'With --repair: PodGroups that were repaired, and attempts that failed.',
    labels: ['result'],
  },
  watch_fresh: {
    type: 'gauge',
    from: 'observe',
    help: '1 while a watch is in sync or its CRD is not installed, else 0.',
    labels: ['resource'],
  },
  watch_age_seconds: {
    type: 'gauge',
    from: 'observe',
    help: 'Time since a watch was last known to be in sync. A quiet one is renewed every 20 s.',
    labels: ['resource'],
  },
  disruptions_total: {
    type: 'counter',
    from: 'observe',
    help: 'Times that a gang which had run lost its quorum before its work was done.',
    labels: ['dialect', 'reason', 'queue', 'resource_namespace'],
  },
  recovery_duration_seconds: {
    type: 'histogram',
    from: 'observe',
    help: 'Time from a disruption until the quorum was back.',
    labels: ['dialect'],
    buckets: GANG_BUCKETS,
  },
  lost_resource_seconds_total: {
    type: 'counter',
    from: 'observe',
    help: "A gang's requests at its last quorum, times the seconds down. It grows while a gang is down.",
    labels: ['queue', 'resource', 'reason'],
  },
  lost_gpu_seconds_total: {
    type: 'counter',
    from: 'observe',
    help: 'The same in whole GPUs, by namespace.',
    labels: ['queue', 'reason', 'resource_namespace'],
  },
  category_disruptions_total: {
    type: 'counter',
    from: 'observe',
    help: 'Disruptions by whose fault they were. Each counts after 5 minutes, when that is final.',
    labels: ['category'],
  },
  category_lost_gpu_seconds_total: {
    type: 'counter',
    from: 'observe',
    help: 'Their lost GPU time.',
    labels: ['category'],
  },
  running_gpu_seconds_total: {
    type: 'counter',
    from: 'observe',
    help: 'The GPU time of gangs that have their quorum.',
    labels: ['queue', 'resource_namespace'],
  },
  down_gang_gpus: {
    type: 'gauge',
    from: 'observe',
    help: 'The GPUs of the 20 largest gangs that are down now.',
    labels: ['resource_namespace', 'podgroup'],
  },
  history_writes_total: {
    type: 'counter',
    from: 'observe',
    help: 'Writes of GangDisruptions: written, failed and tried again, or lost.',
    labels: ['result'],
  },
  idle_resources: {
    type: 'gauge',
    from: 'observe',
    help: 'Resources that are held now by PodGroups with a finding.',
    labels: ['queue', 'resource', 'type'],
  },
  idle_gpus: { type: 'gauge', from: 'observe', help: 'The whole GPUs among those.', labels: ['queue'] },
  suspect_node_gangs: {
    type: 'gauge',
    from: 'observe',
    help: 'Gangs for whose disruption a node was the suspect in the last day: the top 20 nodes, from 2 up.',
    labels: ['node'],
  },
} as const satisfies Record<string, MetricSpec>;
