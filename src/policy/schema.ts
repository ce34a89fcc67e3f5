// The descriptions are published in the JSON Schemas, where editors show them.
import { z } from 'zod';
import { quoted } from '../common/printable.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import { perGuardedDialect } from '../model/dialects/index.ts';
import { phaseNames } from '../model/phase.ts';
import { REASON_WORD } from '../model/stated-reason.ts';
import { MODES, UNEXPLAINED } from '../model/vocabulary.ts';
import { instant, keys } from './fields.ts';
import { RULES } from './rules/index.ts';
import { compilePattern } from './text-pattern.ts';

export const POLICY_API_VERSION = 'podgroup-guard/v1';

// A section whose lines are all commented out is null in YAML, and means the same as no section.
const section = <Shape extends z.ZodRawShape>(shape: Shape) => keys(shape).nullish();

const mode = z
  .enum(MODES)
  .optional()
  .describe(
    'What happens to a write that fails a rule: enforce denies it, warn warns, audit only counts it.',
  );

const namePattern = z.string().min(1, 'expected a name or a pattern, got an empty string');
const namePatterns = z.array(namePattern);

const ruleSetting = z.enum([...MODES, 'disabled']).optional();
const rules = section(
  Object.fromEntries(
    RULES.map(({ id, failsWhen }) => [id, ruleSetting.describe(`Fails when ${failsWhen}.`)]),
  ),
).describe("A mode for each rule, or disabled. The namespace's mode caps it.");

const exemptNames = z
  .array(
    z.union([
      namePattern,
      keys({
        name: namePattern.describe('A name, where * is any run of characters.'),
        until: instant.describe('When the exemption ends, such as 2027-01-05T06:00:00Z.'),
      }),
    ]),
  )
  .nullish();

const exempt = section({
  users: exemptNames.describe('User names, where * is any run of characters, or {name, until}.'),
  groups: exemptNames.describe('User groups, where * is any run of characters, or {name, until}.'),
});

const reasonWord = z
  .string()
  .regex(new RegExp(`^${REASON_WORD}$`), {
    error: ({ input }) =>
      `expected one word (a letter, then letters, digits, _ or -), got ${quoted(String(input))}`,
  })
  .refine((word) => word !== UNEXPLAINED, `${UNEXPLAINED} never counts as a reason`);

const textPattern = z
  .string()
  .min(1, 'expected a regular expression, got an empty string')
  .transform((source, context) => {
    const pattern = compilePattern(source);
    if (pattern.ok) return pattern.value;
    context.addIssue(pattern.error);
    return z.NEVER;
  });

const reasons = section({
  allowed: z
    .array(reasonWord)
    .min(1, 'expected at least one word; leave the key out to accept any')
    .nullish()
    .describe('The words that a writer may state. Without it, any word.'),
  pattern: textPattern
    .nullish()
    .describe('A regular expression (RE2) that must be found in the free text, such as OPS-[0-9]+.'),
});

// Null is refused here: commenting out the last name must not open the edge to everyone.
const namedWriters = namePatterns
  .min(1, 'expected at least one name; leave the key out to open the edge to anyone')
  .optional();

function edgeKeys(dialect: GuardedDialect) {
  const phase = z.enum(phaseNames(dialect));
  const ends = {
    from: phase.describe('The phase before the write.'),
    to: phase.describe('The phase after the write.'),
  };
  const terms = {
    users: namedWriters.describe('Opens it for these users only. With no users and no groups, for anyone.'),
    groups: namedWriters.describe('Opens it for the members of these user groups only.'),
    reasons: reasons.describe("What a stated reason for this move must be. It replaces the namespace's."),
  };
  const changesPhase = ({ from, to }: { from: string; to: string }) => from !== to;
  const error = 'expected two different phases: an unchanged phase always passes';
  return {
    allow: z
      .array(keys({ ...ends, ...terms }).refine(changesPhase, { error }))
      .nullish()
      .describe(
        'Edges to open. A writer that an entry names also passes scheduler-only and self-admission. A step back still needs a reason.',
      ),
    forbid: z.array(keys(ends).refine(changesPhase, { error })).nullish().describe('Edges to close.'),
  };
}

const describeDialect = ({ apiGroup }: GuardedDialect) => `For the PodGroups of ${apiGroup}.`;

const namespaceOverride = keys({
  match: namePatterns
    .min(1, 'expected at least one namespace or pattern')
    .describe('Namespace names, where * is any run of characters.'),
  mode,
  rules,
  exempt: exempt.describe("Writers who are never denied in these namespaces, besides the top level's."),
  reasons: reasons.describe("What a stated reason must be in these namespaces. It replaces the top level's."),
  dialects: section(
    perGuardedDialect((dialect) => section(edgeKeys(dialect)).describe(describeDialect(dialect))),
  ).describe('Edges to open or close in these namespaces.'),
});

const toggle = z.boolean().optional();

export const policySchema = keys({
  apiVersion: z.literal(POLICY_API_VERSION).optional().describe('The version of this format.'),
  mode,
  schedulers: namePatterns
    .nullish()
    .describe(
      'The user names of the schedulers. One that only fits a pattern must also be able to write PodGroups in every namespace.',
    ),
  exempt: exempt.describe('Writers who are never denied. Their violations are still counted and logged.'),
  rules,
  reasons: reasons.describe('What the stated reason for a step back must be.'),
  dialects: section(
    perGuardedDialect((dialect) =>
      section({
        ...edgeKeys(dialect),
        extendedStatus: toggle.describe(
          'Whether crd-patch has added reason, message and conditions to the CRD.',
        ),
        healthConditions: toggle.describe(
          'Whether to write Ready, Reconciling and Stalled. Needs extendedStatus.',
        ),
      }).describe(describeDialect(dialect)),
    ),
  ).describe('Settings for each PodGroup API.'),
  mutations: section({
    zeroCounters: toggle.describe('Write 0 for a pod counter that the controller leaves out.'),
    regressedCondition: toggle.describe('Record each step back in the Regressed condition.'),
    restoreStatus: toggle.describe('Keep the stored status when an update leaves it out.'),
  }).describe('What the mutating webhook writes. Each is on by default.'),
  namespaces: z
    .array(namespaceOverride)
    .nullish()
    .describe('Settings for some namespaces, laid over the top level. The first entry that matches applies.'),
});

/** A policy as its file has it: `resolvePolicy` fills in the rest. */
export type PolicyDocument = z.infer<typeof policySchema>;

/** The keys that the top level and a namespace override share. */
export type NamespacePolicyDocument = Omit<z.infer<typeof namespaceOverride>, 'match'>;
