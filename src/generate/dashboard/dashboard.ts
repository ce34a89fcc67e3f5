import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { METRIC_PREFIX } from '../../telemetry/catalog/index.ts';
import { DATASOURCE } from './panels.ts';
import { disruptionsRow } from './rows/disruptions.ts';
import { gangsRow } from './rows/gangs.ts';
import { rejectionsRow } from './rows/rejections.ts';
import { stateRow } from './rows/state.ts';
import { webhookRow } from './rows/webhook.ts';

/** A drop-down of the values that `label` has in the series of `selector`. */
function labelVariable(title: string, label: string, selector: string): dashboard.QueryVariableBuilder {
  return new dashboard.QueryVariableBuilder(title.toLowerCase())
    .label(title)
    .datasource(DATASOURCE)
    .query(`label_values(${selector}, ${label})`)
    .refresh(dashboard.VariableRefresh.OnTimeRangeChanged)
    .sort(dashboard.VariableSort.AlphabeticalAsc)
    .multi(true)
    .includeAll(true)
    .allValue('.*')
    .current({ selected: true, text: 'All', value: '$__all' });
}

export function dashboardJson(): string {
  const namespaced = `{__name__=~"${METRIC_PREFIX}podgroups|${METRIC_PREFIX}rejected_transitions_total"}`;
  const builder = new dashboard.DashboardBuilder('podgroup-guard')
    .uid('podgroup-guard')
    .tags(['kubernetes', 'podgroup-guard'])
    .refresh('1m')
    .time({ from: 'now-6h', to: 'now' })
    .tooltip(dashboard.DashboardCursorSync.Crosshair)
    .withVariable(
      new dashboard.DatasourceVariableBuilder('datasource').label('Data source').type('prometheus'),
    )
    .withVariable(
      labelVariable('Dialect', 'dialect', `{__name__=~"${METRIC_PREFIX}(violations_total|podgroups)"}`),
    )
    .withVariable(labelVariable('Namespace', 'resource_namespace', namespaced));

  let id = 0;
  for (const row of [stateRow(), rejectionsRow(), gangsRow(), disruptionsRow(), webhookRow()]) {
    builder.withRow(new dashboard.RowBuilder(row.title).id(++id));
    for (const panel of row.panels) builder.withPanel(panel.id(++id));
  }
  return `${JSON.stringify(builder.build(), null, 2)}\n`;
}
