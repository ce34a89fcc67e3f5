// A denial ends with something that its reader can do. That depends on who wrote, more than on the rule.
import { printable, printableJson } from '../common/printable.ts';
import { isPhaseOf, phaseWithRole } from '../model/phase.ts';
import type { Rule, RuleContext } from './rules/rule.ts';

/** A service account that runs kubectl, or that already states reasons, can be given another flag. */
const TAKES_FLAGS = /^(kubectl|reason=)/;

const MANIFEST = 'Take `status` out of the manifest: the phase is for the scheduler to write.';
const RESTORE = 'To restore a backup, exempt the account that restores.';
const NO_RIGHTS = 'It is named like a scheduler, but may not write PodGroups in every namespace.';
const NAME_THE_SCHEDULER = "If it is the cluster's scheduler, add it to the policy's schedulers.";

/** The narrowest line that lets this write pass all the rules that it fails. */
function policyLine({ write, from, to }: RuleContext, failed: readonly Rule[]): string {
  const { dialect, username } = write;
  const users = `users: [${printableJson(printable(username))}]`;
  const source = from ?? phaseWithRole(dialect, 'waiting');
  const isEdge = isPhaseOf(dialect, source) && isPhaseOf(dialect, to);
  if (!isEdge || !failed.every(({ yieldsToAllow }) => yieldsToAllow)) return `exempt: {${users}}`;
  return `dialects: {${dialect.name}: {allow: [{from: ${source}, to: ${to}, ${users}}]}}`;
}

/** `rule` is the one that is reported, and `failed` all that the write fails. */
export function remedyFor(rule: Rule, failed: readonly Rule[], context: RuleContext): string[] {
  const { write, writer, from } = context;
  if (write.isFromManifest && writer !== 'scheduler') {
    return from === undefined ? [MANIFEST, RESTORE] : [MANIFEST];
  }
  const whyNoScheduler = write.lacksClusterRights ? [NO_RIGHTS] : [];
  if (writer === 'user' || TAKES_FLAGS.test(write.fieldManager ?? '')) {
    return rule.advice === undefined ? whyNoScheduler : [...whyNoScheduler, rule.advice(context)];
  }
  const mayBeScheduler = writer === 'serviceaccount' && !write.lacksClusterRights;
  return [
    ...(mayBeScheduler ? [NAME_THE_SCHEDULER] : whyNoScheduler),
    `To let this controller write it, add to the policy: ${policyLine(context, failed)}`,
  ];
}
