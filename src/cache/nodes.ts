import { isDeepStrictEqual } from 'node:util';
import { remember } from '../common/bounded.ts';
import type { Clock } from '../common/clock.ts';
import { MINUTE } from '../common/duration.ts';
import { namesOf } from '../common/object-meta.ts';
import type { NodeRecord } from '../gang/gang.ts';
import { type Node, readNode } from '../gang/node.ts';
import type { MatchSignal, Signal } from '../gang/signals/signal.ts';
import { type Resources, sumResources } from '../model/resources.ts';
import { type Arrival, arrivalOf } from './arrival.ts';
import { keyedStore } from './keyed-store.ts';

/** A signal counts from 10 minutes before a loss, which may be revised for 5 minutes. */
const MEMORY_MS = 15 * MINUTE;
const MAX_REMEMBERED = 20_000;

/** The Nodes, and the memory of their signals: a repair clears a fault, and a spot node is soon deleted. */
export class Nodes {
  readonly #nodes = new Map<string, Node>();
  readonly #records = new Map<string, NodeRecord>();
  /** Whether it holds every Node. */
  isComplete = false;
  #capacity: Resources | undefined;
  #isTrusted = true;
  readonly #clock: Clock;
  readonly #matchSignal: MatchSignal;
  readonly #onChange: (name: string, arrival: Arrival) => void;

  constructor(clock: Clock, matchSignal: MatchSignal, onChange: (name: string, arrival: Arrival) => void) {
    this.#clock = clock;
    this.#matchSignal = matchSignal;
    this.#onChange = onChange;
  }

  readonly store = keyedStore({
    keyOf: (object) => namesOf(object).name,
    put: (name, object, source, notBefore) => {
      const node = readNode(object, this.#matchSignal);
      // Most updates of a Node are heartbeats.
      if (isDeepStrictEqual(node, this.#nodes.get(name))) return;
      this.#nodes.set(name, node);
      this.#capacity = undefined;
      this.#note(name, node.isSpot, node.signals, source === 'first-list' ? undefined : this.#clock.now());
      this.#onChange(name, arrivalOf(this.#clock, source, notBefore));
    },
    remove: (name) => {
      const isSpot = this.#nodes.get(name)?.isSpot ?? false;
      const now = this.#clock.now();
      this.#nodes.delete(name);
      this.#capacity = undefined;
      this.#note(
        name,
        isSpot,
        isSpot ? [{ name: 'gone', category: 'Shutdown', text: 'was deleted', until: now }] : [],
        now,
      );
    },
  });

  readonly capacity = (): Resources | undefined => {
    if (!this.isComplete) return undefined;
    this.#capacity ??= sumResources(
      this.all.filter(({ isReady }) => isReady !== false).map(({ allocatable }) => allocatable),
    );
    return this.#capacity;
  };

  get all(): Node[] {
    return [...this.#nodes.values()];
  }

  get(name: string): Node | undefined {
    return this.#isTrusted ? this.#nodes.get(name) : undefined;
  }

  /** Undefined for a node that was never seen. */
  recordOf(name: string): NodeRecord | undefined {
    const node = this.#nodes.get(name);
    return this.#records.get(name) ?? (node && { isSpot: node.isSpot, signals: [] });
  }

  /** While their watch fails, a Node that we believe to be down may be back, so the pods have to speak for themselves. */
  trust(isTrusted: boolean): void {
    if (isTrusted === this.#isTrusted) return;
    this.#isTrusted = isTrusted;
    for (const { name, isReady } of this.#nodes.values()) {
      if (isReady === false) this.#onChange(name, arrivalOf(this.#clock, 'relist'));
    }
  }

  /** `seenAt` dates the signals that have no time of their own. */
  #note(name: string, isSpot: boolean, current: readonly Signal[], seenAt: number | undefined): void {
    const now = this.#clock.now();
    const known = (this.#records.get(name)?.signals ?? []).filter(
      ({ until = now }) => now - until <= MEMORY_MS,
    );
    const isSame = (a: Signal, b: Signal) =>
      a.name === b.name && a.until === undefined && b.until === undefined;
    const lasting = current.map((signal) => {
      const earlier = known.find((each) => isSame(each, signal));
      return { ...signal, since: earlier ? earlier.since : (signal.since ?? seenAt) };
    });
    const past = known
      .filter((each) => !current.some((signal) => isSame(each, signal)))
      .map((each) => ({ ...each, until: each.until ?? now }));
    const signals = [...lasting, ...past];
    if (signals.length === 0) this.#records.delete(name);
    else remember(this.#records, name, { isSpot, signals }, MAX_REMEMBERED);
  }
}
