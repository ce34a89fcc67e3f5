import { type CachedGang, currentGang } from '../../cache/gang.ts';
import { timestamp } from '../../common/time.ts';
import { assess, errorAmong } from '../../gang/assess.ts';
import type { Quota } from '../../gang/causes/cause.ts';
import { gpusIn } from '../../gang/counted-resources.ts';
import { type DrainReport, drainReport } from '../../gang/drain.ts';
import { type FindingType, needsGrace } from '../../gang/findings.ts';
import type { SeenEvent } from '../../gang/gang.ts';
import {
  hasEnded,
  isGone,
  type Member,
  type MemberCounts,
  type MemberState,
  requestsOfAll,
} from '../../gang/member.ts';
import type { Outcome } from '../../gang/outcome.ts';
import type { Stage } from '../../gang/stage.ts';
import type { Health } from '../../model/phase.ts';
import type { Origin } from '../../model/pod-group.ts';
import { type Resources, sumResources } from '../../model/resources.ts';
import type { Category, DialectName } from '../../model/vocabulary.ts';

/** One element of `status -o json`. Programs read it, so fields may be added but never renamed or removed. */
export interface PodGroupReport {
  readonly namespace: string;
  readonly name: string;
  readonly dialect: DialectName;
  /** Whether a PodGroup object defines the gang, or its pods do, or they name a PodGroup that is missing. */
  readonly origin: Origin;
  readonly phase: string | null;
  /** Where it is in its life, by its pods. Null when it cannot be judged. */
  readonly stage: Stage | null;
  /** `Deleted` is only in the last row that `--watch` prints of a PodGroup. */
  readonly health: Health | 'Unknown' | 'Deleted';
  /** Null until the gang's work has ended. */
  readonly outcome: Outcome;
  /** Why the PodGroup is in its present state, in one word. */
  readonly reason: string | null;
  /** The detail of `reason`. */
  readonly message: string | null;
  /** Whose fault its lost quorum was. */
  readonly category: Category | null;
  readonly suspectNode: string | null;
  readonly evidence: readonly string[];
  /** What its queue lacks, if that holds it back. */
  readonly quota: Quota | null;
  readonly findings: readonly FindingReport[];
  readonly minMember: number | null;
  /** How many of its own pods are in each state. */
  readonly members: MemberCounts | null;
  readonly queue: string | null;
  /** As "Kind/name". */
  readonly owner: string | null;
  readonly minResources: Readonly<Record<string, string | number>> | null;
  /** What its members that have not ended ask for, in cores, bytes or devices. */
  readonly requests: Resources | null;
  /** The part of `requests` whose pods are on a node. */
  readonly allocated: Resources | null;
  /** What its findings hold and do no work with. */
  readonly idle: Resources | null;
  /** The whole GPUs in those three. */
  readonly gpus: Readonly<Record<'requested' | 'allocated' | 'idle', number>> | null;
  /** The nodes of its members that have not ended, sorted. */
  readonly nodes: readonly string[] | null;
  /** An RFC 3339 time. */
  readonly created: string | null;
  /** Why the PodGroup cannot be judged. Its health is then Unknown, and it has no findings. */
  readonly error: string | null;
  /** Only when a PodGroup was asked for by name. Sorted by name. */
  readonly pods?: readonly PodReport[];
  /** Only when a PodGroup was asked for by name. Oldest first. */
  readonly events?: readonly EventReport[];
  /** Only with `--node`. */
  readonly drain?: DrainReport;
}

export interface FindingReport {
  readonly type: FindingType;
  readonly message: string;
  /** When it began, as far as the objects tell, as an RFC 3339 time. */
  readonly since: string | null;
}

export interface PodReport {
  readonly name: string;
  readonly state: MemberState;
  readonly node: string | null;
  /** Why the pod was lost, or what keeps it from starting. */
  readonly reason: string | null;
  readonly exitCode: number | null;
  /** Its Volcano task. */
  readonly role: string | null;
}

export interface EventReport {
  readonly type: string | null;
  readonly reason: string | null;
  readonly message: string | null;
  readonly count: number;
  /** When it last happened, as an RFC 3339 time. */
  readonly time: string | null;
}

/** Puts w-2 before w-10. */
const compareNames = new Intl.Collator('en', { numeric: true }).compare;

function podReports(pods: readonly Member[]): PodReport[] {
  return pods
    .map(({ name, state, node, termination, statedReason, waitingReason, exitCode, task }) => ({
      name,
      state,
      node: node ?? null,
      reason: statedReason?.word ?? termination ?? waitingReason ?? null,
      exitCode: exitCode ?? null,
      role: task ?? null,
    }))
    .sort((a, b) => compareNames(a.name, b.name));
}

const RECENT_EVENTS = 15;

function eventReports(events: readonly SeenEvent[]): EventReport[] {
  return events.slice(-RECENT_EVENTS).map(({ type, reason, message, count, at }) => ({
    type: type ?? null,
    reason: reason ?? null,
    message: message || null,
    count,
    time: at === undefined ? null : timestamp(at),
  }));
}

export interface ReportOptions {
  readonly now: number;
  /** 0 ignores timestamps, even those that lie ahead. */
  readonly grace: number;
  /** Why the members are not known. */
  readonly podListError?: string;
  /** Adds its pods and Events. */
  readonly isDetailed?: boolean;
  /** Adds what a drain of these nodes would do. */
  readonly drainedNodes?: readonly string[];
}

export function reportOn(cached: CachedGang, options: ReportOptions): PodGroupReport {
  const { ref, stored, podGroup, members, events } = cached;
  const { now, grace, podListError, isDetailed, drainedNodes } = options;
  const error = stored?.ok === false ? stored.error : (podListError ?? errorAmong(members));
  const gang = error === undefined ? currentGang(cached) : undefined;
  const assessment = gang && assess(gang);
  const findings = (assessment?.findings ?? []).filter(
    ({ type, since }) => grace === 0 || !needsGrace(type) || now - since >= grace,
  );
  const pods = members.filter((member) => !isGone(member));
  const holding = pods.filter((member) => !hasEnded(member));
  const placed = holding.filter(({ node }) => node !== undefined);
  const fault = assessment?.cause?.fault;
  const requests = requestsOfAll(holding);
  const allocated = requestsOfAll(placed);
  const idle = sumResources(findings.map((finding) => finding.idle));
  const ifJudged = <T>(value: T) => (assessment ? value : null);
  return {
    namespace: ref.namespace,
    name: ref.name,
    dialect: ref.dialect.name,
    origin: podGroup?.origin ?? 'object',
    phase: podGroup?.state.phase ?? null,
    stage: assessment?.stage ?? null,
    health: assessment?.health ?? 'Unknown',
    outcome: assessment?.outcome ?? null,
    reason: assessment?.cause?.reason ?? null,
    message: assessment?.cause?.message ?? null,
    category: fault?.category ?? null,
    suspectNode: fault?.suspectNode ?? null,
    evidence: fault?.evidence ?? [],
    quota: assessment?.cause?.quota ?? null,
    findings: findings.map(({ type, message, since }) => ({
      type,
      message,
      since: since > 0 ? timestamp(since) : null,
    })),
    minMember: podGroup === undefined || podGroup.origin === 'missing' ? null : podGroup.state.minMember,
    members: assessment?.counts ?? null,
    queue: podGroup?.queue ?? null,
    owner: podGroup?.owner ?? null,
    minResources: podGroup?.minResources ?? null,
    requests: ifJudged(requests),
    allocated: ifJudged(allocated),
    idle: ifJudged(idle),
    gpus: ifJudged({ requested: gpusIn(requests), allocated: gpusIn(allocated), idle: gpusIn(idle) }),
    nodes: ifJudged([...new Set(placed.flatMap(({ node }) => node ?? []))].sort(compareNames)),
    created: podGroup?.createdAt === undefined ? null : timestamp(podGroup.createdAt),
    error: error ?? null,
    ...(isDetailed && { pods: podReports(assessment?.pods ?? pods), events: eventReports(events) }),
    ...(drainedNodes && { drain: drainReport(assessment, pods, drainedNodes) }),
  };
}
