// The one place that says how a gang is doing. `status`, `wait`, the drain preview and the observer all ask here.
import { printable } from '../common/printable.ts';
import { type Health, isOverPhase, roleOf } from '../model/phase.ts';
import type { Cause } from './causes/cause.ts';
import { currentReason } from './causes/index.ts';
import { hasPhases, takeCensus } from './census.ts';
import { type Finding, findingsOf } from './findings.ts';
import type { Gang } from './gang.ts';
import type { Member } from './member.ts';
import { type Facts, factsOf } from './stage.ts';

export interface Assessment extends Facts {
  readonly health: Health;
  /** Why it is in its present state. */
  readonly cause: Cause | undefined;
  /** Those that hold now, however young. The caller applies the grace period. */
  readonly findings: readonly Finding[];
}

/** A PodGroup is Current only when its pods agree with its phase. */
function healthOf({ podGroup, outcome, stage, isPhaseWrong }: Facts): Health {
  if (podGroup.isBeingDeleted) return 'Terminating';
  if (outcome !== null) return outcome === 'Failed' ? 'Failed' : 'Current';
  if (podGroup.origin === 'missing') return 'InProgress';
  const { dialect, state } = podGroup;
  // The phase says that the work is over once minMember pods have succeeded, though others may still run.
  const isFinishing = isOverPhase(dialect, state.phase) && !isPhaseWrong;
  const mayRun = !hasPhases(podGroup) || roleOf(dialect, state.phase) === 'running' || isFinishing;
  return mayRun && stage === 'Running' ? 'Current' : 'InProgress';
}

export function assess(gang: Gang): Assessment {
  const facts = factsOf(takeCensus(gang));
  return { ...facts, health: healthOf(facts), cause: currentReason(facts), findings: findingsOf(facts) };
}

/** The first pod that could not be read. Its PodGroup then cannot be judged. */
export function errorAmong(members: readonly Member[]): string | undefined {
  const broken = members.find(({ error, goneAt }) => error !== undefined && goneAt === undefined);
  return broken && `pod ${printable(broken.name)}: ${broken.error}`;
}
