// Which writes an outage refuses: those that the chart sends to the webhook that fails closed. `judge` is the measure.
import { beforeAll, expect, test } from 'vitest';
import { GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { phaseNames } from '../../src/model/phase.ts';
import { RULE_IDS } from '../../src/model/vocabulary.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { render } from '../support/helm.ts';
import { createNamespace, installPodGroups, letTenantsWrite } from '../support/podgroups.ts';
import { mapConcurrently, startRecorder } from '../support/webhook-recorder.ts';
import { BREAK_GLASS, TENANTS, verdictOn, WRITERS } from '../support/writes.ts';

const NAMESPACES = ['ml', 'prod'];
const only = (...enforced) =>
  Object.fromEntries(RULE_IDS.map((id) => [id, enforced.includes(id) ? 'enforce' : 'warn']));

const POLICIES = {
  'the defaults, and one namespace at warn': { namespaces: [{ match: ['prod'], mode: 'warn' }] },
  'every active rule at warn, and reasons in one namespace': {
    rules: only('reason-rejected'),
    namespaces: [{ match: ['prod'], reasons: { allowed: ['Incident'] } }],
  },
  'a rule or two in each namespace': {
    schedulers: [WRITERS.scheduler],
    rules: only('self-admission', 'final-phase'),
    namespaces: [
      {
        match: ['pro*'],
        rules: only('illegal-transition', 'phase-erased'),
        exempt: { users: [TENANTS.namesake] },
        dialects: { volcano: { forbid: [{ from: 'Inqueue', to: 'Running' }] } },
      },
    ],
  },
  'scheduler-only in one namespace': {
    mode: 'audit',
    namespaces: [{ match: ['prod'], mode: 'enforce', rules: only('scheduler-only') }],
  },
};

/** Whether an outage may refuse each at all. It never refuses a writer whom the whole cluster depends on. */
const WHO = [
  { username: WRITERS.user, mayBeRefused: true },
  { username: TENANTS.account, isTenant: true, mayBeRefused: true },
  { username: TENANTS.namesake, isTenant: true, mayBeRefused: true },
  { username: WRITERS.user, userGroups: [BREAK_GLASS], mayBeRefused: true },
  { username: WRITERS.scheduler, mayBeRefused: false },
  { username: WRITERS.serviceaccount, mayBeRefused: false },
];

let plane, recorder, writes;

beforeAll(async () => {
  plane = await startControlPlane();
  const createPodGroup = await installPodGroups(plane);
  await createNamespace(plane, 'prod');
  for (const namespace of NAMESPACES) await letTenantsWrite(plane, namespace, Object.values(TENANTS));
  const stored = NAMESPACES.flatMap((namespace) =>
    // Koordinator has coscheduling's phases.
    GUARDED_DIALECTS.filter(({ name }) => name !== 'koordinator').flatMap((dialect) =>
      [undefined, ...phaseNames(dialect)].map((from) => ({ namespace, dialect, from })),
    ),
  );
  const moves = await mapConcurrently(stored, async ({ namespace, dialect, from }) => {
    const { statusPath } = await createPodGroup({ dialect: dialect.name, namespace, status: from });
    const targets = [null, ...phaseNames(dialect), ...(dialect.name === 'volcano' ? [] : ['Typo'])];
    return targets
      .filter((to) => (to ?? undefined) !== from)
      .map((to) => ({ namespace, dialect: dialect.name, from, to, statusPath }));
  });
  // Each move by the user, and by one of the others in turn.
  writes = moves
    .flat()
    .flatMap((move, index) =>
      [WHO[0], WHO[1 + (index % (WHO.length - 1))]].map((writer) => ({ ...move, writer })),
    );
  recorder = await startRecorder(plane);
});

/** Whether the policy denies the move to this writer with no counters, with a reason or without. */
function mayBeDenied(policy, { namespace, dialect, from, to, writer }) {
  const move = {
    policy,
    namespace,
    dialect,
    from,
    to: { phase: to },
    by: writer.username,
    groups: writer.userGroups,
  };
  const isAllowed = (fieldManager) =>
    verdictOn({ ...move, fieldManager, hasClusterRights: !writer.isTenant }).allowed;
  return ![undefined, 'reason=Other'].every(isAllowed);
}

/** An account's update with no status is spark-submit's, and the mutator would have mended it. */
const isSparkSubmit = ({ dialect, to, writer }) => dialect === 'volcano' && to === null && writer.isTenant;

test.for(Object.keys(POLICIES))(
  'under %s, a write fails closed only if the policy may deny it',
  async (name) => {
    const policy = POLICIES[name];
    await recorder.register(await render({ policy }));
    const refused = await mapConcurrently(writes, async (write) => {
      const { status, text, calls } = await recorder.write(
        'PATCH',
        write.statusPath,
        { status: { phase: write.to } },
        write.writer,
      );
      const validators = calls
        .map(({ webhook }) => webhook)
        .filter((webhook) => webhook.startsWith('validate'));
      const about = JSON.stringify(write);
      expect(status, text).toBe(200);
      if (write.writer.username !== WRITERS.scheduler) expect(validators, about).toHaveLength(1);
      const failsClosed = validators.includes('validate');
      expect(failsClosed, about).toBe(
        write.writer.mayBeRefused && mayBeDenied(policy, write) && !isSparkSubmit(write),
      );
      return failsClosed;
    });
    expect(new Set(refused)).toEqual(new Set([true, false]));
  },
);
