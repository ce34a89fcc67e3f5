export const EXIT = { ok: 0, no: 1, badInput: 2 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** Writes a result to standard output. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Writes anything that is not a result to standard error, so that a pipe never sees it. */
export function warn(text: string): void {
  process.stderr.write(`${text}\n`);
}

/** Resolves when all that was written so far has left the process. */
export function flushed(stream: NodeJS.WriteStream): Promise<void> {
  return new Promise((resolve) => stream.write('', () => resolve()));
}

const LINES_IN_A_WRITE = 500;

/** Prints a result of any length, and waits for a slow reader so that it does not pile up in memory. */
export async function printLines(lines: Iterable<string>): Promise<void> {
  const batch: string[] = [];
  for (const line of lines) {
    if (batch.push(line) < LINES_IN_A_WRITE) continue;
    print(batch.splice(0).join('\n'));
    await flushed(process.stdout);
  }
  if (batch.length > 0) print(batch.join('\n'));
}
