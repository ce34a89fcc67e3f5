import type { MetricSpec } from './spec.ts';

export const SHARED_METRICS = {
  events_total: {
    type: 'counter',
    from: 'both',
    help: 'Writes of Kubernetes Events: written, failed, dropped because the queue was full, or unconfirmed because no PodGroup bore the review out.',
    labels: ['result'],
  },
  policy_info: {
    type: 'gauge',
    from: 'both',
    help: 'Always 1. The hash and the top-level mode of the policy in force.',
    labels: ['hash', 'mode'],
  },
  policy_reloads_total: {
    type: 'counter',
    from: 'both',
    help: 'Changes of the policy file, by success or failure.',
    labels: ['result'],
  },
  policy_last_reload_successful: {
    type: 'gauge',
    from: 'both',
    help: '0 while the policy file is broken and the last good policy is in force, else 1.',
    labels: [],
  },
  build_info: {
    type: 'gauge',
    from: 'both',
    help: 'Always 1. The labels give the versions and the component.',
    labels: ['version', 'node_version', 'component'],
  },
  ready: {
    type: 'gauge',
    from: 'both',
    help: '1 while /readyz says ok, else 0.',
    labels: ['component'],
  },
  log_lines_lost_total: {
    type: 'counter',
    from: 'both',
    help: 'Log lines that were dropped because standard output failed or fell 4 MiB behind.',
    labels: [],
  },
  refused_connections_total: {
    type: 'counter',
    from: 'both',
    help: 'Connections that were closed because a port had reached its limit.',
    labels: ['port'],
  },
} as const satisfies Record<string, MetricSpec>;
