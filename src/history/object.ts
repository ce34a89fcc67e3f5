// A STORED FORMAT: the GangDisruption. Fields may be added, but never renamed, removed or made required.
// docs/formats.md describes it, and object.test.ts pins it.
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { SECOND } from '../common/duration.ts';
import { type Checked, checkShape } from '../common/shape.ts';
import { gpusIn } from '../gang/counted-resources.ts';
import type { Resource } from '../kube/paths.ts';
import { gangKey } from '../model/ref.ts';
import type { Disruption } from './disruptions.ts';
import { amounts, causeFields, seconds, time } from './log-record.ts';
import { describeDowntime } from './words.ts';

export const GANG_DISRUPTIONS: Resource = {
  apiGroup: 'podgroup-guard.dev',
  version: 'v1',
  plural: 'gangdisruptions',
};

/** With what the next observer needs to go on from it. */
export interface StoredDisruption extends Disruption {
  readonly uid?: string;
  readonly ownerUid?: string;
  /** The last moment at which the gang was known to be down. */
  readonly downUntil: number;
  /** When the gang last stepped back or restarted. */
  readonly setbacks: readonly number[];
}

const text = z.string();

export const gangDisruptionSchema = z.object({
  metadata: z.object({ namespace: text, name: text }),
  spec: z.object({
    id: text.describe("The id of the same disruption in the observer's log."),
    dialect: text,
    podGroup: text,
    podGroupUID: text.optional(),
    queue: text.optional(),
    owner: text.optional().describe("The PodGroup's owner, as Kind/name."),
    ownerUID: text.optional(),
    labels: z.record(text, text).optional().describe("The PodGroup's labels."),
    disruptedAt: time.describe('When the gang lost its quorum.'),
    requests: amounts.describe('What it requested until then, in cores, bytes or devices.'),
    gpus: z.number().optional().describe('The whole GPUs among those.'),
  }),
  status: z.object({
    ...causeFields,
    revised: z.boolean().optional(),
    recovered: z.boolean().optional().describe('Whether the quorum came back. Absent until the end.'),
    downUntil: time.describe('The last moment at which the gang was known to be down.'),
    downSeconds: seconds.describe('The time in which it is known to have been down.'),
    atLeast: z.boolean().describe('Whether it may have been down for longer.'),
    down: text.optional().describe('downSeconds and atLeast, for people.'),
    setbacks: z.array(time).optional().describe('When it last stepped back or restarted.'),
  }),
});

/** Every observer gives a disruption the same name, so that two make one object. */
export function objectNameOf(disruption: Disruption): string {
  const hash = createHash('sha256')
    .update(`${gangKey(disruption)}/${disruption.id}`)
    .digest('hex');
  // A gang that its pods declare may have any text for a name.
  const words =
    disruption.name
      .toLowerCase()
      .slice(0, 50)
      .match(/[a-z0-9]+/g) ?? [];
  return [...words, hash.slice(0, 12)].join('-');
}

export function encodeObject(disruption: StoredDisruption) {
  const { id, namespace, name, uid, dialect, queue, owner, ownerUid, labels, at, requests } = disruption;
  const gang = { dialect, podGroup: name, podGroupUID: uid, queue, owner, ownerUID: ownerUid, labels };
  return {
    apiVersion: `${GANG_DISRUPTIONS.apiGroup}/${GANG_DISRUPTIONS.version}`,
    kind: 'GangDisruption',
    ...z.encode(gangDisruptionSchema, {
      metadata: { namespace, name: objectNameOf(disruption) },
      spec: { id, ...gang, disruptedAt: at, requests, gpus: gpusIn(requests) },
      status: { ...disruption, setbacks: [...disruption.setbacks], down: describeDowntime(disruption) },
    }),
  };
}

export function decodeObject(object: unknown): Checked<StoredDisruption> {
  const checked = checkShape(gangDisruptionSchema, object);
  if (!checked.ok) return checked;
  const { metadata, spec, status } = checked.value;
  const {
    podGroup: name,
    podGroupUID: uid,
    ownerUID: ownerUid,
    disruptedAt: at,
    gpus: _gpus,
    ...gang
  } = spec;
  const { down: _down, recovered, setbacks = [], ...account } = status;
  const { namespace } = metadata;
  return {
    ok: true,
    value: { ...gang, ...account, namespace, name, uid, ownerUid, at, recovered, setbacks },
  };
}

/** An open disruption, given that its gang is known to have been down from `from` to `until` as well. */
export function alsoDown(open: StoredDisruption, from: number, until: number): StoredDisruption {
  const addedMs = Math.max(until - Math.max(from, open.downUntil), 0);
  const downSeconds = open.downSeconds + addedMs / SECOND;
  return addedMs === 0 ? open : { ...open, downSeconds, downUntil: until };
}
