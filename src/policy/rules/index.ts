import { countersContradict } from './counters-contradict.ts';
import { finalPhase } from './final-phase.ts';
import { illegalTransition } from './illegal-transition.ts';
import { phaseErased } from './phase-erased.ts';
import { reasonRejected } from './reason-rejected.ts';
import { reasonRequired } from './reason-required.ts';
import type { Rule } from './rule.ts';
import { schedulerOnly } from './scheduler-only.ts';
import { selfAdmission } from './self-admission.ts';
import { unknownPhase } from './unknown-phase.ts';

/** In the order of `RULE_IDS`. */
export const RULES: readonly Rule[] = [
  phaseErased,
  unknownPhase,
  schedulerOnly,
  finalPhase,
  illegalTransition,
  countersContradict,
  reasonRequired,
  reasonRejected,
  selfAdmission,
];
