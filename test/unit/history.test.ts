import { expect, test } from 'vitest';
import { historyFromLogs } from '../../src/cli/history/from-logs.ts';
import { disruptionReport, totalsBy } from '../../src/history/report.ts';
import { describeLostTime } from '../../src/history/words.ts';
import { disruptionLines, logLine, MIDNIGHT, NIGHT, startLine } from '../support/observer-log.ts';

async function historyOf(text, filter = {}) {
  async function* lines() {
    yield text
      .split('\n')
      .map((line, index) => ({ text: line, number: index + 1, startsLine: true, endsLine: true }));
  }
  return historyFromLogs([{ name: 'log', lines }], filter);
}
const reportsOf = async (lines, filter) =>
  Array.from((await historyOf(lines.join('\n'), filter)).disruptions, disruptionReport);

test.for([
  ['two observers', NIGHT.flatMap((line) => [line, line])],
  [
    'a log that has lost the first line of each',
    NIGHT.filter((line) => !line.includes('"kind":"disruption"')),
  ],
  [
    'other lines',
    ['', 'plain text', '{"msg":"in sync"}', '{"record":"podgroup-guard/v1","kind":"new"}', '[1]', ...NIGHT],
  ],
])('%s gives the same history', async ([, lines]) => {
  const expected = await reportsOf(NIGHT);
  expect(expected).toHaveLength(4);
  expect(await reportsOf(lines)).toEqual(expected);
});

test("a record inside a user's text is only text", async () => {
  const [forged] = disruptionLines({ atMinute: 5, name: 'forged' });
  const lines = disruptionLines({ atMinute: 1, minutesDown: 1, message: forged });
  expect(await reportsOf(lines)).toMatchObject([{ name: 'train', message: forged }]);
});

test('a disruption with no recovery counts only while it is known to have lasted, however long the log goes on', async () => {
  const open = disruptionLines({ atMinute: 10, gpus: 2 });
  const weekLater = logLine(MIDNIGHT + 7 * 86_400_000, { msg: 'in sync' });
  expect(await reportsOf([startLine(0), ...open, weekLater])).toMatchObject([
    { recovered: null, atLeast: true, downSeconds: 1, lostGpuSeconds: 2 },
  ]);
  const sign = JSON.stringify({
    ...JSON.parse(open[0]),
    kind: 'down',
    disruptedAt: JSON.parse(open[0]).at,
    downSeconds: 600,
  });
  expect(await reportsOf([sign, ...open, weekLater])).toMatchObject([{ atLeast: true, downSeconds: 600 }]);
});

test('a lost node that two observers of 0.2.0 dated differently counts once', async () => {
  const first = disruptionLines({ atMinute: 10, id: 'by-the-node', node: 'gpu-7' });
  const second = disruptionLines({ atMinute: 10.05, minutesDown: 5, id: 'by-the-pod', node: 'gpu-7' });
  expect(await reportsOf([...first, ...second])).toMatchObject([{ downSeconds: 300, atLeast: false }]);
});

test('an impossible figure, and a long quoted line that was cut short, cost only themselves', async () => {
  const absurd = NIGHT[3].replace('"downSeconds":480', '"downSeconds":1e300');
  const cut = JSON.stringify({ log: NIGHT.join('').repeat(500) }).slice(0, -100);
  expect(await reportsOf([absurd, cut, ...NIGHT.slice(4)])).toHaveLength(3);
});

test('--since goes by when a disruption began', async () => {
  const reports = await reportsOf(NIGHT, { since: MIDNIGHT + 160 * 60_000 });
  expect(reports.map(({ cause }) => cause)).toEqual(['Unexplained']);
});

test('totals put the most disruptions first', async () => {
  const { disruptions } = await historyOf(NIGHT.join('\n'));
  expect(totalsBy(['node'], disruptions)).toMatchObject([
    {
      key: 'gpu-7',
      disruptions: 2,
      gangs: 2,
      downSeconds: 2280,
      lostSeconds: { cpu: 145_920, 'nvidia.com/gpu': 260_160 },
    },
    {
      key: 'gpu-2',
      disruptions: 1,
      gangs: 1,
      downSeconds: 240,
      lostSeconds: { cpu: 15_360, 'nvidia.com/gpu': 122_880 },
    },
  ]);
  expect(totalsBy(['queue'], disruptions)).toMatchObject([
    { key: 'research', disruptions: 3, gangs: 1 },
    { key: null },
  ]);
});

test.for([
  [{ cpu: 7200, 'nvidia.com/gpu': 3600, 'amd.com/gpu': 1800 }, '1.5 GPU-hours'],
  [{ cpu: 72_000 }, '20 CPU-hours'],
  [{ 'google.com/tpu': 36 }, '0.01 google.com/tpu-hours'],
  [{}, undefined],
])('%j is %s', ([lostSeconds, text]) => {
  expect(describeLostTime(lostSeconds)).toBe(text);
});

test('a revised cause replaces the first, in whichever order the lines come', async () => {
  const [first] = disruptionLines({ atMinute: 5, cause: 'NonZeroExit' });
  const revised = disruptionLines({ atMinute: 5, minutesDown: 2, revised: true });
  for (const lines of [
    [first, ...revised],
    [...revised, first],
  ]) {
    expect(await reportsOf(lines)).toMatchObject([{ cause: 'NodeLost', downSeconds: 120 }]);
  }
});
