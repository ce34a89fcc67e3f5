// Gives findings their grace period, and adds the one that needs a history.
import { formatDuration } from '../common/duration.ts';
import { type Finding, needsGrace } from '../gang/findings.ts';
import { gangKey } from '../model/ref.ts';
import { NO_RESOURCES } from '../model/resources.ts';
import type { GangRecord } from './record.ts';
import { type GangState, infoOf, type Look, type Settings, type Step, type TrackedFinding } from './state.ts';

/**
 * When Flapping ends if there is no further setback. It takes one fewer to stay Flapping than to start, or the
 * finding would clear and return between two of them.
 */
function flappingUntil({ setbacks, isFlapping }: GangState, { flapCount, flapWindow }: Settings): number {
  const needed = Math.max(isFlapping ? flapCount - 1 : flapCount, 1);
  return (setbacks.at(-needed) ?? Number.NEGATIVE_INFINITY) + flapWindow;
}

function flapping(state: GangState, since: number, { now, settings }: Look): Finding {
  const count = state.setbacks.filter((at) => now - at < settings.flapWindow).length;
  const message = `it stepped back or restarted ${count} times in ${formatDuration(settings.flapWindow)}`;
  return { type: 'Flapping', message, since, idle: NO_RESOURCES };
}

const graceOf = ({ type }: Finding, { grace }: Settings) => (needsGrace(type) ? grace : 0);

function advanceGrace(finding: TrackedFinding, { sync, now, settings }: Look): TrackedFinding {
  if (finding.isRaised) return finding;
  // Restart the grace period while a watch is stale, and when one has been stale since the last look.
  if (sync === undefined) return { ...finding, graceSince: now };
  const graceSince =
    sync.since === finding.syncedSince ? finding.graceSince : Math.max(finding.graceSince, sync.since);
  // A watch that has been silent since the finding became true may have stalled, and be hiding its end.
  const isConfirmed = sync.lastSyncAt >= graceSince || !needsGrace(finding.type);
  const isRaised = isConfirmed && now - graceSince >= graceOf(finding, settings);
  return { ...finding, graceSince, syncedSince: sync.since, isRaised };
}

export function trackFindings(state: GangState, look: Look): Step {
  const { current, now, sync, settings } = look;
  const { existedAtStartup, lastLiveAt, findingsOf } = state;
  const gang = current && infoOf(current.podGroup);
  const isFlapping = now < flappingUntil(state, settings);
  const found =
    current === undefined
      ? []
      : [...current.findings, ...(isFlapping ? [flapping(state, current.podGroup.changedAt, look)] : [])];

  // Those of an earlier PodGroup have gone with it.
  const known = gang?.uid === findingsOf?.uid ? state.findings : [];
  // A pod in a crash loop runs for a moment at each restart, which must not start the grace period again.
  const takesAge = existedAtStartup || Boolean(current?.counts.crashing);
  const findings = found.map((finding) => {
    const fresh = {
      graceSince: takesAge ? Math.min(finding.since, now) : now,
      syncedSince: sync?.since,
      isRaised: false,
    };
    return advanceGrace({ ...(known.find(({ type }) => type === finding.type) ?? fresh), ...finding }, look);
  });

  const records: GangRecord[] = [];
  const staysRaised = (type: string) =>
    [known, findings].every((list) => list.some((each) => each.isRaised && each.type === type));
  for (const { type, isRaised } of state.findings) {
    if (findingsOf && isRaised && !staysRaised(type))
      records.push({ kind: 'finding-cleared', gang: findingsOf, type });
  }
  for (const { type, message, since, isRaised } of findings) {
    if (gang === undefined || !isRaised || staysRaised(type)) continue;
    const id = `${gang.uid ?? gangKey(gang)}/${type}/${since}`;
    const hasSuccess = Boolean(current?.successes);
    records.push({
      kind: 'finding',
      id,
      at: now,
      gang,
      finding: { type, message },
      existedAtStartup,
      lastLiveAt,
      hasSuccess,
    });
  }
  return {
    state: { ...state, findings, findingsOf: findings.length > 0 ? gang : undefined, isFlapping },
    records,
  };
}

export function findingDueTimes(state: GangState, settings: Settings): number[] {
  const waiting = state.findings.filter(({ isRaised }) => !isRaised);
  const times = waiting.map((finding) => finding.graceSince + graceOf(finding, settings));
  return state.isFlapping ? [...times, flappingUntil(state, settings)] : times;
}
