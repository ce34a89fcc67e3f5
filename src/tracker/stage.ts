// Compares a gang's stage with that at the last look. A disruption opens when the stage leaves Running for a lost member.
import { SECOND } from '../common/duration.ts';
import type { Assessment } from '../gang/assess.ts';
import { quorumMetAt } from '../gang/census.ts';
import { gpusIn } from '../gang/counted-resources.ts';
import type { Loss } from '../gang/loss.ts';
import { countsForQuorum, requestsOfAll } from '../gang/member.ts';
import { minimumOf } from '../model/pod-group.ts';
import { type GangState, infoOf, type OpenDisruption, openDisruption, withSetback } from './state.ts';
import { LOSS_SETTLE_MS, MAX_LAG_MS, PEER_RESTART_MS } from './timing.ts';

function withOpen(state: GangState, change: (open: OpenDisruption) => Partial<OpenDisruption>): GangState {
  const disruptions = state.disruptions.map((each) =>
    each.end === undefined ? { ...each, ...change(each) } : each,
  );
  return { ...state, disruptions };
}

/** A new PodGroup with the same owner restarts the gang. With another owner it is another job, of the same name. */
function followReplacement(known: GangState, { podGroup }: Assessment, now: number): GangState {
  const { last } = known;
  // A gang that its pods declare has no uid. It is made again when they have all gone, and come back.
  const hasReturned = podGroup.origin === 'pods' && !podGroup.isBeingDeleted && last?.exists === false;
  if (last === undefined || (podGroup.uid === last.gang.uid && !hasReturned)) return known;

  const state = { ...known, recordedCause: undefined, recordedSuccesses: undefined };
  if (podGroup.owner !== last.gang.owner || podGroup.ownerUid !== last.gang.ownerUid) {
    const ended = withOpen(state, ({ overSince = now }) => ({ end: { at: overSince, isRecovered: false } }));
    return { ...ended, last: undefined, setbacks: [], isFlapping: false };
  }
  const open = openDisruption(state);
  // With no owner, only a lost quorum tells a restart from someone who submits one job after another.
  const isRestart = open ? !open.loss.followsSuccess : podGroup.owner !== undefined && !last.isDone;
  const restarted = withOpen(state, () => ({ isRestarted: true }));
  return isRestart && !state.history?.followsStepBack ? withSetback(restarted, now) : restarted;
}

/** Until it is settled, a disruption has the latest account of its loss. After that, only a more specific cause replaces its own. */
function withLatestLoss(open: OpenDisruption, { loss }: Assessment): Partial<OpenDisruption> {
  // Kubelets report with a delay, so the loss may turn out to have come a little earlier. Any other is not this one.
  const earlierBy = open.loss.lostAt - (loss?.lostAt ?? 0);
  if (loss === undefined || earlierBy < 0 || earlierBy > (open.isSettled ? 0 : LOSS_SETTLE_MS)) return {};
  if (!open.isSettled) return { loss, at: Math.min(open.at, loss.changedAt) };
  const { id, requests, cause, priority, scene } = open.loss;
  // An earlier observer's cause stands, unless a node has been found at fault since.
  const isBetter =
    loss.priority < priority || (scene === undefined && loss.cause.fault?.suspectNode !== undefined);
  if (isBetter) return { loss: { ...loss, id, requests } };
  const isSameFirst =
    scene !== undefined &&
    loss.scene?.witnesses[0].name === scene.witnesses[0].name &&
    loss.priority === priority;
  return { loss: { ...loss, id, requests, cause, priority, scene: isSameFirst ? loss.scene : scene } };
}

function recover(state: GangState, assessment: Assessment, now: number): GangState {
  const metAt = quorumMetAt(assessment) ?? now;
  // When no member has started since, the gang has come to need less.
  return withOpen(state, ({ at }) => ({
    end: { at: metAt < at - SECOND ? now : Math.max(metAt, at), isRecovered: true },
  }));
}

/** When a gang restarts in place, each of its pods reports that by itself, once it is over. */
function isPartOfRestart(
  { wasOverWhenSeen, lostAt, cause }: Loss,
  previous: OpenDisruption | undefined,
): boolean {
  if (!wasOverWhenSeen || previous?.end === undefined) return false;
  return (
    lostAt <= previous.end.at + PEER_RESTART_MS && previous.loss.cause.member?.name !== cause.member?.name
  );
}

function followQuorum(state: GangState, assessment: Assessment, isResized: boolean, now: number): GangState {
  const { podGroup, shortfall, loss } = assessment;
  const { last, disruptions } = state;
  const open = openDisruption(state);
  if (open !== undefined && shortfall !== undefined)
    return withOpen(state, () => withLatestLoss(open, assessment));
  // The deletions of a gang that is scaled down may be seen before its lower minimum.
  if (open !== undefined && isResized && !open.isSettled)
    return { ...state, disruptions: disruptions.slice(0, -1) };
  if (open !== undefined) return recover(state, assessment, now);

  // A raised minimum takes no member away.
  if (last?.runningSince === undefined || shortfall === undefined || loss === undefined || isResized)
    return state;
  // Nor does a loss that it has outlived. Those of Nodes come on another watch, and may be a little behind.
  if (loss.changedAt < last.runningSince - MAX_LAG_MS) return state;
  if (isPartOfRestart(loss, disruptions.at(-1))) return state;
  const at = Math.max(loss.changedAt, last.runningSince);
  return {
    ...state,
    disruptions: [...disruptions, { gang: infoOf(podGroup), at, seenAt: Math.max(at, now - SECOND), loss }],
  };
}

export function followStage(known: GangState, assessment: Assessment, now: number): GangState {
  const { podGroup, stage, outcome, shortfall, counts, live } = assessment;
  const isDone = outcome === 'Succeeded' || (shortfall === undefined && counts.running === 0);
  const minimum = minimumOf(podGroup);
  const replaced = followReplacement(known, assessment, now);
  const { last } = replaced;
  const state = followQuorum(replaced, assessment, last !== undefined && last.minimum !== minimum, now);
  const runningSince =
    stage === 'Running' ? (last?.runningSince ?? quorumMetAt(assessment) ?? now) : undefined;
  return {
    ...state,
    last: {
      at: now,
      gang: infoOf(podGroup),
      exists: !podGroup.isBeingDeleted,
      minimum,
      stage,
      isDone,
      runningSince,
      runningGpus: stage === 'Running' ? gpusIn(requestsOfAll(live.filter(countsForQuorum))) : 0,
    },
    lastLiveAt: live.length > 0 ? now : state.lastLiveAt,
    succeededUntil: isDone || last?.isDone ? now : state.succeededUntil,
  };
}
