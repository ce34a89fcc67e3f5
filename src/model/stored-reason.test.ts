import { expect, test } from 'vitest';
import { GUARDED_DIALECTS } from './dialects/index.ts';
import { NO_POD_GROUP } from './state.ts';
import { decodeReason, encodeCondition, encodeReason, isReservedWord } from './stored-reason.ts';

const state = { ...NO_POD_GROUP, minMember: 4, running: 2 };

// These strings are in users' clusters. A change here is a change of a stored format.
test.for([
  [{ word: 'QuorumMet', isStated: false }, '2 of 4 members running'],
  [{ word: 'Unexplained', isStated: false }, '2 of 4 members running'],
  [{ word: 'Rescheduling', text: 'placed again', isStated: false }, 'placed again (2 of 4 members running)'],
  [{ word: 'Drain', isStated: true }, '2 of 4 members running'],
  [{ word: 'Drain', text: 'rack 12 (east)', isStated: true }, 'rack 12 (east) (2 of 4 members running)'],
  [{ word: 'QuorumMet', isStated: true }, 'stated by the writer (2 of 4 members running)'],
  [
    { word: 'Reopened', text: 'by hand', isStated: true },
    'stated by the writer: by hand (2 of 4 members running)',
  ],
])('%j is stored as "%s", and read back', ([stored, message]) => {
  expect(encodeReason(stored, state)).toEqual({ reason: stored.word, message });
  expect(decodeReason(stored.word, message)).toEqual(stored);
});

test('members that have ended are counted too', () => {
  const stored = { word: 'Drain', text: 'x', isStated: true };
  const { message } = encodeReason(stored, { ...state, succeeded: 1, failed: 3 });
  expect(message).toBe('x (2 of 4 members running, 1 succeeded, 3 failed)');
  expect(decodeReason('Drain', message)).toEqual(stored);
});

test('a message that is encoded again stays the same', () => {
  const { message } = encodeReason({ word: 'Drain', text: 'x', isStated: true }, state);
  expect(encodeReason({ word: 'Drain', text: message, isStated: true }, state).message).toBe(message);
});

test.for([
  ['Drain', 'Drain', 'text'],
  ['node-drain', 'node_drain', 'node-drain: text'],
  ['12', 'Stated_12', '12: text'],
])('in a condition the word %s is %s', ([word, reason, message]) => {
  expect(encodeCondition({ reason: word, message: 'text' })).toEqual({ reason, message });
});

test.for(GUARDED_DIALECTS)('each phase of $name has a word of its own', ({ phases, canExtendStatus }) => {
  const words = phases.map(({ reason }) => reason);
  expect(new Set(words).size).toBe(phases.length);
  const wordsInStatus = canExtendStatus ? words : [];
  expect(wordsInStatus.filter((word) => !isReservedWord(word))).toEqual([]);
});
