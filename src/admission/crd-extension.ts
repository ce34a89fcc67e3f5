import { z } from 'zod';
import type { PatchOperation } from '../common/json-patch.ts';
import { CONDITION_LIMITS } from '../model/conditions.ts';
import type { GuardedDialect } from '../model/dialect.ts';

/** Starts the description of all that we add, so that a second run and a revert know what is ours. */
const MARK = 'Added by podgroup-guard';

const described = z.looseObject({ description: z.string().optional() });
const statusSchema = z.object({ properties: z.record(z.string(), described) });

/** The part of a CustomResourceDefinition that the extension touches. */
export const crdSchema = z.object({
  metadata: z.object({ resourceVersion: z.string() }),
  spec: z.object({
    versions: z.array(
      z.object({
        name: z.string(),
        subresources: z.object({ status: z.unknown().optional() }).optional(),
        additionalPrinterColumns: z.array(described.extend({ name: z.string() })).optional(),
        schema: z.object({
          openAPIV3Schema: z.object({ properties: z.object({ status: statusSchema }) }),
        }),
      }),
    ),
  }),
});

export type Crd = z.infer<typeof crdSchema>;
type Version = Crd['spec']['versions'][number];
type Column = NonNullable<Version['additionalPrinterColumns']>[number];

const FIELDS = {
  reason: { type: 'string', description: `${MARK}: why the group entered its phase, in one word.` },
  message: { type: 'string', description: `${MARK}: the same for people, with the numbers.` },
  conditions: {
    type: 'array',
    description: `${MARK}: Regressed, and the health conditions where they are turned on.`,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': ['type'],
    items: {
      type: 'object',
      required: ['type', 'status'],
      properties: {
        type: { type: 'string', maxLength: 316 },
        status: { type: 'string', enum: ['True', 'False', 'Unknown'] },
        reason: {
          type: 'string',
          pattern: CONDITION_LIMITS.reasonPattern,
          maxLength: CONDITION_LIMITS.reasonLength,
        },
        message: { type: 'string', maxLength: CONDITION_LIMITS.messageLength },
        lastTransitionTime: { type: 'string', format: 'date-time' },
        observedGeneration: { type: 'integer', format: 'int64' },
      },
    },
  },
};

const USUAL_COLUMNS: readonly Column[] = [
  { name: 'Phase', type: 'string', jsonPath: '.status.phase' },
  { name: 'MinMember', type: 'integer', jsonPath: '.spec.minMember' },
  { name: 'Running', type: 'integer', jsonPath: '.status.running' },
  { name: 'Succeeded', type: 'integer', jsonPath: '.status.succeeded' },
  { name: 'Failed', type: 'integer', jsonPath: '.status.failed' },
  { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
];

const isOurs = ({ description }: { description?: string }) => description?.startsWith(MARK) ?? false;
const marked = (column: Column): Column => ({ ...column, description: `${MARK}.` });
const statusFields = (version: Version) => version.schema.openAPIV3Schema.properties.status.properties;

function withReasonColumn(theirs: readonly Column[]): readonly Column[] {
  if (theirs.some(({ name }) => name === 'Reason')) return theirs;
  // A CRD with no columns shows Age, and would lose it to a lone Reason.
  const columns = theirs.length === 0 ? USUAL_COLUMNS.map(marked) : theirs;
  const age = columns.findIndex(({ type }) => type === 'date');
  const reason = marked({ name: 'Reason', type: 'string', jsonPath: '.status.reason' });
  return columns.toSpliced(age < 0 ? columns.length : age, 0, reason);
}

/** A bare `remove` fails where the field is gone already. */
function removal(path: string): PatchOperation[] {
  return [
    { op: 'add', path, value: null },
    { op: 'remove', path },
  ];
}

/** Adds the extension to every version, or takes it out. Either can be applied twice, and spares what is not ours. */
export function extensionPatch(
  versions: readonly Version[],
  { revert }: { revert: boolean },
): PatchOperation[] {
  return versions.flatMap((version, index) => {
    const base = `/spec/versions/${index}`;
    const fields = Object.entries(FIELDS).flatMap(([name, value]): PatchOperation[] => {
      const present = statusFields(version)[name];
      if (present !== undefined && !isOurs(present)) return [];
      const path = `${base}/schema/openAPIV3Schema/properties/status/properties/${name}`;
      return revert ? removal(path) : [{ op: 'add', path, value }];
    });

    const theirs = (version.additionalPrinterColumns ?? []).filter((column) => !isOurs(column));
    const value = revert ? theirs : withReasonColumn(theirs);
    const path = `${base}/additionalPrinterColumns`;
    return [...fields, ...(value.length === 0 ? removal(path) : [{ op: 'add' as const, path, value }])];
  });
}

/** What a stock CRD holds, for a patch that is made with no cluster to ask. */
export function stockVersions(dialect: GuardedDialect): Version[] {
  return [
    {
      name: dialect.version,
      additionalPrinterColumns: dialect.hasPrinterColumns ? [...USUAL_COLUMNS] : [],
      schema: { openAPIV3Schema: { properties: { status: { properties: {} } } } },
    },
  ];
}

/** Whether the extension added this field to status, so that nobody else can have a use for it. */
export function isAddedField(version: Version, name: keyof typeof FIELDS): boolean {
  const field = statusFields(version)[name];
  return field !== undefined && isOurs(field);
}

export function isExtended(crd: Crd): boolean {
  return crd.spec.versions.every((version) =>
    Object.keys(FIELDS).every((name) => name in statusFields(version)),
  );
}
