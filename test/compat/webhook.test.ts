import { describe, expect, test } from 'vitest';
import { startGuard } from '../support/guard.ts';
import { send } from '../support/http.ts';
import { until } from '../support/processes.ts';
import { mapValues, RELEASES, withoutWording } from './releases.ts';
import { reviewOf } from './reviews.ts';
import { seriesOf } from './series.ts';

/** Users search for the rule in brackets. The rest of the sentence may be reworded. */
const ruleIn = (message) => message.match(/\[[a-z-]+\]/)?.[0];

describe.for(RELEASES)('the webhook of $version', (release) => {
  test('keeps its routes', async () => {
    const guard = await startGuard();
    await guard.ready();
    const routes = await mapValues(
      {
        'GET /healthz': guard.get('/healthz'),
        'GET /readyz': guard.get('/readyz'),
        'GET /metrics': guard.get('/metrics'),
        'GET /validate': send(`${guard.url}/validate`, { ca: guard.ca }),
        'POST /validate': guard.post('/validate', reviewOf({})),
        'POST /mutate': guard.post('/mutate', reviewOf({})),
        'POST /validate, not a review': guard.post('/validate', {}),
        'POST /validate, not JSON': guard.post('/validate', '', {
          headers: { 'content-type': 'text/plain' },
        }),
        'POST /elsewhere': guard.post('/elsewhere', {}),
      },
      async (call) => {
        const { status, json } = await call;
        return { status, body: json && withoutWording(json, 'message') };
      },
    );
    expect(release.breaksIn('routes', routes)).toEqual([]);
  });

  test('keeps its responses, log lines and series', async () => {
    const guard = await startGuard({ args: [`--policy=${release.given('policy.yaml')}`] });
    const responses = await mapValues(release.readGiven('writes.yaml'), async (write, name) => {
      const { response } = (await guard.post('/validate', reviewOf({ ...write, name }))).json;
      const { status, warnings, auditAnnotations } = response;
      const isViolation = auditAnnotations?.rule !== undefined;
      const findLine = () => guard.logs().find((line) => line.group?.endsWith(`/${name}`));
      const line = isViolation
        ? await until(`a log line with the group ${name}`, findLine, { timeout: 10_000 })
        : null;
      return {
        ...response,
        status: status && { ...status, message: ruleIn(status.message) },
        warnings: warnings?.map(ruleIn),
        auditAnnotations: auditAnnotations && withoutWording(auditAnnotations, 'message'),
        log: line && withoutWording(line, 'time', 'msg'),
      };
    });
    expect(release.breaksIn('responses', responses)).toEqual([]);
    expect(release.breaksIn('serve-series', await seriesOf(guard))).toEqual([]);

    const counted = (await guard.samples())
      .filter(({ name, value }) => /_(violations|rejected_transitions)_total$/.test(name) && value > 0)
      .reduce((sums, { name, labels, value }) => {
        const key = `${name} ${labels.rule}`;
        return { ...sums, [key]: (sums[key] ?? 0) + value };
      }, {});
    expect(release.breaksIn('serve-counts', counted)).toEqual([]);
  });
});
