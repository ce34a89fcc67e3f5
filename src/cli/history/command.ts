import { Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../common/duration.ts';
import { parseTime } from '../../common/time.ts';
import { oneOf } from '../../common/words.ts';
import { FIELD_GROUPINGS, type Grouping, isGrouping } from '../../history/grouping.ts';
import { withClusterFlags } from '../cluster-flags.ts';
import { dialectOption, outputOption, repeated } from '../flags.ts';
import type { HistoryFlags } from './flags.ts';

function parseGroupings(text: string): Grouping[] {
  const keys = [...new Set(text.split(',').map((key) => key.trim()))];
  if (keys.every(isGrouping)) return keys;
  throw new InvalidArgumentError(
    `Expected ${oneOf([...FIELD_GROUPINGS, 'label:NAME'])}, with commas between them.`,
  );
}

/** A time with no zone is refused, because the user's zone and the cluster's may differ. */
const TIME_WITH_ZONE = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

function parseSince(text: string): number {
  const ago = parseDuration(text);
  if (ago !== undefined) return Math.max(Date.now() - ago, 0);
  const time = TIME_WITH_ZONE.test(text) ? parseTime(text) : undefined;
  if (time !== undefined) return time;
  throw new InvalidArgumentError(
    'Expected a duration such as 12h or 7d, or a time such as 2027-01-05T06:00:00Z.',
  );
}

export function historyCommand(): Command {
  const command = new Command('history')
    .description('show why gangs were disrupted, for how long, and what it cost')
    .argument('[name]', 'one gang, as a timeline: a PodGroup, its owner (bert or job/bert) or pod/NAME')
    .option('-n, --namespace <name>', "the namespace; by default the context's, or all of a file")
    .option('-A, --all-namespaces', 'every namespace')
    .addOption(dialectOption())
    .option('--since <when>', 'only what began in the last duration (12h), or after a time', parseSince)
    .addOption(
      new Option('--by <keys>', 'add up by these keys or by label:NAME, with commas between them')
        .choices(FIELD_GROUPINGS)
        .argParser(parseGroupings),
    )
    .option(
      '-f, --filename <log>',
      'read a saved log of the observer; - is standard input; may be repeated',
      repeated,
    )
    .option('--observer-namespace <name>', "read the log of the observer's pod there, and not the store")
    .addOption(outputOption('table', 'json', 'csv'))
    .action(async (name: string | undefined, flags: HistoryFlags) => {
      process.exitCode = await (await import('./run.ts')).history(name, flags);
    });
  return withClusterFlags(command);
}
