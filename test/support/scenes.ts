import { Cache } from '../../src/cache/cache.ts';
import { fillFromDump } from '../../src/cache/dump.ts';
import { reportOn } from '../../src/cli/status/report.ts';
import { MINUTE } from '../../src/common/duration.ts';
import { timestamp } from '../../src/common/time.ts';
import { DIALECTS } from '../../src/model/dialects/index.ts';
import { saved } from './paths.ts';
import { pod } from './pods.ts';
import { podGroup } from './writes.ts';

const NOW = Date.parse('2030-01-01T12:00:00Z');
export const ago = (minutes) => timestamp(NOW - minutes * MINUTE);

/** A PodGroup and its pods w-0, w-1 and so on. `pods` are statuses, or arguments of `pod`. */
export function gang({ pods = [], dialect = 'volcano', name = 'train', ...more }) {
  const members = pods.map((entry, index) =>
    pod({
      group: { dialect, name },
      name: name === 'train' ? `w-${index}` : `${name}-${index}`,
      ...(entry.phase ? { status: entry } : entry),
    }),
  );
  return [podGroup({ dialect, name, ...more }), ...members];
}

let eventSerial = 0;

/** By default it is about the PodGroup ml/train. */
export function event({
  kind = 'PodGroup',
  name = 'train',
  uid,
  type = 'Warning',
  time = ago(1),
  annotations,
  ...fields
}) {
  const namespace = kind === 'Node' ? undefined : 'ml';
  const metadata = { name: `${name}.${eventSerial++}`, namespace, annotations };
  return {
    apiVersion: 'v1',
    kind: 'Event',
    metadata,
    involvedObject: { kind, namespace, name, uid },
    type,
    lastTimestamp: time,
    ...fields,
  };
}

/** What `status -f FILE -o json` gives, without starting a process. */
export async function reportsOnFile(file, grace = 0, drainedNodes) {
  const cache = new Cache({ clock: { now: () => NOW, toWallTime: (time) => time } });
  await fillFromDump(cache, [file]);
  return cache.gangs({ dialects: DIALECTS }).map((gang) => reportOn(gang, { now: NOW, grace, drainedNodes }));
}

export const reportsOnObjects = (items, ...options) =>
  reportsOnFile(saved({ apiVersion: 'v1', kind: 'List', items }), ...options);

/** A report in one line: "InProgress - Evicted: pod w-0 was evicted [PartialGang: 1 of 2 members run]". */
export function summary({ health, outcome, reason, message, findings }) {
  const cause = reason === null ? '' : ` ${reason}: ${message}`;
  const found = findings.map((finding) => ` [${finding.type}: ${finding.message}]`).join('');
  return `${health} ${outcome ?? '-'}${cause}${found}`;
}
