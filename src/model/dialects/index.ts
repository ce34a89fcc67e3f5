import { type Dialect, type GuardedDialect, isGuarded } from '../dialect.ts';
import type { DialectName, GuardedName } from '../vocabulary.ts';
import { coscheduling } from './coscheduling.ts';
import { kai } from './kai.ts';
import { koordinator } from './koordinator.ts';
import { kubernetes } from './kubernetes.ts';
import { volcano } from './volcano.ts';

const BY_NAME = { coscheduling, koordinator, volcano, kai, kubernetes } satisfies Record<
  DialectName,
  Dialect
>;

export const DIALECTS: readonly Dialect[] = Object.values(BY_NAME);
export const GUARDED_DIALECTS: readonly GuardedDialect[] = DIALECTS.filter(isGuarded);

export function dialectNamed<Name extends DialectName>(name: Name): (typeof BY_NAME)[Name] {
  return BY_NAME[name];
}

/** The one that is named, or else all. */
export function dialectsFor(name: DialectName | undefined): readonly Dialect[] {
  return name === undefined ? DIALECTS : [dialectNamed(name)];
}

/** Takes an API group, or an `apiVersion` that starts with one. */
export function dialectOf(apiGroup: string): Dialect | undefined {
  const slash = apiGroup.indexOf('/');
  const group = slash < 0 ? apiGroup : apiGroup.slice(0, slash);
  return DIALECTS.find((dialect) => dialect.apiGroup === group);
}

export function guardedDialectOf(apiGroup: string): GuardedDialect | undefined {
  const dialect = dialectOf(apiGroup);
  return dialect && isGuarded(dialect) ? dialect : undefined;
}

export function perGuardedDialect<T>(make: (dialect: GuardedDialect) => T): Record<GuardedName, T> {
  return { coscheduling: make(coscheduling), koordinator: make(koordinator), volcano: make(volcano) };
}
