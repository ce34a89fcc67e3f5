import type { Facts } from '../stage.ts';
import { pendingReason } from '../waiting/index.ts';
import { type Cause, NO_EVIDENCE } from './cause.ts';
import { failureBesideSuccess } from './failure-beside-success.ts';
import { statedInStatus, storedInStatus } from './in-status.ts';
import { lostMember } from './lost-member.ts';
import { phaseMismatch } from './phase-mismatch.ts';

const unexplainedFailure = ({ outcome }: Facts) => (outcome === 'Failed' ? NO_EVIDENCE : undefined);

/** Each kind of evidence, in the order in which it is believed. */
const CAUSES: readonly ((facts: Facts) => Cause | undefined)[] = [
  failureBesideSuccess,
  statedInStatus,
  lostMember,
  phaseMismatch,
  unexplainedFailure,
  pendingReason,
  storedInStatus,
];

export function currentReason(facts: Facts): Cause | undefined {
  for (const find of CAUSES) {
    const cause = find(facts);
    if (cause !== undefined) return cause;
  }
  return undefined;
}
