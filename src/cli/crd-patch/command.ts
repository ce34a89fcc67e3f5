import { Argument, Command } from 'commander';
import { GUARDED_NAMES, type GuardedName } from '../../model/vocabulary.ts';
import { withClusterFlags } from '../cluster-flags.ts';
import type { CrdPatchFlags } from './flags.ts';

export function crdPatchCommand(): Command {
  const command = new Command('crd-patch')
    .description('add reason, message and conditions to the status of a PodGroup CRD')
    .addArgument(new Argument('<dialect>', 'the scheduler whose CRD is patched').choices(GUARDED_NAMES))
    .option('--apply', 'patch the CRD in the cluster; without it the JSON patch is printed')
    .option('--revert', 'remove the added fields')
    .action(async (dialect: GuardedName, flags: CrdPatchFlags) => {
      await (await import('./run.ts')).patchCrd(dialect, flags);
    });
  return withClusterFlags(command);
}
