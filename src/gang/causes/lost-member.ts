import { UNEXPLAINED } from '../../model/vocabulary.ts';
import { isUnwanted } from '../loss.ts';
import { hasFailed, isLost } from '../member.ts';
import { isNeededFor } from '../quorum.ts';
import type { Facts } from '../stage.ts';
import { pendingReason } from '../waiting/index.ts';
import { causeAmong } from './blame.ts';
import { type Cause, memberCause } from './cause.ts';

/** The observer saw which loss broke the quorum, so its record comes before the pods that are left. */
function causeOfLoss({ lead, recordedCause, loss, pods, shortfall, outcome }: Facts): Cause | undefined {
  if (lead?.role === 'driver' && hasFailed(lead.member))
    return { ...memberCause(lead.member), fault: loss?.cause.fault };
  if (recordedCause !== undefined && recordedCause.reason !== UNEXPLAINED) {
    const { reason, message, fault = loss?.cause.fault } = recordedCause;
    return { reason, message, fault };
  }
  if (loss === undefined || isUnwanted(loss) || outcome === 'Failed') return loss?.cause;
  // The pods of a job that was stopped on purpose explain nothing once they have gone.
  return causeAmong(pods.filter((member) => isLost(member) && isNeededFor(shortfall, member)));
}

/** What the gang lost, and what its replacements now wait for. */
export function lostMember(facts: Facts): Cause | undefined {
  if (
    (facts.podGroup.origin === 'missing' && facts.outcome === null) ||
    facts.stage === 'Running' ||
    facts.outcome === 'Succeeded'
  )
    return undefined;
  const cause = causeOfLoss(facts);
  const pending =
    cause && (facts.counts.waiting > 0 || (facts.live.length === 0 && facts.outcome === null))
      ? pendingReason(facts)
      : undefined;
  if (cause === undefined || pending === undefined || pending.member !== undefined) return cause;
  return { ...cause, quota: pending.quota, message: `${cause.message}; now ${pending.message}` };
}
