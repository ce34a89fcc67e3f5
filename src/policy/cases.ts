// The file that `test` reads: a table of writes, each with the verdict that the policy should give.

import { z } from 'zod';
import { quoted } from '../common/printable.ts';
import { plainWords, suggestion } from '../common/shape.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import { dialectNamed, GUARDED_DIALECTS } from '../model/dialects/index.ts';
import { isPhaseOf, phaseNames } from '../model/phase.ts';
import type { Counter } from '../model/phase-machine.ts';
import { NO_POD_GROUP, type PodGroupState } from '../model/state.ts';
import { fieldManagerFor } from '../model/stated-reason.ts';
import { ACTIONS, GUARDED_NAMES, RULE_IDS, whyNotGuarded } from '../model/vocabulary.ts';
import type { PodGroupWrite } from '../model/write.ts';
import { instant, keys } from './fields.ts';
import { documentsOf, errorAt, errorOf, mistakesOf, type Place } from './mistakes.ts';
import type { Policy } from './policy.ts';
import type { Prediction } from './prediction.ts';
import type { Verdict } from './verdict.ts';
import { impersonate, withoutClusterRights } from './writers.ts';

const OUTCOMES = ['allowed', ...ACTIONS] as const;
export type Outcome = (typeof OUTCOMES)[number];

const DEFAULT_MIN_MEMBER = 2;

const text = z.string().min(1, 'expected some text, got an empty string');
const count = z.int().min(0, 'expected 0 or more').optional();
const phase = z
  .string()
  .nullable()
  .meta({ examples: [...new Set(GUARDED_DIALECTS.flatMap(phaseNames))] });

const caseSchema = keys({
  name: text.optional().describe('What the case shows. It is printed when the case fails.'),
  dialect: z
    .enum(GUARDED_NAMES, { error: ({ input }) => whyNotGuarded(input) })
    .optional()
    .describe('By default coscheduling, or volcano for a phase that only it has.'),
  namespace: text.optional().describe("The PodGroup's namespace. By default, default."),
  enforceLabel: z
    .boolean()
    .optional()
    .describe('Whether that namespace has the label podgroup-guard.dev/mode=enforce.'),
  as: text.optional().describe('The user name of the writer. By default an ordinary user.'),
  groups: z.array(text).optional().describe("The writer's user groups, besides those that Kubernetes adds."),
  clusterRights: z
    .boolean()
    .optional()
    .describe(
      'Whether the writer may write PodGroups in every namespace, as a pattern in schedulers asks. By default true.',
    ),
  from: phase.describe('The phase before the write, or null for none.'),
  to: phase.describe('The phase after the write, or null for none.'),
  reason: text.optional().describe('The reason that the writer states: "Word" or "Word: free text".'),
  minMember: count.describe(`The PodGroup's spec.minMember. By default ${DEFAULT_MIN_MEMBER}.`),
  running: count.describe(
    'status.running in the write. By default minMember, or 0 where the new phase ends the work.',
  ),
  succeeded: count.describe('status.succeeded in the write. By default what the new phase needs.'),
  failed: count.describe('status.failed in the write. By default what the new phase needs.'),
  at: instant.optional().describe('When the write is made, such as 2027-01-05T00:00:00Z. By default now.'),
  expect: z.enum(OUTCOMES).describe('What should happen. allowed means that no rule fails.'),
  rule: z.enum(RULE_IDS).optional().describe('The rule that should fail. By default any.'),
}).refine(({ expect, rule }) => expect !== 'allowed' || rule === undefined, {
  path: ['rule'],
  error:
    'an allowed write fails no rule; expect warned, audited or exempted for one that passes in spite of it',
});

export const casesSchema = keys({
  cases: z
    .array(caseSchema)
    .min(1, 'expected at least one case: an empty table proves nothing')
    .describe('Writes to a PodGroup, each with the verdict that the policy should give.'),
});

/** A case as its file has it, and where it starts. */
export type TestCase = z.infer<typeof caseSchema> & { readonly place: Place };

/** Reads every document of a file. Each mistake is a line of the error: `file:line: key: what was expected`. */
export function parseCases(source: string, file: string): TestCase[] {
  const documents = documentsOf(source, file);
  if (documents.length === 0)
    throw errorAt({ file, line: 1 }, 'the file is empty; expected a list under "cases:"');
  return documents.flatMap((document) => {
    const placeOf = (path: readonly PropertyKey[]) => ({ file, line: document.lineOf(path) });
    const parsed = casesSchema.safeParse(document.value, { error: plainWords });
    if (!parsed.success) throw errorOf(mistakesOf(parsed.error.issues), placeOf, 'the table');
    return parsed.data.cases.map((testCase, index) => ({ ...testCase, place: placeOf(['cases', index]) }));
  });
}

function dialectOfCase({ dialect, from, to }: TestCase): GuardedDialect {
  if (dialect !== undefined) return dialectNamed(dialect);
  const hasBoth = (candidate: GuardedDialect) =>
    [from, to].every((name) => !name || isPhaseOf(candidate, name));
  return GUARDED_DIALECTS.find(hasBoth) ?? dialectNamed('coscheduling');
}

/** The counters that the new phase needs. Where it needs none, the PodGroup has its quorum running. */
function defaultCounters(
  dialect: GuardedDialect,
  to: string | null,
  minMember: number,
): Record<Counter, number> {
  const need = dialect.counterNeeds.find((candidate) => candidate.phase === to);
  const counter = need?.sumOf[0] ?? 'running';
  return { running: 0, succeeded: 0, failed: 0, [counter]: need?.atLeast === 1 ? 1 : minMember };
}

/** The write that a case describes, sent as `kubectl patch` would send it. */
export function writeOfCase(testCase: TestCase, policy: Policy): PodGroupWrite {
  const { from, to, reason, minMember = DEFAULT_MIN_MEMBER } = testCase;
  const dialect = dialectOfCase(testCase);
  const stateIn = (name: string | null): PodGroupState => ({
    ...NO_POD_GROUP,
    phase: name || undefined,
    isPhaseOmitted: name === null,
    minMember,
  });
  const defaults = defaultCounters(dialect, to, minMember);
  const { running = defaults.running, succeeded = defaults.succeeded, failed = defaults.failed } = testCase;
  const write: PodGroupWrite = {
    dialect,
    namespace: testCase.namespace ?? 'default',
    name: 'example',
    ...impersonate(testCase.as, testCase.groups ?? []),
    fieldManager: fieldManagerFor(reason),
    ...(!dialect.statusOnMainResource && { subresource: 'status' }),
    before: stateIn(from),
    after: { ...stateIn(to), running, succeeded, failed },
  };
  return testCase.clusterRights === false ? withoutClusterRights(write, policy) : write;
}

export function outcomeOf({ violation }: Verdict): Outcome {
  return violation?.action ?? 'allowed';
}

export function holds({ expect, rule }: TestCase, verdict: Prediction): boolean {
  // Its client is warned, and what is stored breaks no rule.
  if (verdict.isMended && expect === 'allowed') return true;
  return outcomeOf(verdict) === expect && (rule === undefined || rule === verdict.violation?.rule);
}

/** A misspelt phase is denied, and any move from one is allowed, so such a case can hold for the wrong reason. */
export function phaseWarnings(testCase: TestCase): string[] {
  const dialect = dialectOfCase(testCase);
  const names = testCase.rule === 'unknown-phase' ? [testCase.from] : [testCase.from, testCase.to];
  return names
    .filter((name) => name !== null)
    .filter((name) => name !== '' && !isPhaseOf(dialect, name))
    .map((name) => `${quoted(name)} is not a ${dialect.name} phase${suggestion(name, phaseNames(dialect))}`);
}
