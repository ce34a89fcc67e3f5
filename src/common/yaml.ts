import {
  Composer,
  CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
} from 'yaml';
import { errorMessage } from './errors.ts';
import { printable, quoted } from './printable.ts';

/** The library recurses, and searches the whole document for each alias. */
const MAX_NESTING = 200;
const MAX_ALIASES = 1000;

/** The library's check for a repeated key compares every pair of keys, so `checkAliasesAndKeys` does it instead. */
const OPTIONS = { merge: true, stringKeys: true, uniqueKeys: false };

/** The line that opens or closes a code block, which comes along when text is copied from Markdown. */
export const MARKDOWN_FENCE = /^(?:`{3,}|~{3,})[ \t]*(?:\w+[ \t]*)?$/;

/** Text that is copied from a web page has these, and YAML takes them for letters. */
const NO_BREAK_SPACE = 'it has a no-break space (U+00A0): replace it with an ordinary space';
const GLUED = /^(-|[\w./-]+:)\u00A0/;

export interface YamlDocument {
  readonly value: unknown;
  /** The line of the key at `path`, or of its nearest parent when it is missing. */
  lineOf(path: readonly PropertyKey[]): number;
}

export type Yaml =
  | { readonly ok: true; readonly documents: readonly YamlDocument[]; readonly hasAnchors: boolean }
  | { readonly ok: false; readonly error: string; readonly line: number };

class ErrorAtOffset extends Error {
  readonly offset: number;

  constructor(offset: number, message: string) {
    super(message);
    this.offset = offset;
  }
}

/**
 * `parseAllDocuments` has no limit on nesting: it takes seconds and a gigabyte to refuse 1 MiB of `[`. So this feeds
 * the library's parser one token at a time. js-yaml has such a limit, but refuses policies that people write, such as
 * one with a list's closing `]` right under its key.
 */
function* tokensWithinLimits(text: string, lines: LineCounter): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  let aliases = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    // The stack also holds the document, and the scalar at hand.
    if (parser.stack.length > MAX_NESTING + 2) {
      throw new ErrorAtOffset(parser.offset, `it is nested deeper than ${MAX_NESTING} levels`);
    }
    if (CST.tokenType(lexeme) === 'alias' && ++aliases > MAX_ALIASES) {
      throw new ErrorAtOffset(parser.offset, `it has more than ${MAX_ALIASES} aliases`);
    }
  }
  yield* parser.end();
}

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

/** Refuses an alias with no anchor and a repeated key. Gives the names of the anchors. */
function checkAliasesAndKeys(document: Document): Set<string> {
  const anchors = new Set<string>();
  visit(document, {
    Node(place, node) {
      if (node.anchor !== undefined) anchors.add(node.anchor);
      // It is nearly always a pattern such as `*scheduler*`.
      if (isAlias(node) && !anchors.has(node.source)) {
        throw new ErrorAtOffset(
          startOf(node) ?? 0,
          'a value that starts with * is an alias: put it in quotes',
        );
      }
      if (
        isScalar(node) &&
        node.type === 'PLAIN' &&
        (place === 'key' ? /\u00A0/ : GLUED).test(String(node.value))
      )
        throw new ErrorAtOffset(startOf(node) ?? 0, NO_BREAK_SPACE);
      const seen = new Set<string>();
      for (const { key } of isMap(node) ? node.items : []) {
        const name = String(key);
        if (seen.has(name))
          throw new ErrorAtOffset(startOf(key) ?? 0, `the key ${quoted(name)} is there twice`);
        seen.add(name);
      }
    },
  });
  return anchors;
}

function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    const item = isSeq(node) && typeof step === 'number' ? node.items[step] : undefined;
    const start = startOf(pair?.key ?? item);
    if (start === undefined) break;
    offset = start;
    node = pair?.value ?? item;
  }
  return offset;
}

/** The documents of a YAML or JSON text that are not blank, or the first error in it. */
export function parseYaml(text: string): Yaml {
  const lines = new LineCounter();
  const documents: YamlDocument[] = [];
  const unfenced = text.replace(new RegExp(MARKDOWN_FENCE, 'gm'), '');
  let hasAnchors = false;
  try {
    for (const document of new Composer(OPTIONS).compose(tokensWithinLimits(unfenced, lines), true)) {
      const [error] = [...document.errors, ...document.warnings];
      const space = error ? unfenced.search(/(?<=^ *|[:,-] ?)\u00A0/m) : -1;
      if (space >= 0) throw new ErrorAtOffset(space, NO_BREAK_SPACE);
      if (error !== undefined) throw new ErrorAtOffset(error.pos[0], error.message);
      if (checkAliasesAndKeys(document).size > 0) hasAnchors = true;
      const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES + 1 });
      if (value !== null)
        documents.push({ value, lineOf: (path) => lines.linePos(offsetOf(document, path)).line });
    }
  } catch (error) {
    const { line } = lines.linePos(error instanceof ErrorAtOffset ? error.offset : 0);
    return { ok: false, error: `not valid YAML: ${printable(errorMessage(error))}`, line };
  }
  return { ok: true, documents, hasAnchors };
}
