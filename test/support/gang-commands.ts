import { vi } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { InputError } from '../../src/common/errors.ts';

/** As `cli`, without starting a process. It takes over the standard streams, so two may not run at once. */
export async function cliInProcess(args) {
  const result = { code: 0, stdout: '', stderr: '' };
  const spies = ['stdout', 'stderr'].map((name) =>
    vi.spyOn(process[name], 'write').mockImplementation((text, done) => {
      result[name] += text;
      done?.();
      return true;
    }),
  );
  try {
    await createProgram('podgroup-guard').parseAsync(args, { from: 'user' });
    result.code = process.exitCode ?? 0;
  } catch (error) {
    // Commander has printed its own message.
    if (error instanceof InputError) result.stderr += `error: ${error.message}\n`;
    else if (!error.code?.startsWith('commander.')) throw error;
    result.code = 2;
  } finally {
    process.exitCode = undefined;
    for (const spy of spies) spy.mockRestore();
  }
  return result;
}
