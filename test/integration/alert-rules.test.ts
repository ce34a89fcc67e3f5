import { expect, test } from 'vitest';
import { RULES, RULES_FILE } from '../support/monitoring.ts';
import { saved } from '../support/paths.ts';
import { run } from '../support/processes.ts';
import { programsOf } from '../support/programs.ts';

// Each series has a sample a minute, and the rules are asked at minute 40.
const ours = (name, labels = '', instance = 'a') =>
  `podgroup_guard_${name}{job="guard",instance="${instance}",${labels}}`;
const steady = (value) => `${value}+0x40`;
/** 0 until five minutes ago. */
const rose = (to) => `0+0x35 ${to}+0x4`;
const born = (at) => `_x36 ${at}+0x4`;
const OLD = { 'process_start_time_seconds{job="guard",instance="a"}': steady(-9000) };
const RESTARTED = { 'process_start_time_seconds{job="guard",instance="a"}': '-9000+0x35 2130+0x4' };

const violations = (writer, action, instance) =>
  ours(
    'violations_total',
    `dialect="volcano",rule="reason-required",writer="${writer}",action="${action}"`,
    instance,
  );
const REJECTED = ours(
  'rejected_transitions_total',
  'dialect="volcano",rule="reason-required",from="Running",to="Pending",resource_namespace="ml"',
);
const finding = (type, instance) =>
  ours('findings', `dialect="volcano",type="${type}",resource_namespace="ml"`, instance);
const losses = (reason, instance) =>
  ours('recent_quorum_losses', `dialect="koordinator",reason="${reason}"`, instance);
const failedOpen = (name) =>
  `apiserver_admission_webhook_fail_open_count{job="apiserver",instance="s",name="${name}"}`;
const PLANNED = finding('PartialGang').replace('findings', 'planned_findings');
const ILLEGAL = ours('illegal_transitions_total', 'dialect="volcano",rule="final-phase"');
const SERVE = ours('build_info', 'component="serve"');
const FRESH = ours('watch_fresh', 'resource="pods"');
const latency = (fast) =>
  Object.fromEntries(
    Object.entries({ 0.1: fast, 0.5: 100, '+Inf': 100 }).map(([le, step]) => [
      ours('admission_duration_seconds_bucket', `webhook="validate",le="${le}"`),
      `0+${step}x40`,
    ]),
  );
const certificate = (hoursOld, hoursLeft) => ({
  [ours('certificate_start_timestamp_seconds', 'certificate="serving"')]: steady(2400 - hoursOld * 3600),
  [ours('certificate_expiry_timestamp_seconds', 'certificate="serving"')]: steady(2400 + hoursLeft * 3600),
});

/** What a sound installation exports. A case lays its own series over these. */
const SOUND = { ...OLD, [SERVE]: steady(1), [FRESH]: steady(1) };

const deniedFor = (writer, values, instance) => ({
  [ours('longest_denial_seconds', `dialect="volcano",rule="reason-required",writer="${writer}"`, instance)]:
    values,
});
const STUCK = '0+0x30 60+60x9';
const ready = (instance) => ours('ready', 'component="serve"', instance);
const idle = (resource) =>
  ours('idle_resources', `queue="research",resource="${resource}",type="IdleReservation"`);
const suspect = ours('suspect_node_gangs', 'node="gpu-7"');
const downGang = (instance) => ours('down_gang_gpus', 'resource_namespace="ml",podgroup="train"', instance);
const REJECTION = { [violations('user', 'denied')]: rose(1), [REJECTED]: born(1) };
/** The observer goes at minute 35, and another is in sync from minute 38. */
const observerRestart = (series, value = 1) => ({
  [FRESH]: '1+0x34 stale',
  [ours('watch_fresh', 'resource="pods"', 'b')]: '_x37 0 1+0x2',
  [series('a')]: `${value}+0x34 stale`,
  [series('b')]: `_x38 ${value}+0x2`,
});

const FIRING = [
  [
    'ControllerDenied',
    'a scheduler that keeps trying',
    { [violations('scheduler', 'denied')]: rose(15), ...deniedFor('scheduler', STUCK) },
  ],
  [
    'ControllerDenied',
    'denials spread over replicas',
    {
      [violations('scheduler', 'denied')]: rose(6),
      [violations('scheduler', 'denied', 'b')]: rose(6),
      ...deniedFor('scheduler', STUCK, 'b'),
    },
  ],
  [
    'ControllerDenied',
    'a service account',
    { [violations('serviceaccount', 'denied')]: rose(15), ...deniedFor('serviceaccount', STUCK) },
  ],
  [
    'ControllerDenied',
    'a controller that has backed off',
    {
      [violations('scheduler', 'denied')]: '0+0x9 17+0x20 18+0x9',
      ...deniedFor('scheduler', '0+0x9 0+60x30'),
    },
  ],
  ['Down', 'every replica unready', { [ready('a')]: '1+0x35 0+0x4', [ready('b')]: steady(0) }],
  [
    'OffSwitchOn',
    'two replicas',
    { [ours('off_switch_on')]: rose(1), [ours('off_switch_on', '', 'b')]: rose(1) },
  ],
  ['OffSwitchIgnored', 'a bad value', { [ours('off_switch_error')]: rose(1) }],
  ['GangDown', 'a large gang, across a restart of the observer', observerRestart(downGang, 512)],
  ['MemberOnFaultyNode', 'one gang', { [finding('MemberOnFaultyNode')]: born(1) }],
  ['SuspectNode', 'three gangs', { [suspect]: born(3) }],
  [
    'PartialGang',
    'one that outlasts a restart of the observer',
    observerRestart((instance) => finding('PartialGang', instance)),
  ],
  ['Down', 'every replica gone', { [SERVE]: '1+0x35 stale' }],
  [
    'FailingOpen',
    'the first calls that fail open',
    { [failedOpen('validate-open.podgroup-guard.dev')]: born(3) },
  ],
  [
    'TransitionRejected',
    'the very first rejection',
    { [violations('user', 'denied')]: rose(1), [REJECTED]: born(1) },
  ],
  [
    'TransitionRejected',
    "one before a new pod's first scrape",
    {
      'process_start_time_seconds{job="guard",instance="a"}': born(2130),
      [violations('user', 'denied')]: born(1),
      [REJECTED]: born(1),
    },
  ],
  [
    'TransitionRejected',
    'one that brings a restarted counter back to where it was',
    { ...RESTARTED, [violations('user', 'denied')]: steady(1), [REJECTED]: steady(1) },
  ],
  ['WouldDeny', 'a warning', { [violations('user', 'warned')]: rose(1) }],
  ['WouldDeny', 'an audited write', { [violations('scheduler', 'audited')]: rose(1) }],
  ['Slow', 'a slow tenth', latency(90)],
  ['CertificateExpiring', 'a leaf that missed its renewal', certificate(21, 3)],
  ['CertificateExpiring', 'a year with ten days left', certificate(355 * 24, 240)],
  ['PolicyReloadFailed', 'a broken policy', { [ours('policy_last_reload_successful')]: '1+0x35 0+0x4' }],
  ['MassQuorumLoss', 'five gangs', { [losses('NodeLost')]: born(3), [losses('Evicted')]: born(2) }],
  ['PartialGang', 'one that lasts', { [finding('PartialGang')]: steady(1) }],
  ['IdleReservation', 'one that lasts', { [finding('IdleReservation')]: steady(1) }],
  ['StatusDisagrees', 'Running with no pods', { [finding('RunningWithoutMembers')]: steady(1) }],
  [
    'PartialGang',
    'one beside another that a drain explains',
    { [finding('PartialGang')]: steady(2), [PLANNED]: steady(1) },
  ],
  ['NotStarting', 'a failing image pull', { [finding('MembersNotStarting')]: steady(1) }],
  ['Flapping', 'a group that flaps', { [finding('Flapping')]: born(1) }],
  ['IllegalTransitionStored', 'the first', { [ILLEGAL]: rose(1) }],
  ['ObserverStale', 'a stale watch', { [FRESH]: '1+0x30 0+0x9' }],
  ['ObserverStale', 'no observer', { [FRESH]: '1+0x30 stale' }],
];

const QUIET = [
  ['a sound installation', {}],
  [
    'one transient denial of a scheduler, which the API server sent twice',
    { [violations('scheduler', 'denied')]: rose(2), [REJECTED]: born(2) },
  ],
  [
    'rejections of long ago',
    {
      [violations('user', 'denied')]: steady(50),
      [violations('scheduler', 'denied')]: steady(50),
      [REJECTED]: steady(100),
      [ILLEGAL]: steady(1),
    },
  ],
  [
    'the same, after a gap in the scrapes',
    {
      [violations('scheduler', 'denied')]: born(50),
      [violations('user', 'denied')]: born(1),
      [REJECTED]: born(51),
    },
  ],
  [
    'a restart with no rejection',
    { ...RESTARTED, [violations('user', 'denied')]: '4+0x35 0+0x4', [REJECTED]: '4+0x35 stale' },
  ],
  [
    'bursts of denials that heal at once',
    { [violations('scheduler', 'denied')]: '0+30x40', ...deniedFor('scheduler', steady(0.5)) },
  ],
  [
    'a long denial that healed unseen',
    { [violations('scheduler', 'denied')]: '0+0x9 17+0x30', ...deniedFor('scheduler', '0+0x9 655+0x30') },
  ],
  ['one unready replica', { [ready('a')]: steady(0), [ready('b')]: steady(1) }],
  [
    'an off switch that is not set',
    { [ours('off_switch_on')]: steady(0), [ours('off_switch_error')]: steady(0) },
  ],
  ['two gangs broken on a node', { [suspect]: born(2) }],
  [
    'a finding that ended while the observer was away',
    {
      ...observerRestart((instance) => finding('PartialGang', instance)),
      [finding('PartialGang', 'b')]: '_x41',
    },
  ],
  [
    'a drain with a reason',
    { [finding('PartialGang')]: steady(6), [PLANNED]: steady(6), [losses('Stated')]: born(6) },
  ],
  ['break-glass', { [violations('user', 'exempted')]: rose(1) }],
  ['a missed scrape', { [SERVE]: '1+0x39 stale' }],
  [
    "one failed call, and another webhook's many",
    { [failedOpen('mutate.podgroup-guard.dev')]: born(1), [failedOpen('example.com')]: born(99) },
  ],
  ['quick calls', latency(100)],
  ['a leaf of a day, half used', certificate(12, 12)],
  ['ten years with one left', certificate(9 * 8760, 8760)],
  ['a policy that was mended', { [ours('policy_last_reload_successful')]: '0+0x35 1+0x4' }],
  ['a single preemption', { [losses('Preempted')]: born(1), [finding('PartialGang')]: born(1) }],
  [
    'many normal finishes',
    { [losses('MembersGone')]: born(20), [losses('Rescheduling')]: born(20), [losses('Reopened')]: born(20) },
  ],
  [
    'three losses that two observers both see',
    { [losses('Evicted')]: born(3), [losses('Evicted', 'b')]: born(3) },
  ],
  [
    'a slow start',
    {
      [finding('IdleReservation')]: born(1),
      [finding('PhaseBehindPods')]: born(1),
      [ours('podgroups', 'phase="Pending"')]: steady(40),
    },
  ],
  ['a small gang that stays down', { [downGang()]: steady(8) }],
  ['a large gang that has just gone down', { [downGang()]: born(512) }],
  ['a flap that is over', { [finding('Flapping')]: '1+0x35 stale' }],
  ['a new observer that is not in sync yet', { [ours('watch_fresh', 'resource="pods"', 'b')]: steady(0) }],
];

async function promtool(series, checks) {
  const input_series = Object.entries({ ...SOUND, ...series }).map(([name, values]) => ({
    series: name,
    values,
  }));
  const file = saved({
    rule_files: [RULES_FILE],
    evaluation_interval: '1m',
    tests: [{ interval: '1m', input_series, ...checks }],
  });
  const { code, stdout, stderr } = await run((await programsOf('prometheus')).promtool, [
    'test',
    'rules',
    file,
  ]);
  return code === 0 ? 'as expected' : stdout + stderr;
}

const givesValues = (expr, values) => ({
  promql_expr_test: [
    { expr, eval_time: '40m', exp_samples: values.map((value) => ({ labels: '{}', value })) },
  ],
});

const fullName = (short) => RULES.find(({ alert }) => alert.replace(/^PodGroup(Guard)?/, '') === short).alert;

test.for(FIRING)('%s fires once for %s', async ([short, , series]) => {
  expect(
    await promtool(
      series,
      givesValues(`count(ALERTS{alertstate="firing",alertname="${fullName(short)}"})`, [1]),
    ),
  ).toBe('as expected');
});

test.for(QUIET)('nothing fires for %s', async ([, series]) => {
  expect(await promtool(series, givesValues('ALERTS{alertstate="firing"}', []))).toBe('as expected');
});

test('every alert has a case that fires', () => {
  expect(new Set(FIRING.map(([short]) => fullName(short)))).toEqual(new Set(RULES.map(({ alert }) => alert)));
});

const IN_ML = { dialect: 'volcano', resource_namespace: 'ml' };
const NOTHING_STORED =
  'Nothing was stored. Run: kubectl get events -n ml --field-selector reason=TransitionDenied';

test.for([
  {
    alert: 'TransitionRejected',
    series: {
      ...REJECTION,
      [ours(
        'recent_rejection_info',
        'resource_namespace="ml",podgroup="train",username="alice",rule="reason-required"',
      )]: born(1),
    },
    labels: { resource_namespace: 'ml', podgroup: 'train', username: 'alice', rule: 'reason-required' },
    summary: 'A write by alice to PodGroup ml/train was rejected by reason-required',
    description: NOTHING_STORED,
  },
  {
    alert: 'TransitionRejected',
    series: REJECTION,
    labels: { ...IN_ML, from: 'Running', to: 'Pending', rule: 'reason-required' },
    summary: 'Running -> Pending of a volcano PodGroup in ml was rejected by reason-required',
    description: NOTHING_STORED,
  },
  {
    alert: 'WouldDeny',
    series: {
      [violations('user', 'warned')]: rose(1),
      [ours(
        'allowed_violations_total',
        'dialect="volcano",rule="reason-required",writer="user",action="warned",resource_namespace="ml"',
      )]: born(1),
    },
    labels: { ...IN_ML, rule: 'reason-required', writer: 'user', action: 'warned' },
    summary: 'A write to a volcano PodGroup in ml by a user broke reason-required, and was only warned',
  },
  {
    alert: 'IdleReservation',
    series: { [idle('nvidia.com/gpu')]: steady(16), [idle('cpu')]: steady(128) },
    labels: { queue: 'research', resource: 'nvidia.com/gpu' },
    summary: 'PodGroups with no live pod hold 16 nvidia.com/gpu in queue research',
    description: 'Other jobs may be queued behind it. Run: podgroup-guard status -A',
  },
  {
    alert: 'PartialGang',
    series: { [finding('PartialGang').replace('"ml"', '"_other"')]: steady(1) },
    labels: { dialect: 'volcano', resource_namespace: '_other', type: 'PartialGang' },
    summary: 'A volcano gang in _other runs with too few members',
    description: 'It holds resources, and cannot make progress. Run: podgroup-guard status -A',
  },
  {
    alert: 'SuspectNode',
    series: { [suspect]: born(4) },
    labels: { node: 'gpu-7' },
    summary: 'Node gpu-7 has broken 4 gangs in a day',
  },
])('$alert says $summary', async ({ alert, series, labels, ...texts }) => {
  const rule = RULES.find((candidate) => candidate.alert === fullName(alert));
  const exp_alerts = [
    { exp_labels: { ...rule.labels, ...labels }, exp_annotations: { ...rule.annotations, ...texts } },
  ];
  const alert_rule_test = [{ eval_time: '40m', alertname: rule.alert, exp_alerts }];
  expect(await promtool(series, { alert_rule_test })).toBe('as expected');
});
