import { Command, InvalidArgumentError, Option } from 'commander';
import { withClusterFlags } from '../cluster-flags.ts';
import { dialectOption, graceOption, outputOption, repeated } from '../flags.ts';
import { FORMATS, type StatusFlags } from './flags.ts';
import type { Grouping } from './totals.ts';

const GROUPINGS: readonly Grouping[] = ['queue', 'namespace'];

function appendNodes(text: string, earlier: string[] = []): string[] {
  const names = text.split(',').map((name) => name.replace(/^(no|nodes?)\//, ''));
  // An unset variable in a script must not read as "safe to drain".
  if (names.includes('')) throw new InvalidArgumentError('Expected the name of a node.');
  return [...new Set([...earlier, ...names])];
}

export function statusCommand(): Command {
  const command = new Command('status')
    .description('show the health, outcome, reason and findings of PodGroups')
    .argument(
      '[name...]',
      'only these: a PodGroup, its owner (bert or job/bert) or pod/NAME; one alone is shown with its members and Events',
    )
    .option('-n, --namespace <name>', "the namespace; by default the context's, or all with -f or --node")
    .option('-A, --all-namespaces', 'every namespace')
    .addOption(dialectOption())
    .option('-l, --selector <selector>', 'only PodGroups with these labels, as in kubectl')
    .option('--findings', 'only PodGroups that have a finding, or cannot be judged')
    .option(
      '--node <name>',
      'show which gangs a drain of this node would break; may be repeated',
      appendNodes,
    )
    .addOption(
      new Option('--by <key>', 'add up the PodGroups and their GPUs').choices(GROUPINGS).conflicts('node'),
    )
    .option('--sort-by <key>', 'a column, or a JSONPath such as .metadata.creationTimestamp')
    .addOption(
      new Option('-w, --watch', 'after the list, print each row again when it changes').conflicts([
        'filename',
        'by',
        'node',
      ]),
    )
    .option(
      '-f, --filename <file>',
      'read saved objects, as from "kubectl get podgroups.scheduling.volcano.sh,pods -o json|yaml"; - is standard input; may be repeated',
      repeated,
    )
    .addOption(graceOption())
    .addOption(outputOption(...FORMATS))
    .option('--no-headers', 'print only the rows of the table')
    .action(async (names: string[], flags: StatusFlags) => {
      process.exitCode = await (await import('./run.ts')).status(names, flags);
    });
  return withClusterFlags(command);
}
