const DIFFERS_BY_BUILD = ['version', 'node_version', 'hash'];

/** The type of each of our metrics in a running process, and the values of each of its labels. */
export async function seriesOf(guard) {
  const { text } = await guard.get('/metrics');
  const samples = await guard.samples();
  const series = {};
  for (const [, name, type] of text.matchAll(/^# TYPE (podgroup_guard_\w+) (\w+)$/gm)) {
    const own = samples.filter((sample) => [name, `${name}_bucket`].includes(sample.name));
    const labels = {};
    for (const label of new Set(own.flatMap((sample) => Object.keys(sample.labels)))) {
      const values = new Set(own.map((sample) => sample.labels[label]));
      labels[label] = DIFFERS_BY_BUILD.includes(label) ? [] : [...values].sort();
    }
    series[name] = { type, labels };
  }
  return series;
}
