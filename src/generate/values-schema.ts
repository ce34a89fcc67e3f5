import { parse } from 'yaml';
import { z } from 'zod';
import { signalRuleSchema } from '../gang/signals/rule.ts';
import { perGuardedDialect } from '../model/dialects/index.ts';
import { MODES } from '../model/vocabulary.ts';
import { policySchema } from '../policy/schema.ts';
import { readText, VALUES } from './repository.ts';

/** Any key may be null or missing: the templates then take it from files/defaults.json. */
function section(shape: Record<string, z.ZodType>) {
  const entries = Object.entries(shape).map(([key, type]) => [key, type.nullish()] as const);
  return z.strictObject(Object.fromEntries(entries));
}

const text = z.string();
const texts = z.array(z.string().min(1));
const toggle = z.boolean();
const pairs = z.record(z.string(), z.string().nullable());
const port = z.int().min(1).max(65_535);
const count = z.int().min(0);
const duration = z.string().regex(/^(\d+(ms|s|m|h|d))+$/);
/** Kubernetes' own types, which the API server checks. */
const object = z.record(z.string(), z.unknown());
const objects = z.array(object);
const namespace = text.regex(/^([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)?$/);

const webhookSettings = {
  failurePolicy: z.enum(['Fail', 'Ignore']),
  timeoutSeconds: z.int().min(1).max(30),
  namespaceSelector: object,
  objectSelector: object,
};

const workload = {
  metricsPort: port,
  resources: object,
  startupProbe: object,
  livenessProbe: object,
  readinessProbe: object,
  progressDeadlineSeconds: count.min(10),
  serviceAccount: section({ create: toggle, name: text, annotations: pairs }),
  priorityClassName: text,
  nodeSelector: pairs,
  tolerations: objects,
  affinity: object,
  annotations: pairs,
  podLabels: pairs,
  podAnnotations: pairs,
  podSecurityContext: object,
  securityContext: object,
  extraArgs: texts,
  extraEnv: objects,
  extraVolumes: objects,
  extraVolumeMounts: objects,
};

const values = section({
  // Helm adds these two when the chart is a dependency of another.
  global: object,
  enabled: toggle,
  policy: policySchema,
  maxMode: z.enum(MODES),
  maxNamespaces: count.max(10_000),
  recentRejections: toggle,
  logLevel: z.enum(['debug', 'info', 'warn', 'error']),
  image: section({
    registry: text,
    repository: text.min(1),
    tag: text,
    digest: text.regex(/^(sha256:[0-9a-f]{64})?$/),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
  }),
  imagePullSecrets: z.array(z.strictObject({ name: text })),
  nameOverride: text,
  fullnameOverride: text,
  namespaceOverride: namespace,
  commonLabels: pairs,
  commonAnnotations: pairs,
  admission: section({
    dialects: section(perGuardedDialect(() => toggle)),
    includeSchedulers: toggle,
    namespaceLabel: toggle,
    labels: pairs,
    annotations: pairs,
    users: section(webhookSettings),
    others: section(webhookSettings),
    mutate: section({ enabled: toggle, admissionPolicy: toggle, ...webhookSettings }),
  }),
  tls: section({
    mode: z.enum(['selfManaged', 'certManager', 'existingSecret']),
    selfManaged: section({ caLifetime: duration, leafLifetime: duration }),
    certManager: section({ issuerRef: z.strictObject({ group: text, kind: text, name: text }).partial() }),
    existingSecret: text,
    caBundle: text.regex(/^$|-----BEGIN CERTIFICATE-----/),
  }),
  callers: section({
    clientCa: section({ configMap: text, names: texts }),
    jwt: section({ issuer: text, audience: text, subjects: texts }),
  }),
  rbac: section({ create: toggle, breakGlass: toggle, aggregateToView: toggle }),
  service: section({ port, annotations: pairs }),
  webhook: section({
    replicas: count,
    port,
    hostNetwork: toggle,
    dnsPolicy: z.enum(['', 'ClusterFirst', 'ClusterFirstWithHostNet', 'Default']),
    strategy: object,
    shutdownDelaySeconds: count,
    podDisruptionBudget: section({ enabled: toggle, maxUnavailable: z.union([count, text.regex(/^\d+%$/)]) }),
    topologySpreadConstraints: objects,
    ...workload,
  }),
  observer: section({
    enabled: toggle,
    grace: duration,
    repair: toggle,
    countedResources: texts,
    recoveryTimeout: duration,
    nodeSignals: z.array(signalRuleSchema),
    history: section({ installCrd: toggle, retention: duration, limit: count.min(1).max(100_000) }),
    ...workload,
  }),
  networkPolicy: section({ enabled: toggle, webhookFrom: objects, metricsFrom: objects }),
  serviceMonitor: section({
    enabled: toggle,
    namespace,
    interval: duration,
    labels: pairs,
    annotations: pairs,
    relabelings: objects,
    metricRelabelings: objects,
  }),
  prometheusRule: section({ enabled: toggle, namespace, labels: pairs, annotations: pairs }),
  grafana: section({
    namespace: text,
    dashboard: section({ enabled: toggle, labels: pairs, annotations: pairs }),
    alerts: section({ enabled: toggle, labels: pairs, datasourceUid: text.min(1), folder: text.min(1) }),
  }),
  alerts: section({
    runbookUrl: text.min(1),
    labels: pairs,
    disabled: z.array(text.regex(/^PodGroup\w+$/)),
    thresholds: section({
      repeatedDenials: count.min(1),
      failedOpenCalls: count.min(1),
      quorumLosses: count.min(1),
      // --set gives a fraction as text.
      slowAdmissionSeconds: z.union([z.number().positive(), text.regex(/^\d+\.\d+$/)]),
      certificateDays: count,
      suspectNodeGangs: count.min(2),
      controllerDeniedSeconds: count.min(1),
      webhookDownFor: duration,
      gangDownGpus: count.min(1),
      gangDownFor: duration,
      partialGangFor: duration,
      findingFor: duration,
      observerStaleFor: duration,
    }),
  }),
});

const typeOrNull = z.looseObject({
  anyOf: z.tuple([
    z.looseObject({ type: z.string(), enum: z.array(z.unknown()).optional() }),
    z.object({ type: z.literal('null') }),
  ]),
});

/** Writes "this or null" as a list of types. For each `anyOf` around a mistake, Helm would print two lines of noise. */
function withoutNullChoice(_key: string, schema: unknown): unknown {
  const parsed = typeOrNull.safeParse(schema);
  if (!parsed.success) return schema;
  const { anyOf, ...rest } = parsed.data;
  const [choice] = anyOf;
  if ('const' in choice) return schema;
  return { ...rest, ...choice, type: [choice.type, 'null'], enum: choice.enum && [...choice.enum, null] };
}

/** The chart's values.schema.json, in draft 7, the newest that Helm 3 reads. */
export function valuesSchema(): string {
  const schema = z.toJSONSchema(values, { target: 'draft-7', io: 'input' });
  return `${JSON.stringify(schema, withoutNullChoice, 2)}\n`;
}

/** The chart's files/defaults.json. Helm does not let templates read values.yaml itself. */
export function valuesDefaults(): string {
  return `${JSON.stringify(parse(readText(VALUES)), null, 2)}\n`;
}
