import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { FINDING_TYPES } from '../../src/gang/findings.ts';
import { DOC_PAGES, RENDERED_FILES } from '../../src/generate/files.ts';
import { ACTIONS, SHOWN_REASONS, WRITER_KINDS } from '../../src/model/vocabulary.ts';
import { CATALOG, METRIC_PREFIX } from '../../src/telemetry/catalog/index.ts';
import { render } from '../support/helm.ts';
import { DASHBOARD, GRAFANA_ALERTS, PANELS, RULES } from '../support/monitoring.ts';
import { ROOT } from '../support/paths.ts';
import { programsOf } from '../support/programs.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const specOf = (name) => CATALOG[name] ?? CATALOG[name.replace(/_(bucket|count|sum)$/, '')];
const METRIC = new RegExp(`${METRIC_PREFIX}(\\w+)(?:\\{([^}]*)\\})?`, 'g');
const VALUES = {
  action: ACTIONS,
  writer: WRITER_KINDS,
  type: FINDING_TYPES,
  reason: [...SHOWN_REASONS, 'Stated'],
};

test.for(RENDERED_FILES)(
  '$path is what `npm run generate` writes, with either Helm',
  async ({ path, content }) => {
    for (const version of ['helm3', 'helm4']) {
      const { helm } = await programsOf(version);
      expect(read(path), version).toBe(await content(helm));
    }
  },
);

const QUERIES = [
  ...RULES.map(({ alert, expr, annotations }) => [
    alert,
    expr,
    annotations.summary + annotations.description,
  ]),
  ...PANELS.flatMap(({ title, targets }) =>
    targets.map(({ expr, legendFormat }) => [title, expr, legendFormat]),
  ),
];

test.for(QUERIES)('%s names only metrics, labels and values that the code has', ([, expr, text]) => {
  const known = new Set(['job', 'instance', 'le', ...(expr.includes('apiserver_') ? ['name'] : [])]);
  const unknown = [];
  for (const [, name, matchers = ''] of expr.matchAll(METRIC)) {
    const labels = specOf(name)?.labels;
    if (labels === undefined) unknown.push(name);
    for (const label of labels ?? []) known.add(label);
    for (const [, label, values] of matchers.matchAll(/(\w+)[=!]\W?"([^"]*)"/g)) {
      if (!labels?.includes(label)) unknown.push(`${name}{${label}}`);
      unknown.push(...values.split('|').filter((value) => VALUES[label]?.includes(value) === false));
    }
  }
  const grouped = [...expr.matchAll(/(?:by|on) \(([^)]*)\)/g)].flatMap(
    ([, list]) => list.match(/\w+/g) ?? [],
  );
  const shown = [...text.matchAll(/(?:\{\{|\$labels\.)(\w+)/g)].map(([, label]) => label);
  expect([...unknown, ...grouped.filter((label) => !known.has(label))]).toEqual([]);
  expect(grouped).toEqual(expect.arrayContaining(shown));
});

test('the docs name only metrics that the code has', () => {
  const named = ['README.md', ...DOC_PAGES].flatMap((page) =>
    [...read(page).matchAll(METRIC)].map(([, name]) => name),
  );
  expect(named.filter((name) => specOf(name) === undefined)).toEqual([]);
  expect(named).toEqual(expect.arrayContaining(Object.keys(CATALOG)));
});

test('each alert links to a section of the runbook that has a command', () => {
  const sections = read('docs/runbook.md')
    .split(/^## /m)
    .filter((section) => section.startsWith('PodGroup'));
  const anchors = sections
    .filter((section) => section.includes('```sh'))
    .map((section) => section.split('\n')[0].toLowerCase());
  expect(RULES.map(({ annotations }) => annotations.runbook_url.split('#')[1])).toEqual(anchors);
});

test("Grafana's alerts are the same alerts, with the fields that its provisioning requires", () => {
  const [group] = GRAFANA_ALERTS.groups;
  expect([GRAFANA_ALERTS.apiVersion, group.name, group.folder, group.interval]).toEqual([
    1,
    'podgroup-guard',
    'podgroup-guard',
    '1m',
  ]);
  const asRule = ({ title, data, labels, annotations, ...rule }) => ({
    alert: title,
    expr: data[0].model.expr,
    for: rule.for,
    labels,
    annotations: { ...annotations, summary: annotations.summary.replace('$values.A.Value', '$value') },
  });
  expect(group.rules.map(asRule)).toEqual(RULES);
  for (const { uid, noDataState, condition, data } of group.rules) {
    expect([noDataState, data.at(-1).refId]).toEqual(['OK', condition]);
    expect(uid).toMatch(/^[\w-]{1,40}$/);
  }
});

test('each panel has a description, a unit and the data source variable, and none overlaps another', () => {
  for (const { description, fieldConfig, datasource } of PANELS) {
    expect([description, fieldConfig.defaults.unit, datasource.uid]).toEqual([
      expect.any(String),
      expect.any(String),
      '${datasource}',
    ]);
  }
  const cells = DASHBOARD.panels.flatMap(({ gridPos: { x, y, w, h } }) =>
    Array.from({ length: w * h }, (_, cell) => `${x + (cell % w)},${y + Math.floor(cell / w)}`),
  );
  expect(new Set(cells).size).toBe(cells.length);
  expect(DASHBOARD.templating.list.map(({ name }) => name)).toEqual(['datasource', 'dialect', 'namespace']);
});

test.for(['helm3', 'helm4'])(
  'with %s each part is behind its value, and thresholds, labels and the runbook are values',
  async (version) => {
    const on = { enabled: true };
    const alerts = {
      labels: { team: 'ml' },
      runbookUrl: 'https://wiki.example/run',
      disabled: ['PodGroupGuardSlow'],
      thresholds: { repeatedDenials: 77 },
    };
    const plain = await render({}, version);
    const objects = await render(
      {
        serviceMonitor: on,
        prometheusRule: on,
        grafana: { dashboard: on, alerts: on },
        alerts,
        observer: { enabled: false },
      },
      version,
    );
    expect(JSON.stringify(plain)).not.toMatch(/monitoring.coreos.com|grafana_/);

    const [{ rules }] = objects.find(({ kind }) => kind === 'PrometheusRule').spec.groups;
    expect(rules[0]).toMatchObject({
      expr: expect.stringMatching(/>= 77$/),
      labels: { severity: 'critical', team: 'ml' },
      annotations: {
        runbook_url: 'https://wiki.example/run#podgroupguardcontrollerdenied',
        description: expect.stringContaining(
          'create configmap podgroup-guard-off-switch --from-literal=maxMode=warn',
        ),
      },
    });
    expect(rules.filter(({ alert }) => /Slow|Observer/.test(alert))).toEqual([]);

    const dataOf = (label) =>
      Object.values(objects.find(({ metadata }) => metadata.labels[label] === '1').data)[0];
    expect(JSON.parse(dataOf('grafana_dashboard'))).toEqual(DASHBOARD);
    const { groups, deleteRules } = parse(dataOf('grafana_alert'));
    expect(groups[0].rules).toHaveLength(rules.length);
    const turnedOff = RULES.filter(({ alert }) => !rules.some((rule) => rule.alert === alert));
    expect(deleteRules).toEqual(turnedOff.map(({ alert }) => ({ orgId: 1, uid: alert.toLowerCase() })));
    const { selector, endpoints } = objects.find(({ kind }) => kind === 'ServiceMonitor').spec;
    for (const { metadata, spec } of plain.filter(({ kind }) => kind === 'Service')) {
      expect(metadata.labels).toMatchObject(selector.matchLabels);
      expect(spec.ports.map(({ name }) => name)).toContain(endpoints[0].port);
    }
  },
);
