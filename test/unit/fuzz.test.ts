import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { decodeAdmissionReview, writeOf } from '../../src/admission/review.ts';
import { Cache } from '../../src/cache/cache.ts';
import { fillFromDump } from '../../src/cache/dump.ts';
import { reportOn } from '../../src/cli/status/report.ts';
import { asTables } from '../../src/cli/status/tables.ts';
import { InputError } from '../../src/common/errors.ts';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { parsePolicy } from '../../src/policy/parse.ts';
import { DEFAULT_POLICY } from '../../src/policy/resolve.ts';
import { judge } from '../../src/policy/verdict.ts';
import { HttpError } from '../../src/webhook/handler.ts';
import { parseBody } from '../../src/webhook/json.ts';
import { createValidator } from '../../src/webhook/validator.ts';
import { ACTIVE_CHARACTER, anyMove } from '../support/arbitraries.ts';
import { damagedText, damagedValue, pathsIn, replaced, WRONG_VALUES } from '../support/damage.ts';
import { mutated, WITH_HEALTH } from '../support/mutations.ts';
import { saved } from '../support/paths.ts';
import { disrupted, node, POD, pod } from '../support/pods.ts';
import { podGroup, review, running, STEP_BACK } from '../support/writes.ts';

/** Gives the error of a kind that the product means to throw, once its message is shown to be plain text. */
function expected(kind, error) {
  if (!(error instanceof kind)) throw error;
  expect(error.message).not.toMatch(ACTIVE_CHARACTER);
  return error;
}

describe('the review codec', () => {
  const validate = createValidator(() => DEFAULT_POLICY, []);

  /** What both webhooks make of a body. A patch that does not apply throws. */
  function answersTo(text) {
    try {
      const body = parseBody(Buffer.from(text));
      const { ok, value: request, error } = decodeAdmissionReview(body);
      if (!ok) throw new HttpError(400, error);
      const { answer, operations } = mutated(body, WITH_HEALTH);
      expect(answer.allowed).toBe(true);
      if (!writeOf(request).ok) expect(operations).toEqual([]);
      return { request, ...validate(request, {}) };
    } catch (error) {
      expect(expected(HttpError, error).code).toBe(400);
      return { error: error.message };
    }
  }

  test('a damaged review is refused or judged, and only a change of phase is ever denied', () => {
    const texts = anyMove.map(review).chain((body) =>
      fc.oneof(
        damagedValue(body).map((value) => JSON.stringify(value)),
        damagedText(JSON.stringify(body)),
      ),
    );
    fc.assert(
      fc.property(texts, (text) => {
        const { request, allowed, status } = answersTo(text);
        if (allowed !== false) return;
        expect(request.object.status?.phase || null).not.toBe(request.oldObject?.status?.phase || null);
        expect(status.message).toMatch(/^PodGroup .* violates \[[a-z-]+\]: .*$/);
        expect(status.message).not.toMatch(ACTIVE_CHARACTER);
      }),
      { numRuns: 3000 },
    );
  });

  test('a wrong type at any field of a sound review is named or is harmless, and is never denied', () => {
    const sound = review({ ...STEP_BACK, fieldManager: 'reason=Drain', groups: ['a'] });
    const typeOf = (value) => (Array.isArray(value) ? 'list' : typeof value);
    for (const path of pathsIn(sound)) {
      const right = path.reduce((parent, key) => parent[key], sound);
      for (const wrong of WRONG_VALUES.filter((value) => typeOf(value) !== typeOf(right))) {
        const { allowed, error } = answersTo(JSON.stringify(replaced(sound, path, wrong)));
        const outcome = error?.includes(path.findLast((key) => typeof key === 'string')) || allowed;
        expect(outcome, `${path.join('.')} = ${JSON.stringify(wrong)}: ${error}`).toBe(true);
      }
    }
  });
});

describe('the policy file', () => {
  const policy = {
    apiVersion: 'podgroup-guard/v1',
    mode: 'enforce',
    schedulers: ['*scheduler*'],
    exempt: { users: ['root'], groups: ['sre-*'] },
    rules: { 'scheduler-only': 'warn' },
    mutations: { zeroCounters: false },
    dialects: { coscheduling: { extendedStatus: true, allow: [{ from: 'Failed', to: 'Pending' }] } },
    namespaces: [{ match: ['m*'], dialects: { volcano: { forbid: [{ from: 'Pending', to: 'Unknown' }] } } }],
  };
  const admission = writeOf(
    review({ dialect: 'volcano', by: 'scheduler', from: 'Pending', to: 'Inqueue' }).request,
  ).value;

  test('a damaged one names its line, or is a policy that lets Volcano admit a job', () => {
    const texts = fc.oneof(
      damagedValue(policy).map((value) => stringify(value)),
      damagedText(stringify(policy)),
    );
    fc.assert(
      fc.property(texts, (text) => {
        try {
          expect(judge(admission, parsePolicy(text, 'p.yaml')).allowed).toBe(true);
        } catch (error) {
          expect(expected(InputError, error).message).toMatch(/^(p\.yaml:[1-9]\d*: .+\n?)+$/);
        }
      }),
      { numRuns: 750 },
    );
  });

  test('one in a Markdown fence is read, and its mistakes keep their lines', () => {
    expect(parsePolicy('```yaml\nmode: warn\n```\n', 'p.yaml')).toEqual(parsePolicy('mode: warn', 'p.yaml'));
    expect(() => parsePolicy('```\nmode: x\n```', 'p.yaml')).toThrow('p.yaml:2: mode');
  });

  test.for([
    ['deep nesting', `mode: ${'['.repeat(400_000)}`, 'nested deeper than 200 levels'],
    ['deep lists', `${'- '.repeat(400_000)}a`, 'nested deeper than 200 levels'],
    ['many aliases', `mode: &a warn\nschedulers:\n${'- *a\n'.repeat(150_000)}`, 'more than 1000 aliases'],
    ['many keys', Array.from({ length: 50_000 }, (_, key) => `k${key}: 1`).join('\n'), 'k0: unknown key'],
    [
      'aliases that multiply',
      Array.from({ length: 40 }, (_, n) => `- &a${n} [${n === 0 ? 'x' : `*a${n - 1}, *a${n - 1}`}]`).join(
        '\n',
      ),
      'alias count',
    ],
    ['an alias of itself', 'namespaces: &a [*a]', 'namespaces[0]: expected an object'],
  ])('one with %s is refused', ([, text, message]) => {
    expect(() => parsePolicy(text, 'p.yaml')).toThrow(message);
  });
});

describe('the dump reader', () => {
  const time = '2020-01-01T00:00:00Z';
  const metadata = {
    creationTimestamp: time,
    ownerReferences: [{ kind: 'Job', name: 'train' }],
    managedFields: [{ manager: 'reason=Drain', time, fieldsV1: { 'f:status': { 'f:phase': {} } } }],
  };
  const conditions = [{ type: 'Regressed', status: 'True', reason: 'Drain', message: 'rack 12' }];
  const items = [
    podGroup({ status: running({ conditions }), metadata }),
    podGroup({ dialect: 'volcano', status: 'Inqueue', spec: { queue: 'q', minResources: { cpu: 1 } } }),
    pod({ status: POD.held('ImagePullBackOff'), metadata: { creationTimestamp: time } }),
    pod({
      name: 'w-1',
      status: { ...POD.exited(137, { finishedAt: time }), ...disrupted('DeletionByPodGC') },
      metadata: { deletionTimestamp: time, deletionGracePeriodSeconds: 30 },
    }),
    node({ ready: 'Unknown', since: time, reason: 'Drain: rack 12' }),
    {
      apiVersion: 'scheduling.volcano.sh/v1beta1',
      kind: 'Queue',
      metadata: { name: 'q' },
      status: { state: 'Closed' },
    },
    pod({
      name: 'orphan',
      group: { name: 'gone' },
      node: null,
      status: POD.unschedulable('0/3 nodes'),
      requests: { cpu: '1' },
    }),
    {
      apiVersion: 'v1',
      kind: 'Event',
      metadata: { name: 'e' },
      involvedObject: { kind: 'PodGroup', namespace: 'ml', name: 'train' },
      lastTimestamp: time,
    },
  ];
  const dump = { apiVersion: 'v1', kind: 'List', items };

  async function statusOf(text) {
    const cache = new Cache({ detailedNames: ['train'] });
    const { errors, warnings } = await fillFromDump(cache, [saved(text)]);
    const options = { now: Date.now(), grace: 1000, isDetailed: true };
    const reports = cache.gangs({ dialects: GUARDED_DIALECTS }).map((gang) => reportOn(gang, options));
    return [...errors, ...warnings, asTables(reports, true, options.now)].join('\n');
  }

  test('a damaged dump gives plain text that reports on it, or says what is wrong', async () => {
    const texts = fc.oneof(
      { weight: 3, arbitrary: damagedValue(dump).map((value) => JSON.stringify(value)) },
      ...[JSON.stringify(dump, null, 2), stringify(dump)].map(damagedText),
    );
    await fc.assert(
      fc.asyncProperty(texts, async (text) => {
        const said = await statusOf(text).catch((error) => expected(InputError, error).message);
        expect(said).not.toMatch(ACTIVE_CHARACTER);
      }),
      { numRuns: 750 },
    );
  });

  test.for([
    ['millions of escapes', JSON.stringify('\n'.repeat(5_000_000))],
    ['deep nesting', '['.repeat(200_000) + ']'.repeat(200_000)],
  ])('a field with %s does not stop the report', async ([, value]) => {
    const text = JSON.stringify({ ...dump, odd: 'ODD' }, null, 2).replace('"ODD"', () => value);
    expect(await statusOf(text)).toContain('IdleReservation');
  });
});
