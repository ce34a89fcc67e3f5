import type { Clock } from '../common/clock.ts';
import { InputError } from '../common/errors.ts';
import { namespacedName } from '../common/object-meta.ts';
import { oneOf } from '../common/words.ts';
import { type Assessment, assess, errorAmong } from '../gang/assess.ts';
import { type Goal, type Progress, progressTo } from '../gang/progress.ts';
import { Cache } from './cache.ts';
import type { Filter } from './filter.ts';
import { type CachedGang, lastKnownGang } from './gang.ts';

const LEAD_HINT =
  'A job that ends on a launcher with no label to say so looks like this too: for that, wait for the job itself';

/** What `wait` follows: the gang of one name, in whichever dialect has it. */
export class AwaitedGang {
  readonly cache: Cache;
  readonly #goal: Goal;
  /** The goal as it was met by a PodGroup that has gone since. */
  #met: Progress | undefined;

  constructor(only: Filter, goal: Goal, clock?: Clock) {
    this.#goal = goal;
    this.cache = new Cache({
      only,
      clock,
      beforeChange: (key, change, source) => {
        const cached = change === 'podgroup' && source !== 'first-list' ? this.cache.gang(key) : undefined;
        const gang = cached && lastKnownGang(cached);
        const progress = gang && progressTo(goal, assess(gang));
        if (progress?.state === 'met') this.#met = progress;
      },
    });
  }

  /** `assessment` is undefined while nothing defines the gang. */
  look(): Progress & { readonly assessment?: Assessment; readonly isDeleted?: boolean } {
    const cached = this.#find();
    const gang = cached && lastKnownGang(cached);
    const error = cached?.stored?.ok === false ? cached.stored.error : gang && errorAmong(gang.members);
    if (cached && error)
      throw new InputError(`PodGroup ${namespacedName(cached.ref)} cannot be judged: ${error}`);
    if (gang === undefined) return { state: 'waiting', text: 'the PodGroup does not exist' };

    const assessment = assess(gang);
    const progress = this.#met ?? progressTo(this.#goal, assessment);
    const isDeleted = cached?.stored === undefined && gang.podGroup.origin === 'object';
    if (!isDeleted || progress.state !== 'waiting') return { ...progress, assessment, isDeleted };
    const hint = assessment.successes > 0 && assessment.lead === undefined ? `. ${LEAD_HINT}` : '';
    return {
      state: 'failed',
      text: `the PodGroup was deleted at ${progress.text}${hint}`,
      assessment,
      isDeleted,
    };
  }

  #find(): CachedGang | undefined {
    const gangs = this.cache.keys.flatMap((key) => this.cache.gang(key) ?? []);
    const stored = gangs.filter((gang) => gang.stored !== undefined);
    if (stored.length <= 1) return stored[0] ?? gangs.find(lastKnownGang);
    const dialects = oneOf(stored.map(({ ref }) => ref.dialect.name).sort());
    throw new InputError(`more than one PodGroup has this name: add --dialect ${dialects}`);
  }
}
