import { remember } from '../common/bounded.ts';
import { MINUTE } from '../common/duration.ts';
import type { Member } from '../gang/member.ts';
import { isSpecificReason } from '../gang/pod/termination.ts';

/** How long a lost member is remembered after its pod has gone. */
export const MEMORY_MS = 10 * MINUTE;
/** A job that is cleaned up loses all its pods at once. Past this many, some are forgotten early. */
const MAX_LOST = 20_000;

/** A gang keeps this many successes beyond its quorum, since its tasks may each need some. */
const SPARE_SUCCESSES = 100;

export interface DeletedPod {
  readonly key: string;
  member: Member;
}

/** The members whose pods have gone, by the key of their gang. */
export class DeletedPods {
  readonly #lost = new Map<string, Set<DeletedPod>>();
  /** The same, oldest first. */
  readonly #plain = new Set<DeletedPod>();
  readonly #specific = new Set<DeletedPod>();
  /** By name. They count for the quorum, so they are kept for as long as their gang. */
  readonly #successes = new Map<string, Map<string, Member>>();

  lostBy(key: string): Iterable<DeletedPod> {
    return this.#lost.get(key) ?? [];
  }

  successesOf(key: string): ReadonlyMap<string, Member> | undefined {
    return this.#successes.get(key);
  }

  add(key: string, member: Member, quorum: number): void {
    if (member.state === 'succeeded') {
      const successes = this.#successes.get(key) ?? new Map<string, Member>();
      remember(successes, member.name, member, quorum + SPARE_SUCCESSES);
      this.#successes.set(key, successes);
      return;
    }
    const pod = { key, member };
    this.#lost.set(key, (this.#lost.get(key) ?? new Set<DeletedPod>()).add(pod));
    (isSpecificReason(member.termination) ? this.#specific : this.#plain).add(pod);
  }

  /** That of one name, or else all. */
  forgetSuccesses(key: string, name?: string): void {
    if (name === undefined) this.#successes.delete(key);
    else this.#successes.get(key)?.delete(name);
  }

  /** Drops plain deletions first. Gives the keys of the gangs that have forgotten a pod. */
  trim(now: number): Set<string> {
    const keys = new Set<string>();
    for (const queue of [this.#plain, this.#specific]) {
      for (const pod of queue) {
        const isFull = this.#plain.size + this.#specific.size > MAX_LOST;
        if (!isFull && now - (pod.member.goneAt ?? 0) <= MEMORY_MS) break;
        queue.delete(pod);
        const lost = this.#lost.get(pod.key);
        if (lost?.delete(pod) && lost.size === 0) this.#lost.delete(pod.key);
        keys.add(pod.key);
      }
    }
    return keys;
  }
}
