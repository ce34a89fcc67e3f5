import { InputError } from '../../common/errors.ts';
import { printable } from '../../common/printable.ts';
import { counted } from '../../common/words.ts';
import { displayName, readText } from '../../files/text.ts';
import { describeEdge } from '../../model/phase.ts';
import { describeMembers } from '../../model/state.ts';
import type { RuleId } from '../../model/vocabulary.ts';
import type { PodGroupWrite } from '../../model/write.ts';
import {
  holds,
  type Outcome,
  outcomeOf,
  parseCases,
  phaseWarnings,
  type TestCase,
  writeOfCase,
} from '../../policy/cases.ts';
import { policyOverTime } from '../../policy/in-force.ts';
import { describePlace } from '../../policy/mistakes.ts';
import { type Prediction, predict } from '../../policy/prediction.ts';
import { policyWarnings } from '../../policy/warnings.ts';
import type { PolicySourceFlags } from '../flags.ts';
import { EXIT, type ExitCode, print, warn } from '../output.ts';
import { LABEL_IS_OFF, loadSettings } from '../policy-file.ts';

/** Reads all the files before any case runs, so that one run shows the mistakes of them all. */
async function readCases(files: readonly string[]): Promise<TestCase[]> {
  const tables: TestCase[][] = [];
  const errors: string[] = [];
  for (const file of files) {
    try {
      tables.push(parseCases(await readText(file), displayName(file)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      errors.push(error.message);
    }
  }
  if (errors.length > 0) throw new InputError(errors.join('\n'));
  return tables.flat();
}

function describeOutcome(outcome: Outcome, rule: RuleId | undefined): string {
  return rule === undefined ? outcome : `${outcome} [${rule}]`;
}

function describeFailure(testCase: TestCase, write: PodGroupWrite, verdict: Prediction): string {
  const { reason, violation, skippedBy } = verdict;
  const edge = describeEdge(write.before.phase, write.after.phase);
  const writer = `${printable(write.username)} (${verdict.writer})`;
  const why =
    reason && `its ${reason.source === 'shown' ? 'shown' : 'stated'} reason is ${printable(reason.word)}`;
  return [
    `FAIL ${describePlace(testCase.place)}: ${printable(testCase.name ?? edge)}`,
    `  write:    ${write.dialect.name} ${edge} in ${printable(write.namespace)} by ${writer}, ${describeMembers(write.after)}`,
    `  expected: ${describeOutcome(testCase.expect, testCase.rule)}`,
    `  got:      ${describeOutcome(outcomeOf(verdict), violation?.rule)}`,
    `            ${violation?.message ?? why ?? (skippedBy ? `${skippedBy} is false` : 'no rule fails')}`,
  ].join('\n');
}

export async function runCases(files: readonly string[], flags: PolicySourceFlags): Promise<ExitCode> {
  const { policy, admission } = await loadSettings(flags);
  const cases = await readCases(files);
  for (const warning of policyWarnings(policy)) warn(`warning: ${warning}`);

  const now = Date.now();
  const policyAt = policyOverTime(policy);
  let failed = 0;
  for (const testCase of cases) {
    const warnings = [
      ...phaseWarnings(testCase),
      ...(testCase.enforceLabel && !admission.namespaceLabel ? [`enforceLabel ${LABEL_IS_OFF}`] : []),
    ];
    for (const warning of warnings) warn(`warning: ${describePlace(testCase.place)}: ${warning}`);

    const write = writeOfCase(testCase, policy);
    const inForce = policyAt(testCase.at ?? now, testCase.enforceLabel && admission.namespaceLabel);
    const verdict = predict(write, inForce, admission);
    if (holds(testCase, verdict)) continue;
    failed++;
    print(`${describeFailure(testCase, write, verdict)}\n`);
  }
  print(`${counted(cases.length, 'case')}: ${cases.length - failed} passed, ${failed} failed`);
  return failed === 0 ? EXIT.ok : EXIT.no;
}
