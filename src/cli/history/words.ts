import { printable } from '../../common/printable.ts';
import { counted } from '../../common/words.ts';
import { isGpu } from '../../gang/counted-resources.ts';
import type { Amounts } from '../../history/disruptions.ts';
import type { Totals } from '../../history/report.ts';

const SECONDS_IN_AN_HOUR = 3600;
const GIB = 2 ** 30;

/** "45 s", "14 min" or "2 h 5 min". */
export function describeSeconds(seconds: number): string {
  if (Math.round(seconds) < 120) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function describeHours(unit: string, seconds: number): string {
  const hours = seconds / SECONDS_IN_AN_HOUR;
  return `${hours >= 10 ? Math.round(hours) : Number(hours.toPrecision(2))} ${unit}-hours`;
}

/** "119 GPU-hours". Every maker's GPUs are added up. CPU is named only when nothing else was lost. */
export function describeLostTime(lostSeconds: Amounts): string | undefined {
  const byUnit = new Map<string, number>();
  const add = (unit: string, seconds: number) => byUnit.set(unit, (byUnit.get(unit) ?? 0) + seconds);
  for (const [resource, seconds] of Object.entries(lostSeconds)) {
    if (isGpu(resource)) add('GPU', seconds);
    else if (resource === 'memory') add('GiB', seconds / GIB);
    else if (resource !== 'cpu') add(printable(resource), seconds);
  }
  if (byUnit.size === 0 && lostSeconds.cpu !== undefined) add('CPU', lostSeconds.cpu);
  return [...byUnit].map(([unit, seconds]) => describeHours(unit, seconds)).join(' and ') || undefined;
}

/** ", 119 GPU-hours lost", or nothing for a gang that requested no counted resource. */
export function lostTimeClause(lostSeconds: Amounts): string {
  const lost = describeLostTime(lostSeconds);
  return lost === undefined ? '' : `, ${lost} lost`;
}

/** "3 disruptions, 14 min down, 119 GPU-hours lost". */
export function describeTotals({ disruptions, gangs, downSeconds, lostSeconds }: Totals): string {
  if (disruptions === 0) return 'No disruptions';
  const ofGangs = gangs > 1 ? ` of ${gangs} gangs` : '';
  return `${counted(disruptions, 'disruption')}${ofGangs}, ${describeSeconds(downSeconds)} down${lostTimeClause(lostSeconds)}`;
}
