// Facts from the code that the chart needs, so that none is written twice.

import { stringify } from 'yaml';
import type { Dialect } from '../model/dialect.ts';
import { DIALECTS, perGuardedDialect } from '../model/dialects/index.ts';
import { MODES } from '../model/vocabulary.ts';
import { BREAK_GLASS_GROUP } from '../policy/policy.ts';
import { DEFAULT_POLICY } from '../policy/resolve.ts';
import { readText, VALUES, yamlHeader } from './repository.ts';

export function chartDialects(): string {
  const dialects = perGuardedDialect((dialect) => ({
    apiGroup: dialect.apiGroup,
    statusOnMainResource: dialect.statusOnMainResource,
    canRepair: dialect.canRepair,
  }));
  return yamlHeader('src/model/dialects') + stringify(dialects);
}

/** The API groups of every dialect, guarded or not. */
export function chartApiGroups(): string {
  const apiGroupsOf = (dialects: readonly Dialect[]) => dialects.map(({ apiGroup }) => apiGroup);
  const groups = {
    podgroups: apiGroupsOf(DIALECTS),
    queues: apiGroupsOf(DIALECTS.filter(({ queues }) => queues)),
  };
  return yamlHeader('src/model/dialects') + stringify(groups);
}

/** The defaults that values.yaml shows, in the shape of a policy file. */
const SHOWN_DEFAULTS = {
  mode: DEFAULT_POLICY.base.mode,
  schedulers: DEFAULT_POLICY.schedulers,
  exempt: { users: DEFAULT_POLICY.exempt.users, groups: DEFAULT_POLICY.exempt.groups },
};

/** The templates fall back on this file, since a user can set any default of values.yaml to null. */
export function chartPolicy(): string {
  const facts = {
    defaults: {
      ...SHOWN_DEFAULTS,
      rules: DEFAULT_POLICY.base.rules,
      mutations: DEFAULT_POLICY.mutations,
      dialects: DEFAULT_POLICY.extensions,
    },
    // MODES lists the strictest mode first.
    strictness: Object.fromEntries(MODES.toReversed().map((mode, level) => [mode, level])),
    breakGlassGroup: BREAK_GLASS_GROUP,
  };
  return yamlHeader('src/policy/resolve.ts') + stringify(facts);
}

/** The top-level key `policy`, and the indented lines under it. */
const POLICY_SECTION = /^policy:.*\n(?: .*\n)*/m;

/** values.yaml with only its `policy` section rewritten. */
export function chartValues(): string {
  const values = readText(VALUES);
  if (!POLICY_SECTION.test(values)) throw new Error(`${VALUES} has no policy section`);
  return values.replace(POLICY_SECTION, () => stringify({ policy: SHOWN_DEFAULTS }));
}
