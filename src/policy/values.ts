// Reads the policy out of the Helm chart's values, so that a team tests the very files that it deploys.
import { z } from 'zod';
import { InputError } from '../common/errors.ts';
import { quoted } from '../common/printable.ts';
import { isRecord, keyPath, plainWords } from '../common/shape.ts';
import { nearest } from '../common/words.ts';
import type { YamlDocument } from '../common/yaml.ts';
import { perGuardedDialect } from '../model/dialects/index.ts';
import { GUARDED_NAMES, MODES } from '../model/vocabulary.ts';
import { keys } from './fields.ts';
import { documentsOf, errorAt, errorOf, type KeyPath, mistakesOf, type Place } from './mistakes.ts';
import { policyFrom } from './parse.ts';
import { capMode, type Policy } from './policy.ts';
import type { AdmissionSettings } from './prediction.ts';
import { policySchema } from './schema.ts';

export interface ValuesFile {
  readonly file: string;
  readonly text: string;
}

export interface Settings {
  /** Capped by the values' `maxMode`. */
  readonly policy: Policy;
  readonly admission: AdmissionSettings;
}

/** One document of a values file. Later layers are laid over earlier ones. */
interface Layer {
  readonly file: string;
  readonly document: YamlDocument;
}

/** An umbrella chart keeps a dependency's values under its name, unless it gives it an alias. */
const CHART_NAME = 'podgroup-guard';

const toggle = z.boolean().nullish();

/** The values that decide a verdict. Helm checks the others against the chart's schema. */
const valuesSchema = z.looseObject({
  policy: z.unknown().optional(),
  maxMode: z.enum(MODES).nullish(),
  admission: z
    .object({
      dialects: keys(perGuardedDialect(() => toggle)).nullish(),
      includeSchedulers: toggle,
      namespaceLabel: toggle,
      mutate: z.object({ enabled: toggle }).nullish(),
    })
    .nullish(),
});
const OUR_KEYS = ['policy', 'maxMode'];

const isMap = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && !(value instanceof Date);

/** As Helm merges values: maps key by key, and anything else, null too, replaces what was there. */
function merge(under: unknown, over: unknown): unknown {
  if (!isMap(over)) return over;
  const merged = new Map(Object.entries(isMap(under) ? under : {}));
  for (const [key, value] of Object.entries(over)) merged.set(key, merge(merged.get(key), value));
  return Object.fromEntries(merged);
}

/** Helm drops a null only where values.yaml has the key. Every other null meets the schema, here as there. */
function withoutDroppedNulls(policy: unknown): unknown {
  if (!isMap(policy)) return policy ?? {};
  return policy.mode === null ? { ...policy, mode: undefined } : policy;
}

function valueAt(root: unknown, path: KeyPath): unknown {
  let value = root;
  for (const key of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, key)) return undefined;
    value = Reflect.get(value, key);
  }
  return value;
}

/** The place of a key in the last layer that sets it. A key that is missing stands where its parent does. */
function placeIn(layers: readonly Layer[], merged: unknown, path: KeyPath): Place {
  const isSet = valueAt(merged, path) !== undefined;
  const layer = layers.findLast(({ document }) => valueAt(document.value, path) !== undefined);
  if (isSet && layer !== undefined) return { file: layer.file, line: layer.document.lineOf(path) };
  return path.length === 0 ? { file: 'values', line: 1 } : placeIn(layers, merged, path.slice(0, -1));
}

function layersOf({ file, text }: ValuesFile): Layer[] {
  return documentsOf(text, file).map((document) => {
    if (isMap(document.value)) return { file, document };
    throw errorAt(
      { file, line: document.lineOf([]) },
      'expected Helm values, which are keys and their values',
    );
  });
}

function prefixOf(merged: unknown, given: string | undefined): KeyPath {
  if (given === undefined) return valueAt(merged, [CHART_NAME]) === undefined ? [] : [CHART_NAME];
  const prefix = given.split('.');
  if (valueAt(merged, prefix) !== undefined) return prefix;
  throw new InputError(`--values-prefix: no values file has the key ${quoted(given)}`);
}

/** A policy that is not where we look would pass for the default one. This finds the signs of that. */
function missedPolicy(values: Readonly<Record<string, unknown>>, prefix: KeyPath) {
  return Object.entries(values).flatMap(([key, value]) => {
    const path = [...prefix, key];
    if (Object.hasOwn(policySchema.shape, key)) {
      return [{ path, message: 'not a value of the chart. For a policy file, use --policy' }];
    }
    const meant = OUR_KEYS.includes(key) ? undefined : nearest(key, OUR_KEYS);
    if (meant !== undefined) return [{ path, message: `unknown key. Did you mean ${meant}?` }];
    const holdsOurs = isMap(valueAt(value, ['policy'])) || valueAt(value, ['maxMode']) !== undefined;
    if (values.policy !== undefined || !holdsOurs || key === 'global') return [];
    return [{ path, message: `if these are the chart's values, pass --values-prefix ${keyPath(path)}` }];
  });
}

/** What the chart would run with these files. `prefix` is a dotted key. */
export function parseValues(files: readonly ValuesFile[], prefix?: string): Settings {
  const layers = files.flatMap(layersOf);
  const merged = layers.reduce<unknown>((under, { document }) => merge(under, document.value), {});
  const placeOf = (path: KeyPath) => placeIn(layers, merged, path);
  const at = prefixOf(merged, prefix);

  const values = valuesSchema.safeParse(valueAt(merged, at) ?? {}, { error: plainWords });
  const mistakes = values.success ? missedPolicy(values.data, at) : mistakesOf(values.error.issues, at);
  if (!values.success || mistakes.length > 0) throw errorOf(mistakes, placeOf, 'values');

  const { policy, maxMode, admission } = values.data;
  return {
    policy: capMode(
      policyFrom(withoutDroppedNulls(policy), placeOf, [...at, 'policy']),
      maxMode ?? 'enforce',
    ),
    admission: {
      dialects: GUARDED_NAMES.filter((name) => admission?.dialects?.[name] ?? true),
      includeSchedulers: admission?.includeSchedulers ?? true,
      hasMutator: admission?.mutate?.enabled ?? true,
      namespaceLabel: admission?.namespaceLabel ?? false,
    },
  };
}
