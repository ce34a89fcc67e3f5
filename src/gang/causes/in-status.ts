// Reasons that are written in the PodGroup itself.
import { printable } from '../../common/printable.ts';
import { isReservedWord, reasonInStatus } from '../../model/stored-reason.ts';
import type { Facts } from '../stage.ts';
import { type Cause, statedCause } from './cause.ts';

/** What the writer of the phase gave as its reason. */
export function statedInStatus({ podGroup }: Facts): Cause | undefined {
  if (podGroup.managerReason !== undefined) return statedCause(podGroup.managerReason);
  const stored = reasonInStatus(podGroup.state);
  if (stored === undefined || isReservedWord(stored.reason)) return undefined;
  return statedCause({ word: stored.reason, text: stored.message || undefined });
}

/** What the webhook stored at the last change of phase. */
export function storedInStatus({ podGroup }: Facts): Cause | undefined {
  const stored = reasonInStatus(podGroup.state);
  return stored && { reason: stored.reason, message: printable(stored.message, 512) };
}
