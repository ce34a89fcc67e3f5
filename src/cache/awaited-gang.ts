import type { Clock } from '../common/clock.ts';
import { InputError } from '../common/errors.ts';
import { namespacedName } from '../common/object-meta.ts';
import { printable, quoted } from '../common/printable.ts';
import { oneOf } from '../common/words.ts';
import { type Assessment, assess, errorAmong } from '../gang/assess.ts';
import { type Goal, type Progress, progressTo } from '../gang/progress.ts';
import { isOwnName, type Target } from '../model/target.ts';
import { Cache } from './cache.ts';
import type { Filter } from './filter.ts';
import { isMatch } from './filter.ts';
import { findGangs } from './find.ts';
import { type CachedGang, lastKnownGang } from './gang.ts';

const LEAD_HINT =
  'A job that ends on a launcher with no label to say so looks like this too: for that, wait for the job itself';

function ambiguous(found: readonly CachedGang[], target: Target): InputError {
  const refs = found.map(({ ref }) => ref);
  if (refs.every(({ name }) => name === refs[0]?.name)) {
    const dialects = oneOf(refs.map(({ dialect }) => dialect.name).sort());
    return new InputError(`more than one PodGroup has this name: add --dialect ${dialects}`);
  }
  const names = refs.map(({ name }) => printable(name)).join(', ');
  return new InputError(
    `${quoted(target.text, 253)} has ${refs.length} PodGroups, so name one of them: ${names}`,
  );
}

/** What `wait` follows: the first gang that it finds by a name. */
export class AwaitedGang {
  readonly cache: Cache;
  readonly #filter: Filter;
  readonly #target: Target;
  readonly #goal: Goal;
  /** Of the gang that it last found, which it follows when that has gone. */
  #key: string | undefined;
  /** The goal as it was met by a PodGroup that has gone since. */
  #met: Progress | undefined;

  constructor(filter: Filter, target: Target, goal: Goal, clock?: Clock) {
    this.#filter = filter;
    this.#target = target;
    this.#goal = goal;
    this.cache = new Cache({
      clock,
      beforeChange: (key, change, source) => {
        const cached = change === 'podgroup' && source !== 'first-list' ? this.cache.gang(key) : undefined;
        if (cached === undefined || !this.#isAwaited(cached)) return;
        const gang = lastKnownGang(cached);
        if (gang === undefined) return;
        this.#key = key;
        const progress = progressTo(goal, assess(gang));
        if (progress.state === 'met') this.#met = progress;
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

  #isAwaited(cached: CachedGang): boolean {
    if (this.#key !== undefined) return cached.key === this.#key;
    return isMatch(this.#filter, cached.ref) && findGangs([cached], this.#target).length > 0;
  }

  #find(): CachedGang | undefined {
    const followed = this.#key === undefined ? undefined : this.cache.gang(this.#key);
    if (followed?.stored !== undefined) return followed;

    const known = this.cache.known(this.#filter);
    const found = findGangs(known, this.#target);
    const stored = found.filter((gang) => gang.stored !== undefined);
    const [first, ...others] = stored.length > 0 ? stored : found;
    if (first !== undefined && others.length > 0) throw ambiguous([first, ...others], this.#target);
    // A job that is restarted may get a PodGroup of another name. Until then, the one that has gone tells more.
    const hasGone = (gang: CachedGang) =>
      (followed ? gang.key === followed.key : isOwnName(this.#target, gang.ref)) && lastKnownGang(gang);
    const gang = stored[0] ?? known.find(hasGone) ?? first;
    this.#key = gang?.key;
    return gang;
  }
}
