// Which gangs a pod belongs to.

import { namesOf } from '../common/object-meta.ts';
import { printable } from '../common/printable.ts';
import { isRecord } from '../common/shape.ts';
import { type Dialect, metadataValue } from '../model/dialect.ts';
import { DIALECTS } from '../model/dialects/index.ts';
import { readPartners } from '../model/partners.ts';
import type { DeclaredGang } from '../model/pod-group.ts';
import type { PodGroupRef } from '../model/ref.ts';

/** One PodGroup at most for each dialect, in the pod's own namespace. That of the pod's own scheduler comes first. */
export function podGroupsNamedBy(pod: unknown): PodGroupRef[] {
  const named = DIALECTS.flatMap((dialect) => {
    const name = dialect.groupOf?.(pod) || metadataValue(pod, dialect.membership);
    // An annotation may hold any text. No PodGroup has a name that this changes.
    return name === undefined ? [] : [{ dialect, namespace: namesOf(pod).namespace, name: printable(name) }];
  });
  const scheduler = isRecord(pod) && isRecord(pod.spec) ? pod.spec.schedulerName : undefined;
  const isOwn = ({ dialect }: PodGroupRef) =>
    typeof scheduler === 'string' && dialect.schedulerName.test(scheduler);
  return named.sort((a, b) => Number(isOwn(b)) - Number(isOwn(a)));
}

export function gangDeclaredBy(pod: unknown, dialect: Dialect): DeclaredGang | undefined {
  const keys = dialect.podDeclaredGangs;
  if (keys === undefined || metadataValue(pod, [keys.unless]) !== undefined) return undefined;
  const minMember = metadataValue(pod, keys.minMember) ?? '';
  if (!/^\d{1,9}$/.test(minMember)) return undefined;
  return { minMember: Number(minMember), partners: readPartners(dialect, pod) };
}
