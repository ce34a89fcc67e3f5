import { encodeLogRecord } from '../../src/history/log-record.ts';

export const MIDNIGHT = Date.parse('2026-01-05T00:00:00Z');
const minute = (count) => MIDNIGHT + count * 60_000;

export const logLine = (at, fields) =>
  JSON.stringify({ level: 'info', time: new Date(at).toISOString(), ...fields });
const recordLine = (record) => logLine(record.at + 1000, { ...encodeLogRecord(record), msg: record.kind });
export const startLine = (atMinute) => logLine(minute(atMinute), { msg: 'observing' });

const TRAIN = { namespace: 'ml', name: 'train', dialect: 'volcano', queue: 'research', owner: 'Job/train' };

/** The two lines of a disruption, or only the first when `minutesDown` is left out. */
export function disruptionLines({ atMinute, minutesDown, recovered = true, gpus = 512, ...fields }) {
  const requests = { cpu: 64, 'nvidia.com/gpu': gpus };
  const at = minute(atMinute);
  const shared = {
    ...TRAIN,
    id: `pod-${atMinute}`,
    cause: 'NodeLost',
    message: 'pod w-3 lost its node',
    requests,
    ...fields,
  };
  const first = recordLine({ ...shared, kind: 'disruption', at });
  if (minutesDown === undefined) return [first];
  const downSeconds = minutesDown * 60;
  const lostSeconds = { cpu: 64 * downSeconds, 'nvidia.com/gpu': gpus * downSeconds };
  const end = { kind: 'recovery', at: minute(atMinute + minutesDown), disruptedAt: at };
  return [first, recordLine({ ...shared, ...end, recovered, downSeconds, lostSeconds })];
}

const transitionLine = ({ atMinute, ...fields }) =>
  recordLine({
    ...TRAIN,
    kind: 'transition',
    id: `version-${atMinute}`,
    at: minute(atMinute),
    message: '',
    ...fields,
  });

/** `train` is disrupted three times for 14 minutes in all, and another gang once. */
export const NIGHT = [
  startLine(0),
  transitionLine({ atMinute: 10, from: 'Inqueue', to: 'Running', cause: 'QuorumMet' }),
  ...disruptionLines({ atMinute: 60, minutesDown: 8, pod: 'w-3', node: 'gpu-7' }),
  ...disruptionLines({
    atMinute: 120,
    minutesDown: 4,
    cause: 'OOMKilled',
    message: 'pod w-1 ran "out" of memory',
    node: 'gpu-2',
    exitCode: 137,
  }),
  ...disruptionLines({
    atMinute: 150,
    minutesDown: 30,
    recovered: false,
    gpus: 8,
    namespace: 'lab',
    name: 'tune',
    queue: undefined,
    node: 'gpu-7',
  }),
  ...disruptionLines({ atMinute: 200, minutesDown: 2, cause: 'Unexplained', message: 'no member shows why' }),
];
