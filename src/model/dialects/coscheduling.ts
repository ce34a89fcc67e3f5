import type { GuardedDialect } from '../dialect.ts';
import { edges } from '../phase-machine.ts';
import { pluginMachine } from './plugin-machine.ts';

export const coscheduling: GuardedDialect = {
  ...pluginMachine,
  name: 'coscheduling',
  apiGroup: 'scheduling.x-k8s.io',
  statusOnMainResource: false,
  hasPrinterColumns: true,
  schedulerName: /scheduler-plugins|cosched/,
  membership: [{ in: 'labels', key: 'scheduling.x-k8s.io/pod-group' }],
  // As read from scheduler-plugins 0.26 to 0.34.
  stockEdges: [
    ...edges(['Pending'], ['Scheduling']),
    ...edges(
      ['Scheduling', 'Running', 'Unknown'],
      ['Pending', 'Scheduling', 'Running', 'Finished', 'Failed'],
    ),
  ],
  shownReasons: [{ word: 'BelowQuorum', evidence: 'below-quorum' }],
  warnOnly: [],
};
