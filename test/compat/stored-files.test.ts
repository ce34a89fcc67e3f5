import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { RELEASES, withoutWording } from './releases.ts';

// These formats came with 0.2.0.
describe.for(RELEASES.filter(({ given }) => existsSync(given('cases.yaml'))))(
  'the files that users of $version keep',
  (release) => {
    const run = (...args) => cli(args, { cwd: dirname(release.given('policy.yaml')) });

    test('its policy test cases still hold', async () => {
      const { length } = release.readGiven('cases.yaml').cases;
      expect(await run('test', 'cases.yaml', '--policy=policy.yaml')).toMatchObject({
        code: 0,
        stdout: `${length} cases: ${length} passed, 0 failed\n`,
      });
    });

    test('policy keeps the fields of its JSON', async () => {
      const { stdout } = await run('policy', '--policy=policy.yaml', '-o', 'json');
      const { warnings, dialects, ...rest } = withoutWording(JSON.parse(stdout), 'hash');
      const policy = {
        ...rest,
        warnings: warnings.length,
        dialects: dialects.map((dialect) => ({
          ...dialect,
          warnOnly: dialect.warnOnly.map((entry) => withoutWording(entry, 'why')),
        })),
      };
      expect(release.breaksIn('policy-json', policy)).toEqual([]);
    });

    test("check gives the same verdicts on the webhook's log", async () => {
      const { code, stdout } = await run('check', 'webhook.log', '--policy=policy.yaml', '-o', 'json');
      const results = stdout
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      const verdicts = Object.fromEntries(
        results.map((result) => [result.name, withoutWording(result, 'message')]),
      );
      expect(release.breaksIn('check-webhook-log', { code, verdicts })).toEqual([]);
    });

    test.for([
      ['list', []],
      ['one', ['train', '-n', 'ml']],
      ['by-node', ['--by=node']],
    ])("history reads the observer's log as it did: %s", async ([name, args]) => {
      const { code, stdout } = await run('history', ...args, '-f', 'observer.log', '-o', 'json');
      expect(release.breaksIn(`history-${name}`, { code, report: JSON.parse(stdout) })).toEqual([]);
    });
  },
);
