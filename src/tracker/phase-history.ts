import { isReopening, isStepBack, roleOf } from '../model/phase.ts';
import { type PodGroup, quorumOf } from '../model/pod-group.ts';
import { NO_POD_GROUP } from '../model/state.ts';
import { type GangState, infoOf, type PhaseHistory, type Transition, withSetback } from './state.ts';

/** One version of a PodGroup, and how it reached us. */
export interface Version {
  readonly podGroup: PodGroup;
  readonly resourceVersion: string | undefined;
  /** A list shows only where things stand. */
  readonly isWatched: boolean;
  /** Whether the PodGroup was created during a gap in the watch. */
  readonly isNew?: boolean;
  readonly at: number;
  readonly seenAt: number;
}

/** A PodGroup that a watch adds is new, so its first phase is a transition. One that a list shows may be old. */
function startHistory(
  { podGroup: { uid, state }, isWatched, isNew, at }: Version,
  former: PhaseHistory | undefined,
): PhaseHistory {
  const followsStepBack = former?.wasLastStepBack;
  if (!isWatched && !isNew) return { uid, state, startedAt: 0, followsStepBack };
  return {
    uid,
    state: { ...NO_POD_GROUP, minMember: state.minMember },
    waitingSince: at,
    startedAt: at,
    followsStepBack,
  };
}

/** Every version has to be noted, since each change of phase is reported. The rest can wait for the next look. */
export function notePodGroup(state: GangState, version: Version): GangState {
  const { podGroup, resourceVersion, isWatched, at, seenAt } = version;
  const { dialect, uid, managerReason, writtenAt, createdAt = 0, state: after } = podGroup;
  const known =
    state.history !== undefined && state.history.uid === uid
      ? state.history
      : startHistory(version, state.history);
  const isRaised = quorumOf(after) > quorumOf(known.state);
  const before = isRaised ? { ...known, minMemberRaise: { from: known.state.minMember, at } } : known;
  const from = before.state.phase;
  if (after.phase === from) return { ...state, history: { ...before, state: after } };

  const transition: Transition = {
    id: `${uid}/${resourceVersion}`,
    gang: infoOf(podGroup),
    at,
    seenAt,
    history: before,
    after,
    managerReason,
    writtenAt: writtenAt > createdAt ? writtenAt : undefined,
    seenInRelist: !isWatched,
  };
  const isStart = roleOf(dialect, after.phase) === 'running';
  const isBack = isStepBack(dialect, from, after.phase) && !isReopening(dialect, from);
  const history = {
    ...before,
    state: after,
    enteredAt: isWatched ? at : undefined,
    waitingSince: isStart ? undefined : before.waitingSince,
    startedAt: isStart ? at : before.startedAt,
    wasLastStepBack: isBack,
  };
  const moved = { ...state, history, pendingTransitions: [...state.pendingTransitions, transition] };
  // Steps in a row count once: one lost pod can take Volcano through two.
  return isBack && !before.wasLastStepBack ? withSetback(moved, at) : moved;
}
