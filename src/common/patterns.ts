/** Whether `name` fits `pattern`, where `*` is any run of characters. It never backtracks. */
export function matches(pattern: string, name: string): boolean {
  const first = pattern.indexOf('*');
  if (first < 0) return name === pattern;
  const last = pattern.lastIndexOf('*');
  if (!name.startsWith(pattern.slice(0, first))) return false;

  let position = first;
  for (let star = first; star < last; ) {
    const next = pattern.indexOf('*', star + 1);
    const found = name.indexOf(pattern.slice(star + 1, next), position);
    if (found < 0) return false;
    position = found + next - star - 1;
    star = next;
  }
  const ending = pattern.slice(last + 1);
  return name.length - ending.length >= position && name.endsWith(ending);
}

export function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => matches(pattern, name));
}
