import { graphPanel, type Row, tablePanel } from '../panels.ts';
import { acrossObservers, increase, nonZero, quantiles, rate, series } from '../promql.ts';

const lostGpuSeconds = series('lost_gpu_seconds_total');

/** An observer that restarts is a new instance, so over a long range the instances add up. */
const inRange = (by: string, selector: string) => `sum by (${by}) (${increase(selector, '$__range')})`;

const lostInRange = inRange('resource_namespace', lostGpuSeconds);
const runningInRange = inRange('resource_namespace', series('running_gpu_seconds_total'));

export const disruptionsRow = (): Row => ({
  title: 'Disruptions',
  panels: [
    tablePanel({
      title: 'Lost GPU-hours by cause and queue',
      description:
        'The requests of disrupted gangs, times the hours down, in the chosen time range. All dialects.',
      valueTitle: 'GPU-hours',
      expr: `${inRange('reason, queue', lostGpuSeconds)} / 3600 > 0`,
    }),
    tablePanel({
      title: 'Lost GPU-hours by category',
      description: 'Whose fault it was. A disruption shows after 5 minutes. All dialects and namespaces.',
      valueTitle: 'GPU-hours',
      expr: `${inRange('category', series('category_lost_gpu_seconds_total'))} / 3600`,
    }),
    tablePanel({
      title: 'Gangs that are down now',
      description: 'The 20 largest in the cluster. podgroup-guard status says what each waits for.',
      valueTitle: 'GPUs',
      expr: acrossObservers('resource_namespace, podgroup', series('down_gang_gpus')),
    }),
    tablePanel({
      title: 'Lost GPU-hours by namespace',
      description: 'In the chosen time range. Time that no observer saw is left out.',
      valueTitle: 'GPU-hours',
      expr: `${lostInRange} / 3600 > 0`,
    }),
    tablePanel({
      title: 'Share of GPU time lost',
      description:
        'The GPU time of gangs that were down, out of that plus the time at quorum, in the chosen range.',
      valueTitle: 'Lost',
      unit: 'percentunit',
      expr: `${lostInRange} / ((${lostInRange} + ${runningInRange}) or ${lostInRange}) > 0`,
    }),
    graphPanel({
      title: 'GPUs of gangs that are down',
      description: 'The rate at which GPU time is being lost, by cause. All dialects.',
      queries: [nonZero(acrossObservers, 'reason', rate(lostGpuSeconds))],
    }),
    graphPanel({
      title: 'Disruptions by cause',
      description:
        'Gangs that lost their quorum before their work was done. podgroup-guard history names them.',
      queries: [nonZero(acrossObservers, 'reason', increase(series('disruptions_total')))],
    }),
    graphPanel({
      title: 'Time to recover',
      description: 'From a disruption until the quorum was back. All namespaces.',
      unit: 's',
      queries: quantiles(acrossObservers, 'dialect', 'recovery_duration_seconds'),
    }),
    graphPanel({
      title: 'Idle GPUs by queue',
      description: 'Held by PodGroups that have a finding, and so do no work. All dialects and namespaces.',
      queries: [nonZero(acrossObservers, 'queue', series('idle_gpus'))],
    }),
    tablePanel({
      title: 'Suspect nodes',
      description: 'Nodes whose own signals explain the disruptions of two or more gangs in the last day.',
      valueTitle: 'Gangs',
      expr: `max by (node) (${series('suspect_node_gangs')})`,
    }),
  ],
});
