import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { MIB } from '../common/bytes.ts';
import { streamText } from './text.ts';

export interface Line {
  readonly text: string;
  /** Counted from 1. */
  readonly number: number;
}

/** A whole line, or about a MiB of a longer one. */
export interface LinePart extends Line {
  readonly startsLine: boolean;
  readonly endsLine: boolean;
}

// On Node 24, readline also ends a line at U+2028 and U+2029, which a JSON string may hold. They pass through it
// as lone surrogates, which decoded text never contains.
const hideSeparators = (text: string) => text.replaceAll('\u2028', '\uD800').replaceAll('\u2029', '\uD801');
const restoreSeparators = (text: string) => text.replace(/\uD800/gu, '\u2028').replace(/\uD801/gu, '\u2029');

/**
 * The lines of a file, one batch for each read. Line ends may be LF, CRLF or CR.
 * A long line comes in parts, because the API server writes a list of any size on one line.
 */
export async function* readLineParts(file: string): AsyncGenerator<LinePart[]> {
  const reader = createInterface({ input: new PassThrough(), crlfDelay: Infinity });
  let number = 0;
  let startsLine = true;
  let bufferedLength = 0;

  function write(chunk: string, endsLine: boolean): LinePart[] {
    const parts: LinePart[] = [];
    reader.on('line', (text) => {
      if (startsLine) number++;
      // `cat` of several saved files leaves a byte-order mark at the start of each.
      const hasMark = startsLine && text.startsWith('\uFEFF');
      parts.push({ text: restoreSeparators(hasMark ? text.slice(1) : text), number, startsLine, endsLine });
      startsLine = endsLine;
    });
    reader.write(hideSeparators(chunk));
    reader.removeAllListeners('line');
    bufferedLength = parts.length === 0 ? bufferedLength + chunk.length : 0;
    return parts;
  }

  for await (const chunk of streamText(file)) {
    yield write(chunk, true);
    if (bufferedLength > MIB) yield write('\n', false);
  }
  // The last line may have no line end.
  yield write('\n', true).filter((part) => part.text !== '' || !part.startsLine);
}
