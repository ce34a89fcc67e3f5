import { expect, test } from 'vitest';
import { policyHash } from '../policy/hash.ts';
import { DEFAULT_POLICY } from '../policy/resolve.ts';
import { ALLOWED } from './handler.ts';
import { PROBE_LABEL, readProbeResponse, withProbeResponse } from './probe.ts';

const probe = {
  dryRun: true,
  operation: 'CREATE',
  object: { metadata: { labels: { [PROBE_LABEL]: 'true' } } },
};

test.for([
  [{}, undefined, true],
  [{ maxMode: 'warn' }, 'warn', true],
  [{ cause: 'forbidden' }, undefined, false],
  [{ maxMode: 'audit', cause: 'a bad value' }, 'audit', false],
])('a replica whose off switch is %j says so', ([state, cappedAt, canReadOffSwitch]) => {
  const handler = withProbeResponse(
    'validate',
    () => ALLOWED,
    () => DEFAULT_POLICY,
    () => state,
  );
  expect(readProbeResponse('validate', handler(probe, {}).warnings)).toMatchObject({
    policy: policyHash(DEFAULT_POLICY),
    cappedAt,
    canReadOffSwitch,
  });
});
