import type { JudgedWrite } from '../../admission/check-result.ts';
import { parseTime } from '../../common/time.ts';
import { ReorderBuffer } from '../../replay/audit-order.ts';
import { Replay } from '../../replay/replay.ts';
import type { LoggedWrite } from '../../replay/write-log.ts';
import type { AuditInput, Input, Place } from './inputs.ts';
import type { Predictor } from './predictor.ts';
import { Summary } from './summary.ts';

export interface CheckerOutput {
  readonly onJudged: (judged: JudgedWrite) => void;
  readonly onError: (error: string) => void;
}

/** Judges inputs of every kind, and counts them. */
export class Checker {
  readonly summary = new Summary();
  /** The kinds of input that it has been given. */
  readonly seen = new Set<Input['kind'] | 'audit-with-bodies'>();
  readonly #buffer = new ReorderBuffer<AuditInput>();
  readonly #replay = new Replay();
  readonly #predictor: Predictor;
  readonly #output: CheckerOutput;

  constructor(predictor: Predictor, output: CheckerOutput) {
    this.#predictor = predictor;
    this.#output = output;
  }

  add(input: Input): void {
    this.seen.add(input.kind);
    if (input.kind === 'review') {
      const { file, line, write } = input;
      this.#report({ file, line, write, verdict: write && this.#predictor.ofReview(write) });
    } else if (input.kind === 'manifest') {
      const { file, line, write } = input;
      this.#report({ file, line, write, verdict: this.#predictor.ofWrite(write) });
    } else if (input.kind === 'audit') {
      for (const inOrder of this.#buffer.add(input)) this.#addInOrder(inOrder);
    } else if (input.kind === 'logged') {
      this.#addLogged(input.logged, input);
    } else if ('error' in input) {
      this.summary.unreadable++;
      this.#output.onError(
        input.kind === 'error' ? `${input.file}:${input.line}: ${input.error}` : input.error,
      );
    }
  }

  end(): void {
    for (const inOrder of this.#buffer.end()) this.#addInOrder(inOrder);
  }

  #addInOrder(input: AuditInput): void {
    const { file, line, auditID, time, effect } = input;
    if (effect.kind === 'stored') this.seen.add('audit-with-bodies');
    const write = this.#replay.next(input);
    if (write === undefined) return;
    if (typeof write === 'string') return this.summary.addUnjudged(write);
    const verdict = this.#predictor.ofWrite(write, { time: parseTime(time) });
    this.#report({ file, line, write, verdict, stamp: { auditID, time } });
  }

  #addLogged(logged: LoggedWrite, { file, line }: Place): void {
    const { write, time = null, hasEnforceLabel, unjudged } = logged;
    if (unjudged !== undefined) return this.summary.addUnjudged(unjudged);
    const verdict = this.#predictor.ofWrite(write, { time: parseTime(time), hasEnforceLabel });
    this.#report({ file, line, write, verdict, stamp: { auditID: null, time } });
  }

  #report(judged: JudgedWrite): void {
    this.summary.add(judged);
    this.#output.onJudged(judged);
  }
}
