import { InputError } from '../../common/errors.ts';
import { printableJson } from '../../common/printable.ts';
import { markdownTable, plainTable, type Rows } from '../../common/table.ts';
import { isGuarded } from '../../model/dialect.ts';
import { dialectsFor } from '../../model/dialects/index.ts';
import { whyNotGuarded } from '../../model/vocabulary.ts';
import {
  namedEdgeRows,
  overrideRows,
  phaseRows,
  ruleRows,
  settingRows,
  stateMachines,
  warnOnlyRows,
} from '../../policy/describe.ts';
import { mermaidDiagram } from '../../policy/diagram.ts';
import { withEnforceLabel } from '../../policy/in-force.ts';
import { policyResultOf } from '../../policy/policy-result.ts';
import { type PolicyView, viewOf } from '../../policy/view.ts';
import { policyWarnings } from '../../policy/warnings.ts';
import { impersonate } from '../../policy/writers.ts';
import { print, warn } from '../output.ts';
import { LABEL_IS_OFF, loadSettings } from '../policy-file.ts';
import type { PolicyFlags } from './flags.ts';

function kubectlTable([heading = [], ...body]: Rows): string {
  return plainTable([heading.map((cell) => cell.toUpperCase()), ...body]);
}

/** Escapes Markdown's punctuation, so that a pattern such as `*scheduler*` does not turn into italics. */
function literalMarkdownTable(rows: Rows): string {
  return markdownTable(rows.map((row) => row.map((cell) => cell.replace(/[\\`*_~[\]<&$]/g, '\\$&'))));
}

function asTables(view: PolicyView, table: (rows: Rows) => string): string {
  const { namespacePolicy, dialects } = view;
  const overrides = view.namespace === undefined ? [overrideRows(view)] : [];
  const general = [
    settingRows(view),
    ...overrides,
    ruleRows(namespacePolicy),
    warnOnlyRows(dialects),
    namedEdgeRows(view),
  ];
  const sections = [
    ...general.filter((rows) => rows.length > 1).map(table),
    ...stateMachines(dialects, view).flatMap(({ dialect, sharedBy }) => [
      sharedBy.map(({ name, apiGroup }) => `${name} (${apiGroup})`).join(', '),
      table(phaseRows(dialect, view)),
    ]),
  ];
  return sections.join('\n\n');
}

const FORMATS: Readonly<Record<PolicyFlags['output'], (view: PolicyView) => string>> = {
  table: (view) => asTables(view, kubectlTable),
  markdown: (view) => asTables(view, literalMarkdownTable),
  mermaid: (view) => mermaidDiagram(view.dialects, view),
  json: (view) => printableJson(policyResultOf(view), 2),
};

export async function printPolicy(flags: PolicyFlags): Promise<void> {
  const refusal = whyNotGuarded(flags.dialect);
  if (refusal !== undefined) throw new InputError(refusal);
  const { policy, admission } = await loadSettings(flags);
  if (flags.enforceLabel && !admission.namespaceLabel) warn(`warning: --enforce-label ${LABEL_IS_OFF}`);
  const hasWriter = flags.as !== undefined || flags.asGroup.length > 0;
  const dialects = dialectsFor(flags.dialect).filter(isGuarded);
  const view = viewOf({
    policy: flags.enforceLabel && admission.namespaceLabel ? withEnforceLabel(policy) : policy,
    dialects: dialects.filter(({ name }) => admission.dialects.includes(name)),
    now: Date.now(),
    namespace: flags.namespace,
    writer: hasWriter ? impersonate(flags.as, flags.asGroup) : undefined,
  });
  print(FORMATS[flags.output](view));
  for (const { name } of dialects) {
    if (!admission.dialects.includes(name))
      warn(`note: ${name} is not guarded: admission.dialects.${name} is false`);
  }
  for (const warning of policyWarnings(policy)) warn(`warning: ${warning}`);
}
