import type { Arrival } from '../cache/arrival.ts';
import { Cache } from '../cache/cache.ts';
import { type CachedGang, currentGang, lastKnownGang, type StoredPodGroup } from '../cache/gang.ts';
import type { Change } from '../cache/pods.ts';
import type { Clock } from '../common/clock.ts';
import { earliest, wholeSeconds } from '../common/time.ts';
import { assess } from '../gang/assess.ts';
import type { Gang } from '../gang/gang.ts';
import type { SignalRule } from '../gang/signals/rule.ts';
import type { Source } from '../kube/reflector.ts';
import type { Dialect } from '../model/dialect.ts';
import { gangKey } from '../model/ref.ts';
import type { Policy } from '../policy/policy.ts';
import { lookAt, nextLookAt } from '../tracker/look.ts';
import { notePodGroup } from '../tracker/phase-history.ts';
import type { Disruption, RecordConsumer } from '../tracker/record.ts';
import { adopt } from '../tracker/resume.ts';
import {
  type GangState,
  type Look,
  newGangState,
  openDisruption,
  type Settings,
  type SyncState,
} from '../tracker/state.ts';

export const TICK_MS = 200;

/** How many members of one gang may be assessed between two ticks. It keeps the work linear in the gang's size. */
const MAX_MEMBERS_BETWEEN_TICKS = 10_000;

interface Dependencies {
  readonly clock: Clock;
  readonly policy: () => Policy;
  readonly syncStateOf: (dialect: Dialect) => SyncState | undefined;
  readonly consume: RecordConsumer;
  readonly signalRules?: readonly SignalRule[];
  /** Up to when an earlier observer saw the cluster. */
  readonly seenUntil?: () => number | undefined;
}

/** Holds the tracker's state of every gang in a cache, and has it look at those that have changed or have something due. */
export class Gangs {
  readonly cache: Cache;
  readonly states = new Map<string, GangState>();
  readonly #dueAt = new Map<string, number>();
  /** Since the last tick: the way in which each gang last changed, and how many of its members have been assessed. */
  readonly #changed = new Map<string, { change: Change; work: number }>();
  readonly #dependencies: Dependencies;
  readonly #settings: Settings;

  constructor(dependencies: Dependencies, settings: Settings) {
    this.#dependencies = dependencies;
    this.#settings = settings;
    this.cache = new Cache({
      clock: dependencies.clock,
      signalRules: dependencies.signalRules,
      beforeChange: (key, change, source) => this.#beforeChange(key, change, source),
      onPodGroup: (key, stored, arrival) => this.#notePodGroup(key, stored, arrival),
    });
  }

  tick(): void {
    const now = this.cache.clock.now();
    this.cache.trim();
    const keys = new Set(this.#changed.keys());
    this.#changed.clear();
    for (const [key, at] of this.#dueAt) if (at <= now) keys.add(key);
    for (const key of keys) this.#look(key);
  }

  /** For when the watches have come into sync, or the observer stops. */
  tickAll(isLast = false): void {
    this.#changed.clear();
    for (const key of this.states.keys()) this.#look(key, isLast);
  }

  /** The time up to which no gang that is down has looked ended. */
  countedUntil(seenUntil: number): number {
    return (
      earliest([
        seenUntil,
        ...Array.from(this.states.values(), (state) => openDisruption(state)?.overSince),
      ]) ?? seenUntil
    );
  }

  tracks({ gang, id }: Disruption): boolean {
    return this.states.get(gangKey(gang))?.disruptions.some(({ loss }) => loss.id === id) ?? false;
  }

  /** Goes on with an open disruption from the store. Gives false while its gang is not there. */
  adopt(stored: Disruption, seenDownFrom: number): boolean {
    const key = gangKey(stored.gang);
    const cached = this.cache.gang(key);
    const known = this.states.get(key);
    const look = cached?.podGroup && known && this.#lookFor(cached, known);
    const assessment = look?.assessment;
    if (!known || !look || !assessment || assessment.podGroup.isBeingDeleted) return false;
    const { state, records } = adopt(known, stored, { ...look, assessment }, seenDownFrom);
    this.states.set(key, state);
    this.#dueAt.set(key, look.now);
    for (const record of records) this.#dependencies.consume(record);
    return true;
  }

  /** Flapping goes on from the setbacks that an earlier observer stored with the gang's last disruption. */
  recall({ gang, setbacks }: Disruption): void {
    const key = gangKey(gang);
    const known = this.states.get(key);
    const podGroup = this.cache.gang(key)?.podGroup;
    if (known !== undefined && podGroup?.ownerUid === gang.ownerUid)
      this.states.set(key, { ...known, setbacks });
  }

  /**
   * Changes in one direction can wait for the next tick. But when a pod starts just after another stopped, as in the
   * burst that follows a gap in a watch, the gang has to be looked at in between.
   */
  #beforeChange(key: string, change: Change, source: Source): void {
    if (!this.states.has(key)) this.states.set(key, newGangState(source === 'first-list'));
    const pending = this.#changed.get(key) ?? { change: 'other', work: 0 };
    this.#changed.set(key, pending);
    if (change === 'other' || source === 'first-list') return;
    const isTurn = pending.change !== 'other' && (pending.change !== change || change === 'podgroup');
    if (isTurn && pending.work < MAX_MEMBERS_BETWEEN_TICKS) pending.work += this.#look(key);
    pending.change = change;
  }

  #notePodGroup(key: string, stored: StoredPodGroup, { source, now, notBefore = 0, date }: Arrival): void {
    const state = this.states.get(key);
    if (state !== undefined && stored.ok) {
      const { value: podGroup, resourceVersion } = stored;
      const version = {
        podGroup,
        resourceVersion,
        isWatched: source === 'watch',
        isNew: source === 'relist' && (podGroup.createdAt ?? -1) >= wholeSeconds(notBefore),
        at: date(podGroup.writtenAt),
        seenAt: now,
      };
      this.states.set(key, notePodGroup(state, version));
    } else if (!stored.ok) {
      const { dialect, namespace, name, uid, error } = stored;
      const gang = { dialect: dialect.name, namespace, name, uid };
      this.#dependencies.consume({
        kind: 'unreadable',
        gang,
        error,
        existedAtStartup: source === 'first-list',
      });
    }
  }

  #lookFor(cached: CachedGang, { recordedCause }: GangState): Look {
    const { policy, syncStateOf, seenUntil } = this.#dependencies;
    // What the tracker says ends up in Events, where other teams' gangs must not be named.
    const assessed = (gang: Gang | undefined) =>
      gang && assess({ ...gang, evidence: { ...gang.evidence, recordedCause, findGangs: undefined } });
    const lastKnown = lastKnownGang(cached);
    const assessment = assessed(lastKnown);
    return {
      now: this.cache.clock.now(),
      assessment,
      current: lastKnown?.podGroup === cached.podGroup ? assessment : assessed(currentGang(cached)),
      sync: syncStateOf(cached.ref.dialect),
      policy: policy(),
      settings: this.#settings,
      seenUntil: seenUntil?.(),
    };
  }

  /** Gives the size of the gang. */
  #look(key: string, isLast = false): number {
    const { syncStateOf, consume } = this.#dependencies;
    const cached = this.cache.gang(key);
    const known = this.states.get(key);
    this.#dueAt.delete(key);
    if (cached === undefined || known === undefined) {
      this.states.delete(key);
      return 0;
    }
    const isQuietStart = known.existedAtStartup && known.pendingTransitions.length === 0;
    if (isQuietStart && syncStateOf(cached.ref.dialect) === undefined) return 0;

    const { state, records } = lookAt(known, { ...this.#lookFor(cached, known), isLast });
    this.states.set(key, state);
    const dueAt = nextLookAt(state, this.#settings);
    if (dueAt !== undefined) this.#dueAt.set(key, dueAt);
    for (const record of records) consume(record);
    return cached.members.length;
  }
}
