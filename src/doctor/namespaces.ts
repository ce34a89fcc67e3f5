import { z } from 'zod';
import { keysOf, type Labels, selects } from '../common/label-selector.ts';
import { namesOf } from '../common/object-meta.ts';
import { quoted } from '../common/printable.ts';
import type { Cluster } from '../kube/cluster.ts';
import { listAll, listEach } from '../kube/list.ts';
import { NAMESPACES, pathOf } from '../kube/paths.ts';
import { podGroupsOf } from '../model/dialect.ts';
import type { Mode } from '../model/vocabulary.ts';
import type { Installation, Webhook } from './installation.ts';
import { failed, ok, type Result, warning } from './result.ts';

const MODE_LABEL = 'podgroup-guard.dev/mode';
const MAX_NAMES_SHOWN = 10;

/** The chart's webhooks, by the first part of their names. Each has a twin, "-labelled", for the namespace label. */
const ROLES = [
  {
    name: 'validate',
    values: 'admission.users',
    loss: 'the writes of users and tenants are not checked in enforce mode',
  },
  {
    name: 'validate-open',
    values: 'admission.others',
    loss: 'the writes of schedulers and cluster-wide controllers are not checked',
  },
  { name: 'mutate', values: 'admission.mutate', loss: 'no reason is written to status' },
] as const;

const namespaceSchema = z.object({
  metadata: z.object({ name: z.string(), labels: z.record(z.string(), z.string()).default({}) }),
});

const firstPartOf = ({ name }: Webhook) => name.split('.')[0] ?? '';
const isForLabel = (webhook: Webhook) => firstPartOf(webhook).endsWith('-labelled');

/** With the namespace label off, the chart keeps the twins, and gives them a selector that nothing fits. */
const isInUse = ({ objectSelector }: Webhook) =>
  !keysOf(objectSelector).includes('podgroup-guard.dev/unused');

function rolesIn({ configurations }: Installation) {
  const inUse = [...configurations.validate, ...configurations.mutate]
    .flatMap(({ webhooks }) => webhooks)
    .filter(isInUse);
  return ROLES.map((role) => ({
    ...role,
    webhooks: inUse.filter((webhook) => firstPartOf(webhook).replace(/-labelled$/, '') === role.name),
  })).filter(({ webhooks }) => webhooks.length > 0);
}

function rolesThatSkip(installation: Installation, labels: Labels) {
  return rolesIn(installation).filter(
    ({ webhooks }) => !webhooks.some(({ namespaceSelector }) => selects(namespaceSelector, labels)),
  );
}

function checkLabel(name: string, value: string | undefined, isLabelOn: boolean): Result[] {
  if (value === undefined || (value === 'enforce' && isLabelOn)) return [];
  const message = `the label ${MODE_LABEL}=${quoted(value)} on namespace ${name} does nothing`;
  return value === 'enforce'
    ? [warning(message, 'Set admission.namespaceLabel=true.')]
    : [warning(message, 'Its only value is enforce. For a milder mode, use policy.namespaces.')];
}

export interface NamespaceOptions {
  readonly namespace: string;
  /** Whether the user asked about this namespace. The context's own may be left out on purpose. */
  readonly isNamed: boolean;
  /** The mode in force there, with the label or without. */
  readonly modeWith: (hasEnforceLabel: boolean) => Mode;
  /** False when the off switch has a bad value or may not be read. It may then cap that mode. */
  readonly isOffSwitchKnown: boolean;
}

/** Whether the webhooks are called for the namespace, and in which mode. The probe has no selector, so it cannot tell. */
export async function checkNamespace(
  cluster: Cluster,
  installation: Installation,
  { namespace: name, isNamed, modeWith, isOffSwitchKnown }: NamespaceOptions,
): Promise<Result[]> {
  const roles = rolesIn(installation);
  if (roles.length === 0) return [];
  const { labels } = (await cluster.call({ path: pathOf(NAMESPACES, { name }) }, namespaceSchema)).metadata;
  const isLabelOn = roles.some(({ webhooks }) => webhooks.some(isForLabel));
  const ofLabel = checkLabel(name, labels[MODE_LABEL], isLabelOn);

  const skipping = rolesThatSkip(installation, labels);
  if (skipping.length === 0) {
    const hasEnforceLabel = isLabelOn && labels[MODE_LABEL] === 'enforce';
    const label = hasEnforceLabel ? `, with the label ${MODE_LABEL}=enforce` : '';
    const doubt = isOffSwitchKnown ? '' : ', unless the off switch caps that';
    return [ok(`${name} is guarded in mode ${modeWith(hasEnforceLabel)}${label}${doubt}`), ...ofLabel];
  }
  const ofSelectors = skipping.map((role) => {
    const toResult = isNamed && role.name !== 'mutate' ? failed : warning;
    return toResult(
      `${role.values}.namespaceSelector leaves out namespace ${name}, so there ${role.loss}`,
      'Change the selector or the labels of the namespace. To check another namespace, use -n.',
    );
  });
  return [...ofSelectors, ...ofLabel];
}

/** Anyone who may edit a PodGroup may edit its labels. */
export function checkObjectSelectors(installation: Installation): Result[] {
  return rolesIn(installation)
    .filter(({ webhooks }) => webhooks.some(({ objectSelector }) => keysOf(objectSelector).length > 0))
    .map(({ values, loss }) =>
      warning(
        `${values}.objectSelector leaves out some PodGroups in every namespace, and for those ${loss}`,
        'A writer can change the labels of a PodGroup to get past it. Prefer a namespaceSelector.',
      ),
    );
}

/** The namespaces other than `checked` that hold PodGroups, and that a validating webhook's selector leaves out. */
export async function checkOtherNamespaces(
  cluster: Cluster,
  installation: Installation,
  checked: string,
): Promise<Result[]> {
  const hasSelector = rolesIn(installation)
    .flatMap(({ webhooks }) => webhooks)
    .some(({ namespaceSelector }) => keysOf(namespaceSelector).some((key) => key !== MODE_LABEL));
  if (!hasSelector) return [];

  const withPodGroups = new Set<string>();
  for (const { dialect } of installation.crds) {
    const selection = { resource: podGroupsOf(dialect) };
    await listEach(cluster, selection, (podGroup) => withPodGroups.add(namesOf(podGroup).namespace));
  }
  const unguarded = (await listAll(cluster, NAMESPACES, namespaceSchema))
    .filter(({ metadata: { name } }) => name !== checked && withPodGroups.has(name))
    .filter(({ metadata }) =>
      rolesThatSkip(installation, metadata.labels).some(({ name }) => name !== 'mutate'),
    )
    .map(({ metadata }) => metadata.name);
  if (unguarded.length === 0) return [];
  const more = unguarded.length > MAX_NAMES_SHOWN ? ` and ${unguarded.length - MAX_NAMES_SHOWN} more` : '';
  return [
    warning(
      `a namespaceSelector leaves out namespaces that hold PodGroups: ${unguarded.slice(0, MAX_NAMES_SHOWN).join(', ')}${more}`,
      'If that is not meant, run doctor -n with one of them.',
    ),
  ];
}
