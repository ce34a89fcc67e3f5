import { formatDuration } from '../../common/duration.ts';
import { timestamp } from '../../common/time.ts';

export function describeTime(at: number): string {
  return `${timestamp(at)} (${formatDuration(Date.now() - at)} ago)`;
}

export function describeReach(source: string, from: number, since: number | undefined): string {
  const gap =
    since !== undefined && since < from
      ? '\nThat is later than --since: nothing is known of the time before.'
      : '';
  return `${source} reaches back to ${describeTime(from)}.${gap}`;
}
