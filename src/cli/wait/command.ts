import { Command, Option } from 'commander';
import type { Goal } from '../../gang/progress.ts';
import { withClusterFlags } from '../cluster-flags.ts';
import { dialectOption, durationOption } from '../flags.ts';
import type { WaitFlags } from './flags.ts';

export function waitCommand(): Command {
  const goals: Goal[] = ['running', 'succeeded'];
  const command = new Command('wait')
    .description('block until a gang has its quorum running, or has succeeded')
    .argument('<name>', 'a PodGroup, its owner (bert or job/bert) or pod/NAME; it need not exist yet')
    .addOption(new Option('--for <goal>', 'what to wait for').choices(goals).makeOptionMandatory())
    .addOption(durationOption('--timeout', 'how long to wait; 0 looks once', '10m'))
    .option('-n, --namespace <name>', "the namespace; the context's by default")
    .addOption(dialectOption())
    .action(async (name: string, flags: WaitFlags) => {
      process.exitCode = await (await import('./run.ts')).wait(name, flags);
    });
  return withClusterFlags(command);
}
