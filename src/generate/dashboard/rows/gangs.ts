import { graphPanel, type Row } from '../panels.ts';
import { acrossObservers, increase, nonZero, quantiles, series } from '../promql.ts';

export const gangsRow = (): Row => ({
  title: 'Gangs',
  panels: [
    graphPanel({
      title: 'PodGroups by phase',
      description: 'PodGroups as they are stored now.',
      queries: [nonZero(acrossObservers, 'phase', series('podgroups'))],
    }),
    graphPanel({
      title: 'Waiting gangs',
      description: 'By queue and reason, in all namespaces. kubectl podgroup status NAME gives the figures.',
      queries: [nonZero(acrossObservers, 'queue, reason', series('waiting_gangs'))],
    }),
    graphPanel({
      title: 'Findings',
      description: 'PodGroups whose status or pods need a look. podgroup-guard status -A names them.',
      queries: [nonZero(acrossObservers, 'type', series('findings'))],
    }),
    graphPanel({
      title: 'Stored transitions',
      description: 'Phase changes that reached etcd.',
      queries: [nonZero(acrossObservers, 'from, to', increase(series('transitions_total')))],
    }),
    graphPanel({
      title: 'Reasons for leaving Running',
      description: 'Why gangs stepped back, failed or ended. Stated is any reason that a writer gave.',
      queries: [nonZero(acrossObservers, 'reason', increase(series('transitions_total', 'from="Running"')))],
    }),
    graphPanel({
      title: 'Time to start',
      description: 'From the creation of a PodGroup to its first Running. All namespaces.',
      unit: 's',
      queries: quantiles(acrossObservers, 'dialect', 'start_duration_seconds'),
    }),
    graphPanel({
      title: 'Time in a phase',
      description: 'How long PodGroups stayed in a phase that they have left. All namespaces.',
      unit: 's',
      queries: quantiles(acrossObservers, 'phase', 'phase_duration_seconds'),
    }),
  ],
});
