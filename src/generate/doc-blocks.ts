// A page of the manual can hold generated blocks, from `<!-- generated: NAME ARGS -->` to `<!-- end -->`.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { parse } from 'yaml';
import { z } from 'zod';
import { markdownTable } from '../common/table.ts';
import { CATALOG, METRIC_PREFIX, type MetricSpec } from '../telemetry/catalog/index.ts';
import { PROMETHEUS_RULES, ROOT, readText } from './repository.ts';

const BLOCK = /<!-- generated: (.+?) -->\n.*?<!-- end -->/gs;

/** Several commands end their help with the same cluster flags, which the manual lists once. */
const CLUSTER_HEADING = /\s*^Cluster options.*\n/m;

const POLICY_FLAGS = /\n {2}--(policy|values).*/g;

const inlineCode = (text: string) => `\`${text}\``;
const codeBlock = (language: string, text: string) => `\`\`\`${language}\n${text}\n\`\`\``;

/** Runs the built CLI with an empty environment, since any PODGROUP_GUARD_ variable would act as a flag. */
async function runCli(args: readonly string[]): Promise<string> {
  const cli = join(ROOT, 'dist/cli/main.js');
  const { stdout } = await promisify(execFile)(process.execPath, [cli, ...args], { env: {} });
  return stdout.trimEnd();
}

/** One line for each flag, without what the page says once: its variable, and --help itself. */
function compactHelp(help: string): string {
  return help
    .replace(/\n {6,}/g, ' ')
    .replace(/^ {2}-h, --help.*\n?/m, '')
    .replace(/, env: \w+| \(env: \w+\)/g, '')
    .replace(/ \(default: none\)/g, '')
    .replace(/^(Arguments|Options):\n/gm, '')
    .replace(/\n+/g, '\n')
    .trimEnd();
}

async function commandOutput(args: readonly string[]): Promise<string> {
  const [text = ''] = (await runCli(args)).split(CLUSTER_HEADING);
  if (!args.includes('--help')) return text;
  const help = compactHelp(text);
  const own = help.replace(POLICY_FLAGS, '');
  return codeBlock('text', own === help ? help : own.replace('[options]', '[policy] [options]'));
}

async function clusterFlags(): Promise<string> {
  const [, flags] = (await runCli(['status', '--help'])).split(CLUSTER_HEADING);
  if (flags === undefined) throw new Error('status --help has no "Cluster options" section');
  return codeBlock('text', compactHelp(flags));
}

async function policyFlags(): Promise<string> {
  const flags = compactHelp(await runCli(['check', '--help'])).match(POLICY_FLAGS) ?? [];
  return codeBlock('text', flags.join('').slice(1));
}

function metricTable([component]: readonly string[]): string {
  const rows = Object.entries<MetricSpec>(CATALOG)
    .filter(([, metric]) => metric.from === component)
    .map(([name, { type, labels, help }]) => [
      inlineCode(METRIC_PREFIX + name),
      type,
      labels.map(inlineCode).join(', '),
      help,
    ]);
  if (rows.length === 0) throw new Error(`no metric comes from "${component}"`);
  return markdownTable([['Metric', 'Type', 'Labels', 'Meaning'], ...rows]);
}

const alertRule = z.object({
  alert: z.string(),
  for: z.string(),
  labels: z.object({ severity: z.string() }),
});
const rulesFile = z.object({ groups: z.array(z.object({ rules: z.array(alertRule) })) });

function alertTable(): string {
  const { groups } = rulesFile.parse(parse(readText(PROMETHEUS_RULES)));
  const rows = groups
    .flatMap(({ rules }) => rules)
    .map((rule) => [`[${rule.alert}](#${rule.alert.toLowerCase()})`, rule.labels.severity, rule.for]);
  return markdownTable([['Alert', 'Severity', 'For'], ...rows]);
}

const BLOCK_WRITERS: Record<string, (args: readonly string[]) => string | Promise<string>> = {
  'podgroup-guard': commandOutput,
  'cluster-flags': clusterFlags,
  'policy-flags': policyFlags,
  metrics: metricTable,
  alerts: alertTable,
};

async function writeBlock(marker: string): Promise<string> {
  const [name = '', ...args] = marker.split(' ');
  const write = BLOCK_WRITERS[name];
  if (write === undefined) {
    throw new Error(`unknown block "${name}"; expected one of ${Object.keys(BLOCK_WRITERS).join(', ')}`);
  }
  return `<!-- generated: ${marker} -->\n\n${await write(args)}\n\n<!-- end -->`;
}

export function hasGeneratedBlocks(page: string): boolean {
  return page.search(BLOCK) >= 0;
}

export async function refreshBlocks(page: string): Promise<string> {
  const blocks = await Promise.all([...page.matchAll(BLOCK)].map(([, marker = '']) => writeBlock(marker)));
  return page.replace(BLOCK, (oldBlock) => blocks.shift() ?? oldBlock);
}
