import { Command, Option } from 'commander';
import { withClusterFlags } from '../cluster-flags.ts';
import { objectName } from '../flags.ts';
import type { CleanupFlags } from './flags.ts';

const USUAL_INSTALLATION = 'podgroup-guard/podgroup-guard';

export function cleanupCommand(): Command {
  const command = new Command('cleanup')
    .description('after an uninstall, remove our fields from PodGroups, leftover keys, and the history')
    .option('--apply', 'make the changes; without it they are only listed')
    .addOption(
      new Option('--installation <namespace/name>', "where the webhook's Deployment was, and its name")
        .argParser(objectName)
        .default(objectName(USUAL_INSTALLATION), USUAL_INSTALLATION),
    )
    .action(async (flags: CleanupFlags) => {
      await (await import('./run.ts')).cleanUp(flags);
    });
  return withClusterFlags(command);
}
