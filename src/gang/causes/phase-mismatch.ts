import { namespacedName } from '../../common/object-meta.ts';
import { isFinalPhase, roleOf } from '../../model/phase.ts';
import { hasFailed } from '../member.ts';
import type { Facts } from '../stage.ts';
import { pendingReason } from '../waiting/index.ts';
import type { Cause } from './cause.ts';

function likelyCause({ podGroup, members, evidence }: Facts): string {
  if (podGroup.hasInitialStatus) return 'it was created with that phase';
  if (members.some(hasFailed)) return 'its controller keeps that phase after one failed pod';
  const namesake = evidence.findNamesake?.(podGroup);
  const pooled = 'whose pods its controller counts too';
  if (namesake !== undefined)
    return `the likely cause is its namesake ${namespacedName(namesake)}, ${pooled}`;
  const isFailed = roleOf(podGroup.dialect, podGroup.state.phase) === 'failed';
  const replaced = isFailed ? ', or a failed pod that was replaced' : '';
  return `the likely cause is a namesake in another namespace, ${pooled}${replaced}`;
}

/** A phase that says that the work is over, which the pods deny and no controller will correct. */
export function phaseMismatch(facts: Facts): Cause | undefined {
  const { podGroup, counts, successes } = facts;
  const { dialect, state } = podGroup;
  if (!facts.isPhaseWrong || !(isFinalPhase(dialect, state.phase) || podGroup.hasInitialStatus))
    return undefined;
  const pods = `${successes} succeeded, ${counts.running} run and ${counts.waiting} wait`;
  const pending = pendingReason(facts);
  const now = pending === undefined ? '' : `; ${pending.message}`;
  const message = `the phase is ${state.phase}, but of its own pods ${pods}; ${likelyCause(facts)}${now}`;
  return { reason: 'PhaseMismatch', message };
}
