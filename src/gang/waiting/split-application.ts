import { printable } from '../../common/printable.ts';
import type { Cause } from '../causes/cause.ts';
import type { Gang } from '../gang.ts';
import { isLive } from '../member.ts';
import type { Facts } from '../stage.ts';

/** A Spark driver that does not name its own PodGroup is given another, and its queue then counts it twice. */
export function splitApplication({ podGroup, lead, evidence }: Facts): Cause | undefined {
  const [kind, driver = ''] = podGroup.owner?.split('/') ?? [];
  if (kind !== 'Pod' || lead !== undefined) return undefined;
  const hasDriver = (other: Gang) =>
    other.podGroup.ownerUid === podGroup.ownerUid &&
    other.podGroup.namespace === podGroup.namespace &&
    other.members.some((member) => member.name === driver && isLive(member));
  const other = evidence.findGangs?.().find(hasDriver);
  if (other === undefined) return undefined;
  const where = `its driver ${printable(driver)} owns both, and is a member of ${printable(other.podGroup.name)}`;
  return {
    reason: 'SplitApplication',
    message: `the application is split over two PodGroups: ${where}. Have the driver name this one`,
  };
}
