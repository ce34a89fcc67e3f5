import { z } from 'zod';
import { formatDuration, SECOND } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { type NamespacedName, namespacedName } from '../common/object-meta.ts';
import { pause } from '../common/pause.ts';
import type { Checked } from '../common/shape.ts';
import { unlessMissing } from '../kube/api-error.ts';
import { CallLimit } from '../kube/call-limit.ts';
import type { Cluster } from '../kube/cluster.ts';
import { CONFIG_MAPS, pathOf } from '../kube/paths.ts';
import type { Mode } from '../model/vocabulary.ts';
import { readOffSwitch } from '../policy/off-switch.ts';
import type { Logger } from '../telemetry/log.ts';
import type { Metrics } from '../telemetry/metrics.ts';

const READ_INTERVAL_MS = 2 * SECOND;

/** Also the longest that start-up waits for an API server that does not answer. */
const READ_TIMEOUT_MS = 8 * SECOND;

export interface OffSwitchOptions {
  readonly cluster: Cluster;
  readonly configMap: NamespacedName;
  /** Called when the cap changes. Undefined is no cap, which is also the state at the start. */
  readonly onChange: (maxMode: Mode | undefined) => void;
  readonly metrics: Metrics;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

export interface OffSwitchState {
  /** The cap in force: that of the last good reading, or warn until there has been one. */
  readonly maxMode: Mode | undefined;
  /** Why the latest reading failed, if it did. */
  readonly cause: string | undefined;
}

type Reading = Checked<Mode | undefined>;

async function read({ cluster, configMap, signal }: OffSwitchOptions): Promise<Reading> {
  const limit = new CallLimit(READ_TIMEOUT_MS, `no answer in ${formatDuration(READ_TIMEOUT_MS)}`, signal);
  try {
    const call = { path: pathOf(CONFIG_MAPS, configMap) };
    return readOffSwitch(await cluster.withSignal(limit.signal).call(call, z.unknown()).catch(unlessMissing));
  } catch (error) {
    return { ok: false, error: errorMessage(limit.signal.aborted ? limit.signal.reason : error) };
  } finally {
    limit.release();
  }
}

/** `apply` acts on each reading: it reports what has changed, and keeps the last cap at an error. */
function trackReadings({ configMap, onChange, metrics, log }: OffSwitchOptions) {
  const name = namespacedName(configMap);
  let maxMode: Mode | undefined;
  let cause: string | undefined;
  let hasBeenRead = false;
  metrics.gauge('off_switch_on', (gauge) => gauge.set(Number(maxMode !== undefined)));
  metrics.gauge('off_switch_error', (gauge) => gauge.set(Number(cause !== undefined)));

  function apply(reading: Reading): void {
    const previousCause = cause;
    const previousMode = maxMode;
    cause = reading.ok ? undefined : reading.error;
    hasBeenRead ||= reading.ok;
    if (reading.ok) maxMode = reading.value;
    // The switch may be on, and a new replica must never deny what the others allow.
    else if (!hasBeenRead) maxMode = 'warn';
    if (maxMode !== previousMode) onChange(maxMode);

    if (reading.ok && maxMode !== previousMode) {
      if (maxMode === undefined) log.info({ configMap: name }, 'the off switch no longer caps the mode');
      else log.warn({ configMap: name, maxMode }, 'the off switch is on: no write is denied');
    } else if (cause !== previousCause) {
      const fields = { configMap: name, maxMode, cause };
      if (cause === undefined) log.info(fields, 'the off switch can be read again');
      else if (hasBeenRead) log.error(fields, 'the off switch cannot be read: its last state stands');
      else log.error(fields, 'the off switch cannot be read: no write is denied until it can');
    }
  }

  return { apply, getState: (): OffSwitchState => ({ maxMode, cause }) };
}

/**
 * Follows the off switch until `signal` aborts. Once a first read has succeeded or failed, it gives a function that
 * tells the current state.
 *
 * It polls, because a watch can stall unnoticed and backs off after errors, just when the switch is needed. A read
 * does not wait for the one before it, so neither a dead connection nor a slow API server holds up the next.
 */
export function followOffSwitch(options: OffSwitchOptions): Promise<() => OffSwitchState> {
  const { signal } = options;
  const { apply, getState } = trackReadings(options);

  return new Promise((resolve) => {
    let newestApplied = 0;

    async function readAndApply(sequence: number): Promise<void> {
      const reading = await read(options);
      if (sequence > newestApplied && !signal.aborted) {
        // An error must not hide the answer to an earlier read that is still on its way.
        if (reading.ok) newestApplied = sequence;
        apply(reading);
      }
      resolve(getState);
    }

    async function poll(): Promise<void> {
      let sequence = 0;
      do void readAndApply(++sequence);
      while (await pause(READ_INTERVAL_MS, signal));
    }

    void poll();
  });
}
