// What a user may call a gang: its PodGroup's name, an owner's, or a pod's.

import { InputError } from '../common/errors.ts';
import { quoted } from '../common/printable.ts';

export interface Target {
  /** In lower case. Undefined for a bare name. */
  readonly kind: string | undefined;
  readonly name: string;
  /** As it was given. */
  readonly text: string;
}

/** The names that a gang has. Owners are "Kind/name". */
export interface GangNames {
  readonly name: string;
  readonly owners: readonly string[];
  readonly pods: readonly string[];
}

const SHORT_KINDS: ReadonlyMap<string, string> = new Map([
  ['pg', 'podgroup'],
  ['pgs', 'podgroup'],
  ['po', 'pod'],
  ['vcjob', 'job'],
  ['vj', 'job'],
  ['deploy', 'deployment'],
  ['rs', 'replicaset'],
  ['sts', 'statefulset'],
  ['lws', 'leaderworkerset'],
  ['sparkapp', 'sparkapplication'],
]);

/** Takes `bert`, and kubectl's `job/bert`, `jobs.batch/bert` or `pg/bert`. */
export function parseTarget(text: string): Target {
  const [, resource, name = text] = /^([a-z]+)(?:\.[\w.-]+)?\/(.*)$/is.exec(text) ?? [];
  if (name === '') throw new InputError('the name of the PodGroup is empty');
  const kind = resource?.toLowerCase();
  return { kind: kind && (SHORT_KINDS.get(kind) ?? kind.replace(/s$/, '')), name, text };
}

/** A Deployment owns its pods through a ReplicaSet, whose name is its own and a hash. */
export function withDeployments(owners: readonly string[]): string[] {
  return owners.flatMap((owner) => {
    const [, deployment] = /^ReplicaSet\/(.+)-[a-z\d]+$/.exec(owner) ?? [];
    return deployment === undefined ? [owner] : [owner, `Deployment/${deployment}`];
  });
}

export function isOwnName({ kind = 'podgroup', name }: Target, gang: Pick<GangNames, 'name'>): boolean {
  return kind === 'podgroup' && gang.name === name;
}

export function isOwnerOrPod({ kind, name }: Target, { owners, pods }: GangNames): boolean {
  const isOwner = (owner: string) => {
    const [ownerKind = '', ownerName] = owner.split('/');
    return ownerName === name && (kind === undefined || kind === ownerKind.toLowerCase());
  };
  return withDeployments(owners).some(isOwner) || (kind === 'pod' && pods.includes(name));
}

/** `where` is such as ` in namespace "ml"`. */
export function noSuchGang({ kind, name, text }: Target, where: string): string {
  if (kind !== undefined && kind !== 'podgroup') return `no PodGroup of ${quoted(text, 320)}${where}`;
  return `no PodGroup ${quoted(name, 253)}${where}${kind === undefined ? ', and none with an owner of that name' : ''}`;
}
