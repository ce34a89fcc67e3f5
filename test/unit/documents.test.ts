import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MIB } from '../../src/common/bytes.ts';
import { readDocuments } from '../../src/files/documents.ts';
import { readLineParts } from '../../src/files/lines.ts';
import { saved } from '../support/paths.ts';

async function entriesOf(content, limit = MIB) {
  const entries = [];
  for await (const batch of readDocuments(saved(content), { limit })) entries.push(...batch);
  return entries;
}

const outline = async (content) =>
  (await entriesOf(content)).map((entry) => `${entry.line}: ${entry.ok ? entry.value.n : 'error'}`);

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const SAVED_AS = {
  clean: (text) => text,
  'with a byte-order mark': (text) => `\uFEFF${text}`,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  'with CR': (text) => text.replaceAll('\n', '\r'),
  'by PowerShell': (text) => utf16(text.replaceAll('\n', '\r\n')),
  'as big-endian UTF-16': (text) => utf16(text).swap16(),
  gzipped: (text) => gzipSync(text),
  'under a # comment': (text) => `# saved on Monday\n${text}`,
  'under a // comment': (text) => `// saved on Monday\n${text}`,
  'in a Markdown fence': (text) => `\`\`\`json\n${text}\n\`\`\`\n`,
  'with blank lines': (text) => `\n${text.replaceAll('\n', '\n  \n')}\n`,
};
const LAYOUTS = {
  'JSON Lines': '{"n":"é}"}\n{"n":"😀"}\n',
  'JSON with no line ends': '{"n":"é}"}{"n":"😀"}',
  'indented JSON': '{\n  "n": "é}"\n}\n{\n  "n": "😀"\n}\n',
  'a JSON array': '[\n{"n":"é}"},\n{"n":"😀"}\n]\n',
  'a List': '{"kind":"List","items":[\n{"n":"é}"},\n{"n":"😀"}]}',
  'YAML documents': '# saved\n---\nn: é}\n---\n---\nn: 😀\n...\n',
  'a YAML list': '- n: é}\n- n: 😀\n',
  KYAML: '---\n{\n  n: "é}",\n}\n---\n{\n  n: "😀",\n}\n',
  'JSON, then YAML': '{"n":"é}"}\n---\nn: 😀',
};

test.for(Object.keys(LAYOUTS))('%s reads the same however it was saved', async (layout) => {
  for (const [how, save] of Object.entries(SAVED_AS)) {
    const values = (await entriesOf(save(LAYOUTS[layout]))).map(({ value }) => value);
    expect(values, how).toEqual([{ n: 'é}' }, { n: '😀' }]);
  }
});

test.for([
  ['a line cut inside a string', '{"n":1}\n{"n":"x\n{"n":3}', ['1: 1', '2: error', '3: 3']],
  ['a line cut after a comma', '{"n":1,\n{"n":2}', ['1: error', '2: 2']],
  ['a line of text', '{"n":1}\nhello\n{"n":3}', ['1: 1', '2: error', '3: 3']],
  ['two lines of text', '{"n":1}\nhello\nthere\n{"n":4}', ['1: 1', '2: error', '3: error', '4: 4']],
  ['a title', 'Reviews of Monday\n{"n":2}\n{"n":3}', ['1: undefined', '2: 2', '3: 3']],
  ['a first line cut at its start', '1},"m":2}\n{"n":2}', ['1: undefined', '2: 2']],
  [
    'a broken item in JSON',
    '{"kind":"List","items":[\n{"n":2,},\n{"n":3}],"apiVersion":"v1"}',
    ['2: error', '3: 3'],
  ],
  ['a broken item in YAML', 'kind: List\nitems:\n- n: [\n- n: 4', ['3: error', '4: 4']],
  ['an item that is no object', '{"kind":"List","items":[7,{"n":1}]}', ['1: undefined', '1: 1']],
  ['a mistake after the items', '{"items":[\n\n],\n"kind" "List"}\n{"n":5}', ['4: error', '5: 5']],
  ['a mistake before the items', '{"a":1\n"items":[\n\n]}\n{"n":5}', ['2: error', '5: 5']],
  ['a List cut short', '{"items":[{}\n{"kind":"List","items":[{"n":2}]}', ['1: error', '2: 2']],
  ['a last line cut short', '{"n":1}\n{"n":', ['1: 1', '2: error']],
  ['a missing comma', '{\n"n":1\n\n"m":2\n}\n{"n":6}', ['4: error', '6: 6']],
  ['an array cut short', '[{"n":1},\n', ['1: 1', '1: error']],
  ['a broken YAML document', 'n: 1\n---\nn: 2\n m: [\n---\nn: 6', ['1: 1', '3: error', '6: 6']],
])('%s is named by its line, and costs only itself', async ([, text, expected]) => {
  expect(await outline(text)).toEqual(expected);
});

test.for([
  ['JSON', '{"kind":"List","items":[\n{"n":2,\n"a":{}},\n{"n":4}]}'],
  ['YAML', 'items:\n- n: 2\n  a: {}\n- n: 4\nkind: List'],
])('each item of a %s List has its own line', async ([, text]) => {
  expect(await outline(text)).toEqual(['2: 2', '4: 4']);
});

const PADDING = 'x'.repeat(5000);
const POD_LIST_ITEMS = {
  'YAML with items at the margin': (n) => `- n: ${n}\n  a: ${PADDING}\n`,
  'YAML with indented items': (n) => `  - n: ${n}\n    a: ${PADDING}\n`,
  JSON: (n) => `${n === 0 ? '' : ','}{"n":${n},\n"a":"${PADDING}"}\n`,
};

test.for(Object.keys(POD_LIST_ITEMS))(
  'a large PodList in %s gives Pods, wherever its kind stands',
  async (layout) => {
    const numbers = Array.from({ length: 300 }, (_, n) => n);
    const items = numbers.map(POD_LIST_ITEMS[layout]).join('');
    const [kindFirst, kindLast] =
      layout === 'JSON'
        ? [
            `{"apiVersion":"v1",\n"kind":"PodList",\n"items":[\n${items}]}`,
            `{\n"apiVersion":"v1",\n"items":[\n${items}],"kind":"PodList"}`,
          ]
        : [
            `apiVersion: v1\nkind: PodList\nitems:\n${items}`,
            `---\napiVersion: v1\nitems:\n${items}kind: PodList`,
          ];
    const expected = numbers.map((n) => ({
      ok: true,
      line: 4 + 2 * n,
      value: { apiVersion: 'v1', kind: 'Pod', n, a: PADDING },
    }));
    expect(await entriesOf(kindFirst, MIB)).toEqual(expected);
    expect(await entriesOf(kindLast, 4 * MIB)).toEqual(expected);
  },
);

test('a List on one line may be larger than the limit for one object', async () => {
  const items = Array.from({ length: 900 }, (_, n) => ({
    apiVersion: 'v1',
    kind: 'Pod',
    n,
    a: '\\"}'.repeat(1000),
  }));
  const entries = await entriesOf({ items, kind: 'List' }, 2 * MIB);
  expect(entries.map(({ value }) => value)).toEqual(items);
});

test('an item of a YAML List may refer to an anchor in an earlier one', async () => {
  expect(await outline('items:\n- n: 2\n- n: &a 3\n- n: *a\nkind: List')).toEqual(['2: 2', '3: 3', '4: 3']);
});

test('comments between records and several fenced blocks are passed over', async () => {
  const text = '```json\n{"n":2}\n// next\n# and\n{"n":5}\n```\n```yaml\nn: 8\n```\n~~~\n{"n":11}\n~~~';
  expect(await outline(text)).toEqual(['2: 2', '5: 5', '8: 8', '11: 11']);
});

test('a gzip file that is cut short is named as such', async () => {
  await expect(entriesOf(gzipSync('{"n":1}').subarray(0, 15))).rejects.toThrow(
    'not valid gzip: unexpected end of file',
  );
});

test('lines are numbered, and a long one comes in parts', async () => {
  const long = 'x'.repeat(2 * MIB);
  const lines = [];
  for await (const parts of readLineParts(saved(`a\u2028b\u2029𐀀\r\n\n${long}\rlast`)))
    for (const { text, number } of parts) lines[number - 1] = (lines[number - 1] ?? '') + text;
  expect(lines).toEqual(['a\u2028b\u2029𐀀', '', long, 'last']);
});

test('a character or a CRLF that straddles two reads stays whole', async () => {
  for (let padding = 65_520; padding < 65_532; padding++) {
    const n = `${'x'.repeat(padding)}😀`;
    expect(await outline(`{"n":"${n}"}\r\n{"n":2}\r\n`)).toEqual([`1: ${n}`, '2: 2']);
  }
});

test('any objects come back as they were written, in any indentation', async () => {
  const objects = fc.array(fc.record({ n: fc.jsonValue({ stringUnit: 'grapheme' }) }), { maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(objects, fc.nat(2), async (values, indent) => {
      const texts = values.map((value) => JSON.stringify(value, null, indent));
      const read = await entriesOf(texts.join('\n'));
      expect(read.map(({ value }) => value)).toEqual(texts.map((text) => JSON.parse(text)));
    }),
    { numRuns: 150 },
  );
});

test.for([
  ['one line', `{"n":"${'x'.repeat(2 * MIB)}"}`, ':1: a document is larger than 1 MiB'],
  ['many lines', `n:\n${'- x\n'.repeat(MIB)}`, 'a document is larger than 1 MiB'],
])('a document of %s past the limit is refused', async ([, text, message]) => {
  await expect(entriesOf(text)).rejects.toThrow(message);
});
