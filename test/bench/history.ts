import { createWriteStream, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { disruptionLines } from '../support/observer-log.ts';
import { scratch } from '../support/paths.ts';
import { printTable, target } from './measure.ts';
import { runMeasured } from './peak.ts';

/** Nothing but disruptions and their recoveries, which is what costs the most to hold. */
function* logText(lineCount) {
  for (let index = 0; index < lineCount / 2; index++) {
    const gang = { namespace: `team-${index % 50}`, name: `train-${index % 20_000}`, atMinute: index / 10 };
    const pod = `${gang.name}-worker-${index % 64}`;
    const node = `gpu-${index % 5000}`;
    const message = `pod ${pod} on ${node} was OOM-killed (exit code 137)`;
    const lines = disruptionLines({
      ...gang,
      minutesDown: 1 + (index % 9),
      id: crypto.randomUUID(),
      pod,
      node,
      message,
    });
    yield `${lines.join('\n')}\n`;
  }
}

export async function history() {
  const rows = [];
  for (const lineCount of [100_000, 1_000_000]) {
    const file = join(scratch(), 'observer.log');
    await pipeline(logText(lineCount), createWriteStream(file));
    for (const flags of ['-o json', '--by node']) {
      const { seconds, peak } = await runMeasured(`guard history ${flags} -f "$FILE" >/dev/null`, file);
      rows.push({ lineCount, flags, seconds, peak });
    }
    rmSync(file);
  }
  printTable(
    ['Lines', 'Flags', 'Seconds', 'Peak MB'],
    ...rows.map(({ lineCount, flags, seconds, peak }) => [
      lineCount,
      flags,
      seconds.toFixed(1),
      Math.round(peak),
    ]),
  );
  target('peak MB', Math.max(...rows.map(({ peak }) => peak)), '<=', 1000);
  target('time for ten times the lines', rows[2].seconds / rows[0].seconds, '<=', 11);
}
