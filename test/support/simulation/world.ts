// One simulated gang's objects. It keeps each write with its time, and what really happened beside them.
import { SECOND } from '../../../src/common/duration.ts';
import { timestamp } from '../../../src/common/time.ts';
import { disrupted, node, POD, pod } from '../pods.ts';
import { podGroup } from '../writes.ts';

export const START = Date.UTC(2027, 0, 5);

/** The Park-Miller generator. */
export function seededRandom(seed) {
  let state = (Math.abs(seed) % 2_147_483_646) + 1;
  function next() {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  }
  return {
    chance: (probability) => next() < probability,
    pick: (choices) => choices[Math.floor(next() * choices.length)],
    /** A time between two numbers of seconds, in milliseconds. */
    seconds: (least, most) => Math.round((least + next() * (most - least)) * SECOND),
  };
}

export class World {
  /** Of pods, PodGroups and Nodes: `{ at, object, isDeleted }`. */
  writes = { pods: [], podGroups: [], nodes: [] };
  /** The real cause of each step back or failure, by the id of its record. */
  transitions = new Map();
  /** `{ at, word, pod }`. */
  disruptions = [];
  /** Those that run or are starting, and those that have succeeded. */
  members = [];
  successes = [];
  #serial = 0;

  constructor(random) {
    this.random = random;
    /** With `tasks` it needs a parameter server. With `driver` it is Spark's: one pod owns it, and the minimum is in CPUs. */
    this.kind = random.pick(['plain', 'plain', 'tasks', 'launcher', 'driver']);
    this.dialect = this.kind === 'tasks' ? 'volcano' : random.pick(['coscheduling', 'volcano']);
    this.minMember = random.pick([2, 2, 3, 4, 8]);
    this.size = this.minMember + random.pick([0, 0, 1, 2]);
  }

  createPodGroup(at, owner = this.podGroup?.owner ?? 'job-0') {
    this.podGroup = { uid: `podgroup-${this.#serial++}`, createdAt: at, owner };
    this.successes = [];
    this.writePodGroup(at, { phase: 'Pending' });
  }

  /** `cause` is the truth about a step back or a failure. */
  writePodGroup(at, status, cause) {
    const { uid, createdAt, owner } = this.podGroup;
    const resourceVersion = String(this.#serial++);
    const metadata = {
      uid,
      resourceVersion,
      creationTimestamp: timestamp(createdAt),
      ownerReferences: [
        this.kind === 'driver'
          ? { kind: 'Pod', name: 'driver', uid: owner }
          : { kind: 'Job', name: 'train', uid: owner },
      ],
      managedFields: [
        { manager: 'scheduler', time: timestamp(at), fieldsV1: { 'f:status': { 'f:phase': {} } } },
      ],
    };
    const { dialect, minMember } = this;
    const spec = {
      tasks: { minTaskMember: { ps: 1, worker: 1 } },
      driver: { minMember: 1, minResources: { cpu: minMember } },
    }[this.kind];
    this.writes.podGroups.push({ at, object: podGroup({ dialect, minMember, spec, status, metadata }) });
    if (cause !== undefined) this.transitions.set(`${uid}/${resourceVersion}`, cause);
  }

  deletePodGroup(at) {
    this.writes.podGroups.push({ ...this.writes.podGroups.at(-1), at, isDeleted: true });
  }

  writePod(member, at, status = member.status, isDeleted = false) {
    const { name, uid, createdAt, deletion, owner, isLead } = member;
    member.writtenAt = Math.max(at, member.writtenAt ?? 0);
    if (status !== member.status) member.statusAt = member.writtenAt;
    member.status = status;
    const metadata = {
      uid,
      creationTimestamp: timestamp(createdAt),
      ownerReferences: [{ uid: owner }],
      managedFields: [{ subresource: 'status', time: timestamp(member.statusAt) }],
      annotations: this.kind === 'tasks' ? { 'volcano.sh/task-spec': isLead ? 'ps' : 'worker' } : undefined,
      labels:
        this.kind === 'launcher' && isLead ? { 'training.kubeflow.org/job-role': 'launcher' } : undefined,
      ...deletion,
    };
    // A kubelet keeps the time at which it had initialized the pod.
    const started = member.startedAt
      ? [{ type: 'Initialized', status: 'True', lastTransitionTime: timestamp(member.startedAt) }]
      : [];
    const conditions = [...started, ...(status.conditions ?? [])];
    const options = { name, node: member.node, requests: { cpu: 1 }, metadata };
    const object = pod({ group: { dialect: this.dialect }, status: { ...status, conditions }, ...options });
    this.writes.pods.push({ at: member.writtenAt, object, isDeleted });
  }

  /** Gives the time at which it runs. */
  startPod(at) {
    const uid = `pod-${this.#serial++}`;
    const isLead = this.kind !== 'plain' && !this.members.some((member) => member.isLead);
    const name = isLead && this.kind === 'driver' ? 'driver' : uid;
    const member = { uid, name, node: `node-of-${uid}`, createdAt: at, owner: this.podGroup.owner, isLead };
    this.members.push(member);
    this.writePod(member, at, POD.waiting);
    member.startedAt = at + this.random.seconds(1, 20);
    this.writePod(member, member.startedAt, POD.running);
    return member.writtenAt;
  }

  /** The kubelet reports an exit at its next look at the containers. Gives the time of that report. */
  exit(member, at, exitCode, reason) {
    const status = POD.exited(exitCode, { reason, finishedAt: timestamp(at) });
    this.writePod(member, at + this.random.seconds(0.1, 1.5), status);
    return member.writtenAt;
  }

  /** Deletes a pod as the API server and the kubelet do between them. Gives the time at which it is gone. */
  remove(member, at, mark) {
    const marks = mark && disrupted(mark, { lastTransitionTime: timestamp(at) });
    if (member.status.phase !== 'Running') {
      member.deletion = { deletionTimestamp: timestamp(at), deletionGracePeriodSeconds: 0 };
      this.writePod(member, at, member.status, true);
      return member.writtenAt;
    }
    member.deletion = { deletionTimestamp: timestamp(at + 30 * SECOND), deletionGracePeriodSeconds: 30 };
    this.writePod(member, at, { ...member.status, ...marks });
    const stoppedAt = at + this.random.seconds(0.2, this.random.pick([2, 30]));
    const stopped = {
      ...POD.exited(this.random.pick([0, 137, 143]), { finishedAt: timestamp(stoppedAt) }),
      ...marks,
    };
    this.writePod(member, stoppedAt + 500, stopped);
    member.deletion = { deletionTimestamp: timestamp(stoppedAt + SECOND), deletionGracePeriodSeconds: 0 };
    this.writePod(member, stoppedAt + SECOND, stopped, true);
    return member.writtenAt;
  }

  writeNode(member, at, options) {
    this.writes.nodes.push({ at, object: node({ name: member.node, ...options }) });
  }

  get workers() {
    return this.members.filter(({ isLead }) => !isLead);
  }

  get hasQuorum() {
    const hasLead = this.kind !== 'tasks' || this.workers.length < this.members.length;
    return hasLead && this.members.length + this.successes.length >= this.minMember;
  }

  /** Takes a member out of those that run. */
  takeMember(member = this.random.pick(this.kind === 'driver' ? this.workers : this.members)) {
    this.members = this.members.filter((other) => other !== member);
    return member;
  }

  /** The time of the last write. */
  get now() {
    return Math.max(START, ...Object.values(this.writes).flatMap((writes) => writes.map(({ at }) => at)));
  }
}
