import { expect, test } from 'vitest';
import { surplus } from './retention.ts';

const namespace = (name, times) => times.map((at) => ({ namespace: name, name: `${name}-${at}`, at }));
const STORE = [namespace('quiet', [1, 50]), namespace('looping', [94, 91, 92, 93, 95])];

test.for([
  ['nothing, while there is room', 1, { historyRetention: 100, historyLimit: 8 }, []],
  ['what is too old', 0, { historyRetention: 60, historyLimit: 8 }, ['quiet-1']],
  [
    'the oldest of the fullest namespace',
    2,
    { historyRetention: 100, historyLimit: 7 },
    ['looping-91', 'looping-92'],
  ],
])('it drops %s', ([, adding, retention, expected]) => {
  expect(surplus(STORE, adding, 100, retention).map(({ name }) => name)).toEqual(expected);
});
