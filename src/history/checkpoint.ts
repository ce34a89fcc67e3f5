// A STORED FORMAT: the one ConfigMap in which the observer says how far it has seen, and how much GPU time that held.
import { z } from 'zod';
import { jsonOrUndefined } from '../common/json.ts';
import { timestamp } from '../common/time.ts';
import { time } from './log-record.ts';

export const CHECKPOINT_KEY = 'checkpoint.json';
export const CHECKPOINT_LABEL = 'podgroup-guard.dev/checkpoint';

/** GPU-seconds at quorum, and down. */
const usageSchema = z.tuple([z.number().nonnegative(), z.number().nonnegative()]);
export type Usage = z.infer<typeof usageSchema>;

const checkpointSchema = z.object({
  /** The store has every disruption that an observer saw begin after this. */
  since: time,
  /** No gang with an open disruption in the store had its quorum back by this time. */
  seenUntil: time,
  /** Nor did any look ended by this time. It lags while a job may yet restart. */
  countedUntil: time,
  /** By the day in UTC, and then by namespace. */
  usage: z.record(z.string(), z.record(z.string(), usageSchema)),
});
export type Checkpoint = z.output<typeof checkpointSchema>;

export const checkpointObjectSchema = z.object({
  metadata: z.object({ resourceVersion: z.string() }),
  data: z.record(z.string(), z.string()).default({}),
});

/** Undefined until an observer has written it. */
export function decodeCheckpoint(configMap: unknown): Checkpoint | undefined {
  const text = checkpointObjectSchema.safeParse(configMap).data?.data[CHECKPOINT_KEY];
  return checkpointSchema.safeParse(jsonOrUndefined(text ?? '')).data;
}

export function encodeCheckpoint(checkpoint: Checkpoint): string {
  return JSON.stringify(z.encode(checkpointSchema, checkpoint));
}

export const dayOf = (at: number) => timestamp(at).slice(0, 10);

/** The share of GPU time that was lost, over whole days from the one that holds `since`. */
export function lostShare(
  { usage }: Checkpoint,
  { namespace, since = 0 }: { namespace?: string; since?: number },
): { share: number; firstDay: string } | undefined {
  const days = Object.entries(usage).filter(([day]) => day >= dayOf(since));
  const all = days.flatMap(([, byNamespace]) => Object.entries(byNamespace));
  const chosen = all.filter(([name]) => namespace === undefined || name === namespace);
  const running = chosen.reduce((sum, [, [seconds]]) => sum + seconds, 0);
  const lost = chosen.reduce((sum, [, [, seconds]]) => sum + seconds, 0);
  const [firstDay] = days.map(([day]) => day).sort();
  return firstDay === undefined || running + lost === 0
    ? undefined
    : { share: lost / (running + lost), firstDay };
}
