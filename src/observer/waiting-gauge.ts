import { currentGang } from '../cache/gang.ts';
import { takeCensus } from '../gang/census.ts';
import { isUnplaced } from '../gang/member.ts';
import { factsOf } from '../gang/stage.ts';
import { pendingReason } from '../gang/waiting/index.ts';
import { isAdmitted } from '../gang/waiting/scheduler.ts';
import { queueNameOf } from '../model/pod-group.ts';
import { UNEXPLAINED } from '../model/vocabulary.ts';
import type { GangGaugeDependencies } from './gauges.ts';

/** A reason changes with Events and with other gangs, which the tracker does not follow, so it is found at each scrape. */
export function exposeWaitingGangs({ metrics, pools, gangs, freshDialects }: GangGaugeDependencies): void {
  metrics.gauge('waiting_gangs', (gauge) => {
    const dialects = freshDialects();
    gauge.reset();
    for (const [key, { last }] of gangs.states) {
      const cached = last?.stage === 'Running' || last?.stage === 'Ended' ? undefined : gangs.cache.gang(key);
      const gang = cached && currentGang(cached);
      if (gang === undefined || gang.podGroup.isBeingDeleted || !dialects.includes(gang.podGroup.dialect))
        continue;

      const facts = factsOf(takeCensus(gang));
      const waitsAgain =
        facts.stage === 'Down' &&
        (facts.live.some(isUnplaced) || (facts.pods.length === 0 && !isAdmitted(gang.podGroup)));
      if (facts.stage !== 'Waiting' && !waitsAgain) continue;
      const queue = pools.queue.label(queueNameOf(gang.podGroup) ?? '');
      gauge.inc({ queue, reason: pools.waitReason.claim(pendingReason(facts)?.reason ?? UNEXPLAINED) });
    }
  });
}
