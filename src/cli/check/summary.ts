import type { JudgedWrite } from '../../admission/check-result.ts';
import { printable } from '../../common/printable.ts';
import { plainTable } from '../../common/table.ts';
import { counted } from '../../common/words.ts';
import { ACTIONS, type Action, RULE_IDS } from '../../model/vocabulary.ts';
import type { Unjudged } from '../../replay/replay.ts';

/** In the order in which they are listed. */
const WHY_NOT_JUDGED: readonly (readonly [Unjudged, string])[] = [
  ['no-old-object', 'the log does not show the PodGroup before the write'],
  ['gap', 'the log lacks the write before it'],
  ['late', 'too far out of order'],
  ['no-bodies', 'logged without the stored object'],
  ['truncated', 'too large, so the log cut it short'],
  ['timed-out', 'timed out, and may or may not have been stored'],
  ['old-log-line', 'logged by 0.1.0, with no counters, reason or user groups'],
  ['refused', 'refused, so nothing was stored'],
  ['dry-run', 'dry run, so nothing was stored'],
];

/** Counts violations by action, for each rule, user or namespace. */
class Tally {
  readonly #counts = new Map<string, Partial<Record<Action, number>>>();

  add(key: string, action: Action): void {
    const counts = this.#counts.get(key) ?? {};
    counts[action] = (counts[action] ?? 0) + 1;
    this.#counts.set(key, counts);
  }

  mostFirst(): string[] {
    const total = (key: string) => this.#row(key).reduce((sum, count) => sum + count);
    return [...this.#counts.keys()].sort((first, second) => total(second) - total(first));
  }

  /** Undefined when none of `keys` has a violation. */
  table(heading: string, keys: readonly string[]): string | undefined {
    const rows = keys
      .filter((key) => this.#counts.has(key))
      .map((key) => [printable(key), ...this.#row(key).map(String)]);
    if (rows.length === 0) return undefined;
    return plainTable([[heading, ...ACTIONS].map((word) => word.toUpperCase()), ...rows]);
  }

  #row(key: string): number[] {
    return ACTIONS.map((action) => this.#counts.get(key)?.[action] ?? 0);
  }
}

/** The counts that end a run. */
export class Summary {
  judged = 0;
  denied = 0;
  unreadable = 0;
  readonly unjudged = new Map<Unjudged, number>();
  readonly #byRule = new Tally();
  readonly #byUser = new Tally();
  readonly #byNamespace = new Tally();

  add({ write, verdict, stamp }: JudgedWrite): void {
    this.judged++;
    if (write === undefined || verdict?.violation === undefined) return;
    const { rule, action } = verdict.violation;
    if (!verdict.allowed) this.denied++;
    this.#byRule.add(rule, action);
    if (stamp === undefined) return;
    this.#byUser.add(write.username, action);
    this.#byNamespace.add(write.namespace, action);
  }

  addUnjudged(why: Unjudged): void {
    this.unjudged.set(why, (this.unjudged.get(why) ?? 0) + 1);
  }

  asText(): string {
    const unread = this.unreadable === 0 ? '' : `; ${this.unreadable} could not be read`;
    const total = `${counted(this.judged, 'write')}: ${this.judged - this.denied} allowed, ${this.denied} denied${unread}`;
    const byRule = this.#byRule.table('rule', RULE_IDS);
    return [
      byRule === undefined ? total : `${total}\n${byRule}`,
      this.#byUser.table('user', this.#byUser.mostFirst()),
      this.#byNamespace.table('namespace', this.#byNamespace.mostFirst()),
      this.#unjudgedTable(),
    ]
      .filter((part) => part !== undefined)
      .join('\n\n');
  }

  #unjudgedTable(): string | undefined {
    const rows = WHY_NOT_JUDGED.filter(([why]) => this.unjudged.has(why)).map(([why, text]) => [
      String(this.unjudged.get(why)),
      text,
    ]);
    return rows.length === 0 ? undefined : plainTable([['NOT JUDGED', 'WHY'], ...rows]);
  }
}
