import type { Command } from 'commander';
import { withClusterFlags } from '../cluster-flags.ts';
import {
  durationOption,
  graceOption,
  listOption,
  objectName,
  repeated,
  ServiceCommand,
  switchOption,
  wholeNumber,
} from '../flags.ts';
import type { ObserveFlags } from './flags.ts';

export function observeCommand(): Command {
  const command = new ServiceCommand('observe')
    .description('compare status with pods, and report stored transitions and findings')
    .option('-n, --namespace <name>', 'watch only this namespace; all of them by default')
    .addOption(graceOption())
    .option('--flap-count <count>', 'steps back that make a group Flapping', wholeNumber(100), 3)
    .addOption(durationOption('--flap-window', 'the time in which they are counted', '15m'))
    .addOption(
      listOption('--resource <name>', 'a resource to account for; may be repeated').default(
        [],
        'cpu and every extended resource',
      ),
    )
    .addOption(durationOption('--recovery-timeout', 'when a disruption ends as not recovered', '6h'))
    .addOption(durationOption('--history-retention', 'how long a GangDisruption is kept', '30d'))
    .option('--history-limit <count>', 'how many are kept', wholeNumber(100_000), 10_000)
    .option('--checkpoint <namespace/name>', 'a ConfigMap in which to note how far it has seen', objectName)
    .option('--node-signal <json>', 'a row to add to the table of signals; may be repeated', repeated)
    .addOption(switchOption('--repair', 'move a group that says Running with no live pod to Pending'))
    .action(async (flags: ObserveFlags) => {
      await (await import('./run.ts')).observe(flags);
    });
  return withClusterFlags(command);
}
