import { counted } from '../../common/words.ts';
import { hasFailed, isBeingTakenAway } from '../member.ts';
import { isSpecificReason } from '../pod/termination.ts';
import type { Facts } from '../stage.ts';
import { causeAmong } from './blame.ts';
import type { Cause } from './cause.ts';

/** The failure that a gang's success would hide. Members that were only deleted, as at a job's end, are none. */
export function failureBesideSuccess({
  podGroup,
  members,
  outcome,
  hasLeftovers,
  isPhaseWrong,
  lead,
}: Facts): Cause | undefined {
  if (outcome !== 'Succeeded') return undefined;
  const failed = members.filter((member) => hasFailed(member) || isBeingTakenAway(member));
  if (failed.length > 0) return causeAmong(failed.filter(({ termination }) => isSpecificReason(termination)));
  // The status also counts others' pods, and the workers that were killed after their lead's success.
  if (podGroup.state.failed <= 0 || hasLeftovers || isPhaseWrong || lead?.role === 'launcher')
    return undefined;
  const message = `the status counts ${counted(podGroup.state.failed, 'failed pod')}, since deleted`;
  return { reason: 'PodFailed', message };
}
