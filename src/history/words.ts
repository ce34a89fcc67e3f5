import { GIB } from '../common/bytes.ts';
import { printable } from '../common/printable.ts';
import { counted } from '../common/words.ts';
import { gpusIn, otherDevicesIn } from '../gang/counted-resources.ts';
import type { Resources } from '../model/resources.ts';
import type { Totals } from './report.ts';

const SECONDS_IN_AN_HOUR = 3600;

/** "45 s", "14 min" or "2 h 5 min". */
function describeSeconds(seconds: number): string {
  if (Math.round(seconds) < 120) return `${Math.round(seconds)} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 120 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function describeHours(unit: string, seconds: number): string {
  const hours = seconds / SECONDS_IN_AN_HOUR;
  return `${hours >= 10 ? Math.round(hours) : Number(hours.toPrecision(2))} ${unit}-hours`;
}

/** "119 GPU-hours". CPU is named only when nothing else was lost. */
export function describeLostTime(lostSeconds: Resources): string | undefined {
  const parts = otherDevicesIn(lostSeconds).map(([name, seconds]) => describeHours(printable(name), seconds));
  if (gpusIn(lostSeconds) > 0) parts.unshift(describeHours('GPU', gpusIn(lostSeconds)));
  if (lostSeconds.memory !== undefined) parts.push(describeHours('GiB', lostSeconds.memory / GIB));
  if (parts.length === 0 && lostSeconds.cpu !== undefined) parts.push(describeHours('CPU', lostSeconds.cpu));
  return parts.join(' and ') || undefined;
}

interface Cost {
  readonly downSeconds: number;
  readonly lostSeconds: Resources;
  readonly atLeast: boolean;
}

const bounded = (figure: string, atLeast: boolean) => (atLeast ? `at least ${figure}` : figure);

export function describeDowntime({ downSeconds, atLeast }: Omit<Cost, 'lostSeconds'>): string {
  return bounded(describeSeconds(downSeconds), atLeast);
}

export function describeLoss({ lostSeconds, atLeast }: Cost): string | undefined {
  const lost = describeLostTime(lostSeconds);
  return lost && bounded(lost, atLeast);
}

/** ", 119 GPU-hours lost", or nothing for a gang that requested no counted resource. */
export function lostTimeClause(cost: Cost): string {
  const lost = describeLoss(cost);
  return lost === undefined ? '' : `, ${lost} lost`;
}

/** "3 disruptions, 14 min down, 119 GPU-hours lost". */
export function describeTotals(totals: Totals): string {
  if (totals.disruptions === 0) return 'No disruptions';
  const ofGangs = totals.gangs > 1 ? ` of ${totals.gangs} gangs` : '';
  return `${counted(totals.disruptions, 'disruption')}${ofGangs}, ${describeDowntime(totals)} down${lostTimeClause(totals)}`;
}
