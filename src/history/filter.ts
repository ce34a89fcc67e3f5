export interface HistoryFilter {
  readonly namespace?: string;
  readonly name?: string;
  readonly dialect?: string;
  readonly since?: number;
}

interface Entry {
  readonly namespace: string;
  readonly name: string;
  readonly dialect: string;
  /** When it began. */
  readonly at: number;
}

export function passes(entry: Entry, filter: HistoryFilter): boolean {
  if (filter.since !== undefined && entry.at < filter.since) return false;
  return (['namespace', 'name', 'dialect'] as const).every(
    (field) => filter[field] === undefined || filter[field] === entry[field],
  );
}
