import { type Labels } from '../common/label-selector.ts';
import type { DeclaredGang } from '../model/pod-group.ts';
import { type Resources, sumResources } from '../model/resources.ts';
import { isClusterDisruption, type TerminationReason } from './pod/termination.ts';

export type MemberState =
  | 'waiting'
  | 'running'
  /** Its phase is Running, and a main container has crashed and not recovered. */
  | 'crashing'
  /** It is being deleted, or is cut off with its node. */
  | 'leaving'
  | 'succeeded'
  /** It exited 0 because it was told to stop. */
  | 'interrupted'
  | 'failed';

export type LeadRole = 'driver' | 'launcher' | 'master';

/** A pod of a gang. Only these few fields are kept in memory. */
export interface Member {
  readonly name: string;
  readonly uid: string | undefined;
  /** "Job/train". */
  readonly owner?: string;
  readonly ownerUid: string | undefined;
  readonly node: string | undefined;
  readonly state: MemberState;
  readonly createdAt: number | undefined;
  /** When it first ran. Undefined if it never has. */
  readonly startedAt: number | undefined;
  /** When it entered its state, as far as the pod tells. */
  readonly since: number;
  /** The first sign of `termination`. The order of these times decides a cause. */
  readonly lostAt: number | undefined;
  /** When its state last changed, or when it was lost. The cache makes this exact where it saw that happen. Durations go by it. */
  readonly changedAt: number;
  /** When it ceased to exist. The cache remembers such pods for a while. */
  readonly goneAt?: number;
  /** Whether it was there before its PodGroup replaced an earlier one. */
  readonly predatesPodGroup?: boolean;
  readonly termination: TerminationReason | undefined;
  /** Why its kubelet refused it, for `Rejected`. Safe to show. */
  readonly refusal: string | undefined;
  /** What its node's annotation gives as the reason for an eviction or deletion. See `withNode`. */
  readonly statedReason?: { readonly word: string; readonly text: string | undefined };
  /** Its termination message, and what it says of a broken device. Safe to show. */
  readonly lastWords?: string;
  readonly deviceFault?: string;
  /** How it last stopped, if it has been restarted in place and runs again. */
  readonly lastStop?: Pick<Member, 'termination' | 'lostAt' | 'exitCode' | 'lastWords'>;
  /** Whether this is such a stop, which was over before it was seen. */
  readonly isPastStop?: boolean;
  readonly isDeleted: boolean;
  /** Of all its main containers. */
  readonly restartCount: number;
  readonly exitCode: number | undefined;
  /** What keeps it from starting, such as ImagePullBackOff. */
  readonly waitingReason: string | undefined;
  /** What the scheduler or the kubelet says of that. Safe to show. */
  readonly waitingDetail: string | undefined;
  /** Kept only while it is not placed. */
  readonly schedulerName?: string;
  /** A scheduling gate that holds it, other than its scheduler's own. */
  readonly gate: string | undefined;
  /** As `minTaskMember` or a tree of subgroups names it. */
  readonly task: string | undefined;
  readonly leadRole: LeadRole | undefined;
  /** Kept only where a `subGroupPolicy` may select by them. */
  readonly labels: Labels | undefined;
  readonly requests: Resources;
  /** Whether it asks for a part of a GPU that only its scheduler can put a number to. */
  readonly hasUnsizedGpu?: boolean;
  /** The names of its ResourceClaims. */
  readonly claims?: readonly string[];
  readonly declaredGang: DeclaredGang | undefined;
  /** The keys of the PodGroups that it names, if those are several. It belongs to the first that exists. */
  readonly candidates?: readonly string[];
  /** Why the pod could not be read. Its PodGroup then cannot be judged. */
  readonly error?: string;
}

export function isLive({ state }: Pick<Member, 'state'>): boolean {
  return state === 'waiting' || state === 'running' || state === 'crashing';
}

export function hasEnded({ state }: Pick<Member, 'state'>): boolean {
  return !isLive({ state }) && state !== 'leaving';
}

export function hasFailed({ state }: Member): boolean {
  return state === 'failed' || state === 'interrupted';
}

export function countsForQuorum({ state }: Member): boolean {
  return state === 'running' || state === 'succeeded';
}

/** Whether it has stopped, and not because its work was done. A pod that is only marked for eviction has not. */
export function isLost(member: Member): boolean {
  return member.termination !== undefined && member.state !== 'waiting' && !countsForQuorum(member);
}

export function isGone({ goneAt }: Member): boolean {
  return goneAt !== undefined;
}

/** Whether the cluster is taking it from its gang. It may still be at work, and its work is not done. */
export function isBeingTakenAway({ state, termination }: Member): boolean {
  return state === 'leaving' && isClusterDisruption(termination);
}

export function isUnplaced({ state, node }: Member): boolean {
  return state === 'waiting' && node === undefined;
}

export type MemberCounts = Readonly<Record<MemberState, number>>;

export function countMembers(members: readonly Member[]): MemberCounts {
  const counts = { waiting: 0, running: 0, crashing: 0, leaving: 0, succeeded: 0, interrupted: 0, failed: 0 };
  for (const { state } of members) counts[state]++;
  return counts;
}

export function requestsOfAll(members: readonly Member[]): Resources {
  return sumResources(members.map(({ requests }) => requests));
}
