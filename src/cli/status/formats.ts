// The outputs that are for programs.
import { Document, visit } from 'yaml';
import { printable, printableJson } from '../../common/printable.ts';
import { dialectNamed } from '../../model/dialects/index.ts';
import type { PodGroupReport } from './report.ts';

const isPrintable = (text: string) => printable(text, Infinity) === text;

/** As `printableJson`, it escapes what a terminal would act on. Only double quotes allow escapes. */
export function printableYaml(value: unknown): string {
  // Go and Python read YAML 1.1, in which a bare `no` or `on` is a boolean.
  const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Scalar(_key, scalar) {
      if (typeof scalar.value === 'string' && !isPrintable(scalar.value)) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true, indentSeq: false })
    .replace(/[^\n -~]/gu, (character) => printableJson(character).slice(1, -1))
    .replace(/\n$/, '');
}

/** As `kubectl get -o name`. A gang with no PodGroup is left out, because kubectl would not find it. */
export function resourceNames(reports: readonly PodGroupReport[]): string {
  return reports
    .filter(({ origin }) => origin === 'object')
    .map(({ dialect, name }) => `podgroup.${dialectNamed(dialect).apiGroup}/${printable(name)}`)
    .join('\n');
}
