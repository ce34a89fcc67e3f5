// `status --node`. It must never call a drain safe because something could not be seen.

import type { Cache } from '../../cache/cache.ts';
import type { Coverage } from '../../cache/coverage.ts';
import { type Filter, isMatch } from '../../cache/filter.ts';
import { InputError } from '../../common/errors.ts';
import { namespacedName } from '../../common/object-meta.ts';
import { printable, quoted } from '../../common/printable.ts';
import { counted, nearest } from '../../common/words.ts';
import { DRAIN_EFFECTS, type DrainReport, isEvictedFrom } from '../../gang/drain.ts';
import { NODE_REASON_ANNOTATION } from '../../gang/node.ts';
import { isGuarded } from '../../model/dialect.ts';
import { DIALECTS } from '../../model/dialects/index.ts';
import { podGroupRefOf } from '../../model/ref.ts';
import { sumResources } from '../../model/resources.ts';
import { describeAmounts } from './amounts.ts';
import { drainColumns, type Layout } from './columns.ts';
import type { PodGroupReport } from './report.ts';
import { type Colour, paint, paragraphs, table } from './table.ts';

const COLOURS: Readonly<Record<DrainReport['effect'], Colour>> = {
  Breaks: 'red',
  MayBreak: 'red',
  Unknown: 'red',
  AlreadyDown: 'yellow',
  Survives: undefined,
};

/** Throws unless the pods were read, and each node is known from its Node or from a pod on it. */
export function checkNodes(cache: Cache, coverage: Coverage, nodes: readonly string[]): void {
  const noPods = coverage.podListError ?? (coverage.isDumpWithoutPods && 'the dump has no pods');
  if (noPods) throw new InputError(`cannot tell what a drain would break: ${noPods}`);

  const known = cache.nodeNames;
  const errors = nodes
    .filter((name) => !known.includes(name))
    .map((name) => {
      const guess = nearest(name, known);
      const hint = guess === undefined ? '' : `. Did you mean ${quoted(guess, 253)}?`;
      return `unknown node ${quoted(name, 253)}: no Node or pod that could be read has that name${hint}`;
    });
  if (errors.length > 0) throw new InputError(errors.join('\n'));
}

/** Errors about members on the nodes whose PodGroups were not read, such as those of a forbidden dialect. */
export function unseenGangs(cache: Cache, filter: Filter, nodes: readonly string[]): string[] {
  const errors = new Set<string>();
  const seen = new Set(cache.gangs({ dialects: DIALECTS }).map(({ key }) => key));
  for (const { keys, member } of cache.pods.all) {
    if (!isEvictedFrom(nodes, member) || keys.some((key) => seen.has(key))) continue;
    const ref = keys.flatMap((key) => podGroupRefOf(key) ?? []).find((named) => isMatch(filter, named));
    // KAI's annotation has a common name, which means nothing where KAI is not installed.
    if (ref === undefined || (!isGuarded(ref.dialect) && cache.absent.has(ref.dialect))) continue;
    errors.add(
      `the drain would evict pods of ${namespacedName(ref)}, whose ${ref.dialect.name} PodGroup was not read`,
    );
  }
  return [...errors];
}

export function worstFirst(reports: readonly PodGroupReport[]): PodGroupReport[] {
  const rank = ({ drain }: PodGroupReport) => DRAIN_EFFECTS.indexOf(drain?.effect ?? 'Unknown');
  return reports.toSorted((a, b) => rank(a) - rank(b));
}

/** One line for each node, on whether its drain would have a reason. */
export function describeNodeReasons(cache: Cache, nodes: readonly string[]): string {
  const lines = nodes.map((name) => {
    const node = cache.nodes.get(name);
    const shown = printable(name);
    if (node === undefined) return `Node ${shown} was not read, so it is not known whether it has a reason.`;
    if (node.reason === undefined) {
      return `Node ${shown} has no reason. Give one: kubectl annotate node ${shown} ${NODE_REASON_ANNOTATION}="Maintenance: why"`;
    }
    const { word, text } = node.reason;
    return `Node ${shown} has the reason ${word}${text === undefined ? '' : `: ${text}`}`;
  });
  return lines.join('\n');
}

export interface DrainScope {
  readonly nodes: readonly string[];
  /** Whether flags leave some gangs out. */
  readonly isNarrowed: boolean;
  /** Whether all that was asked for could be read. */
  readonly isComplete: boolean;
}

function conclusion(drains: readonly DrainReport[], { nodes, isNarrowed, isComplete }: DrainScope): string {
  const subject = `A drain of ${nodes.map((name) => printable(name)).join(', ')}`;
  const among = isNarrowed ? ' among those selected' : '';
  const isSure = isComplete && drains.every(({ effect }) => effect !== 'Unknown' && effect !== 'MayBreak');
  const broken = drains.filter(({ effect }) => effect === 'Breaks');
  if (broken.length === 0) {
    return isSure ? `${subject} would break no gang${among}.` : `${subject} may break gangs: it cannot tell.`;
  }
  const amounts = describeAmounts(sumResources(broken.map(({ atStake }) => atStake)));
  const gangs = `${isSure ? '' : 'at least '}${counted(broken.length, 'gang')}${among}`;
  return paint(`${subject} would break ${gangs}${amounts === undefined ? '' : `, with ${amounts}`}.`, 'red');
}

export function drainText(
  reports: readonly PodGroupReport[],
  cache: Cache,
  options: DrainScope & Layout & { readonly headers: boolean },
): string {
  const { headers, nodes } = options;
  const colourOf = ({ drain }: PodGroupReport) => drain && COLOURS[drain.effect];
  const rows = table(drainColumns(options), reports, { headers, colourOf });
  if (!headers) return rows;

  const notes = reports.map(({ drain, error, ...report }) => {
    return `${namespacedName(report)}: ${drain?.message}${error === null ? '' : `: ${error}`}`;
  });
  const drains = reports.flatMap(({ drain }) => drain ?? []);
  return paragraphs([
    rows,
    notes.join('\n'),
    `${describeNodeReasons(cache, nodes)}\n${conclusion(drains, options)}`,
  ]);
}
