import { InputError } from '../../common/errors.ts';
import { STDIN } from '../../files/text.ts';
import { EXIT, type ExitCode, flushed, print, warn } from '../output.ts';
import { Checker } from './checker.ts';
import type { CheckFlags } from './flags.ts';
import { type Input, inputsIn, withFileErrors } from './inputs.ts';
import { changesBetween } from './manifests.ts';
import { merged } from './merge.ts';
import * as notes from './notes.ts';
import { loadPredictor } from './predictor.ts';
import { asJson, asText } from './report.ts';

function sourcesFor(files: readonly string[], flags: CheckFlags): AsyncIterable<Input[]>[] {
  if (flags.old !== undefined && flags.new !== undefined && files.length === 0) {
    return [changesBetween(flags.old, flags.new, flags)];
  }
  if (flags.old !== undefined || flags.new !== undefined) {
    throw new InputError('give both --old and --new, and no other file');
  }
  if (flags.as !== undefined || flags.reason !== undefined || flags.asGroup.length > 0) {
    throw new InputError(
      '--as, --as-group and --reason go with --old and --new: a review names its own writer',
    );
  }
  if (files.length === 0 && process.stdin.isTTY) {
    throw new InputError("give AdmissionReviews, an audit log or serve's log, or --old and --new");
  }
  // Two readers of standard input would each get a part of it.
  const names = files.filter((file, index) => file !== STDIN || index === files.indexOf(STDIN));
  return (names.length === 0 ? [STDIN] : names).map(inputsIn);
}

/** What makes a log as a whole unfit to answer the question. */
function logErrors({ seen, summary }: Checker): string[] {
  const errors = [];
  const lacksBodies =
    summary.unjudged.has('no-bodies') || (seen.has('converted-audit-event') && summary.judged === 0);
  if (lacksBodies && !seen.has('audit-with-bodies')) errors.push(notes.NO_BODIES);
  if (seen.has('other-audit-event') && !seen.has('audit') && summary.judged + summary.unreadable === 0) {
    errors.push(notes.NO_POD_GROUP_WRITES);
  }
  if (summary.unjudged.has('late')) errors.push(notes.TOO_LATE);
  // As a rule the step before has failed, or this is the wrong log. It must not read as "all allowed".
  if (errors.length + summary.judged + summary.unreadable === 0) errors.push(notes.NOTHING_TO_JUDGE);
  return errors;
}

function logNotes({ seen, summary }: Checker, flags: CheckFlags): string[] {
  const found = [];
  if (summary.unjudged.has('no-bodies') && seen.has('audit-with-bodies')) found.push(notes.NO_BODIES);
  if (seen.has('logged') || seen.has('other-log-line')) found.push(notes.SERVE_LOG_LEAVES_OUT);
  if (flags.at !== undefined && (seen.has('audit') || seen.has('logged'))) found.push(notes.AT_IS_NOT_USED);
  return found;
}

export async function check(files: readonly string[], flags: CheckFlags): Promise<ExitCode> {
  const sources = sourcesFor(files, flags);
  const format = flags.output === 'json' ? asJson : asText;
  const checker = new Checker(await loadPredictor(flags), {
    onJudged(judged) {
      const line = format(judged);
      if (line !== undefined) print(line);
    },
    onError: (error) => warn(`error: ${error}`),
  });
  for await (const inputs of merged(sources.map(withFileErrors))) {
    for (const input of inputs) checker.add(input);
    await flushed(process.stdout);
  }
  checker.end();

  const { seen, summary } = checker;
  const printSummary = flags.output === 'json' ? warn : print;
  if (summary.judged > 0 || seen.has('audit') || seen.has('logged') || seen.has('other-log-line')) {
    printSummary(`\n${summary.asText()}`);
  }
  for (const note of logNotes(checker, flags)) warn(`note: ${note}`);
  const errors = logErrors(checker);
  for (const error of errors) warn(`error: ${error}`);
  if (summary.unreadable > 0 || errors.length > 0) return EXIT.badInput;
  return summary.denied > 0 ? EXIT.no : EXIT.ok;
}
