import { inspect } from 'node:util';
import { Command, CommanderError } from 'commander';
import { InputError } from '../common/errors.ts';
import { printable } from '../common/printable.ts';
import { VERSION } from '../common/version.ts';
import { checkCommand } from './check/command.ts';
import { cleanupCommand } from './cleanup/command.ts';
import { completionCommand } from './completion/command.ts';
import { crdPatchCommand } from './crd-patch/command.ts';
import { doctorCommand } from './doctor/command.ts';
import { historyCommand } from './history/command.ts';
import { observeCommand } from './observe/command.ts';
import { EXIT, type ExitCode, warn } from './output.ts';
import { policyCommand } from './policy/command.ts';
import { serveCommand } from './serve/command.ts';
import { statusCommand } from './status/command.ts';
import { testCommand } from './test/command.ts';
import { waitCommand } from './wait/command.ts';

/** Commander's message quotes the arguments, which may hold control characters. */
function printUsageError(text: string): void {
  for (const line of text.trimEnd().split('\n')) warn(printable(line, 1024));
}

/** Each command.ts holds only flags and imports its run.ts on use, so that --help loads almost nothing. */
function createProgram(name: string): Command {
  const program = new Command(name)
    .description('Keeps PodGroup phases legal, and says why a gang waits or restarted.')
    .version(VERSION)
    .addHelpText('after', '\nExit codes: 0 fine, 1 the answer is no, 2 bad usage or input.')
    .configureOutput({ outputError: printUsageError })
    .exitOverride();

  const sections = {
    'Commands:': [statusCommand(), historyCommand(), waitCommand()],
    'Policy commands:': [checkCommand(), testCommand(), policyCommand()],
    'Setup commands:': [doctorCommand(), crdPatchCommand(), cleanupCommand(), completionCommand()],
    'Commands that the chart runs:': [serveCommand(), observeCommand()],
  };
  for (const [heading, commands] of Object.entries(sections)) {
    for (const command of commands)
      program.addCommand(command.copyInheritedSettings(program).helpGroup(heading));
  }
  return program;
}

function reportError(error: unknown): ExitCode {
  // Commander has printed its own message. It also throws after --help and --version.
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.badInput;
  warn(error instanceof InputError ? error.message.replace(/^/gm, 'error: ') : inspect(error));
  return EXIT.badInput;
}

/** Sets `process.exitCode`, and never throws. */
export async function runCommand(calledAs: string, args: readonly string[]): Promise<void> {
  const program = createProgram(calledAs === 'kubectl-podgroup' ? 'kubectl podgroup' : 'podgroup-guard');
  try {
    if (calledAs === 'kubectl_complete-podgroup' || args[0] === '__complete') {
      const { printCompletions } = await import('./completion/run.ts');
      await printCompletions(program, args[0] === '__complete' ? args.slice(1) : args);
    } else {
      // As in kubectl, this flag takes a value only after `=`, and never the word that follows it.
      const words = args.map((word) => word.replace(/^--insecure-skip-tls-verify$/, '$&=true'));
      await program.parseAsync(words, { from: 'user' });
    }
  } catch (error) {
    process.exitCode = reportError(error);
  }
}
