import { createHash, randomBytes } from 'node:crypto';
import { remember } from '../common/bounded.ts';
import { SECOND } from '../common/duration.ts';
import { printable } from '../common/printable.ts';

export interface ObjectReference {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid: string | undefined;
}

export interface ObjectEvent {
  readonly involvedObject: ObjectReference;
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  /**
   * Events with the same object, type, reason and subject are one Event with a count and the latest message.
   * So the subject must hold all that tells two incidents apart, such as the node. It defaults to the message.
   */
  readonly subject?: string;
  readonly message: string;
  readonly annotations?: Readonly<Record<string, string>>;
  /** The name follows from the object, type, reason and subject, so that a later process adds to the same Event. */
  readonly hasStableName?: boolean;
  /** With `hasStableName`: an Event that is there already is left as it is. */
  readonly onlyIfAbsent?: boolean;
}

/** One Event object, which stands for every repeat of the same event. */
export interface Series {
  readonly key: string;
  readonly name: string;
  event: ObjectEvent;
  count: number;
  /** Wall-clock times, for the Event's timestamps. */
  readonly firstAt: number;
  lastAt: number;
  isStored: boolean;
  /** On the monotonic clock, as is every `now` in this file. */
  writtenAt: number;
}

/** Two Warnings for each of 5,000 gangs. */
const MAX_QUEUED = 10_000;
/** How many written Events are remembered, so that a repeat can raise their count. */
const MAX_REMEMBERED = 4096;
/** The least time between two writes of one Event. A denied controller retries every few milliseconds. */
const REPEAT_MS = 5 * SECOND;
const MAX_MESSAGE = 1024;

function eventName(key: string, event: ObjectEvent): string {
  const stem =
    event.involvedObject.name
      .slice(0, 200)
      .replace(/[^a-z0-9]+/g, '-')
      .replace(/^-|-$/g, '') || 'podgroup';
  if (event.hasStableName) return `${stem}.${createHash('sha256').update(key).digest('hex').slice(0, 16)}`;
  // Timestamps hold whole seconds, so the name is what keeps the Events of one second in order.
  const microseconds = Math.floor((performance.timeOrigin + performance.now()) * 1000);
  return `${stem}.${microseconds.toString(16)}${randomBytes(2).toString('hex')}`;
}

function newSeries(key: string, event: ObjectEvent, time: number): Series {
  const name = eventName(key, event);
  return { key, name, event, count: 0, firstAt: time, lastAt: time, isStored: false, writtenAt: -Infinity };
}

/** Cuts long text, and copies it: a slice would keep the whole original in memory, which may be megabytes. */
export function boundedCopy(event: ObjectEvent): ObjectEvent {
  const { namespace, name, uid } = event.involvedObject;
  const names = { namespace: namespace.slice(0, 63), name: name.slice(0, 253), uid: uid?.slice(0, 64) };
  const message = printable(event.message, MAX_MESSAGE);
  return structuredClone({ ...event, message, involvedObject: { ...event.involvedObject, ...names } });
}

/** The Events that wait to be written. Warnings go first, and push out Normal Events when it is full. */
export class EventQueue {
  readonly #waiting = { Warning: new Map<string, Series>(), Normal: new Map<string, Series>() };
  readonly #writing = new Set<Series>();
  readonly #written = new Map<string, Series>();
  readonly #onDrop: (event: ObjectEvent) => void;
  readonly #limit: number;

  constructor(onDrop: (event: ObjectEvent) => void, limit = MAX_QUEUED) {
    this.#onDrop = onDrop;
    this.#limit = limit;
  }

  get isEmpty(): boolean {
    return this.#waitingCount + this.#writing.size === 0;
  }

  get writingCount(): number {
    return this.#writing.size;
  }

  get #waitingCount(): number {
    return this.#waiting.Warning.size + this.#waiting.Normal.size;
  }

  /** `time` is the wall-clock time of the event. */
  add(reported: ObjectEvent, time: number): void {
    const event = boundedCopy(reported);
    const { involvedObject, type, reason, subject = event.message } = event;
    const key = JSON.stringify([involvedObject, type, reason, subject]);
    const series = this.#waiting[type].get(key) ?? this.#written.get(key) ?? newSeries(key, event, time);
    series.event = event;
    series.lastAt = time;
    series.count++;
    this.enqueue(series);
  }

  /** Queues a series, unless it is waiting already. */
  enqueue(series: Series): void {
    const waiting = this.#waiting[series.event.type];
    waiting.set(series.key, series);
    if (this.#waitingCount <= this.#limit) return;
    const [oldestNormal] = this.#waiting.Normal.values();
    const dropped = oldestNormal ?? series;
    this.#waiting[dropped.event.type].delete(dropped.key);
    this.#onDrop(dropped.event);
  }

  /** The oldest series of this type that may be written now. Call `finish` when its write has ended. */
  take(type: ObjectEvent['type'], now: number, repeatMs = REPEAT_MS): Series | undefined {
    for (const series of this.#waiting[type].values()) {
      if (now - series.writtenAt < repeatMs || this.#writing.has(series)) continue;
      series.writtenAt = now;
      this.#waiting[type].delete(series.key);
      this.#writing.add(series);
      remember(this.#written, series.key, series, MAX_REMEMBERED);
      return series;
    }
    return undefined;
  }

  finish(series: Series): void {
    this.#writing.delete(series);
  }

  /** Drops all that is waiting or being written. */
  dropAll(): void {
    const { Warning, Normal } = this.#waiting;
    for (const { event } of new Set([...this.#writing, ...Warning.values(), ...Normal.values()])) {
      this.#onDrop(event);
    }
    for (const collection of [this.#writing, Warning, Normal]) collection.clear();
  }
}
