import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { VERSION } from '../../src/common/version.ts';
import { CHART, NAMESPACE, RELEASE, render } from '../support/helm.ts';
import { scratch } from '../support/paths.ts';

const HELMS = ['helm3', 'helm4'];
const DEFAULTS = parse(readFileSync(join(CHART, 'values.yaml'), 'utf8'));
const ON = { enabled: true };
const EVERY_OBJECT = {
  networkPolicy: ON,
  serviceMonitor: ON,
  prometheusRule: ON,
  grafana: { dashboard: ON, alerts: ON },
};

const find = (objects, wanted, name = RELEASE) =>
  objects.find(({ kind, metadata }) => kind === wanted && metadata.name === name);
const podSpec = (objects, name) => find(objects, 'Deployment', name).spec.template.spec;
const argsOf = (objects, name) => podSpec(objects, name).containers[0].args;

/** A copy of the chart in which `change` has edited one YAML file. */
function editedChart(file, change) {
  const chart = scratch();
  cpSync(CHART, chart, { recursive: true });
  writeFileSync(join(chart, file), stringify(change(parse(readFileSync(join(CHART, file), 'utf8')))));
  return chart;
}

describe.concurrent('null', () => {
  const EMPTIED = ['resources', 'podSecurityContext', 'securityContext'];
  function nullLeaves(section) {
    const entries = Object.entries(section)
      .filter(([key]) => ![...EMPTIED, 'replicas', 'policy'].includes(key))
      .map(([key, value]) => {
        const isSection = value.constructor === Object && Object.keys(value).length > 0;
        return [key, isSection ? nullLeaves(value) : null];
      });
    return Object.fromEntries(entries);
  }
  const nullSections = Object.fromEntries(Object.keys(nullLeaves(DEFAULTS)).map((key) => [key, null]));

  test.for(HELMS)('means the default to %s, for a value and for a section', async (version) => {
    const expected = await render({}, version);
    expect(await render(nullLeaves(DEFAULTS), version)).toEqual(expected);
    expect(await render(nullSections, version)).toEqual(expected);
  });

  test.for(HELMS)('removes resources, security contexts, replicas and one label in %s', async (version) => {
    const webhook = {
      ...Object.fromEntries(EMPTIED.map((key) => [key, null])),
      replicas: null,
      nodeSelector: { pool: 'system', zone: null },
    };
    const objects = await render({ webhook }, version);
    const { containers, securityContext, nodeSelector } = podSpec(objects);
    expect([containers[0].resources, containers[0].securityContext, securityContext]).toEqual([{}, {}, {}]);
    expect(nodeSelector).toEqual({ pool: 'system' });
    expect(find(objects, 'Deployment').spec).not.toHaveProperty('replicas');
  });
});

describe.concurrent('names', () => {
  test('namespaceOverride leaves no trace of the release namespace, and commonAnnotations reach every object', async () => {
    for (const mode of ['selfManaged', 'certManager']) {
      const objects = await render({
        ...EVERY_OBJECT,
        tls: { mode },
        fullnameOverride: 'guard',
        namespaceOverride: 'elsewhere',
        commonAnnotations: { team: 'ml' },
      });
      const asNamespace = new RegExp(
        `("namespace":"|-n |serviceaccount:)${NAMESPACE}|${NAMESPACE}(/guard|\\.svc)`,
        'g',
      );
      expect(JSON.stringify(objects).match(asNamespace)).toBeNull();
      expect(new Set(objects.map(({ metadata }) => metadata.namespace))).toEqual(
        new Set(['elsewhere', undefined]),
      );
      expect(objects.filter(({ metadata }) => metadata.annotations?.team !== 'ml')).toEqual([]);
    }
  });

  test.for(HELMS)("%s takes a dependency alias with capitals, and the parent's globals", async (version) => {
    const parent = scratch();
    cpSync(CHART, join(parent, 'charts/podgroup-guard'), { recursive: true });
    const dependencies = [{ name: 'podgroup-guard', version: VERSION, alias: 'gangGuard' }];
    const metadata = { apiVersion: 'v2', name: 'platform', version: '1.0.0', dependencies };
    writeFileSync(join(parent, 'Chart.yaml'), stringify(metadata));
    const values = {
      global: { imageRegistry: 'mirror.example', imagePullSecrets: ['a', { name: 'b' }] },
      gangGuard: { maxMode: 'warn', imagePullSecrets: [{ name: 'b' }], webhook: { nodeSelector: null } },
    };
    const objects = await render(values, version, parent);
    expect(objects.map((object) => object.metadata.name).join(' ')).toMatch(/^[a-z. -]+$/);
    expect(podSpec(objects, `${RELEASE}-gangguard`)).toMatchObject({
      imagePullSecrets: [{ name: 'b' }, { name: 'a' }],
      containers: [
        {
          image: `mirror.example/podgroup-guard:${VERSION}`,
          args: expect.arrayContaining(['--max-mode=warn']),
        },
      ],
    });
  });

  const published = editedChart('Chart.yaml', (metadata) => ({
    ...metadata,
    annotations: { 'podgroup-guard.dev/image-registry': 'published.example' },
  }));
  const global = { imageRegistry: 'mirror.example' };
  test.for([
    [{}, 'published.example/podgroup-guard'],
    [{ global }, 'mirror.example/podgroup-guard'],
    [{ global, image: { registry: 'own.example' } }, 'own.example/podgroup-guard'],
    [{ global, image: { repository: 'own.example:5000/guard' } }, 'own.example:5000/guard'],
    [{ image: { repository: 'someone/guard' } }, 'someone/guard'],
  ])('with %j, a published chart pulls %s', async ([values, image]) => {
    const [container] = podSpec(await render(values, 'helm4', published)).containers;
    expect(container.image).toBe(`${image}:${VERSION}`);
  });
});

describe.concurrent('the workloads', () => {
  test.for([
    [10_250, 9443],
    [10_999, 10_999],
  ])(
    'with hostNetwork and port %i, listen on %i and free it before a new pod starts',
    async ([port, used]) => {
      const objects = await render({ networkPolicy: ON, webhook: { hostNetwork: true, port } });
      expect(argsOf(objects)).toContain(`--port=${used}`);
      expect(podSpec(objects).containers[0].ports[0].containerPort).toBe(used);
      expect(find(objects, 'NetworkPolicy').spec.ingress[0].ports[0].port).toBe(used);
      expect(podSpec(objects).dnsPolicy).toBe('ClusterFirstWithHostNet');
      expect(find(objects, 'Deployment').spec.strategy.rollingUpdate).toEqual({
        maxSurge: 0,
        maxUnavailable: 1,
      });
    },
  );

  test('get the flags of their optional features', async () => {
    const observer = { countedResources: ['cpu', 'nvidia.com/gpu'], recoveryTimeout: '1h' };
    const objects = await render({ recentRejections: true, observer });
    expect(argsOf(objects)).toContain('--recent-rejections');
    expect(argsOf(objects, `${RELEASE}-observer`)).toEqual(
      expect.arrayContaining(['--resource=cpu', '--resource=nvidia.com/gpu', '--recovery-timeout=1h']),
    );
  });

  test('refuse a policy that is too large for an annotation', async () => {
    const policy = {
      namespaces: [{ match: ['lab'], reasons: { allowed: Array(5000).fill('A'.repeat(50)) } }],
    };
    await expect(render({ policy })).rejects.toThrow(
      /policy takes \d+ bytes as YAML, and the limit is 250000/,
    );
  });
});

test('the monitors can live elsewhere, and find both Services after Argo CD has relabelled them', async () => {
  const relabelings = [{ action: 'labeldrop', regex: 'pod' }];
  const metricRelabelings = [{ action: 'labeldrop', regex: 'queue' }];
  const objects = await render({
    serviceMonitor: { ...ON, namespace: 'monitoring', relabelings, metricRelabelings },
    prometheusRule: { ...ON, namespace: 'rules' },
  });
  const { metadata, spec } = find(objects, 'ServiceMonitor');
  expect(metadata.namespace).toBe('monitoring');
  expect(find(objects, 'PrometheusRule').metadata.namespace).toBe('rules');
  expect(spec).toMatchObject({
    namespaceSelector: { matchNames: [NAMESPACE] },
    endpoints: [{ relabelings, metricRelabelings }],
  });
  for (const name of [RELEASE, `${RELEASE}-observer`]) {
    const labels = {
      ...find(objects, 'Service', name).metadata.labels,
      'app.kubernetes.io/instance': 'an-app',
    };
    expect(labels).toMatchObject(spec.selector.matchLabels);
  }
});

test.for([
  [undefined, ' --max-old-space-size=512'],
  [{ limits: { memory: '3Gi' } }, ' --max-old-space-size=2048'],
  [{ limits: null }, ''],
])("with resources %j the observer's heap follows its memory limit", async ([resources, option]) => {
  const objects = await render({ observer: { resources } });
  const observer = objects.find(
    ({ kind, metadata }) => kind === 'Deployment' && metadata.name.endsWith('-observer'),
  );
  const value = `--max-semi-space-size=16${option}`;
  expect(observer.spec.template.spec.containers[0].env).toContainEqual({ name: 'NODE_OPTIONS', value });
});
