// Kubernetes' label selectors, as objects and as kubectl's text.
import { z } from 'zod';
import { InputError } from './errors.ts';
import { quoted } from './printable.ts';

export type Labels = Readonly<Record<string, unknown>>;

const requirementSchema = z.object({
  key: z.string(),
  /** `In`, `NotIn`, `Exists`, `DoesNotExist`, `Gt` or `Lt`. Any other matches nothing. */
  operator: z.string(),
  values: z.array(z.string()).nullish(),
});
type Requirement = z.infer<typeof requirementSchema>;

export const labelSelectorSchema = z
  .object({
    matchLabels: z.record(z.string(), z.string()).nullish(),
    matchExpressions: z.array(requirementSchema).nullish(),
  })
  .prefault({});
export type LabelSelector = z.infer<typeof labelSelectorSchema>;

const INTEGER = /^-?\d+$/;

export function labelValue(labels: Labels, key: string): string | undefined {
  const value = labels[key];
  return typeof value === 'string' ? value : undefined;
}

function requirementsOf({ matchLabels, matchExpressions }: LabelSelector): Requirement[] {
  const equalities = Object.entries(matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return [...equalities, ...(matchExpressions ?? [])];
}

function isMet({ key, operator, values }: Requirement, labels: Labels): boolean {
  const value = labelValue(labels, key);
  if (value === undefined) return operator === 'DoesNotExist' || operator === 'NotIn';
  if (operator === 'In') return values?.includes(value) ?? false;
  if (operator === 'NotIn') return !values?.includes(value);
  if (operator === 'Gt') return INTEGER.test(value) && Number(value) > Number(values?.[0]);
  if (operator === 'Lt') return INTEGER.test(value) && Number(value) < Number(values?.[0]);
  return operator === 'Exists';
}

/** The labels that a selector reads. With none, it selects everything. */
export function keysOf(selector: LabelSelector): string[] {
  return requirementsOf(selector).map(({ key }) => key);
}

export function selects(selector: LabelSelector, labels: Labels): boolean {
  return requirementsOf(selector).every((requirement) => isMet(requirement, labels));
}

const NAME = '[A-Za-z0-9](?:[\\w.-]{0,61}[A-Za-z0-9])?';
const KEY = new RegExp(`^(?:[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?/)?${NAME}$`);
const VALUE = new RegExp(`^(?:${NAME})?$`);
const COMMA_OUTSIDE_PARENTHESES = /,(?![^()]*\))/;

/** Each form gives the key, and then its values if it has any. */
const FORMS = [
  { operator: 'Exists', pattern: /^([\w./-]+)$/, value: VALUE },
  { operator: 'DoesNotExist', pattern: /^!\s*([\w./-]+)$/, value: VALUE },
  { operator: 'In', pattern: /^([\w./-]+)\s*==?(.*)$/s, value: VALUE },
  { operator: 'NotIn', pattern: /^([\w./-]+)\s*!=(.*)$/s, value: VALUE },
  { operator: 'In', pattern: /^([\w./-]+)\s+in\s*\((.*)\)$/s, value: VALUE },
  { operator: 'NotIn', pattern: /^([\w./-]+)\s+notin\s*\((.*)\)$/s, value: VALUE },
  { operator: 'Gt', pattern: /^([\w./-]+)\s*>(.*)$/s, value: INTEGER },
  { operator: 'Lt', pattern: /^([\w./-]+)\s*<(.*)$/s, value: INTEGER },
];

function parseRequirement(text: string): Requirement {
  for (const { operator, pattern, value } of FORMS) {
    const [, key = '', list] = pattern.exec(text) ?? [];
    const values = list?.split(',').map((item) => item.trim()) ?? [];
    if (KEY.test(key) && values.every((item) => value.test(item))) return { key, operator, values };
  }
  throw new InputError(
    `cannot read ${quoted(text)} in the selector: expected key, !key, key=value, key!=value, key in (a,b), key notin (a,b), key>1 or key<1, with valid label names and values`,
  );
}

/** Reads the text of kubectl's `-l`. An empty one selects everything. */
export function parseSelector(text: string): LabelSelector {
  const parts = text.trim() === '' ? [] : text.split(COMMA_OUTSIDE_PARENTHESES);
  return { matchExpressions: parts.map((part) => parseRequirement(part.trim())) };
}
