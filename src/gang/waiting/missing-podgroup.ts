import { printable } from '../../common/printable.ts';
import type { Cause } from '../causes/cause.ts';
import { isUnplaced } from '../member.ts';
import type { Facts } from '../stage.ts';

export function missingPodGroup({ podGroup, live }: Facts): Cause | undefined {
  if (podGroup.origin !== 'missing') return undefined;
  if (live.length === 0)
    return {
      reason: 'PodGroupGone',
      message: 'its PodGroup has gone, so this goes by the pods that are left',
    };
  const example = printable((live.find(isUnplaced) ?? live[0])?.name ?? '');
  const others = live.length > 1 ? ` and ${live.length - 1} more name` : ' names';
  return {
    reason: 'PodGroupMissing',
    message: `pod ${example}${others} this PodGroup, which does not exist`,
  };
}
