// Which gangs a pod belongs to.
import { namesOf } from '../common/object-meta.ts';
import { printable } from '../common/printable.ts';
import { type Dialect, metadataValue } from '../model/dialect.ts';
import { DIALECTS } from '../model/dialects/index.ts';
import { readPartners } from '../model/partners.ts';
import type { DeclaredGang } from '../model/pod-group.ts';
import type { PodGroupRef } from '../model/ref.ts';

/** One PodGroup at most for each dialect, in the pod's own namespace. */
export function podGroupsNamedBy(pod: unknown): PodGroupRef[] {
  return DIALECTS.flatMap((dialect) => {
    const name = metadataValue(pod, dialect.membership);
    // An annotation may hold any text. No PodGroup has a name that this changes.
    return name === undefined ? [] : [{ dialect, namespace: namesOf(pod).namespace, name: printable(name) }];
  });
}

export function gangDeclaredBy(pod: unknown, dialect: Dialect): DeclaredGang | undefined {
  const keys = dialect.podDeclaredGangs;
  if (keys === undefined || metadataValue(pod, [keys.unless]) !== undefined) return undefined;
  const minMember = metadataValue(pod, keys.minMember) ?? '';
  if (!/^\d{1,9}$/.test(minMember)) return undefined;
  return { minMember: Number(minMember), partners: readPartners(dialect, pod) };
}
