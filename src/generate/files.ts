import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { grafanaAlerts, prometheusRules } from './alerts.ts';
import { chartApiGroups, chartDialects, chartPolicy, chartValues } from './chart-data.ts';
import { chartConditions } from './conditions/index.ts';
import { gangDisruptionCrd } from './crd.ts';
import { dashboardJson } from './dashboard/dashboard.ts';
import { hasGeneratedBlocks, refreshBlocks } from './doc-blocks.ts';
import { SCHEMA_FILES } from './json-schemas.ts';
import { CHART, PROMETHEUS_RULES, ROOT, readText, VALUES } from './repository.ts';
import { valuesDefaults, valuesSchema } from './values-schema.ts';

/** A committed file that is made from the code, wholly or in part. */
export interface GeneratedFile {
  readonly path: string;
  /** What the file should hold. `helm` is the Helm program, which only RENDERED_FILES run. */
  readonly content: (helm: string) => string | Promise<string>;
}

export const CHART_FILES: readonly GeneratedFile[] = [
  { path: VALUES, content: chartValues },
  { path: `${CHART}/values.schema.json`, content: valuesSchema },
  { path: `${CHART}/files/defaults.json`, content: valuesDefaults },
  { path: `${CHART}/files/dialects.yaml`, content: chartDialects },
  { path: `${CHART}/files/api-groups.yaml`, content: chartApiGroups },
  { path: `${CHART}/files/policy.yaml`, content: chartPolicy },
  { path: `${CHART}/files/gangdisruptions.yaml`, content: gangDisruptionCrd },
  { path: `${CHART}/files/conditions.yaml`, content: chartConditions },
  { path: `${CHART}/monitoring/dashboard.json`, content: dashboardJson },
];

export const RENDERED_FILES: readonly GeneratedFile[] = [
  { path: PROMETHEUS_RULES, content: prometheusRules },
  { path: `${CHART}/monitoring/grafana-alerts.yaml`, content: grafanaAlerts },
];

export const DOC_PAGES: readonly string[] = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

export const DOC_FILES: readonly GeneratedFile[] = ['README.md', ...DOC_PAGES]
  .filter((path) => hasGeneratedBlocks(readText(path)))
  .map((path) => ({ path, content: () => refreshBlocks(readText(path)) }));

/** In the order of writing: Helm reads the chart's files, and the docs read the alerts that Helm renders. */
const ALL_FILES = [...CHART_FILES, ...SCHEMA_FILES, ...RENDERED_FILES, ...DOC_FILES];

/** The generated files at or under these absolute paths, or all of them when there is no path. */
export function selectFiles(paths: readonly string[]): readonly GeneratedFile[] {
  if (paths.length === 0) return ALL_FILES;
  const isUnder = (file: GeneratedFile, path: string) =>
    join(ROOT, file.path, sep).startsWith(join(path, sep));
  for (const path of paths) {
    if (ALL_FILES.some((file) => isUnder(file, path))) continue;
    const known = ALL_FILES.map((file) => `  ${file.path}`).join('\n');
    throw new Error(`nothing is generated at ${path}. The generated files are:\n${known}`);
  }
  return ALL_FILES.filter((file) => paths.some((path) => isUnder(file, path)));
}
