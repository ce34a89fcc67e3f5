import { expect, test } from 'vitest';
import { parseSelector, selects } from './label-selector.ts';

const LABELS = { team: 'vision', 'app.kubernetes.io/name': 'train', size: '8', empty: '' };

test.for([
  ['', true],
  ['team', true],
  ['constructor', false],
  ['!team', false],
  ['! other', true],
  ['team=vision', true],
  ['team == vision', true],
  ['team=Vision', false],
  ['team!=vision', false],
  ['other!=vision', true],
  ['empty=', true],
  ['other=', false],
  ['app.kubernetes.io/name=train', true],
  ['team in (speech, vision)', true],
  ['team in(speech)', false],
  ['empty in ()', true],
  ['team notin (speech,vision)', false],
  ['other notin (a)', true],
  ['size>7', true],
  ['size>8', false],
  ['size < 10', true],
  ['team>1', false],
  ['team in (a,vision), size notin (1,2),!other', true],
  ['team in (a,vision),size=9', false],
])('%j gives %s', ([text, matches]) => {
  expect(selects(parseSelector(text), LABELS)).toBe(matches);
});

test.for([
  '=a',
  'a,',
  'a=b=c',
  'a=b c',
  '!a=b',
  'a in b',
  'a in (b',
  'a in (b c)',
  'a>b',
  'a b',
  '-a',
  'a=*',
])('%j is refused', (text) => {
  expect(() => parseSelector(text)).toThrow('in the selector');
});
