import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { CHART, helm, NAMESPACE, RELEASE } from '../support/helm.ts';
import { mapValues, RELEASES } from './releases.ts';

/** Each text and number in a value, with its path. A list item stands there by its name, so it may move. */
function leavesOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => leavesOf(item, `${path}[${item?.name ?? ''}]`));
  if (typeof value !== 'object' || value === null) return [{ path, value }];
  return Object.entries(value).flatMap(([key, child]) => leavesOf(child, `${path}.${key}`));
}

async function render(files, flags = [], chart = CHART) {
  const valueFlags = files.flatMap((file) => ['-f', file]);
  const text = await helm([
    'template',
    RELEASE,
    chart,
    '-n',
    NAMESPACE,
    '--kube-version=1.30.0',
    ...valueFlags,
    ...flags,
  ]);
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter((object) => object !== null);
}

/** For each object, the fields and command-line flags in which the user's values came to stand. */
function placesOf(values, objects) {
  const given = new Set(leavesOf(values).map(({ value }) => value));
  const isGiven = ({ path, value }) => /\.(args\[\]|image|caBundle)$/.test(path) || given.has(value);
  const places = objects.map((object) => {
    const { kind, metadata, rules: _rbacRules, ...rest } = object;
    const lines = leavesOf({ metadata, ...rest })
      .filter(isGiven)
      .map(({ path, value }) => `${path}: ${value}`);
    return [`${kind} ${metadata.namespace ?? ''}/${metadata.name}`, [...new Set(lines)]];
  });
  return Object.fromEntries(places);
}

function alertsIn(objects) {
  const { spec } = objects.find(({ kind }) => kind === 'PrometheusRule');
  const rules = spec.groups.flatMap((ruleGroup) => ruleGroup.rules).filter(({ alert }) => alert);
  return Object.fromEntries(rules.map((rule) => [rule.alert, rule]));
}

function fileIn(objects, ending) {
  const files = objects.flatMap(({ data }) => Object.entries(data ?? {}));
  return parse(files.find(([name]) => name.endsWith(ending))[1]);
}

describe.for(RELEASES)('the chart values of $version', (release) => {
  const valuesFile = release.given('values.yaml');
  const values = release.readGiven('values.yaml');

  test('are all accepted, and come to stand in the same places', async () => {
    const modes = {
      selfManaged: 'selfManaged',
      certManager: 'certManager',
      existingSecret: 'existingSecret',
    };
    const rendered = await mapValues(modes, (mode) => render([valuesFile], [`--set=tls.mode=${mode}`]));
    const { selfManaged, ...others } = await mapValues(rendered, (objects) => placesOf(values, objects));
    // Of the other modes, only what differs is recorded.
    const particular = await mapValues(others, (places) =>
      mapValues(places, (lines, object) => lines.filter((line) => !selfManaged[object]?.includes(line))),
    );
    expect(release.breaksIn('chart-objects', { selfManaged, ...particular })).toEqual([]);
    expect(release.breaksIn('chart-policy', fileIn(rendered.selfManaged, 'policy.yaml'))).toEqual([]);

    const thresholds = Object.values(values.alerts.thresholds).map(String);
    const alerts = await mapValues(alertsIn(rendered.selfManaged), (rule) => ({
      for: rule.for,
      runbook: rule.annotations.runbook_url,
      thresholds: rule.expr.match(/[\d.]+/g)?.filter((number) => thresholds.includes(number)),
    }));
    const [{ folder, rules }] = fileIn(rendered.selfManaged, 'alerts.yaml').groups;
    const dataSources = rules[0].data.map(({ datasourceUid }) => datasourceUid);
    expect(release.breaksIn('chart-alert-settings', { alerts, grafana: { folder, dataSources } })).toEqual(
      [],
    );
  });

  // In an upgrade the release's pods still answer, and know no new path. A new webhook has no caBundle at first.
  test('fail closed only at a webhook and path that the release had', async () => {
    const closedIn = (objects) =>
      objects
        .flatMap(({ webhooks = [] }) => webhooks)
        .filter(
          ({ failurePolicy, matchConditions }) =>
            failurePolicy === 'Fail' && matchConditions[0].expression !== 'false',
        )
        .map(({ name, clientConfig }) => `${name} ${clientConfig.service.path}`);
    const today = closedIn(await render([]));
    expect(today).not.toEqual([]);
    expect(closedIn(await render([], [], release.chart))).toEqual(expect.arrayContaining(today));
  });

  test('give the same alerts, and the same ids in Grafana', async () => {
    const objects = await render(
      [],
      ['--set=prometheusRule.enabled=true,grafana.alerts.enabled=true,grafana.dashboard.enabled=true'],
    );
    const grafanaRules = fileIn(objects, 'alerts.yaml').groups.flatMap(({ rules }) => rules);
    expect(
      release.breaksIn('alerts', {
        prometheus: await mapValues(alertsIn(objects), ({ labels }) => labels),
        grafana: Object.fromEntries(grafanaRules.map(({ title, uid }) => [title, uid])),
        dashboard: fileIn(objects, '.json').uid,
      }),
    ).toEqual([]);
  });
});
