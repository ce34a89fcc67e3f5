import fc from 'fast-check';
import { dialectNamed } from '../../src/model/dialects/index.ts';
import { phaseNames } from '../../src/model/phase.ts';
import { GUARDED_NAMES, WRITER_KINDS } from '../../src/model/vocabulary.ts';

/** Text that does harm wherever it is taken for more than text. */
export const HOSTILE = [
  '__proto__',
  'constructor',
  'a\nb',
  'a"b\\',
  '\u001b[2J',
  '\u009b31m',
  '\u202eevil',
  '%s %o',
  '{{ x }}',
  '\ud800',
];

/** Anything that acts on a terminal, a line feed aside. */
export const ACTIVE_CHARACTER = /(?!\n)[\p{Cc}\p{Cf}]/u;

const count = fc.nat(3);
const word = fc.constantFrom(
  'Preempted',
  'Drain',
  'BelowQuorum',
  'QuorumMet',
  'Unexplained',
  'two words',
  ' ',
  ...HOSTILE,
);

const condition = fc.record(
  {
    type: fc.constantFrom(
      'Unschedulable',
      'Scheduled',
      'Regressed',
      'Ready',
      'Stalled',
      'Reconciling',
      'Theirs',
    ),
    status: fc.constantFrom('True', 'False'),
    reason: word,
    message: word,
    transitionID: fc.constantFrom('a', 'b'),
    lastTransitionTime: fc.constant('2020-01-01T00:00:00Z'),
  },
  { requiredKeys: ['type', 'status'] },
);

function anyStatus(dialect) {
  const phase = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...phaseNames(dialectNamed(dialect))) },
    { weight: 1, arbitrary: fc.constantFrom('', null, undefined, 'running', ...HOSTILE) },
  );
  const conditions = fc.uniqueArray(condition, { selector: ({ type }) => type, maxLength: 3 });
  const fields = {
    phase,
    running: count,
    succeeded: count,
    failed: count,
    reason: word,
    message: word,
    conditions,
    occupiedBy: word,
  };
  return fc.option(fc.record(fields, { requiredKeys: ['phase'] }), { nil: undefined, freq: 12 });
}

/** Any arguments of `review`. */
export const anyMove = fc.constantFrom(...GUARDED_NAMES).chain((dialect) =>
  fc.record({
    dialect: fc.constant(dialect),
    by: fc.constantFrom(...WRITER_KINDS),
    minMember: count,
    from: anyStatus(dialect),
    to: anyStatus(dialect),
    fieldManager: fc.constantFrom(
      undefined,
      'kubectl-patch',
      'reason=Drain',
      'reason=node-drain: rack 12',
      'reason=Reopened',
      'reason=?',
    ),
  }),
);
