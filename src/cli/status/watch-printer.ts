import { printableJson } from '../../common/printable.ts';
import { tableLines } from '../../common/table.ts';
import { print } from '../output.ts';
import { colourOfReport, type Layout, overviewColumns } from './columns.ts';
import type { StatusFlags } from './flags.ts';
import { printableYaml, resourceNames } from './formats.ts';
import type { PodGroupReport } from './report.ts';
import { cellsOf, paint } from './table.ts';

/** Prints the rows of `--watch`, a few at a time. */
export class WatchPrinter {
  readonly #output: StatusFlags['output'];
  readonly #layout: Omit<Layout, 'now'>;
  #needsHeadings: boolean;
  /** Columns only ever widen, so that a row lines up with those above it. */
  #widths: number[] = [];

  constructor({ output, headers }: StatusFlags, shown: Pick<Layout, 'showsNamespace' | 'showsDialect'>) {
    this.#output = output;
    this.#layout = { ...shown, isWide: output === 'wide' };
    this.#needsHeadings = headers;
  }

  /** A text that differs when the printed row would, its age aside. */
  fingerprint(report: PodGroupReport): string {
    if (this.#output === 'json' || this.#output === 'yaml') return JSON.stringify(report);
    return cellsOf(overviewColumns({ ...this.#layout, now: 0 }), report).join('\t');
  }

  print(reports: readonly PodGroupReport[], now: number): void {
    const text = reports.length === 0 ? '' : this.#format(reports, now);
    if (text !== '') print(text);
  }

  #format(reports: readonly PodGroupReport[], now: number): string {
    switch (this.#output) {
      case 'json':
        return reports.map((report) => printableJson(report)).join('\n');
      case 'yaml':
        return reports.map((report) => `---\n${printableYaml(report)}`).join('\n');
      case 'name':
        return resourceNames(reports);
      case 'table':
      case 'wide':
        return this.#rows(reports, now);
    }
  }

  #rows(reports: readonly PodGroupReport[], now: number): string {
    const columns = overviewColumns({ ...this.#layout, now });
    const rows = reports.map((report) => cellsOf(columns, report));
    const colours = reports.map(colourOfReport);
    if (this.#needsHeadings) {
      rows.unshift(columns.map(({ heading }) => heading));
      colours.unshift(undefined);
      this.#needsHeadings = false;
    }
    this.#widths = columns.map(({ usualWidth = 0 }, index) =>
      rows.reduce(
        (width, row) => Math.max(width, row[index]?.length ?? 0),
        this.#widths[index] ?? usualWidth,
      ),
    );
    const padded = rows.map((row) => row.map((cell, index) => cell.padEnd(this.#widths[index] ?? 0)));
    return [...tableLines(() => padded)].map((line, index) => paint(line, colours[index])).join('\n');
  }
}
