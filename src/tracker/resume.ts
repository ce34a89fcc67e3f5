// An observer that starts in the middle of an incident picks it up, as far as the objects still show it.
import type { Assessment } from '../gang/assess.ts';
import { NO_EVIDENCE } from '../gang/causes/cause.ts';
import { statedInStatus } from '../gang/causes/in-status.ts';
import { hasPhases } from '../gang/census.ts';
import { isTrue, REGRESSED } from '../model/conditions.ts';
import { roleOf } from '../model/phase.ts';
import { type GangState, infoOf, type Look, type Step } from './state.ts';

export function resume(state: GangState, { assessment, now, settings }: Look): Step {
  if (!state.existedAtStartup || assessment?.shortfall === undefined) return { state, records: [] };
  const { podGroup, loss, live } = assessment;
  const gang = infoOf(podGroup);
  if (loss !== undefined && hasRun(assessment) && now - loss.lostAt < settings.recoveryTimeout) {
    const at = Math.min(loss.lostAt, now);
    return {
      state: { ...state, disruptions: [{ gang, at, seenAt: at, loss, isResumed: true }] },
      records: [],
    };
  }
  // The lost pod may be gone, and the step back that it caused still be recorded in the status.
  if (!isTrue(podGroup.state.conditions, REGRESSED) || live.length === 0) return { state, records: [] };
  const cause = statedInStatus(assessment) ?? NO_EVIDENCE;
  return { state, records: [{ kind: 'alarm', at: podGroup.changedAt, gang, cause }] };
}

/** A crash loop is left out: its pod does not say when it began, so the time down might be counted twice. */
function hasRun({ podGroup, loss, live }: Assessment): boolean {
  if (!loss?.brokeQuorum || loss.isPlainDeletion || live.some(({ name }) => name === loss.cause.member?.name))
    return false;
  const { dialect, state } = podGroup;
  const role = roleOf(dialect, state.phase);
  return (
    !hasPhases(podGroup) || role === 'running' || role === 'unknown' || isTrue(state.conditions, REGRESSED)
  );
}
