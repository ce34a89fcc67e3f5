// A simulated gang with one disruption, and the truth about whose fault that was.
import { MINUTE, SECOND } from '../../../src/common/duration.ts';
import { timestamp } from '../../../src/common/time.ts';
import { HARMLESS, SCALE_DOWN, SIGNALS } from '../node-signals.ts';
import { POD } from '../pods.ts';
import { fillUp, removeAll, start } from './life.ts';
import { START, World } from './world.ts';

const mark = (world, member, at, signal) => world.writeNode(member, at, { ...signal, since: timestamp(at) });

function peersDie(world, victim, at) {
  for (const peer of world.members)
    if (peer !== victim) world.exit(peer, at + world.random.seconds(0.2, 10), 1);
}

function nodeDies(world, victim, at, signal) {
  peersDie(world, victim, at);
  const noticedAt = at + world.random.seconds(40, 50);
  mark(world, victim, noticedAt, { ...signal, ready: 'Unknown' });
  if (world.random.chance(0.5)) world.writePod(victim, noticedAt, POD.cutOff(timestamp(noticedAt)));
}

function drain(world, victim, at, signal) {
  mark(world, victim, at - world.random.seconds(1, 110), signal);
  world.remove(victim, at, 'EvictionByEvictionAPI');
  peersDie(world, victim, at + SECOND);
}

/** The signal comes up to 5 minutes late, and may soon be cleared. The member on the node exits last, or hangs. */
function breaks(world, victim, at, signal) {
  const { random } = world;
  peersDie(world, victim, at);
  if (random.chance(0.5)) world.exit(victim, at + random.seconds(10, 30), 134);
  const markedAt = at + random.seconds(-30, 300);
  return () => {
    mark(world, victim, markedAt, signal);
    if (random.chance(0.5)) mark(world, victim, markedAt + random.seconds(5, 60), {});
  };
}

/** By category. Each may give what happens after the gang's controller has restarted it. */
const INCIDENTS = {
  Hardware: (world, victim, at) => breaks(world, victim, at, world.random.pick(SIGNALS.Hardware)),
  Node: (world, victim, at) =>
    world.random.chance(0.5)
      ? nodeDies(world, victim, at)
      : breaks(world, victim, at, world.random.pick(SIGNALS.Node)),
  Spot(world, victim, at) {
    const signal = world.random.pick(SIGNALS.Spot);
    if (world.random.chance(0.5)) drain(world, victim, at, signal);
    else nodeDies(world, victim, at, signal);
    return () => world.writes.nodes.push({ ...world.writes.nodes.at(-1), at: at + MINUTE, isDeleted: true });
  },
  Maintenance(world, victim, at) {
    const signal = world.random.pick(SIGNALS.Maintenance);
    drain(world, victim, at, signal);
    return () => mark(world, victim, at + world.random.seconds(45, 200), { ...signal, ready: 'Unknown' });
  },
  Preemption(world, victim, at) {
    world.remove(victim, at, 'PreemptionByScheduler');
    peersDie(world, victim, at + SECOND);
  },
  /** Around it are a fault on another node, one that was repaired long before, and an autoscaler that tidies up. */
  Application(world, victim, at) {
    const { random } = world;
    mark(world, victim, at - 15 * MINUTE, random.pick(SIGNALS.Hardware));
    mark(world, victim, at - 11 * MINUTE, random.pick(HARMLESS));
    mark(world, { node: 'elsewhere' }, at, random.pick(SIGNALS.Hardware));
    world.exit(victim, at, 1);
    peersDie(world, victim, at);
    return () => mark(world, victim, at + random.seconds(60, 300), SCALE_DOWN);
  },
};

export function simulateFault(random) {
  const world = new World(random);
  Object.assign(world, { kind: 'plain', size: world.minMember });
  start(world, START);
  for (const member of world.members) mark(world, member, START, random.pick(HARMLESS));

  const category = random.pick(Object.keys(INCIDENTS));
  const victim = random.pick(world.members);
  const at = world.now + 16 * MINUTE;
  const later = INCIDENTS[category](world, victim, at);
  const restartAt = world.now + random.seconds(1, 30);
  removeAll(world, world.members.splice(0), restartAt);
  fillUp(world, restartAt + SECOND);
  later?.();
  return { world, category, node: ['Hardware', 'Node'].includes(category) ? victim.node : undefined };
}
