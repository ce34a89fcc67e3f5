// Users keep these lines in their log stores. Add cases, and never change one.
import { expect, test } from 'vitest';
import { decodeLogRecord, encodeLogRecord } from './log-record.ts';

const AT = Date.UTC(2027, 0, 5, 2, 14, 7, 250);
const GANG = { namespace: 'ml', name: 'train', dialect: 'volcano', queue: 'research', owner: 'Job/train' };
const CAUSE = { cause: 'OOMKilled', message: 'pod w-3 died', pod: 'w-3', node: 'gpu-7', exitCode: 137 };
const DISRUPTION = { id: 'p3', at: AT, ...GANG, ...CAUSE, requests: { cpu: 1.5, 'nvidia.com/gpu': 8 } };

const GANG_JSON =
  '"namespace":"ml","name":"train","dialect":"volcano","queue":"research","owner":"Job/train"';
const CAUSE_JSON = '"cause":"OOMKilled","message":"pod w-3 died","pod":"w-3","node":"gpu-7","exitCode":137';
const REQUESTS_JSON = '"requests":{"cpu":1.5,"nvidia.com/gpu":8}';

const PINNED = [
  [
    {
      kind: 'transition',
      id: 'g1/42',
      at: AT,
      ...GANG,
      to: 'Pending',
      cause: 'Fix',
      message: 'x',
      stated: true,
    },
    `{"record":"podgroup-guard/v1","kind":"transition","id":"g1/42","at":"2027-01-05T02:14:07.250Z",${GANG_JSON},"to":"Pending","cause":"Fix","message":"x","stated":true}`,
  ],
  [
    { kind: 'disruption', ...DISRUPTION },
    `{"record":"podgroup-guard/v1","kind":"disruption","id":"p3","at":"2027-01-05T02:14:07.250Z",${GANG_JSON},${CAUSE_JSON},${REQUESTS_JSON}}`,
  ],
  [
    {
      kind: 'recovery',
      ...DISRUPTION,
      at: AT + 60_000,
      disruptedAt: AT,
      recovered: true,
      downSeconds: 60,
      lostSeconds: { cpu: 90, 'nvidia.com/gpu': 480 },
    },
    `{"record":"podgroup-guard/v1","kind":"recovery","id":"p3","at":"2027-01-05T02:15:07.250Z",${GANG_JSON},${CAUSE_JSON},${REQUESTS_JSON},"disruptedAt":"2027-01-05T02:14:07.250Z","recovered":true,"downSeconds":60,"lostSeconds":{"cpu":90,"nvidia.com/gpu":480}}`,
  ],
  [
    { kind: 'finding', id: 'g1/PartialGang/7', at: AT, ...GANG, type: 'PartialGang', message: '3 of 4' },
    `{"record":"podgroup-guard/v1","kind":"finding","id":"g1/PartialGang/7","at":"2027-01-05T02:14:07.250Z",${GANG_JSON},"type":"PartialGang","message":"3 of 4"}`,
  ],
];

test.for(PINNED)('a $kind is written and read as it always was', ([record, line]) => {
  expect(JSON.stringify(encodeLogRecord(record))).toBe(line);
  expect(decodeLogRecord(JSON.parse(line))).toEqual({ ok: true, value: record });
});

const disruptionLine = (changes) => ({ ...JSON.parse(PINNED[1][1]), ...changes });

test("the logger's fields, and those of a later release, are passed over", () => {
  const line = disruptionLine({ level: 'info', time: '2027-01-05T02:14:09.000Z', rack: 12 });
  expect(decodeLogRecord(line)).toEqual({ ok: true, value: PINNED[1][0] });
});

test.for([null, 'text', [], { msg: 'in sync' }, disruptionLine({ kind: 'checkpoint' })])(
  '%j is no record',
  (line) => {
    expect(decodeLogRecord(line)).toBeUndefined();
  },
);

test.for([{ at: 'last night' }, { requests: { cpu: -1 } }, { name: 7 }])(
  'a record with %j is an error',
  (damage) => {
    const [field] = Object.keys(damage);
    expect(decodeLogRecord(disruptionLine(damage))).toEqual({
      ok: false,
      error: expect.stringMatching(`^${field}`),
    });
  },
);
