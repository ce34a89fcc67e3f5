// A disruption as history has it, from the store or from a log, and how two accounts of one become one.
import { SECOND } from '../common/duration.ts';
import { InputError } from '../common/errors.ts';
import { gangKey } from '../model/ref.ts';
import type { LogRecordOf } from './log-record.ts';

export type DisruptionRecord = LogRecordOf<'disruption' | 'down' | 'recovery'>;

export interface Disruption extends Omit<LogRecordOf<'disruption'>, 'kind' | 'downSeconds'> {
  /** Undefined while no end is known. */
  readonly recovered: boolean | undefined;
  /** Only the time in which the gang is known to have been down. */
  readonly downSeconds: number;
  /** Whether it may have been down for longer. */
  readonly atLeast: boolean;
}

function causeIn(account: Omit<Disruption, 'recovered' | 'downSeconds' | 'atLeast'>) {
  const { cause, message, pod, node, exitCode, stated, revised, category, suspectNode, evidence } = account;
  return { cause, message, pod, node, exitCode, stated, revised, category, suspectNode, evidence };
}

/** `loggedAt` is when the line was written. A first line of 0.2.0 says no more of how long the gang was down. */
export function disruptionOf(record: DisruptionRecord, loggedAt: number): Disruption {
  const { id, namespace, name, dialect, queue, owner, labels, requests } = record;
  const isOver = record.kind === 'recovery';
  return {
    id,
    namespace,
    name,
    dialect,
    queue,
    owner,
    labels,
    requests,
    ...causeIn(record),
    at: record.kind === 'disruption' ? record.at : record.disruptedAt,
    recovered: isOver ? record.recovered : undefined,
    downSeconds: record.downSeconds ?? Math.max(Math.floor((loggedAt - record.at) / SECOND), 0),
    atLeast: !isOver || record.atLeast === true,
  };
}

/** An end that was seen beats one that was not, and that beats none. */
function certainty({ recovered, atLeast }: Disruption): number {
  return Number(recovered !== undefined) + Number(!atLeast);
}

/** The better end of the two, with the later cause unless only the earlier was revised. */
export function combine<Account extends Disruption>(earlier: Account, later: Account): Account {
  const isLaterBetter =
    certainty(later) - certainty(earlier) > 0 ||
    (certainty(later) === certainty(earlier) && later.atLeast && later.downSeconds > earlier.downSeconds);
  const withCause = earlier.revised && !later.revised ? earlier : later;
  return { ...(isLaterBetter ? later : earlier), ...causeIn(withCause) };
}

/** Observers that date one lost node by different objects give it different ids. */
const SAME_LOSS_MS = 10 * SECOND;

/** Oldest first, with each lost node once. */
export function inOrder(disruptions: Iterable<Disruption>): Disruption[] {
  const ordered: Disruption[] = [];
  const lastLostNode = new Map<string, number>();
  for (const disruption of [...disruptions].sort((a, b) => a.at - b.at)) {
    const key = disruption.cause === 'NodeLost' ? `${gangKey(disruption)} ${disruption.node}` : undefined;
    const index = key === undefined ? -1 : (lastLostNode.get(key) ?? -1);
    const last = ordered[index];
    const gapMs = last ? disruption.at - last.at : Number.POSITIVE_INFINITY;
    if (last && gapMs <= SAME_LOSS_MS && (last.atLeast || gapMs < last.downSeconds * SECOND)) {
      ordered[index] = combine(last, disruption);
    } else {
      if (key !== undefined) lastLostNode.set(key, ordered.length);
      ordered.push(disruption);
    }
  }
  return ordered;
}

/** About a gigabyte. */
const MAX_DISRUPTIONS = 1_000_000;

/** Collects disruptions from records that come in any order, and any number of times. */
export class DisruptionCollector {
  readonly #byKey = new Map<string, { disruption: Disruption; loggedAt: number }>();

  add(record: DisruptionRecord, loggedAt: number): void {
    const key = `${gangKey(record)}/${record.id}`;
    const known = this.#byKey.get(key);
    const disruption = disruptionOf(record, loggedAt);
    if (known === undefined) {
      if (this.#byKey.size >= MAX_DISRUPTIONS)
        throw new InputError(`the logs hold more than ${MAX_DISRUPTIONS} disruptions: add --since or -n`);
      this.#byKey.set(key, { disruption, loggedAt });
    } else if (loggedAt >= known.loggedAt) {
      this.#byKey.set(key, { disruption: combine(known.disruption, disruption), loggedAt });
    } else {
      known.disruption = combine(disruption, known.disruption);
    }
  }

  finish(): Disruption[] {
    return inOrder(Array.from(this.#byKey.values(), ({ disruption }) => disruption));
  }
}
