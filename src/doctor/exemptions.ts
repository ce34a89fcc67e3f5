import { formatDuration } from '../common/duration.ts';
import { matches } from '../common/patterns.ts';
import { timestamp } from '../common/time.ts';
import { type Exemption, exemptionsOf, hasEnded } from '../policy/exemptions.ts';
import { BREAK_GLASS_GROUP, type Policy } from '../policy/policy.ts';
import { ok, type Result, warning } from './result.ts';

const MAX_LISTED = 20;

const isBreakGlass = ({ kind, name, match }: Exemption) =>
  kind === 'group' && match === undefined && matches(name, BREAK_GLASS_GROUP);

/** "user bob in lab". */
function describeExemption({ kind, name, match }: Exemption): string {
  return match === undefined ? `${kind} ${name}` : `${kind} ${name} in ${match.join(', ')}`;
}

function checkBreakGlass(exemptions: readonly Exemption[], now: number): Result {
  const covering = exemptions.filter(isBreakGlass);
  if (covering.some((exemption) => !hasEnded(exemption, now))) {
    return ok(`the break-glass group ${BREAK_GLASS_GROUP} is exempt`);
  }
  if (covering.length > 0) {
    return warning(
      `${BREAK_GLASS_GROUP} is no longer exempt, so break-glass does not work`,
      'List it in policy.exempt.groups with no until.',
    );
  }
  return warning(
    `exempt.groups has dropped ${BREAK_GLASS_GROUP}, so break-glass does not work`,
    'Add it to policy.exempt.groups. That list replaces the default one.',
  );
}

function listLasting(exemptions: readonly Exemption[]): Result[] {
  const lasting = exemptions
    .filter(({ until, name }) => until === undefined && name !== BREAK_GLASS_GROUP)
    .map(describeExemption);
  if (lasting.length === 0) return [];
  const more = lasting.length > MAX_LISTED ? `; and ${lasting.length - MAX_LISTED} more` : '';
  return [ok(`exempt with no end: ${lasting.slice(0, MAX_LISTED).join('; ')}${more}`)];
}

function checkTimed(exemption: Exemption, now: number): Result[] {
  const { until } = exemption;
  if (until === undefined) return [];
  const subject = `the exemption of ${describeExemption(exemption)}`;
  if (!hasEnded(exemption, now)) {
    return [ok(`${subject} ends at ${timestamp(until)}, in ${formatDuration(until - now)}`)];
  }
  return [
    warning(
      `${subject} ended at ${timestamp(until)}, ${formatDuration(now - until)} ago`,
      'Remove it from the policy, or give it a later until.',
    ),
  ];
}

export function checkExemptions(policy: Policy, now: number): Result[] {
  const exemptions = exemptionsOf(policy);
  return [
    checkBreakGlass(exemptions, now),
    ...listLasting(exemptions),
    ...exemptions.flatMap((exemption) => checkTimed(exemption, now)),
  ];
}
