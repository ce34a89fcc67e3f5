import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fixture } from '../../test/support/paths.ts';
import { decodeObject, encodeObject } from './object.ts';

// As 0.3.0 stores one. Do not edit it: users have such objects.
const STORED = JSON.parse(readFileSync(fixture('gangdisruption.v1.json'), 'utf8'));

test('a stored object opens whole, and is written again as it was, under the same name', () => {
  const { value } = decodeObject(STORED);
  expect(value).toMatchObject({
    namespace: 'ml',
    name: 'train',
    cause: 'NodeLost',
    downSeconds: 840,
    atLeast: true,
  });
  expect(JSON.parse(JSON.stringify(encodeObject(value)))).toEqual(STORED);
});

test('a field that a later release adds is passed over', () => {
  expect(decodeObject({ ...STORED, status: { ...STORED.status, more: 1 } })).toEqual(decodeObject(STORED));
});

test.for(['Train_1', '...', 'a'.repeat(300)])('the gang %s gets a valid name', (name) => {
  expect(encodeObject({ ...decodeObject(STORED).value, name }).metadata.name).toMatch(
    /^[a-z0-9][a-z0-9-]{11,62}$/,
  );
});
