import { AwaitedGang } from '../../cache/awaited-gang.ts';
import { RENEW_MS, Watches } from '../../cache/watches.ts';
import { formatDuration } from '../../common/duration.ts';
import { namespacedName } from '../../common/object-meta.ts';
import { connect } from '../../kube/cluster.ts';
import { dialectsFor } from '../../model/dialects/index.ts';
import { parseTarget } from '../../model/target.ts';
import { EXIT, type ExitCode, print, warn } from '../output.ts';
import { withLifetime } from '../signals.ts';
import type { WaitFlags } from './flags.ts';
import { poll } from './poll.ts';

export async function wait(argument: string, flags: WaitFlags): Promise<ExitCode> {
  const target = parseTarget(argument);
  const { name } = target;
  const cluster = await connect(flags);
  const namespace = flags.namespace || cluster.namespace;
  const label = namespacedName({ namespace, name });
  const filter = { dialects: dialectsFor(flags.dialect), namespace };
  const gang = new AwaitedGang(filter, target, flags.for);
  const watches = new Watches(cluster, gang.cache, { ...filter, fallbackName: name, renewMs: RENEW_MS });
  const options = { timeoutMs: flags.timeout, onProgress: (text: string) => warn(`${label}: ${text}`) };

  const { state, text } = await withLifetime(async (signal) => {
    const result = poll(gang, watches, options, signal);
    // The watches end first only by throwing.
    await Promise.race([result, watches.run(signal)]);
    return result;
  });
  switch (state) {
    case 'met':
      print(`${label}: ${text}`);
      return EXIT.ok;
    case 'failed':
      warn(`${label} failed: ${text}`);
      return EXIT.no;
    case 'timed-out':
      warn(`${label} timed out after ${formatDuration(flags.timeout)}: ${text}`);
      return EXIT.no;
  }
}
