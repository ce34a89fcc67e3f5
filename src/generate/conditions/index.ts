import { stringify } from 'yaml';
import { DIALECTS } from '../../model/dialects.ts';
import { RULE_IDS } from '../../model/vocabulary.ts';
import { yamlHeader } from '../repository.ts';
import { NEW_PHASE, OLD_PHASE } from './cel.ts';
import { denialClauses } from './denials.ts';
import { ordinaryMoveClause } from './ordinary-moves.ts';
import { patchClauses, zeroCounterClauses } from './patches.ts';

/** All that the match conditions know of phases, rules and patches. The templates only pick from it and join. */
export function chartConditions(): string {
  const conditions = {
    oldPhase: OLD_PHASE,
    newPhase: NEW_PHASE,
    isOrdinaryMove: DIALECTS.map(ordinaryMoveClause),
    mayNeedPatch: DIALECTS.flatMap(patchClauses),
    needsZeroCounters: DIALECTS.flatMap(zeroCounterClauses),
    mayBeDenied: RULE_IDS.map(denialClauses),
  };
  return yamlHeader('src/generate/conditions') + stringify(conditions, { lineWidth: 0 });
}
