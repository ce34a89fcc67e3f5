import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { ACTIVE_CHARACTER, HOSTILE } from '../support/arbitraries.ts';
import { cli } from '../support/cli.ts';
import { SHARED, saved } from '../support/paths.ts';
import { node, POD, pod } from '../support/pods.ts';
import { startCli } from '../support/processes.ts';
import { podGroup, running } from '../support/writes.ts';

const list = (...items) => ({ apiVersion: 'v1', items, kind: 'List' });
const DUMP = list(
  podGroup({ status: running() }),
  pod({ name: 'w-0', status: POD.running }),
  pod({ name: 'w-1', status: POD.running }),
  podGroup({ namespace: 'other', status: running() }),
);
const status = (dump, ...args) => cli(['status', '-f', saved(dump), '--grace=0s', ...args]);
const findingsIn = ({ stdout }) =>
  JSON.parse(stdout).flatMap(({ findings }) => findings.map(({ type }) => type));

test('a dump is shown whole, membership ends at the namespace, and a finding is exit code 1', async () => {
  const { code, stdout, stderr } = await cli(['status', '-f', saved(DUMP), '--grace=0s']);
  expect([code, stderr]).toEqual([1, '']);
  expect(stdout).toMatch(/^ml +train +Running +2\/2 +Current/m);
  expect(stdout).toMatch(/^other +train +Running +0\/2 +InProgress .*RunningWithoutMembers/m);
  expect(await status(DUMP, '-n', 'ml')).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining('other'),
  });
});

test('YAML, standard input and several files give the same answer', async () => {
  const { stdout } = await status(DUMP, '-o', 'json');
  const [groups, pods] = ['PodGroup', 'Pod'].map((wanted) =>
    list(...DUMP.items.filter(({ kind }) => kind === wanted)),
  );
  expect((await status(stringify(DUMP), '-o', 'json')).stdout).toBe(stdout);
  expect(
    (
      await cli(['status', '-f', '-', '-f', saved(pods), '--grace=0s', '-o', 'json'], {
        input: JSON.stringify(groups),
      })
    ).stdout,
  ).toBe(stdout);
});

test('a YAML List of megabytes is read in parts, and none of it is lost', async () => {
  const metadata = { annotations: { note: `- ${'x'.repeat(5000)}\n- y\n` } };
  const pods = Array.from({ length: 500 }, (_, index) =>
    pod({ name: `w-${index}`, status: POD.running, metadata }),
  );
  const text = stringify(list(...pods, podGroup({ status: running() })), {
    indentSeq: false,
    aliasDuplicateObjects: false,
  });
  expect(JSON.parse((await status(text, '-o', 'json')).stdout)).toMatchObject([
    { members: { running: 500 } },
  ]);
});

test('a finding is exit code 1 even when nobody reads the output', async () => {
  const started = startCli(['status', '-f', saved(DUMP), '--grace=0s']);
  started.child.stdout.destroy();
  expect([await started.exited, started.stderr]).toEqual([1, '']);
});

test('a dump with no pods gets a warning', async () => {
  expect((await status(list(podGroup({ status: running() })))).stderr).toContain('no pods at all');
});

test('a group that cannot be judged is listed with why, beside the others', async () => {
  const { code, stdout } = await status(list(...DUMP.items, podGroup({ name: 'odd', status: { phase: 7 } })));
  expect(code).toBe(2);
  expect(stdout).toContain('ml/odd: cannot be judged: status.phase: expected a string, got 7');
  expect(stdout).toContain('RunningWithoutMembers');
});

test.for([
  ['', [], 2, 'is empty'],
  ['{"items": [', [], 2, ':1: not valid JSON'],
  ['NAME PHASE\ntrain Running\n', [], 2, 'expected an object'],
  [DUMP, ['nope'], 2, 'no PodGroup "nope"'],
  [list(), [], 0, 'No PodGroups found'],
  [
    list({ ...podGroup(), apiVersion: 'scheduling.example.com/v1' }),
    [],
    0,
    'are of no known dialect, and are left out',
  ],
])('%j %j exits %i and says "%s"', async ([dump, args, code, text]) => {
  expect(await status(dump, ...args)).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringContaining(text),
  });
});

test.for(['table', 'wide', 'json', 'yaml'])('hostile text stays text in %s output', async (format) => {
  const items = HOSTILE.flatMap((text) => [
    podGroup({ name: 'a', namespace: text, status: { phase: text, reason: text, message: text } }),
    pod({ group: { name: 'a', namespace: text }, name: text, node: text, status: POD.held(text) }),
  ]);
  const { code, stdout } = await status(list(...items), 'a', '-o', format);
  expect(code).toBe(1);
  expect(stdout).toContain('__proto__');
  expect(stdout).not.toMatch(ACTIVE_CHARACTER);
});

test.for(SHARED ? ['cases/cluster-dump.json'] : [])(
  'the recorded %s has one finding, since its queued PodGroups reserve nothing',
  async (name) => {
    const result = await cli(['status', '-f', join(SHARED, name), '--grace', '0s', '-o', 'json']);
    expect(findingsIn(result)).toEqual(['RunningWithoutMembers']);
  },
);

/** A Volcano gang with a pod of 8 GPUs on each of `nodes`. A pod with no node waits. */
function gang(name, nodes, { minMember = 2, queue, ...metadata } = {}) {
  const group = { dialect: 'volcano', name };
  const pods = nodes.map((node, index) =>
    pod({
      group,
      name: `${name}-${index}`,
      node,
      status: node === null ? POD.unschedulable('no room') : POD.running,
      requests: { 'nvidia.com/gpu': 8 },
    }),
  );
  return [podGroup({ ...group, minMember, metadata, spec: { queue }, status: running() }), ...pods];
}

const GANGS = list(
  ...gang('exact', ['n1', 'n2'], {
    queue: 'research',
    labels: { team: 'vision' },
    creationTimestamp: '2020-01-03T00:00:00Z',
    ownerReferences: [{ kind: 'Job', name: 'exact' }],
  }),
  ...gang('partial', ['n2', null], { queue: 'research', creationTimestamp: '2020-01-01T00:00:00Z' }),
  ...gang('spare', ['n1', 'n3', 'n4'], { labels: { team: 'no' }, creationTimestamp: '2020-01-02T00:00:00Z' }),
  node({ name: 'n1', reason: 'Maintenance: a fan' }),
  node({ name: 'empty' }),
);
const cellsIn = ({ stdout }) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ +/));

describe("kubectl's habits", () => {
  test.for([
    ['-l team', 'exact spare', 0],
    ['-l team!=vision', 'partial spare', 1],
    ['--findings', 'partial', 1],
    ['spare pg/exact', 'spare exact', 0],
    ['spare nope', 'spare', 2],
    ['--sort-by=.metadata.creationTimestamp', 'partial spare exact', 1],
    ['--sort-by=age', 'exact spare partial', 1],
    ['--sort-by=IDLE', 'exact spare partial', 1],
    ['--sort-by={.members.running}', 'partial exact spare', 1],
  ])('%s gives the rows %s, and exit code %i', async ([flags, names, code]) => {
    const result = await status(GANGS, '-n', 'ml', '--no-headers', ...flags.split(' '));
    expect([cellsIn(result).map(([name]) => name), result.code]).toEqual([names.split(' '), code]);
  });

  test('wide adds columns after those of the default table, and the last line has the idle GPUs', async () => {
    const result = await status(GANGS, '-o', 'wide');
    const [heading, exact] = cellsIn(result);
    expect(heading.join(' ')).toBe(
      'NAMESPACE NAME PHASE MEMBERS HEALTH OUTCOME REASON FINDINGS AGE QUEUE GPUS IDLE NODES OWNER',
    );
    expect(exact.slice(-5)).toEqual(['research', '16', '0', 'n1,n2', 'Job/exact']);
    expect(result.stdout).toMatch(/\nIdle: 8 GPUs, held by 1 PodGroup\.\n$/);
  });

  test('yaml holds what json does, and name is what kubectl takes', async () => {
    const as = (format) => status(GANGS, 'partial', '-o', format);
    const [json, yaml, name] = [await as('json'), await as('yaml'), await as('name')];
    expect(JSON.parse(json.stdout)).toMatchObject([
      {
        stage: 'Waiting',
        requests: { 'nvidia.com/gpu': 16 },
        allocated: { 'nvidia.com/gpu': 8 },
        idle: { 'nvidia.com/gpu': 8 },
        nodes: ['n2'],
      },
    ]);
    expect(parse(yaml.stdout, { version: '1.1' })).toEqual(JSON.parse(json.stdout));
    expect(name.stdout).toBe('podgroup.scheduling.volcano.sh/partial\n');
  });

  test('--by queue adds up, and knows the default queue', async () => {
    expect(cellsIn(await status(GANGS, '--by=queue', '--no-headers')).map((row) => row.join(' '))).toEqual([
      'default 1 1 0 0 24 24 0',
      'research 2 1 1 1 32 24 8',
    ]);
  });

  test('a gang of 512 fits a screen, with the one failure above the hundred that wait', async () => {
    const nodes = Array.from({ length: 512 }, (_, index) => (index < 100 ? null : `n${index}`));
    const items = gang('big', nodes, { minMember: 512 });
    items.at(-1).status = POD.exited(137);
    const { stdout } = await status(list(...items), 'big');
    expect(stdout.split('\n').length).toBeLessThanOrEqual(26);
    expect(stdout).toMatch(/^MEMBER .*\nbig-511 +failed +n511 +NonZeroExit +137\nbig-0 +waiting/m);
    expect(stdout).toContain('93 waiting (Unschedulable), 411 running');
    expect(stdout).toMatch(/^Requests: +4088 GPUs, 3288 GPUs allocated$/m);
    expect((await status(list(...items), 'big', '-o', 'wide')).stdout.match(/^big-\d+ /gm)).toHaveLength(512);
  });

  test.for([
    ['--sort-by=agee', 'cannot sort by "agee": expected namespace, name'],
    ['--sort-by=.metadata.nope', 'no row has'],
    ['--selector=a=b=c', 'cannot read "a=b=c" in the selector'],
    ['--watch', 'cannot be used with'],
    ['--node=', 'Expected the name of a node'],
    ['--node=emptyy', 'unknown node "emptyy"'],
  ])('%s is refused', async ([flag, text]) => {
    expect(await status(GANGS, flag)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(text) });
  });
});

describe('--node', () => {
  test('tells the gangs that break from those with spares, and gives the reason', async () => {
    const { code, stdout } = await status(GANGS, '--node=n1');
    expect(code).toBe(1);
    expect(stdout).toMatch(/\nml +exact +2\/2 +1 +Breaks +16\nml +spare +3\/2 +1 +Survives +8\n\n/);
    expect(stdout).toContain(
      'has the reason Maintenance: a fan\nA drain of n1 would break 1 gang, with 16 GPUs.',
    );
  });

  test.for([
    ['empty', 0, 'Node empty has no reason'],
    ['n3', 0, 'would break no gang.'],
    ['n3,n4', 1, 'would break 1 gang, with 24 GPUs'],
  ])('%s exits %i and says "%s"', async ([nodes, code, text]) => {
    expect(await status(GANGS, '--node', nodes)).toMatchObject({
      code,
      stdout: expect.stringContaining(text),
    });
  });

  test.for([
    ['no pods', GANGS.items.filter(({ kind }) => kind !== 'Pod')],
    ['no PodGroups', GANGS.items.filter(({ kind }) => kind !== 'PodGroup')],
    ["none of a dialect's PodGroups", [...GANGS.items.slice(3), pod({ node: 'n1', status: POD.running })]],
  ])('a dump with %s does not make a drain look safe', async ([, items]) => {
    const { code, stdout } = await status(list(...items), '--node=n1');
    expect(code).toBe(2);
    expect(stdout).not.toContain('no gang');
  });
});
