import { stringify } from 'yaml';
import { z } from 'zod';
import { GANG_DISRUPTIONS, gangDisruptionSchema } from '../history/object.ts';
import { yamlHeader } from './repository.ts';

const column = (name: string, jsonPath: string, type = 'string', priority = 0) => ({
  name,
  type,
  jsonPath,
  priority,
});

/** They add nothing to `type` and `format`. A CRD may not have the second, and reads a large maximum as negative. */
const LEFT_OUT = ['pattern', 'propertyNames', 'maximum'];
const withoutExtras = (key: string, value: unknown) => (LEFT_OUT.includes(key) ? undefined : value);

/** The `spec` of the CRD of GangDisruptions. */
export function gangDisruptionCrd(): string {
  const { apiGroup: group, version, plural } = GANG_DISRUPTIONS;
  const schema = z.toJSONSchema(gangDisruptionSchema.omit({ metadata: true }), {
    target: 'openapi-3.0',
    io: 'input',
  });
  const openAPIV3Schema: unknown = JSON.parse(JSON.stringify(schema, withoutExtras));
  const additionalPrinterColumns = [
    column('PodGroup', '.spec.podGroup'),
    column('Cause', '.status.cause'),
    column('Node', '.status.node'),
    column('GPUs', '.spec.gpus', 'number'),
    column('Down', '.status.down'),
    column('Recovered', '.status.recovered', 'boolean'),
    column('Age', '.spec.disruptedAt', 'date'),
    column('Owner', '.spec.owner', 'string', 1),
    column('Queue', '.spec.queue', 'string', 1),
    column('Message', '.status.message', 'string', 1),
  ];
  const spec = {
    group,
    scope: 'Namespaced',
    names: { kind: 'GangDisruption', plural, singular: 'gangdisruption' },
    versions: [
      { name: version, served: true, storage: true, additionalPrinterColumns, schema: { openAPIV3Schema } },
    ],
  };
  return yamlHeader('src/history/object.ts') + stringify(spec);
}
