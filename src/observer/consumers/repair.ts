import { remember } from '../../common/bounded.ts';
import { SECOND } from '../../common/duration.ts';
import { pause } from '../../common/pause.ts';
import { assess } from '../../gang/assess.ts';
import type { FindingType } from '../../gang/findings.ts';
import type { Member } from '../../gang/member.ts';
import { ApiError, isTransient } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import type { RecordEvent } from '../../kube/events.ts';
import { type Dialect, type GuardedDialect, isGuarded } from '../../model/dialect.ts';
import { dialectNamed } from '../../model/dialects/index.ts';
import { phaseWithRole } from '../../model/phase.ts';
import { gangKey, podGroupKey } from '../../model/ref.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { GangRecord, RecordOf } from '../../tracker/record.ts';
import { referenceTo } from './events.ts';
import { type CurrentPodGroup, listMembers, membershipLabel, readAgain, writePhase } from './repair-calls.ts';

const REPAIRED_FINDING: FindingType = 'RunningWithoutMembers';
const PAUSE_MS = 200;
const RETRY_MS = 10 * SECOND;
/** The least time between two lists of all the pods of a namespace. Repairs that wait for it share the next list. */
const FULL_LIST_MS = 5 * SECOND;
const MAX_BATCH = 100;
const MAX_REMEMBERED = 20_000;

interface RepairDependencies {
  readonly cluster: Cluster;
  readonly clock: () => number;
  readonly recordEvent: RecordEvent;
  readonly metrics: Metrics;
}

interface Task {
  readonly record: RecordOf<'finding'>;
  readonly dialect: GuardedDialect;
  notBefore: number;
}

/**
 * Moves PodGroups that claim to be running, and have no live pod, back to their waiting phase.
 * Each is repaired once until it has had a live pod again, so that we never fight a controller.
 */
export class Repairer {
  /** By the PodGroup's key. */
  readonly #tasks = new Map<string, Task>();
  /** By the PodGroup's uid: the `lastLiveAt` of the finding that was repaired, or given up on. */
  readonly #finished = new Map<string | undefined, number | undefined>();
  readonly #dependencies: RepairDependencies;
  readonly #grace: number;
  readonly #results;
  #nextFullListAt = 0;

  constructor(dependencies: RepairDependencies, grace: number) {
    this.#dependencies = dependencies;
    this.#grace = grace;
    this.#results = dependencies.metrics.counter('repairs_total');
    for (const result of ['repaired', 'failed']) this.#results.inc({ result }, 0);
  }

  consume(record: GangRecord): void {
    if (record.kind === 'finding-cleared' && record.type === REPAIRED_FINDING) {
      this.#tasks.delete(gangKey(record.gang));
    }
    if (record.kind !== 'finding' || record.finding.type !== REPAIRED_FINDING) return;
    const dialect = dialectNamed(record.gang.dialect);
    if (!isGuarded(dialect) || !dialect.canRepair || record.hasSuccess || this.#isFinished(record)) return;
    // Deleted pods leave no time behind, so the age of a standing finding is too weak a ground for a write.
    const notBefore = record.existedAtStartup ? record.at + this.#grace : record.at;
    this.#tasks.set(gangKey(record.gang), { record, dialect, notBefore });
  }

  /** Runs until `signal` is aborted. A PodGroup behind a stale watch has to wait. */
  async run(isFresh: (dialect: Dialect) => boolean, signal: AbortSignal): Promise<void> {
    const cluster = this.#dependencies.cluster.withSignal(signal);
    while (await pause(PAUSE_MS, signal)) {
      const batch = this.#nextBatch(isFresh);
      if (batch.length > 0) await this.#repairBatch(cluster, batch, signal);
    }
  }

  /** The first task that is due, and the others that are due in its dialect and namespace. */
  #nextBatch(isFresh: (dialect: Dialect) => boolean): Task[] {
    const now = this.#dependencies.clock();
    const mayList = (dialect: Dialect) =>
      membershipLabel(dialect) !== undefined || now >= this.#nextFullListAt;
    const due = [...this.#tasks.values()].filter(
      ({ dialect, notBefore }) => notBefore <= now && isFresh(dialect) && mayList(dialect),
    );
    const first = due[0];
    if (first === undefined) return [];
    if (membershipLabel(first.dialect) === undefined) this.#nextFullListAt = now + FULL_LIST_MS;
    const { dialect, namespace } = first.record.gang;
    return due
      .filter(({ record: { gang } }) => gang.dialect === dialect && gang.namespace === namespace)
      .slice(0, MAX_BATCH);
  }

  async #repairBatch(cluster: Cluster, batch: readonly Task[], signal: AbortSignal): Promise<void> {
    // A task stays for a retry unless it is finished below.
    for (const task of batch) task.notBefore = this.#dependencies.clock() + RETRY_MS;
    const stored = new Map<Task, CurrentPodGroup>();
    let members: Map<string, Member[]>;
    try {
      // The PodGroups are read first, so that any write to one after its pods were counted fails the precondition.
      for (const task of batch) {
        const podGroup = await readAgain(cluster, task.record.gang);
        if (podGroup !== undefined) stored.set(task, podGroup);
      }
      members = await listMembers(
        cluster,
        Array.from(stored.values(), ({ podGroup }) => podGroup),
      );
    } catch (error) {
      for (const task of batch) this.#fail(task, error);
      return;
    }

    for (const [task, current] of stored) {
      const key = podGroupKey(current.podGroup);
      // The watch may have seen a pod come since the list.
      if (this.#tasks.get(key) !== task) continue;
      await this.#repair(cluster, task, current, members.get(key) ?? []).catch((error) =>
        this.#fail(task, error),
      );
      if (!(await pause(PAUSE_MS, signal))) return;
    }
  }

  async #repair(
    cluster: Cluster,
    task: Task,
    stored: CurrentPodGroup,
    members: readonly Member[],
  ): Promise<void> {
    const { podGroup } = stored;
    const { successes, findings } = assess({ podGroup, members, evidence: {} });
    // One success is enough to leave a gang alone: its job may end on a launcher, and Pending would say that it has yet to run.
    if (successes > 0 || podGroup.state.succeeded > 0) return this.#finish(task);
    if (!findings.some(({ type }) => type === REPAIRED_FINDING)) return;
    const phase = phaseWithRole(task.dialect, 'waiting');
    await writePhase(cluster, task.dialect, stored, phase);
    this.#results.inc({ result: 'repaired' });
    const message = `moved to ${phase}, because no live pod is left`;
    this.#dependencies.recordEvent({
      involvedObject: referenceTo(task.record.gang),
      type: 'Normal',
      reason: 'Repaired',
      message,
    });
    this.#finish(task);
  }

  #fail(task: Task, error: unknown): void {
    if (!(error instanceof ApiError)) throw error;
    // After a conflict, as with another observer's repair, the next try looks again whether one is needed.
    if (error.code === 'cancelled' || error.code === 409) return;
    this.#results.inc({ result: 'failed' });
    const message = `could not move it to ${phaseWithRole(task.dialect, 'waiting')}: ${error.message}`;
    this.#dependencies.recordEvent({
      involvedObject: referenceTo(task.record.gang),
      type: 'Warning',
      reason: 'RepairFailed',
      message,
    });
    if (!isTransient(error)) this.#finish(task);
  }

  #finish({ record: { gang, lastLiveAt } }: Task): void {
    remember(this.#finished, gang.uid, lastLiveAt, MAX_REMEMBERED);
    // The finding may have been cleared and raised again during the repair, so look at the latest task.
    const key = gangKey(gang);
    const latest = this.#tasks.get(key);
    if (latest !== undefined && this.#isFinished(latest.record)) this.#tasks.delete(key);
  }

  #isFinished({ gang: { uid }, lastLiveAt }: RecordOf<'finding'>): boolean {
    return this.#finished.has(uid) && this.#finished.get(uid) === lastLiveAt;
  }
}
