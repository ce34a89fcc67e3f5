// Whose fault a loss was. The peers of a broken worker die first, and its node says so later, so this looks at the
// node of every member, and at signals on both sides of the loss.
import { MINUTE } from '../../common/duration.ts';
import { printable } from '../../common/printable.ts';
import { counted } from '../../common/words.ts';
import type { Category } from '../../model/vocabulary.ts';
import type { Evidence } from '../gang.ts';
import { isClusterDisruption, isRemoval, isSpecificReason, TERMINATIONS } from '../pod/termination.ts';
import { isFault, type Signal } from '../signals/signal.ts';
import { NODE_DETECTION_MS } from './blame.ts';
import { type Cause, type Fault, memberCause, type Witness } from './cause.ts';

const LOOK_BACK_MS = 10 * MINUTE;
export const REVISION_MS = 5 * MINUTE;
const MAX_EVIDENCE = 3;

/** The members that ran until a loss. It is plain data, so that signals that come later can be laid beside it. */
export interface Scene {
  readonly at: number;
  /** The one whose loss is the cause by the pods alone comes first. */
  readonly witnesses: readonly [Witness, ...Witness[]];
}

/** What one member's node says. */
interface Suspicion {
  readonly category: Category;
  readonly witness: Witness;
  readonly signals: readonly Signal[];
}

/** A repair drains its node too, so a fault comes before maintenance. */
const RANKS: readonly Signal['category'][] = [
  'Hardware',
  'Node',
  'Spot',
  'Maintenance',
  'Shutdown',
  'Unknown',
  'Dead',
  'Cordon',
];

const isDead = ({ category }: Signal) => category === 'Dead';

function isAround(
  { category, since = -Infinity, until = Infinity }: Signal,
  at: number,
  lagMs: number,
): boolean {
  // A node that was back before the loss, or that died well after it, did not cause it.
  if (category === 'Dead') return since <= at + lagMs && until >= at;
  return since <= at + REVISION_MS && until >= at - LOOK_BACK_MS;
}

/** Those of its node from around the loss, and those that only its pod shows. */
function signalsOf(witness: Witness, { at, witnesses: [first] }: Scene, ofNode: readonly Signal[]): Signal[] {
  const { termination, deviceFault } = witness;
  // A node is often shut down as soon as it has been drained.
  const wasDrained = witness === first && isRemoval(termination);
  const signals = ofNode.filter((signal) => isAround(signal, at, wasDrained ? 0 : NODE_DETECTION_MS));
  if (deviceFault !== undefined) signals.push({ name: 'device', category: 'Hardware', text: deviceFault });
  if (termination === 'NodeLost' && witness === first && !signals.some(isDead))
    signals.push({ name: 'dead', category: 'Dead', text: 'stopped reporting' });
  if (termination === 'NodeShutdown')
    signals.push({ name: 'shutdown', category: 'Shutdown', text: 'shut down' });
  return signals;
}

function suspicionOf(
  witness: Witness,
  scene: Scene,
  { findNode, findPodSignals }: Evidence,
): Suspicion | undefined {
  const { node, termination, lostAt = scene.at } = witness;
  const { isSpot = false, signals: ofNode = [] } = (node && findNode?.(node)) || {};
  const signals = signalsOf(witness, scene, [...ofNode, ...(findPodSignals?.(witness.name) ?? [])]);

  // An autoscaler also removes the nodes that a failed job has left, so a plan counts only where it took the first
  // member. A node that is about to go may have stopped its pod a while before it says so.
  const wasRemoved = isClusterDisruption(termination) || termination === 'Deleted';
  const wasTakenFirst = (witness === scene.witnesses[0] && wasRemoved) || signals.some(isDead);
  const wasTakenSoon = isClusterDisruption(termination) && lostAt <= scene.at + NODE_DETECTION_MS;
  const applies = (signal: Signal) =>
    isFault(signal) || wasTakenFirst || (wasTakenSoon && ['Spot', 'Shutdown'].includes(signal.category));
  const category = RANKS.find((rank) =>
    signals.some((signal) => signal.category === rank && applies(signal)),
  );
  if (category === undefined) return undefined;
  const quoted = signals.filter((signal) => signal.category === category);
  if (category === 'Dead') return { category: 'Node', witness, signals: quoted };
  // With default settings, a spot notice leaves nothing but a cordon.
  if (category === 'Cordon')
    return { category: isSpot ? 'Unknown' : 'Maintenance', witness, signals: quoted };
  if (category === 'Shutdown') return { category: isSpot ? 'Spot' : 'Unknown', witness, signals: quoted };
  return { category, witness, signals: quoted };
}

/** The worst first, and of two alike the one whose signal is nearest to the loss. */
function compare(a: Suspicion, b: Suspicion, at: number): number {
  const rankOf = ({ category }: Suspicion) => RANKS.findIndex((rank) => rank === category);
  const distanceOf = ({ signals }: Suspicion) =>
    Math.min(...signals.map(({ since = 0 }) => Math.abs(since - at)));
  return rankOf(a) - rankOf(b) || distanceOf(a) - distanceOf(b);
}

/** Those whose nodes can explain the first loss. Only an exit or a bare deletion may follow from another's trouble. */
function suspectsIn({ witnesses }: Scene): readonly Witness[] {
  const [first] = witnesses;
  const { termination = 'Unexplained' } = first;
  if (['Preempted', 'OOMKilled', 'DeadlineExceeded', 'StaleGang'].includes(termination)) return [];
  const { kind } = TERMINATIONS[termination];
  return kind === 'exit' || kind === 'plain' ? witnesses : [first];
}

function faultWithoutSignal({ witnesses }: Scene, { findNode }: Evidence): Fault {
  const [{ termination = 'Unexplained', statedReason }] = witnesses;
  if (statedReason !== undefined) return { category: 'Maintenance', evidence: [] };
  if (termination === 'Preempted') return { category: 'Preemption', evidence: [] };
  if (termination === 'OOMKilled' || termination === 'DeadlineExceeded')
    return { category: 'Application', evidence: ['it went past a limit of its own'] };
  if (TERMINATIONS[termination].kind !== 'exit') return { category: 'Unknown', evidence: [] };
  const nodes = new Set(witnesses.flatMap(({ node }) => node ?? []));
  const isSeen = [...nodes].some((node) => findNode?.(node));
  const sentence = isSeen
    ? `no signal was seen on its ${counted(nodes.size, 'node')}`
    : 'no signal was seen, but its Nodes could not be read';
  return { category: 'Application', evidence: [sentence] };
}

/** The cause of a loss, with its fault. */
export function explainLoss(scene: Scene, evidence: Evidence): Cause {
  const [first] = scene.witnesses;
  const lost = scene.witnesses.filter(({ termination }) => termination !== undefined);
  const [worst] = suspectsIn(scene)
    .flatMap((witness) => suspicionOf(witness, scene, evidence) ?? [])
    .sort((a, b) => compare(a, b, scene.at));
  const isNodes = worst?.category === 'Hardware' || worst?.category === 'Node';
  if (worst === undefined || (first.statedReason !== undefined && !isNodes))
    return { ...memberCause(first, lost), fault: faultWithoutSignal(scene, evidence) };

  const { category, witness, signals } = worst;
  const quotes = signals
    .slice(0, MAX_EVIDENCE)
    .map(({ text }) => `node ${printable(witness.node ?? '')} ${text}`);
  // The member on that node may hang, or be deleted only with the rest.
  const cause = memberCause(isSpecificReason(witness.termination) ? witness : first, lost);
  const isSaid = cause.reason === 'NodeLost' && signals.every(isDead);
  const fault = { category, suspectNode: isNodes ? witness.node : undefined, evidence: quotes };
  return { ...cause, message: isSaid ? cause.message : `${cause.message}; ${quotes[0]}`, fault };
}
