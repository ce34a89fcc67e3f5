import { applyPatch } from 'rfc6902';
import { beforeAll, describe, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { startGuard } from '../support/guard.ts';
import { mapValues, RELEASES } from './releases.ts';
import { podGroupOf, reviewOf } from './reviews.ts';

const BOTH_ON = { extendedStatus: true, healthConditions: true };
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;

/** Gives each time that the mutator has just written the minute of its step, so that runs can be compared. */
function withFixedTimes(status, step) {
  const fixed = `2020-01-01T00:${String(step).padStart(2, '0')}:00Z`;
  return JSON.parse(JSON.stringify(status), (_key, value) =>
    TIME.test(value) && !value.startsWith('2020-') ? fixed : value,
  );
}

describe.for(RELEASES)('the status that $version stored', (release) => {
  const histories = release.readGiven('histories.yaml');
  let guard;
  beforeAll(async () => {
    // Under enforce an unexplained step back is denied, and so is never stored.
    guard = await startGuard({
      policy: { mode: 'warn', dialects: { coscheduling: BOTH_ON, koordinator: BOTH_ON } },
    });
  });

  async function mutate(write) {
    const review = JSON.parse(JSON.stringify(reviewOf(write)));
    const { patch } = (await guard.post('/mutate', review)).json.response;
    if (patch) applyPatch(review.request.object, JSON.parse(Buffer.from(patch, 'base64').toString()));
    return review.request.object.status;
  }

  /** Each step of each history, with the status that the release stored for it. */
  const storedSteps = () =>
    Object.entries(release.recorded('stored-status')).flatMap(([history, statuses]) =>
      statuses.map((stored, index) => {
        const { dialect, steps } = histories[history];
        return { ...steps[index], dialect, name: `${history}-${index}`, stored };
      }),
    );

  test('is what the mutator writes today', async () => {
    const stored = await mapValues(histories, async ({ dialect, steps }) => {
      const statuses = [];
      for (const step of steps) {
        const from = statuses.at(-1);
        const to = { ...from, ...step.patch };
        const status = step.isMissed ? to : await mutate({ ...step, dialect, from, to });
        statuses.push(withFixedTimes(status, statuses.length));
      }
      return statuses;
    });
    expect(release.breaksIn('stored-status', stored)).toEqual([]);
  });

  test.for([
    ['the same patch is sent again', ({ stored, patch }) => ({ ...stored, ...patch })],
    [
      'a typed client drops our fields',
      ({ stored }) => ({ ...stored, reason: undefined, message: undefined, conditions: undefined }),
    ],
  ])('stays as it is when %s', async ([, sentFor]) => {
    const steps = storedSteps().filter((step) => !step.isMissed);
    expect(steps).not.toEqual([]);
    for (const step of steps) {
      expect(await mutate({ ...step, from: step.stored, to: sentFor(step) }), step.name).toEqual(step.stored);
    }
  });

  test('is read by status as it was', async () => {
    // Of a Failed PodGroup, status gives the cause that its pods show, and not what is stored.
    const items = storedSteps()
      .filter((step) => step.stored.phase !== 'Failed')
      .map((step) => podGroupOf(step, step.stored));
    const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    const { stdout } = await cli(['status', '-f', '-', '-o', 'json'], { input });
    const rows = JSON.parse(stdout).map(({ name, reason, message }) => [name, { reason, message }]);
    expect(release.breaksIn('stored-status-as-read', Object.fromEntries(rows))).toEqual([]);
  });
});
