import { SECOND } from '../../common/duration.ts';
import { groupBy } from '../../common/group-by.ts';
import { namespacedName } from '../../common/object-meta.ts';
import { printable } from '../../common/printable.ts';
import { timestamp } from '../../common/time.ts';
import type { History, TimelineRecord } from '../../history/builder.ts';
import type { Disruption } from '../../history/disruptions.ts';
import { disruptionReport, totalsOf } from '../../history/report.ts';
import { describeDowntime, describeTotals, lostTimeClause } from '../../history/words.ts';
import { describeEdge } from '../../model/phase.ts';
import { gangKey } from '../../model/ref.ts';

const MESSAGE_LIMIT = 1024;

interface Step {
  readonly at: number;
  readonly text: string;
}

function describeEnd(disruption: Disruption): string {
  const cost = `${describeDowntime(disruption)}${lostTimeClause(disruptionReport(disruption))}`;
  if (disruption.recovered === undefined) return `No end seen yet: down for ${cost}`;
  return disruption.recovered ? `Recovered after ${cost}` : `Did not recover: down for ${cost}`;
}

function stepsOfDisruption(disruption: Disruption): Step[] {
  const { at, cause, category, message, downSeconds } = disruption;
  const words = category === undefined ? cause : `${cause}, ${category}`;
  return [
    { at, text: `Disrupted (${printable(words)}): ${printable(message, MESSAGE_LIMIT)}` },
    { at: at + downSeconds * SECOND, text: describeEnd(disruption) },
  ];
}

/** Indented, so that the disruptions stand out. */
function stepOfRecord(record: TimelineRecord): Step {
  const text =
    record.kind === 'transition'
      ? `${describeEdge(record.from, record.to)} (${printable(record.cause)})`
      : `${printable(record.type)}: ${printable(record.message, MESSAGE_LIMIT)}`;
  return { at: record.at, text: `  ${text}` };
}

/** One timeline for each gang of the name that was asked for. Other namespaces or dialects may have that name too. */
export function* timelines({ disruptions, otherRecords }: History): Generator<string> {
  const disruptionsOf = groupBy(disruptions, gangKey);
  const recordsOf = groupBy(otherRecords, gangKey);
  const gangs = new Map([...otherRecords, ...disruptions].map((gang) => [gangKey(gang), gang]));
  for (const [key, gang] of gangs) {
    const ownDisruptions = disruptionsOf.get(key) ?? [];
    const ownRecords = recordsOf.get(key) ?? [];

    const facts = [gang.dialect, gang.queue && `queue ${gang.queue}`, gang.owner && `owner ${gang.owner}`];
    yield `\n${namespacedName(gang)} (${printable(facts.filter(Boolean).join(', '), MESSAGE_LIMIT)})`;
    const steps = [...ownDisruptions.flatMap(stepsOfDisruption), ...ownRecords.map(stepOfRecord)];
    for (const { at, text } of steps.sort((a, b) => a.at - b.at)) yield `${timestamp(at)}   ${text}`;
    yield `\n${describeTotals(totalsOf(ownDisruptions))}`;
  }
}
