import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ACTIVE_CHARACTER } from '../support/arbitraries.ts';
import { cli } from '../support/cli.ts';
import { disruptionLines, NIGHT } from '../support/observer-log.ts';
import { saved } from '../support/paths.ts';

const history = (lines, ...args) => cli(['history', '-f', saved(lines.join('\n')), ...args]);
const piped = (lines, ...args) => cli(['history', '-f', '-', ...args], { input: lines.join('\n') });

test('one gang is a timeline that ends in its cost', async () => {
  const { code, stdout } = await history(NIGHT, 'train');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^The log reaches back to 2026-01-05T00:00:00Z/);
  expect(stdout).toContain(`
ml/train (volcano, queue research, owner Job/train)
2026-01-05T00:10:00Z     Inqueue -> Running (QuorumMet)
2026-01-05T01:00:00Z   Disrupted (NodeLost): pod w-3 lost its node
2026-01-05T01:08:00Z   Recovered after 8 min, 68 GPU-hours lost
`);
  expect(stdout).toMatch(/\n3 disruptions, 14 min down, 119 GPU-hours lost\n$/);
});

test('the JSON joins a disruption and its recovery across files, one of them gzipped', async () => {
  const files = [saved(NIGHT.slice(5).join('\n')), saved(gzipSync(NIGHT.slice(0, 5).join('\n')))];
  const { stdout, stderr } = await cli([
    'history',
    '-n',
    'ml',
    '-o',
    'json',
    ...files.flatMap((file) => ['-f', file]),
  ]);
  expect(stderr).toContain('The log reaches back to 2026-01-05T00:00:00Z');
  expect(JSON.parse(stdout)).toHaveLength(3);
  expect(JSON.parse(stdout)[1]).toEqual({
    category: 'Unknown',
    suspectNode: null,
    evidence: [],
    namespace: 'ml',
    name: 'train',
    dialect: 'volcano',
    queue: 'research',
    owner: 'Job/train',
    time: '2026-01-05T02:00:00Z',
    cause: 'OOMKilled',
    message: 'pod w-1 ran "out" of memory',
    pod: null,
    node: 'gpu-2',
    exitCode: 137,
    recovered: true,
    downSeconds: 240,
    lostSeconds: { cpu: 15_360, 'nvidia.com/gpu': 122_880 },
    lostGpuSeconds: 122_880,
    atLeast: false,
  });
});

test('--by node leads with the node that broke the most', async () => {
  const { stdout } = await history(NIGHT, '--by=node');
  expect(stdout).toMatch(/NODE +DISRUPTIONS.*\ngpu-7 +2 +2 +38 min +72 GPU-hours +Unknown=2\ngpu-2 /);
  expect(stdout).toContain('4 disruptions of 2 gangs, 44 min down, 123 GPU-hours lost (1 against no node)');
});

test('a quiet log is told from one that is gone', async () => {
  const quiet = await history(NIGHT, '-n', 'other', '--since=2026-01-01T00:00:00Z');
  expect(quiet).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('No disruptions in namespace "other"'),
  });
  expect(quiet.stdout).toContain('nothing is known of the time before');
  expect(await piped(['not a log'])).toMatchObject({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining("no line of the observer's log in <stdin>"),
  });
});

test("a damaged record is named and costs only itself, and users' text stays text", async () => {
  const hostile = disruptionLines({
    atMinute: 300,
    minutesDown: 1,
    cause: '\u001b[2J',
    message: 'a\u009b31m',
  });
  const { code, stdout, stderr } = await piped([NIGHT[2].slice(0, 120), ...hostile], 'train');
  expect([code, stderr]).toEqual([
    0,
    'warning: <stdin>:1: a record is passed over: not valid JSON: the object is cut short\n',
  ]);
  expect(stdout).toContain('1 disruption, 60 s down');
  expect(stdout).not.toMatch(ACTIVE_CHARACTER);
});

test('"at least" is on a figure whose end was not seen, and on every sum of it', async () => {
  const lines = [...NIGHT, ...disruptionLines({ atMinute: 300, cause: 'Evicted' })];
  expect((await history(lines)).stdout).toMatch(
    /unknown +at least 1 s +at least 0.14 GPU-hours\n\n.*at least 44 min down, at least 124 GPU/,
  );
  expect((await history(lines, '--by=queue')).stdout).toMatch(
    /research +4 +1 +at least 14 min +at least 120 GPU-hours\n- +1 +1 +30 min/,
  );
  expect(JSON.parse((await history(lines, '--by=queue', '-ojson')).stdout)).toMatchObject([
    { atLeast: true },
    { atLeast: false },
  ]);
});

test("CSV adds up by several keys and a label, and users' text is no formula", async () => {
  const lines = disruptionLines({
    atMinute: 1,
    minutesDown: 1,
    gpus: 2,
    cause: '=cmd|"x"',
    message: ' +1,\n2',
    labels: { team: 'vision' },
  });
  expect((await history(lines, '--by=label:team,cause', '-ocsv')).stdout).toBe(
    `label:team,cause,disruptions,gangs,downSeconds,lostGpuSeconds,atLeast\nvision,"'=cmd|""x""",1,1,60,120,false\n`,
  );
  expect((await history(lines, '-ocsv')).stdout).toContain(`,"'+1,\\n2",`);
  expect(await history(lines, '--by=cause,nodes')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('label:NAME'),
  });
});
