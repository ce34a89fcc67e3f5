import { MIB } from '../common/bytes.ts';
import { InputError } from '../common/errors.ts';
import { MARKDOWN_FENCE } from '../common/yaml.ts';
import { type Entry, EntryQueue } from './entries.ts';
import { JsonSplitter } from './json-splitter.ts';
import { type LinePart, readLineParts } from './lines.ts';
import { displayName } from './text.ts';
import { YamlSplitter } from './yaml-splitter.ts';

export const MAX_DOCUMENT_BYTES = 64 * MIB;

/** The heading or a row of a table, the start of `describe`, or `-o name`. */
const FOR_PEOPLE =
  /^([\w./-]+( [A-Z]+)? {3,}[^\s#]+ {2,}[^\s#]|NAME {3,}AGE|Name: {3,}\S|(pod|podgroup[\w.-]*)\/[\w.-]+$)/;
const YAML_MARKER = /^(---|\.\.\.)(\s|$)/;
const NO_CONTENT = /^\s*(#|\/\/|$)/;

/** Cuts a file at YAML's document markers and at Markdown fences, and reads each section as JSON or as YAML. */
class Sections {
  readonly #entries: EntryQueue;
  #splitter: JsonSplitter | YamlSplitter | undefined;
  /** After `---`, braces may be YAML's flow style, as in `kubectl get -o kyaml`. */
  #followsMarker = false;
  #isBlockYaml = false;

  constructor(entries: EntryQueue) {
    this.#entries = entries;
  }

  add(part: LinePart): void {
    if (!part.startsLine) return this.#addContent(part);
    if (MARKDOWN_FENCE.test(part.text)) return this.end();
    if (YAML_MARKER.test(part.text)) {
      this.end();
      this.#followsMarker = true;
      return this.#addContent({ ...part, text: part.text.slice(3) });
    }
    // This cannot continue block YAML. What came before was other text, such as a warning from kubectl.
    if (this.#isBlockYaml && /^\{\s*("|$)/.test(part.text)) this.end();
    this.#addContent(part.text.startsWith('%YAML ') ? { ...part, text: '' } : part);
  }

  end(): void {
    this.#splitter?.end();
    this.#splitter = undefined;
    this.#followsMarker = false;
    this.#isBlockYaml = false;
  }

  #addContent(part: LinePart): void {
    if (this.#splitter === undefined) {
      if (NO_CONTENT.test(part.text)) return;
      const isJson = !this.#followsMarker && /^\s*[[{]/.test(part.text);
      this.#splitter = isJson
        ? new JsonSplitter(this.#entries)
        : new YamlSplitter(this.#entries, part.number);
      this.#isBlockYaml = !/^\s*[[{!&]/.test(part.text);
    }
    this.#splitter.add(part);
  }
}

export interface ReadOptions {
  /** How much text one object may take. A List may be of any size. */
  readonly limit: number;
  /** When set, a file with no document is an error, which says that this was expected. */
  readonly expected?: string;
  /** The file's lines, from a caller that has begun to read it. Standard input cannot be read twice. */
  readonly lines?: AsyncIterable<LinePart[]>;
}

/**
 * The objects in a file of JSON, JSON Lines or YAML, one batch for each read. A List gives its items.
 * A broken object is an entry with an error. One that is past the limit ends the reading.
 */
export async function* readDocuments(
  file: string,
  { limit, expected, lines }: ReadOptions,
): AsyncGenerator<Entry[]> {
  const entries = new EntryQueue();
  const sections = new Sections(entries);
  let lengthSinceEntry = 0;
  for await (const parts of lines ?? readLineParts(file)) {
    for (const part of parts) {
      lengthSinceEntry += part.text.length + 1;
      if (lengthSinceEntry > limit) {
        throw new InputError(
          `${displayName(file)}:${part.number}: a document is larger than ${limit / MIB} MiB`,
        );
      }
      if (part.startsLine && FOR_PEOPLE.test(part.text)) {
        const hint = 'this is what kubectl prints for people. Save it with kubectl get -o json or -o yaml';
        throw new InputError(`${displayName(file)}:${part.number}: ${hint}`);
      }
      sections.add(part);
    }
    const batch = entries.drain();
    if (batch.length === 0) continue;
    lengthSinceEntry = 0;
    yield batch;
  }
  sections.end();
  if (entries.isBlank && expected)
    throw new InputError(`${displayName(file)} is empty: expected ${expected}`);
  yield entries.drain();
}
