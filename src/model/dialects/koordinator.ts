import type { GuardedDialect } from '../dialect.ts';
import { edges, STATUS_OVERWRITTEN } from '../phase-machine.ts';
import { pluginMachine } from './plugin-machine.ts';

/** Also scheduler-plugins up to 0.24, whose CRD Koordinator copied. */
export const koordinator: GuardedDialect = {
  ...pluginMachine,
  name: 'koordinator',
  apiGroup: 'scheduling.sigs.k8s.io',
  statusOnMainResource: true,
  hasPrinterColumns: false,
  schedulerName: /koord/,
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
  // As read from Koordinator 1.5 to 1.8.
  stockEdges: [
    ...edges(['Pending'], ['PreScheduling']),
    ...edges(
      ['PreScheduling', 'Scheduling', 'Scheduled', 'Running'],
      ['Pending', 'Scheduling', 'Scheduled', 'Running', 'Finished', 'Failed'],
    ),
  ],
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
