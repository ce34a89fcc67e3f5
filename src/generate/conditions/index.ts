import { stringify } from 'yaml';
import { GUARDED_DIALECTS } from '../../model/dialects/index.ts';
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
    isOrdinaryMove: GUARDED_DIALECTS.map(ordinaryMoveClause),
    mayNeedPatch: GUARDED_DIALECTS.flatMap(patchClauses),
    needsZeroCounters: GUARDED_DIALECTS.flatMap(zeroCounterClauses),
    mayBeDenied: RULE_IDS.map(denialClauses),
  };
  return yamlHeader('src/generate/conditions') + stringify(conditions, { lineWidth: 0 });
}
