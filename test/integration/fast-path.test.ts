// The fast path only skips. Each write goes to a real API server twice, as a dry run: once through the chart's match
// conditions, and once through the same webhooks with none. FAST_PATH=all runs every combination, not a sample.
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { dialectNamed, GUARDED_DIALECTS } from '../../src/model/dialects/index.ts';
import { hasEdge, phaseNames } from '../../src/model/phase.ts';
import { cli } from '../support/cli.ts';
import { startControlPlane } from '../support/control-plane.ts';
import { startGuard } from '../support/guard.ts';
import { render } from '../support/helm.ts';
import { createNamespace, groupsPath, installPodGroups } from '../support/podgroups.ts';
import { until } from '../support/processes.ts';
import { mapConcurrently, startRecorder } from '../support/webhook-recorder.ts';
import { BREAK_GLASS, podGroup, WRITERS } from '../support/writes.ts';

const IS_EXHAUSTIVE = process.env.FAST_PATH === 'all';
const NAMESPACES = ['ml', 'prod'];
const everyDialect = (settings) => Object.fromEntries(GUARDED_DIALECTS.map(({ name }) => [name, settings]));

const POLICIES = {
  default: {},
  strict: {
    schedulers: [WRITERS.scheduler],
    rules: { 'scheduler-only': 'enforce' },
    reasons: { allowed: ['Incident'] },
    dialects: {
      coscheduling: {
        forbid: [{ from: 'Pending', to: 'Scheduling' }],
        allow: [{ from: 'Pending', to: 'Running', users: [WRITERS.user] }],
      },
    },
    namespaces: [
      { match: ['prod'], dialects: everyDialect({ forbid: [{ from: 'Unknown', to: 'Running' }] }) },
    ],
  },
  extended: {
    mode: 'warn',
    dialects: {
      coscheduling: { extendedStatus: true },
      koordinator: { extendedStatus: true, healthConditions: true },
    },
    namespaces: [{ match: ['prod'], mode: 'audit' }],
  },
  lenient: {
    mutations: { zeroCounters: false, regressedCondition: false, restoreStatus: false },
    rules: { 'counters-contradict': 'warn', 'final-phase': 'disabled', 'illegal-transition': 'audit' },
    namespaces: [{ match: ['prod'], exempt: { users: [WRITERS.user] } }],
  },
};

const regressed = (status) => ({
  type: 'Regressed',
  status,
  reason: 'BelowQuorum',
  message: 'earlier',
  lastTransitionTime: '2020-01-01T00:00:00Z',
});
const counters = (running, succeeded, failed) => ({ running, succeeded, failed });

// minMember is 2.
const COUNTER_SHAPES = [
  counters(null, null, null),
  counters(1, 0, 0),
  counters(2, 0, 0),
  counters(1, 1, null),
  counters(0, 2, 0),
  counters(0, 1, 1),
];
const SCHEDULER = { username: WRITERS.scheduler };
const MAIN_WRITERS = [
  SCHEDULER,
  { ...SCHEDULER, fieldManager: 'reason=Maintenance: rack 12' },
  { username: WRITERS.serviceaccount },
  { username: WRITERS.user },
];
const OTHER_WRITERS = [
  { username: 'system:kube-scheduler' },
  { ...SCHEDULER, fieldManager: 'reason=not a word' },
  { username: WRITERS.user, fieldManager: 'reason=Incident' },
  { username: WRITERS.user, userGroups: [BREAK_GLASS] },
];

/** What a stored status holds besides its phase. */
const HISTORIES = {
  bare: {},
  counted: counters(2, 0, 0),
  regressed: { ...counters(1, 0, 0), conditions: [regressed('True')], reason: 'BelowQuorum' },
  recovered: { ...counters(2, 0, 0), conditions: [regressed('False')], reason: 'Drained' },
};

/** What else a write may do. */
const EXTRAS = [
  {},
  { status: { conditions: null } },
  { status: { conditions: [{ ...regressed('False'), message: 'edited' }] } },
  { status: { conditions: [{ type: 'Unschedulable', status: 'True' }, regressed('True')] } },
  { status: { reason: 'Stated' } },
  { status: { reason: 'QuorumMet' } },
  { status: { reason: null } },
  { spec: { minMember: 3 } },
  { spec: null },
];

const storedPhases = (dialect) => [undefined, 'Other', ...phaseNames(dialect)];
const EDGES = GUARDED_DIALECTS.flatMap((dialect) =>
  storedPhases(dialect).flatMap((from) =>
    [null, '', 'Other', ...phaseNames(dialect)].map((to) => ({ dialect: dialect.name, from, to })),
  ),
);

/** Every edge with each of the `fixed` parts. Whatever those leave open is drawn from the seed. */
function casesOf(policyName) {
  const fixed = IS_EXHAUSTIVE
    ? MAIN_WRITERS.flatMap((writer) => COUNTER_SHAPES.map((shape) => ({ writer, shape })))
    : [];
  const cases = EDGES.flatMap((edge) => [{}, ...fixed].map((parts) => ({ ...edge, ...parts })));
  const mostly = (usual, all) => fc.oneof(fc.constant(usual), fc.constantFrom(...all));
  const drawn = fc.sample(
    fc.record({
      writer: mostly(SCHEDULER, [...MAIN_WRITERS, ...OTHER_WRITERS]),
      shape: fc.constantFrom(...COUNTER_SHAPES),
      namespace: fc.constantFrom(...NAMESPACES),
      history: fc.constantFrom(...Object.keys(HISTORIES)),
      extra: mostly({}, EXTRAS),
      mayCreate: fc.boolean(),
    }),
    {
      numRuns: cases.length,
      seed: fc.readConfigureGlobal().seed + Object.keys(POLICIES).indexOf(policyName),
      unbiased: true,
    },
  );
  return cases.map((fixedParts, index) => ({ ...drawn[index], ...fixedParts }));
}

const nameOf = ({ from = 'none', history }) => `${from}-${history}`.toLowerCase();

function statusPathOf(write) {
  const path = `${groupsPath(write.dialect, write.namespace)}/${nameOf(write)}`;
  return dialectNamed(write.dialect).statusOnMainResource ? path : `${path}/status`;
}

function requestOf(write) {
  const { dialect, namespace, from, to, shape, extra, mayCreate } = write;
  const status = { phase: to, ...shape, ...extra.status };
  if (mayCreate && from === undefined && dialectNamed(dialect).statusOnMainResource) {
    const body = { ...podGroup({ dialect, namespace, name: 'new' }), ...extra, status };
    return { method: 'POST', path: groupsPath(dialect, namespace), body };
  }
  return { method: 'PATCH', path: statusPathOf(write), body: { ...extra, status } };
}

/** Both sets of webhooks are registered at once, and a user group that no policy names picks one. */
const UNCONDITIONAL = 'unconditional';
function withUnconditionalCopies(webhooks) {
  const isUnconditional = `"${UNCONDITIONAL}" in request.userInfo.groups`;
  const copy = {
    ...webhooks[0],
    name: `${UNCONDITIONAL}.podgroup-guard.dev`,
    matchConditions: [{ name: 'side', expression: isUnconditional }],
  };
  const side = { name: 'side', expression: `!(${isUnconditional})` };
  return [
    ...webhooks.map((webhook) => ({ ...webhook, matchConditions: [...webhook.matchConditions, side] })),
    copy,
  ];
}

/** All that the client gets, less what differs from one second or one creation to the next. */
function answerOf({ status, headers, text }) {
  const body = text
    .replaceAll(/\d{4}-\d\d-\d\dT[\d:]+Z/g, (time) => (time.startsWith('2020') ? time : 'NOW'))
    .replace(/"uid":"[^"]*"/, '')
    .replace(/webhook \\"[\w-]+\.podgroup-guard/, 'webhook');
  return { status, warning: headers.warning, body };
}

const isBare = ({ response }) => Object.keys(response).every((key) => key === 'uid' || key === 'allowed');
const callsTo = (path, { calls }) => calls.filter((call) => call.path.startsWith(path));

let plane, recorder;

beforeAll(async () => {
  plane = await startControlPlane();
  const createPodGroup = await installPodGroups(plane);
  await createNamespace(plane, 'prod');
  const extend = async ({ name }) => {
    await cli(['crd-patch', name, '--apply', '--kubeconfig', plane.kubeconfig()]);
    const { set } = await createPodGroup({ dialect: name });
    await until('the extended CRD', async () => (await set({ reason: 'Kept' })).status.reason);
  };
  await Promise.all(GUARDED_DIALECTS.filter(({ canExtendStatus }) => canExtendStatus).map(extend));

  const stored = GUARDED_DIALECTS.flatMap((dialect) =>
    storedPhases(dialect).flatMap((from) =>
      Object.keys(HISTORIES).flatMap((history) =>
        NAMESPACES.map((namespace) => ({ dialect: dialect.name, namespace, from, history })),
      ),
    ),
  );
  await mapConcurrently(stored, ({ dialect, namespace, from, history }) => {
    const hasStatus = from !== undefined || history !== 'bare';
    const status = hasStatus ? { phase: from, ...HISTORIES[history] } : undefined;
    return createPodGroup({ dialect, namespace, name: nameOf({ from, history }), status });
  });
  recorder = await startRecorder(plane);
});

/** Makes a write both ways, and checks that the match conditions skipped nothing but bare allows. */
async function compare({ method, path, body }, writer) {
  const userGroups = [...(writer.userGroups ?? []), UNCONDITIONAL];
  const fast = await recorder.write(method, path, body, writer);
  const full = await recorder.write(method, path, body, { ...writer, userGroups });
  const about = JSON.stringify({ method, path, body, writer }).slice(0, 1000);
  expect(answerOf(fast), about).toEqual(answerOf(full));
  expect(full.status, about).toBeLessThan(500);
  for (const webhook of ['/validate', '/mutate']) {
    const made = callsTo(webhook, fast).length;
    if (callsTo(webhook, full).every(isBare)) continue;
    expect(made, `${webhook} for ${about}`).toBe(callsTo(webhook, full).length);
  }
  return { fast, full, about };
}

describe.for(Object.keys(POLICIES))('under the %s policy', (policyName) => {
  const policy = POLICIES[policyName];
  const isForbiddenAnywhere = ({ dialect, from, to }) =>
    [policy, ...(policy.namespaces ?? [])].some(({ dialects }) =>
      hasEdge(dialects?.[dialect]?.forbid ?? [], from, to),
    );

  beforeAll(async () => {
    const [guard, objects] = await Promise.all([startGuard({ policy }), render({ policy })]);
    await guard.ready();
    await recorder.register(objects, { behind: guard, edit: withUnconditionalCopies });
    return () => guard.process.stop();
  });

  test('every write gets the same answer, and no ordinary one makes a needless call', {
    timeout: IS_EXHAUSTIVE ? 1_800_000 : 60_000,
  }, async () => {
    const skipped = { '/validate': 0, '/mutate': 0 };
    await mapConcurrently(casesOf(policyName), async (write) => {
      const { fast, full, about } = await compare(requestOf(write), write.writer);
      const { dialect, from, to, writer } = write;
      const isKnownMove = to && to !== from && ![from, to].includes('Other');
      const isStepBack = hasEdge(dialectNamed(dialect).stepsBack, from, to);
      if (!isKnownMove || isStepBack || writer !== SCHEDULER || full.status >= 300) return;

      const maySkip = {
        // The lenient policy lets through moves that the table, made under the strictest one, does not have.
        '/validate': !isForbiddenAnywhere(write) && policyName !== 'lenient',
        // On /status the mutator judges by a spec that the API server is about to discard.
        '/mutate': !policy.dialects?.[dialect]?.extendedStatus && write.extra.spec === undefined,
      };
      for (const webhook of Object.keys(skipped)) {
        const isSkipped = callsTo(webhook, fast).length === 0;
        if (isSkipped) skipped[webhook]++;
        if (maySkip[webhook] && callsTo(webhook, full).every(isBare)) {
          expect(isSkipped, `${webhook} for ${about}`).toBe(true);
        }
      }
    });
    expect(Math.min(...Object.values(skipped))).toBeGreaterThan(0);
  });

  test('an odd object gets the same answer, so no match condition fails on it', async () => {
    const many = Array.from({ length: 101 }, (_, index) => ({ type: `T${index}`, status: 'True' }));
    const statuses = [
      null,
      'text',
      7,
      [],
      [{}],
      ...[7, [], {}, true].map((phase) => ({ phase })),
      ...['2', 1.5, [], {}, -1, 2 ** 31].map((succeeded) => ({ phase: 'Running', succeeded })),
      ...['text', {}, [null, 1, [], { type: [] }], many].map((conditions) => ({ conditions })),
      { phase: 'Running', running: 2, reason: [] },
    ];
    const bodies = [...statuses.map((status) => ({ status })), { spec: [], status: { phase: 'Running' } }];
    const writes = GUARDED_DIALECTS.flatMap(({ name }) => {
      const path = statusPathOf({ dialect: name, namespace: 'ml', from: 'Unknown', history: 'regressed' });
      return bodies.map((body) => ({ method: 'PATCH', path, body }));
    });
    const writers = IS_EXHAUSTIVE ? MAIN_WRITERS : [MAIN_WRITERS[Object.keys(POLICIES).indexOf(policyName)]];
    for (const writer of writers) {
      const results = await mapConcurrently(writes, (write) => compare(write, writer));
      // The schema refuses most of them, but only after the mutator's match condition has seen them.
      expect(results.map(({ fast }) => fast.status)).toContain(422);
    }
  });
});
