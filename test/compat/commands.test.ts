import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { differences, mapValues, RELEASES, withoutWording } from './releases.ts';
import { reviewOf } from './reviews.ts';

/** The entries of a help text, each on one line. */
const entriesIn = (help) => help.replace(/\n {3,}/g, ' ').split('\n');

function flagsIn(help) {
  const flags = {};
  for (const entry of entriesIn(help)) {
    const [, short, long, bracket] = entry.match(/^ {2}(?:(-\w), )?(--[\w-]+)(?: ([<[]))?/) ?? [];
    if (long === undefined) continue;
    flags[long] = {
      short,
      value: { '<': 'required', '[': 'optional' }[bracket] ?? 'none',
      default: entry.match(/default: "?([^",)]+)/)?.[1],
      variable: entry.match(/env: (\w+)/)?.[1],
      choices: entry.match(/choices: ("[^"]+"(?:, "[^"]+")*)/)?.[1].match(/[\w-]+/g),
    };
  }
  return flags;
}

test('the comparison allows an addition, and reports a removal or a change', () => {
  const released = { words: ['a'], rows: [{ count: 1 }], empty: null };
  expect(differences(released, { words: ['b', 'a'], rows: [{ count: 1, more: 2 }], empty: null })).toEqual(
    [],
  );
  expect(differences(released, { words: ['b'], rows: [{ count: '1' }] })).toEqual([
    '/words: lost a',
    '/rows/0/count: was 1, is "1"',
    '/empty: was null, is undefined',
  ]);
});

describe.for(RELEASES)('the commands of $version', (release) => {
  const run = (args, options) => cli(args, { cwd: dirname(release.given('policy.yaml')), ...options });

  test('keep their flags, defaults and variables', async () => {
    const { stdout } = await run(['--help']);
    const names = [...stdout.matchAll(/^ {2}([a-z][\w-]+) \[options\]/gm)].map(([, name]) => [name, name]);
    const commands = await mapValues(Object.fromEntries(names), async (name) =>
      flagsIn((await run([name, '--help'])).stdout),
    );
    expect(release.breaksIn('flags', { 'podgroup-guard': flagsIn(stdout), ...commands })).toEqual([]);
  });

  test('keep their exit codes', async () => {
    const codes = await mapValues(release.readGiven('command-lines.yaml'), async (line) => {
      return (await run(line.split(' '))).code;
    });
    expect(release.breaksIn('exit-codes', codes)).toEqual([]);
  });

  test.for([
    ['default-policy', []],
    ['full-policy', ['--policy=policy.yaml']],
  ])('check gives the same verdicts and fields under the %s', async ([name, flags]) => {
    const writes = Object.entries(release.readGiven('writes.yaml'));
    const input = writes.map(([, write]) => JSON.stringify(reviewOf(write))).join('\n');
    const { code, stdout } = await run(['check', '-o', 'json', ...flags], { input });
    const lines = stdout.trimEnd().split('\n');
    const verdicts = lines.map((line, index) => [
      writes[index][0],
      withoutWording(JSON.parse(line), 'message'),
    ]);
    expect(release.breaksIn(`check-${name}`, { code, verdicts: Object.fromEntries(verdicts) })).toEqual([]);
  });

  test('status gives the same fields, of a list and of one PodGroup', async () => {
    const answers = await mapValues({ list: [], one: ['failed'] }, async (name) => {
      const { code, stdout } = await run(['status', ...name, '-f', 'dump.yaml', '-o', 'json']);
      const rows = JSON.parse(stdout).map((row) => [
        row.name,
        {
          ...withoutWording(row, 'message', 'error'),
          findings: row.findings.map((finding) => withoutWording(finding, 'message')),
        },
      ]);
      return { code, podGroups: Object.fromEntries(rows) };
    });
    expect(release.breaksIn('status', answers)).toEqual([]);
  });
});
