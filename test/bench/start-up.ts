import { builtCli } from '../support/processes.ts';
import { alternating, median, target } from './measure.ts';

export async function startUp() {
  const results = await alternating({ '--help': '--help', '--version': '--version' }, 11, async (flag) => {
    const start = performance.now();
    await builtCli([flag]);
    return (performance.now() - start) / 1000;
  });
  for (const [flag, times] of Object.entries(results))
    target(`seconds for ${flag}`, median(times), '<=', 0.3);
}
