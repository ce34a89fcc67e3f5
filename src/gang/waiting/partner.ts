// Koordinator places the gangs of a group only together.
import { namespacedName } from '../../common/object-meta.ts';
import type { Cause } from '../causes/cause.ts';
import { takeCensus } from '../census.ts';
import type { Gang } from '../gang.ts';
import { isUnplaced } from '../member.ts';
import { lacksMembers } from '../quorum.ts';
import { type Facts, factsOf } from '../stage.ts';
import { memberThatIsRefused } from './member.ts';
import { missingPods } from './missing-pods.ts';

function whyPartnerWaits(partner: Gang | 'absent'): string | undefined {
  if (partner === 'absent' || partner.podGroup.origin === 'missing') return 'that gang does not exist';
  const facts = factsOf(takeCensus(partner));
  if (!lacksMembers(facts.shortfall)) return undefined;
  if (facts.pods.length === 0) return 'that gang has no pod';
  return (missingPods(facts) ?? memberThatIsRefused(facts))?.message;
}

export function waitingPartner(facts: Facts): Cause | undefined {
  const { podGroup, live, evidence } = facts;
  if (podGroup.partners.length === 0 || !live.some(isUnplaced) || memberThatIsRefused(facts))
    return undefined;
  for (const ref of podGroup.partners) {
    if (ref.namespace === podGroup.namespace && ref.name === podGroup.name) continue;
    const partner = evidence.findGang?.({ dialect: podGroup.dialect, ...ref });
    const why = partner && whyPartnerWaits(partner);
    if (why === undefined) continue;
    return {
      reason: 'WaitingForPartner',
      message: `it waits for its partner gang ${namespacedName(ref)}: ${why}`,
    };
  }
  return undefined;
}
