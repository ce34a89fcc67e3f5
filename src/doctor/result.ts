export interface Result {
  readonly status: 'ok' | 'warning' | 'failed';
  readonly message: string;
  readonly remedy: string | null;
}

/** These names are public. `registration` is the check of the webhook configurations. */
export type CheckName =
  | 'registration'
  | 'policy'
  | 'off-switch'
  | 'exemptions'
  | 'dialects'
  | 'namespace'
  | 'trust'
  | 'extension'
  | 'writers'
  | 'history'
  | 'probe';

/** `doctor -o json` prints an array of these. Its fields are public: add to them, but never rename or remove one. */
export interface ReportEntry extends Result {
  readonly check: CheckName;
}

export const ok = (message: string): Result => ({ status: 'ok', message, remedy: null });
export const warning = (message: string, remedy: string): Result => ({ status: 'warning', message, remedy });
export const failed = (message: string, remedy: string): Result => ({ status: 'failed', message, remedy });

export const REINSTALL =
  'Run helm upgrade with the same values, which renders the webhook configurations again.';
