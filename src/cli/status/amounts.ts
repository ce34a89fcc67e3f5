// Resources in words. As in `history`, every maker's GPUs are added up, and other devices keep their names.
import { printable } from '../../common/printable.ts';
import { counted } from '../../common/words.ts';
import { gpusIn, otherDevicesIn } from '../../gang/counted-resources.ts';
import type { Resources } from '../../model/resources.ts';
import type { Column } from './table.ts';

/** "16 GPUs", or "16 GPUs and 4 google.com/tpu". CPUs are named only when there is no device. */
export function describeAmounts(resources: Resources): string | undefined {
  const gpus = gpusIn(resources);
  const parts = otherDevicesIn(resources).map(([name, amount]) => `${amount} ${printable(name)}`);
  if (gpus > 0) parts.unshift(counted(gpus, 'GPU'));
  if (parts.length === 0 && resources.cpu !== undefined) parts.push(counted(resources.cpu, 'CPU'));
  return parts.join(' and ') || undefined;
}

/** Its cells are such as "16" and "16,google.com/tpu=4", with no space, so that `awk` counts the columns right. */
export function gpuColumn<Row>(heading: string, resourcesOf: (row: Row) => Resources | null): Column<Row> {
  return {
    heading,
    cell(row) {
      const resources = resourcesOf(row);
      if (resources === null) return null;
      const gpus = gpusIn(resources);
      const others = otherDevicesIn(resources).map(([name, amount]) => `${name}=${amount}`);
      return (gpus === 0 && others.length > 0 ? others : [gpus, ...others]).join(',');
    },
    sortKey: (row) => gpusIn(resourcesOf(row) ?? {}),
  };
}
