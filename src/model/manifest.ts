import { jsonOrUndefined } from '../common/json.ts';
import { metadataOf } from '../common/object-meta.ts';
import { isRecord } from '../common/shape.ts';
import { managedFieldsOf } from './managed-fields.ts';

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The field managers of a person who sets one field, whatever manifest the PodGroup once came from. */
const BY_HAND = /^(kubectl-patch$|kubectl-edit$|reason=)/;

/** The field managers of tools that send whole manifests. Plain `kubectl` is its server-side apply. */
const DEPLOYMENT_TOOLS =
  /^(kubectl(-client-side-apply|-replace|-create)?$|helm|argocd|kustomize|flux|fleet|kapp|terraform|pulumi|configsync)/i;

function phaseOf(object: unknown): unknown {
  return isRecord(object) && isRecord(object.status) ? object.status.phase : undefined;
}

function lastAppliedPhase(object: unknown): unknown {
  const { annotations } = metadataOf(object);
  const text = isRecord(annotations) ? annotations[LAST_APPLIED] : undefined;
  return typeof text === 'string' ? phaseOf(jsonOrUndefined(text)) : undefined;
}

/** A controller that applies a status leaves the spec out. */
function appliesSpec(object: unknown, fieldManager: string): boolean {
  return managedFieldsOf(object)
    .filter(({ manager, operation }) => manager === fieldManager && operation === 'Apply')
    .some(({ fieldsV1 }) => isRecord(fieldsV1) && 'f:spec' in fieldsV1);
}

interface Request {
  readonly isCreate: boolean;
  readonly subresource: string | undefined;
  readonly fieldManager: string | undefined;
}

/** Whether the phase of `object` stands in a manifest, as it does when somebody commits an exported PodGroup. */
export function isFromManifest(
  object: unknown,
  { isCreate, subresource, fieldManager = '' }: Request,
): boolean {
  const phase = phaseOf(object);
  if (subresource !== undefined || typeof phase !== 'string') return false;
  if (isCreate) return true;
  if (BY_HAND.test(fieldManager)) return false;
  return (
    DEPLOYMENT_TOOLS.test(fieldManager) ||
    appliesSpec(object, fieldManager) ||
    lastAppliedPhase(object) === phase
  );
}
