import { z } from 'zod';
import { labelsOf, namesOf } from '../common/object-meta.ts';
import { printable } from '../common/printable.ts';
import { parseTime } from '../common/time.ts';
import { metadataValue } from '../model/dialect.ts';
import { amountOf, type Resources, readResources, resourceListSchema } from '../model/resources.ts';
import { UNEXPLAINED } from '../model/vocabulary.ts';
import type { Member } from './member.ts';
import type { Mark, MatchSignal, Signal } from './signals/signal.ts';
import { SPOT_LABELS } from './signals/table.ts';

export const NODE_REASON_ANNOTATION = 'podgroup-guard.dev/reason';

/** The little that is kept of a Node. */
export interface Node {
  readonly name: string;
  /** Undefined when the Node does not say. */
  readonly isReady: boolean | undefined;
  /** When `isReady` last changed. */
  readonly since: number | undefined;
  readonly isCordoned: boolean;
  readonly isSpot: boolean;
  /** Why pods are evicted or deleted from it while it is cordoned, as its annotation states. */
  readonly reason: Member['statedReason'];
  readonly allocatable: Resources;
  readonly signals: readonly Signal[];
}

const text = z.string().nullish();

const nodeSchema = z.compile(
  z.object({
    spec: z
      .object({
        unschedulable: z.boolean().nullish(),
        taints: z.array(z.object({ key: z.string(), value: text, timeAdded: text })).nullish(),
      })
      .nullish(),
    status: z
      .object({
        capacity: resourceListSchema,
        allocatable: resourceListSchema,
        conditions: z
          .array(
            z.object({
              type: z.string(),
              status: text,
              reason: text,
              message: text,
              lastTransitionTime: text,
            }),
          )
          .nullish(),
      })
      .nullish(),
  }),
);

/** "Word" or "Word: free text". Other text is still a reason that somebody gave, so it is kept under "Stated". */
function readReason(annotation: string | undefined): Node['reason'] {
  const stated = annotation?.trim();
  if (!stated) return undefined;
  const [, word, detail] = /^([A-Za-z][\w-]{0,127})\s*(?::(.*))?$/s.exec(stated) ?? [];
  if (word === UNEXPLAINED) return undefined;
  const freeText = word === undefined ? stated : detail?.trim();
  return { word: word ?? 'Stated', text: freeText ? printable(freeText, 512) : undefined };
}

/** A device plugin takes a broken GPU out of `allocatable`. While it restarts it takes out all, which is no fault. */
function missingGpus(capacity: Resources, allocatable: Resources): Signal[] {
  return Object.entries(capacity).flatMap(([name, count]) => {
    const left = amountOf(allocatable, name);
    if (!/^(nvidia|amd)\.com\/gpu$/.test(name) || left === 0 || left >= count) return [];
    return { name, category: 'Hardware', text: `has only ${left} of its ${count} ${name} allocatable` };
  });
}

/** It never fails: a Node that cannot be read is no evidence. */
export function readNode(object: unknown, matchSignal: MatchSignal): Node {
  const { spec, status } = nodeSchema.safeParse(object).data ?? {};
  const labels = labelsOf(object);
  const conditions = (status?.conditions ?? []).map(
    ({ type, status: value, reason, message, lastTransitionTime }): Mark => ({
      kind: 'condition',
      name: type,
      value,
      reason,
      message,
      since: parseTime(lastTransitionTime),
    }),
  );
  const marks: Mark[] = [
    ...conditions,
    ...(spec?.taints ?? []).map(
      ({ key, value, timeAdded }): Mark => ({ kind: 'taint', name: key, value, since: parseTime(timeAdded) }),
    ),
    ...Object.entries(labels).map(([name, value]): Mark => ({ kind: 'label', name, value })),
  ];
  const ready = conditions.find(({ name }) => name === 'Ready');
  const isReady = ready && ready.value === 'True';
  const isCordoned = spec?.unschedulable === true;
  const allocatable = readResources(status?.allocatable);

  const signals = [
    ...marks.flatMap((mark) => matchSignal(mark) ?? []),
    ...missingGpus(readResources(status?.capacity), allocatable),
  ];
  if (isReady === false)
    signals.push({ name: 'dead', category: 'Dead', text: 'is not Ready', since: ready?.since });
  if (isCordoned) signals.push({ name: 'cordon', category: 'Cordon', text: 'is cordoned' });
  return {
    name: namesOf(object).name,
    isReady,
    since: ready?.since,
    isCordoned,
    isSpot: SPOT_LABELS.some(([name, value]) => labels[name] === value),
    reason: readReason(metadataValue(object, [{ in: 'annotations', key: NODE_REASON_ANNOTATION }])),
    allocatable,
    signals,
  };
}
