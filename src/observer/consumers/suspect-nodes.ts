import { remember } from '../../common/bounded.ts';
import { DAY } from '../../common/duration.ts';
import { gangKey } from '../../model/ref.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { RecordConsumer } from '../../tracker/record.ts';

const MIN_GANGS = 2;
const MAX_NODES = 20;
const MAX_REMEMBERED = 20_000;

/** Counts the gangs for whose loss each node was the suspect in the last day. It only reports: no node is ever cordoned. */
export function countSuspectNodes(metrics: Metrics, clock: () => number): RecordConsumer {
  /** The last time for each pair of a node and a gang. */
  const breaks = new Map<string, { node: string; at: number }>();

  metrics.gauge('suspect_node_gangs', (gauge) => {
    const since = clock() - DAY;
    const gangsByNode = new Map<string, number>();
    for (const [key, { node, at }] of breaks) {
      if (at >= since) gangsByNode.set(node, (gangsByNode.get(node) ?? 0) + 1);
      else breaks.delete(key);
    }
    const suspects = [...gangsByNode].filter(([, gangs]) => gangs >= MIN_GANGS);
    suspects.sort(([nodeA, gangsA], [nodeB, gangsB]) => gangsB - gangsA || nodeA.localeCompare(nodeB));
    gauge.reset();
    for (const [node, gangs] of suspects.slice(0, MAX_NODES)) gauge.set({ node }, gangs);
  });

  return (record) => {
    if (record.kind !== 'disruption' && record.kind !== 'revision' && record.kind !== 'recalled') return;
    const { at, cause, gang } = record.disruption;
    if (record.kind === 'revision') breaks.delete(`${record.former.fault?.suspectNode} ${gangKey(gang)}`);
    const node = cause.fault?.suspectNode;
    if (node !== undefined) remember(breaks, `${node} ${gangKey(gang)}`, { node, at }, MAX_REMEMBERED);
  };
}
