import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prometheusRules } from './alerts.ts';
import { refreshBlocks } from './doc-blocks.ts';
import { CHART_FILES, DOC_FILES, RENDERED_FILES, selectFiles } from './files.ts';
import { SCHEMA_FILES } from './json-schemas.ts';
import { CHART, ROOT, readText, VALUES } from './repository.ts';

test('no path, or the root, selects every file', () => {
  const all = [...CHART_FILES, ...SCHEMA_FILES, ...RENDERED_FILES, ...DOC_FILES];
  expect(selectFiles([])).toEqual(all);
  expect(selectFiles([ROOT])).toEqual(all);
});

test('files and directories are selected in the order of writing', () => {
  const selected = selectFiles([join(ROOT, CHART, 'files'), join(ROOT, VALUES)]);
  expect(selected.map(({ path }) => path)).toEqual([
    VALUES,
    `${CHART}/files/defaults.json`,
    `${CHART}/files/dialects.yaml`,
    `${CHART}/files/api-groups.yaml`,
    `${CHART}/files/policy.yaml`,
    `${CHART}/files/gangdisruptions.yaml`,
    `${CHART}/files/conditions.yaml`,
  ]);
});

test.for(SCHEMA_FILES)('$path is up to date', async ({ path, content }) => {
  expect(readText(path)).toBe(await content());
});

test.for(['package.json', 'doc'])('%s is refused, since nothing is generated there', (path) => {
  expect(() => selectFiles([join(ROOT, path)])).toThrow(/nothing is generated at .*\n.*values\.yaml/);
});

test('a missing Helm is named, with the remedy', async () => {
  await expect(prometheusRules('no-such-helm')).rejects.toThrow(/no-such-helm was not found.*set HELM/);
});

test('an unknown block is refused', async () => {
  await expect(refreshBlocks('<!-- generated: metric -->\n<!-- end -->')).rejects.toThrow(
    'unknown block "metric"',
  );
});
