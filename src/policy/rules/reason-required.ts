import { isStepBack } from '../../model/phase.ts';
import { describeMembers } from '../../model/state.ts';
import { whyNotStated } from '../../model/stated-reason.ts';
import { acceptsAnyReason } from '../policy.ts';
import { describeAccepted } from './reason-rejected.ts';
import type { Rule } from './rule.ts';

/**
 * Moving a PodGroup to an earlier phase needs a reason. Anyone may state one. A scheduler need not when its
 * write shows one, such as fewer than `minMember` pods running.
 */
export const reasonRequired: Rule = {
  id: 'reason-required',
  failsWhen: 'a step back has no reason',
  check({ write, writer, from, to, reason }) {
    if (reason !== undefined || !isStepBack(write.dialect, from, to)) return undefined;
    const missing = writer === 'scheduler' ? ', and this write shows none' : '';
    const problem = `a step back needs a reason${missing} (${describeMembers(write.after)}).`;
    const whyNot = whyNotStated(write);
    return whyNot === undefined ? problem : `${problem} ${whyNot}`;
  },
  advice({ reasons, namespacePolicy }) {
    const how = "State one with --field-manager='reason=Word: free text'.";
    const isAnyAccepted =
      acceptsAnyReason(reasons) || namespacePolicy.rules['reason-rejected'] === 'disabled';
    return isAnyAccepted ? how : `${how} ${describeAccepted(reasons)}`;
  },
};
