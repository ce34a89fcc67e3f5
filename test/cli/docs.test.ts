import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CHART_FILES, DOC_FILES, DOC_PAGES } from '../../src/generate/files.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { DEFAULT_POLICY } from '../../src/policy/resolve.ts';
import { ROOT } from '../support/paths.ts';
import { messageOf, STEP_BACK } from '../support/writes.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const PAGES = ['README.md', 'certs/README.md', ...DOC_PAGES];

test.for([...CHART_FILES, ...DOC_FILES])(
  '$path is what `npm run generate` writes',
  async ({ path, content }) => {
    expect(read(path)).toBe(await content());
  },
);

test('the README shows the real denials', () => {
  const readme = read('README.md').replace(/\s+/g, ' ');
  for (const write of [STEP_BACK, { dialect: 'volcano', from: 'Pending', to: 'Inqueue' }])
    expect(readme).toContain(messageOf(write));
});

test("the policy page's examples are valid, and the first is the default policy", () => {
  const examples = [
    ...read('docs/policy.md')
      .split('## Test a policy')[0]
      .matchAll(/```yaml\n(.*?)```/gs),
  ].map(([, text]) => parsePolicy(text, 'example'));
  expect(examples[0]).toEqual(DEFAULT_POLICY);
});

test('the messages of ours that the troubleshooting page quotes are in the code', () => {
  const [, page] = read('docs/troubleshooting.md').split('## A pod is not ready');
  const THEIRS =
    /^(unable to (get|verify)|cannot list resource|ImagePullBackOff|error: |address already|conflict|\.spec)/;
  const quotes = [...page.matchAll(/^### .*/gm)]
    .flatMap(([heading]) => [...heading.matchAll(/`(.+?)`/g)].map(([, text]) => text))
    .filter((text) => !THEIRS.test(text));
  const code = ['src', 'charts']
    .flatMap((top) => readdirSync(join(ROOT, top), { recursive: true }).map((path) => join(top, path)))
    .filter((path) => /\.(ts|yaml)$/.test(path))
    .map(read)
    .join();
  expect(quotes.length).toBeGreaterThan(5);
  expect(quotes.filter((text) => !code.includes(text))).toEqual([]);
});

test('every link leads to a file and a heading that exist', () => {
  const anchors = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file === '' ? page : join(dirname(page), file);
        return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchors(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
