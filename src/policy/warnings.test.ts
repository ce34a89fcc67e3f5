import { expect, test } from 'vitest';
import { policyOf } from '../../test/support/writes.ts';
import { GUARDED_DIALECTS } from '../model/dialects/index.ts';
import { hasEdge, isFinalPhase } from '../model/phase.ts';
import { policyWarnings } from './warnings.ts';

const BACK = { from: 'Running', to: 'Pending' };
const volcano = (lists) => ({ dialects: { volcano: lists } });
const matching = (...patterns) => ({ namespaces: patterns.map((pattern) => ({ match: [pattern] })) });

test.for([
  [
    volcano({ forbid: [BACK] }),
    'dialects.volcano.forbid: the stock volcano scheduler takes Running -> Pending',
  ],
  [{ ...volcano({ forbid: [BACK] }), ...matching('a', 'b') }, 'retries for ever'],
  [
    { namespaces: [{ match: ['a'], ...volcano({ forbid: [BACK] }) }] },
    'namespaces[0].dialects.volcano.forbid:',
  ],
  [volcano({ forbid: [BACK], allow: [{ ...BACK, users: ['bob'] }] }), 'retries for ever'],
  [volcano({ allow: [{ ...BACK, users: ['bob'] }] }), 'is open to anyone already'],
  [matching('Prod-*'), 'namespaces[0].match: no namespace can fit "Prod-*"'],
  [matching('prod-.*'), 'the only wildcard is *'],
  [matching('team_a'), 'only a-z, 0-9 and -'],
  [matching('prod-'), 'neither starts nor ends with -'],
  [matching(`${'a'.repeat(62)}-*`), 'at most 63 characters'],
  [matching('prod-*', 'prod-eu-*'), 'namespaces[1].match: "prod-eu-*" never applies: namespaces[0]'],
])('%j gets one warning', ([document, expected]) => {
  expect(policyWarnings(policyOf(document))).toEqual([expect.stringContaining(expected)]);
});

test.for([
  {},
  volcano({ forbid: [{ from: 'Inqueue', to: 'Pending' }] }),
  volcano({ forbid: [BACK], allow: [{ ...BACK, users: ['system:serviceaccount:*:volcano-scheduler'] }] }),
  ...[{ users: ['system:serviceaccount:batch:*'] }, { groups: ['system:serviceaccounts:batch'] }].map(
    (named) => ({
      schedulers: ['system:serviceaccount:batch:volcano'],
      ...volcano({ forbid: [BACK], allow: [{ ...BACK, ...named }] }),
    }),
  ),
  { ...volcano({ forbid: [BACK] }), rules: { 'illegal-transition': 'disabled' } },
  volcano({ allow: [{ from: 'Running', to: 'Inqueue', users: ['bob'] }] }),
  matching('prod-eu-*', 'prod-*', '*-a-*', `${'a'.repeat(63)}*`, '*'),
])('%j gets none', (document) => {
  expect(policyWarnings(policyOf(document))).toEqual([]);
});

test.for(GUARDED_DIALECTS)('$name closes no edge that its stock scheduler takes', (dialect) => {
  const stock = dialect.stockEdges;
  expect(stock).toContainEqual(BACK);
  const isClosed = ({ from, to }) => isFinalPhase(dialect, from) || hasEdge(dialect.closedEdges, from, to);
  expect(stock.filter(isClosed)).toEqual([]);
});
