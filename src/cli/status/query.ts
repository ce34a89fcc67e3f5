// What the arguments and flags ask for. It is all checked before anything is read.
import { Cache } from '../../cache/cache.ts';
import type { Request } from '../../cache/find.ts';
import { InputError } from '../../common/errors.ts';
import { type LabelSelector, parseSelector } from '../../common/label-selector.ts';
import { quoted } from '../../common/printable.ts';
import { dialectsFor } from '../../model/dialects/index.ts';
import { gangKey } from '../../model/ref.ts';
import { parseTarget } from '../../model/target.ts';
import { headingsFor } from './columns.ts';
import type { StatusFlags } from './flags.ts';
import type { PodGroupReport } from './report.ts';
import { parseSortOrder, type SortOrder } from './sort.ts';

export interface Query {
  readonly filter: Request;
  /** Not left to the API server: the pods of a PodGroup that it left out would seem to have lost it. */
  readonly selector: LabelSelector;
  readonly order: SortOrder | undefined;
  readonly flags: StatusFlags;
}

/** The namespace is only that of `-n`. See `inContext`. */
export function parseQuery(names: readonly string[], flags: StatusFlags): Query {
  if (flags.by !== undefined && flags.output === 'name')
    throw new InputError('-o name cannot be used with --by');
  return {
    filter: {
      dialects: dialectsFor(flags.dialect),
      namespace: flags.allNamespaces ? undefined : flags.namespace || undefined,
      targets: names.length === 0 ? undefined : names.map(parseTarget),
    },
    selector: parseSelector(flags.selector ?? ''),
    order: flags.sortBy ? parseSortOrder(flags.sortBy, headingsFor(flags)) : undefined,
    flags,
  };
}

/** Applies the namespace of the kubeconfig's context. A drain does not stop at a namespace, so it has none. */
export function inContext(query: Query, contextNamespace: string): Query {
  const { filter, flags } = query;
  if (flags.allNamespaces || flags.node !== undefined) return query;
  return { ...query, filter: { ...filter, namespace: filter.namespace ?? contextNamespace } };
}

/** A PodGroup that cannot be judged may have a finding, so `--findings` keeps it. */
export function passesFindingsFlag({ flags }: Query, { findings, error }: PodGroupReport): boolean {
  return !flags.findings || findings.length > 0 || error !== null;
}

/** ` in namespace "ml"`, or nothing. */
export function whereClause({ filter: { namespace } }: Query): string {
  return namespace === undefined ? '' : ` in namespace ${quoted(namespace)}`;
}

export function nothingFound(query: Query): string {
  return `No ${query.flags.findings ? 'findings' : 'PodGroups found'}${whereClause(query)}.`;
}

/** A cache that keeps what the query will show. */
export function cacheFor({ filter, order }: Query): Cache {
  return new Cache({
    keepsAllEvents: filter.targets !== undefined,
    pickField: order && 'path' in order ? order.path : undefined,
  });
}

/** Looks up the field of `--sort-by` for a report. */
export function sortFieldIn(cache: Cache): (report: PodGroupReport) => unknown {
  return (report) => cache.storedPodGroup(gangKey(report))?.pickedField;
}
