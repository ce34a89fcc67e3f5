// The building blocks that the schemas of the policy file and of the test cases share.

import { z } from 'zod';
import { quoted } from '../common/printable.ts';
import { suggestion } from '../common/shape.ts';
import { oneOf } from '../common/words.ts';
import { whyNotGuarded } from '../model/vocabulary.ts';

/** An object in which a misspelt key is a mistake. */
export function keys<Shape extends z.ZodRawShape>(shape: Shape) {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? (whyNotGuarded(issue.keys[0]) ??
          `unknown key; expected ${oneOf(known)}${suggestion(issue.keys[0], known)}`)
        : undefined,
  });
}

/** A date, then perhaps a time with its zone. YAML also allows a space before the time and before the zone. */
const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[Tt ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?([Zz]|[+-]\d\d:?\d\d))?$/;

/** Milliseconds since 1970. A date alone is its start in UTC. A time with no zone could be anyone's, and is refused. */
export function parseInstant(text: string): number | undefined {
  const [, date, time = '00:00', zone = 'Z'] = INSTANT.exec(text) ?? [];
  // Date.parse would take February 30 for a day in March.
  if (!z.iso.date().safeParse(date).success) return undefined;
  // `date +%z` writes an offset with no colon.
  const offset = zone.toUpperCase().replace(/(\d\d)(\d\d)/, '$1:$2');
  const milliseconds = Date.parse(`${date}T${time}${offset}`);
  return Number.isNaN(milliseconds) ? undefined : milliseconds;
}

export const EXPECTED_INSTANT = 'a time with its zone, such as 2027-01-05T06:00:00Z';

/** A point in time, as milliseconds. Under `%YAML 1.1` or `!!timestamp` it arrives as a Date. */
export const instant = z.preprocess(
  (value) => (value instanceof Date ? value.toJSON() : value),
  z
    .string()
    .regex(INSTANT, { error: ({ input }) => `expected ${EXPECTED_INSTANT}, got ${quoted(String(input))}` })
    .transform((text, context) => {
      const milliseconds = parseInstant(text);
      if (milliseconds !== undefined) return milliseconds;
      context.addIssue(`${quoted(text)} is not a time that exists`);
      return z.NEVER;
    }),
);
