import { metadataText } from '../../common/object-meta.ts';
import { podGroupKey } from '../../model/ref.ts';
import type { GuardedName, RuleId, WriterKind } from '../../model/vocabulary.ts';
import type { Metrics } from '../../telemetry/metrics.ts';
import type { VerdictListener } from '../validator.ts';
import { DenialStreaks } from './denial-streaks.ts';

/** Volcano tries a denied write again in every scheduling cycle. The others wait longer each time. */
const SCHEDULER_BACKS_OFF: Readonly<Record<GuardedName, boolean>> = {
  coscheduling: true,
  koordinator: true,
  volcano: false,
};

/** Longer than any real key. It bounds what a made-up review can make us keep. */
const MAX_KEY_LENGTH = 400;

/** Keeps `longest_denial_seconds`, for writers that retry: schedulers and service accounts. */
export function trackLongestDenial(metrics: Metrics): VerdictListener {
  const streaks = new DenialStreaks<{ dialect: GuardedName; rule: RuleId; writer: WriterKind }>();
  metrics.gauge('longest_denial_seconds', (gauge) => {
    gauge.reset();
    // The longest comes last, and so is the one that stays for its labels.
    for (const { labels, seconds } of streaks.ongoing(performance.now())) gauge.set(labels, seconds);
  });

  return ({ request, write, verdict: { writer, violation } }) => {
    if (writer === 'user' || request.dryRun) return;
    const key = `${writer} ${podGroupKey(write)}`.slice(0, MAX_KEY_LENGTH);
    if (violation?.action !== 'denied') return streaks.end(key);
    const dialect = write.dialect.name;
    const resourceVersion = metadataText(request.oldObject, 'resourceVersion');
    const denial = {
      key,
      attempt: `${resourceVersion} ${violation.rule} ${write.after.phase}`.slice(0, MAX_KEY_LENGTH),
      backsOff: writer === 'scheduler' && SCHEDULER_BACKS_OFF[dialect],
      labels: { dialect, rule: violation.rule, writer },
    };
    // Copied, because a cut string keeps the whole original in memory.
    streaks.deny(structuredClone(denial), performance.now());
  };
}
