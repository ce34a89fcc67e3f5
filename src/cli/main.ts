#!/usr/bin/env node
import { basename } from 'node:path';
import { exitOnSignalsAsPidOne } from './pid-one.ts';

exitOnSignalsAsPidOne();

// A reader such as `head` may close the pipe early. The command runs on, so its exit code covers the whole input.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});
// There is nowhere left to report this one.
process.stderr.on('error', () => {});

// package.json links three names to this file. kubectl looks for the other two on the PATH.
const [, script = '', ...args] = process.argv;
// Loaded only now, so that a signal during the loading is not lost.
const { runCommand } = await import('./program.ts');
await runCommand(basename(script), args);
