// The life of one simulated gang: it starts, has a few incidents, and ends in one of the ordinary ways.
import { SECOND } from '../../../src/common/duration.ts';
import { timestamp } from '../../../src/common/time.ts';
import { POD } from '../pods.ts';
import { START, World } from './world.ts';

/** Each loses `member` at the time `at`. By the word of its cause. */
const LOSSES = {
  Evicted: (world, member, at) => world.remove(member, at, 'EvictionByEvictionAPI'),
  Preempted: (world, member, at) => world.remove(member, at, 'PreemptionByScheduler'),
  Deleted: (world, member, at) => world.remove(member, at),
  OOMKilled: (world, member, at) => world.exit(member, at, 137, 'OOMKilled'),
  NonZeroExit: (world, member, at) => world.exit(member, at, 1),
  CrashLoopBackOff(world, member, at) {
    world.writePod(member, at + SECOND, POD.crashing({ exitCode: 2, finishedAt: timestamp(at) }, 1));
  },
  /** `at` is when the node controller notices. */
  NodeLost(world, member, at) {
    world.writeNode(member, at, { ready: 'Unknown', since: timestamp(at) });
    world.writePod(member, at + world.random.seconds(0, 0.3), POD.cutOff(timestamp(at)));
  },
  Maintenance(world, member, at) {
    world.writeNode(member, at - world.random.seconds(0.5, 2), { reason: 'Maintenance: new kernel' });
    world.remove(member, at, 'EvictionByEvictionAPI');
  },
};

const WORDS = Object.keys(LOSSES);

function lose(world, at, word = world.random.pick(WORDS), chosen) {
  const member = world.takeMember(chosen);
  LOSSES[word](world, member, at);
  return { word, pod: member.name, member, at };
}

/** Deletes what is left of lost members, one call after the other. */
export function removeAll(world, members, at) {
  const left = members.filter(({ deletion }) => deletion === undefined);
  for (const [index, member] of left.entries())
    world.remove(member, Math.max(at + index * 50, member.writtenAt));
}

export function fillUp(world, at) {
  const starts = [];
  while (world.members.length + world.successes.length < world.size)
    starts.push(world.startPod(at + starts.length * 50));
  return Math.max(at, ...starts);
}

function writeRunning(world, at) {
  world.writePodGroup(at + world.random.seconds(0.05, 1), { phase: 'Running', running: world.size });
}

export function start(world, at, owner) {
  world.createPodGroup(at, owner);
  world.writePodGroup(at + 300, { phase: world.dialect === 'volcano' ? 'Inqueue' : 'Scheduling' });
  writeRunning(world, fillUp(world, at + 400));
}

function stepBack(world, at, cause) {
  const phase = world.dialect === 'volcano' ? 'Unknown' : 'Scheduling';
  world.writePodGroup(at + world.random.seconds(0.05, 1), { phase, running: world.minMember - 1 }, cause);
}

/** What tends to follow a loss, and is not its cause. */
function aftermath(world, at) {
  const { random } = world;
  const kind = random.pick(['nothing', 'nothing', 'peers fail', 'another loss']);
  if (kind === 'nothing') return [];
  // A node that is found dead so soon had died before the loss.
  const word = random.pick(WORDS.filter((each) => each !== 'NodeLost'));
  if (kind === 'another loss' && world.members.length > 0)
    return [lose(world, at + random.seconds(1.5, 8), word).member];
  const peers = world.members.splice(0);
  const failAt = at + random.seconds(0.2, 10);
  for (const peer of peers) world.exit(peer, failAt + random.seconds(0, 2), 1);
  return peers;
}

/** Loses the spares, each in its own way, and then the member that breaks the quorum. */
function breakQuorum(world, from) {
  const lost = [];
  let at = from;
  for (;;) {
    const cause = lose(world, at);
    lost.push(cause.member);
    if (!world.hasQuorum) {
      world.disruptions.push(cause);
      return { cause, lost };
    }
    at += world.random.seconds(1.5, 40);
  }
}

/** A phase counts a pod that is Running, whether or not it is cut off or crashing. */
function changesPhase({ word }) {
  return word !== 'NodeLost' && word !== 'CrashLoopBackOff';
}

const INCIDENTS = {
  spareIsReplaced(world, at) {
    if (world.size === world.minMember || world.workers.length === 0) return;
    const { member } = lose(world, at, undefined, world.random.pick(world.workers));
    removeAll(world, [member], at + 2 * SECOND);
    fillUp(world, at + 2 * SECOND);
  },

  podsAreReplaced(world, at) {
    const { random } = world;
    const { cause, lost } = breakQuorum(world, at);
    const seenAt = random.chance(0.5) ? cause.member.writtenAt : cause.at + 1.5 * SECOND;
    if (changesPhase(cause)) stepBack(world, seenAt, cause);
    lost.push(...aftermath(world, cause.at));
    const mendAt = world.now + random.seconds(0.1, 60);
    removeAll(world, lost, mendAt);
    writeRunning(world, fillUp(world, mendAt));
  },

  /** Volcano's RestartJob. */
  jobIsRestarted(world, at) {
    const { random } = world;
    const { cause, lost } = breakQuorum(world, at);
    const killAt = cause.at + 1.5 * SECOND + random.seconds(0, 1);
    if (changesPhase(cause) && random.chance(0.3)) stepBack(world, killAt - SECOND, cause);
    removeAll(world, [...world.members.splice(0), ...lost, ...world.successes], killAt);
    world.deletePodGroup(killAt + SECOND);
    start(world, world.now + random.seconds(0.1, 5));
  },

  /** A node dies, and its pod's peer fails for want of it some time before Kubernetes notices. */
  peerFailsFirst(world, at) {
    const { random } = world;
    if (world.size > world.minMember || world.members.length < 2) return;
    const peer = lose(world, at + random.seconds(1, 20), 'NonZeroExit');
    stepBack(world, peer.member.writtenAt);
    const dead = lose(world, at + random.seconds(40, 50), 'NodeLost');
    world.disruptions.push({ ...dead, at: peer.at });
    const mendAt = world.now + random.seconds(1, 60);
    removeAll(world, [peer.member, dead.member], mendAt);
    writeRunning(world, fillUp(world, mendAt));
  },

  /** A worker is done early, and its pod may be cleaned up. */
  workerSucceeds(world, at) {
    if (world.workers.length < 2 || world.successes.length + 1 >= world.minMember) return;
    const member = world.takeMember(world.random.pick(world.workers));
    world.successes.push(member);
    world.exit(member, at, 0);
    if (world.random.chance(0.7)) world.remove(member, member.writtenAt + world.random.seconds(0.1, 20));
    // Pods that are deleted sooner than this are taken for the end of the job.
    world.writePodGroup(world.now + 61 * SECOND, { phase: 'Running', running: world.members.length });
  },

  /** Spark asks for new executors at once, and they take a while to start. */
  executorsAreEvicted(world, at) {
    const executors = world.workers.slice(0, world.size - world.minMember + 1);
    for (const member of executors) lose(world, at, 'Evicted', member);
    world.disruptions.push({ word: 'Evicted', at });
    fillUp(world, at + world.random.seconds(0.1, 1));
  },

  minMemberIsRaised(world, at) {
    world.size++;
    world.minMember = world.size;
    world.writePodGroup(at, { phase: 'Running', running: world.size - 1 });
    stepBack(world, at, { word: 'MinMemberRaised' });
    writeRunning(world, fillUp(world, at + 2 * SECOND));
  },

  /** The job is deleted, and another is submitted under its name. */
  jobIsSubmittedAgain(world, at) {
    removeAll(world, [...world.members.splice(0), ...world.successes], at);
    world.deletePodGroup(at + 500);
    start(world, at + world.random.seconds(2, 40), `job-${at}`);
  },
};

const ENDS = {
  podsSucceedAndAreDeleted(world, at) {
    const reports = world.members.map((member) => world.exit(member, at + world.random.seconds(0, 3), 0));
    for (const [index, member] of world.members.entries()) world.remove(member, reports[index] + 100);
    world.writePodGroup(world.now + 200, { phase: 'Pending' }, { word: 'MembersSucceeded' });
  },

  launcherSucceeds(world, at) {
    const launcher = world.takeMember(world.members.find(({ isLead }) => isLead) ?? world.members[0]);
    // One worker's node is being drained for another reason.
    if (world.members.length > 0 && world.random.chance(0.5))
      world.writeNode(world.members[0], at, { reason: 'Maintenance' });
    removeAll(world, world.members, world.exit(launcher, at, 0) + 200);
    stepBack(world, world.now, { word: 'MembersSucceeded' });
  },

  controllerDeletesThePodGroup(world, at) {
    for (const member of world.members) world.exit(member, at + world.random.seconds(0, 3), 0);
    world.deletePodGroup(world.now + 100);
  },

  jobIsSuspended(world, at) {
    removeAll(world, world.members, at);
    stepBack(world, world.now, { word: 'Deleted' });
  },

  jobFailsForGood(world, at) {
    const word = world.random.pick(['OOMKilled', 'NonZeroExit']);
    world.minMember = world.size;
    world.writePodGroup(at, { phase: 'Running', running: world.size });
    const cause = lose(world, at + 20 * SECOND, word);
    world.disruptions.push(cause);
    const phase = world.dialect === 'volcano' ? 'Unknown' : 'Failed';
    world.writePodGroup(cause.member.writtenAt + 200, { phase, running: world.size - 1, failed: 1 }, cause);
    aftermath(world, cause.at);
  },
};

function driverIsLost(world, at) {
  const driver = world.members.find(({ isLead }) => isLead);
  world.disruptions.push(lose(world, at, world.random.pick(['Evicted', 'Preempted', 'OOMKilled']), driver));
  // The garbage collector deletes what the driver owned.
  if (driver.deletion === undefined) world.remove(driver, world.now + world.random.seconds(1, 30));
  const goneAt = world.now + world.random.seconds(0.1, 2);
  removeAll(world, world.members, goneAt);
  world.deletePodGroup(goneAt);
}

const INCIDENT_MIX = [
  ...Array(4).fill(INCIDENTS.podsAreReplaced),
  ...Array(3).fill(INCIDENTS.jobIsRestarted),
  ...Array(2).fill(INCIDENTS.spareIsReplaced),
  ...Array(2).fill(INCIDENTS.peerFailsFirst),
  ...Array(2).fill(INCIDENTS.workerSucceeds),
  INCIDENTS.minMemberIsRaised,
  INCIDENTS.jobIsSubmittedAgain,
];

export function simulateLife(random) {
  const world = new World(random);
  start(world, START);
  const next = () => world.now + random.seconds(3, 60);
  const isSpark = world.kind === 'driver';
  const incidents = isSpark ? [INCIDENTS.spareIsReplaced, INCIDENTS.executorsAreEvicted] : INCIDENT_MIX;
  for (let incident = 0; incident < 4; incident++) random.pick(incidents)(world, next());
  random.pick(isSpark ? [ENDS.launcherSucceeds, driverIsLost] : Object.values(ENDS))(world, next());
  return world;
}
