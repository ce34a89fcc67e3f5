// A pod whose creation is refused leaves nothing but a Warning on its owner.
import { printable } from '../../common/printable.ts';
import type { Cause } from '../causes/cause.ts';
import type { SeenEvent } from '../gang.ts';
import type { Facts } from '../stage.ts';

const REASONS: readonly unknown[] = [
  'FailedCreate',
  'FailedCreatePod',
  'FailedToCreateHeadPod',
  'FailedToCreateWorkerPod',
];

/** These owners have their pods created by a child of another kind, whose name starts with their own. */
const CHILD_KINDS: ReadonlyMap<unknown, string> = new Map([
  ['TrainJob', 'Job'],
  ['JobSet', 'Job'],
  ['MPIJob', 'Job'],
  ['RayJob', 'RayCluster'],
  ['Deployment', 'ReplicaSet'],
  ['LeaderWorkerSet', 'StatefulSet'],
]);

export function isCreationFailure({ reason, message }: SeenEvent): boolean {
  return REASONS.includes(reason) || (reason === 'MPIJobFailed' && message.includes('pod created failed'));
}

function isAboutOwner({ about }: SeenEvent, { podGroup, members, evidence }: Facts): boolean {
  if (about.uid && [podGroup, ...members].some(({ ownerUid }) => ownerUid === about.uid)) return true;
  const [kind, name = ''] = podGroup.owner?.split('/') ?? [];
  const fits = (ownerName: string) => `${about.name}-`.startsWith(`${ownerName}-`);
  if (CHILD_KINDS.get(kind) !== about.kind || !fits(name)) return false;
  // The child of "bert-large" is not that of "bert".
  const fitsBetter = (other = '') => other.length > name.length && fits(other);
  const others = evidence.findGangs?.().filter((other) => other.podGroup.namespace === podGroup.namespace);
  return others?.every((other) => !fitsBetter(other.podGroup.owner?.split('/')[1])) ?? false;
}

/** Volcano prints a Go value for every pod, with the API server's words inside. */
function refusalIn(message: string): string {
  const [, quoted] = /Message:"((?:[^"\\]|\\.)*)/.exec(message) ?? [];
  return quoted?.replace(/\\(["\\])/g, '$1') ?? message.replace(/^.*?(Error creating|created failed): /, '');
}

export function refusedPods(facts: Facts): Cause | undefined {
  const { podGroup, members, evidence } = facts;
  if (!facts.lacksPods) return undefined;
  const event = evidence
    .findOwnerEvents?.()
    .findLast((each) => isCreationFailure(each) && isAboutOwner(each, facts));
  if (event === undefined) return undefined;
  // It no longer applies once a pod has been created after all.
  const laterSigns = [podGroup.createdAt, podGroup.placedAt, ...members.map(({ createdAt }) => createdAt)];
  if (laterSigns.some((at = 0) => at > (event.at ?? 0))) return undefined;
  return {
    reason: 'FailedCreate',
    message: `a pod could not be created: ${printable(refusalIn(event.message), 512)}`,
  };
}
