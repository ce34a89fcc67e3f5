// Fills a cache from saved objects.
import { z } from 'zod';
import { MIB } from '../common/bytes.ts';
import { quoted } from '../common/printable.ts';
import { checkShape } from '../common/shape.ts';
import { readDocuments } from '../files/documents.ts';
import { displayName } from '../files/text.ts';
import { resourceName } from '../kube/paths.ts';
import type { Store } from '../kube/reflector.ts';
import { type Dialect, podGroupsOf } from '../model/dialect.ts';
import { DIALECTS, dialectOf } from '../model/dialects/index.ts';
import { podGroupRefOf } from '../model/ref.ts';
import type { Cache } from './cache.ts';
import type { Coverage } from './coverage.ts';

/** Plain `podgroups` would list only one of the PodGroup CRDs. */
function dumpCommand(dialects: readonly Dialect[]): string {
  const podGroups = dialects.map((dialect) => resourceName(podGroupsOf(dialect)));
  return `kubectl get ${podGroups.join(',')},pods -A -o json`;
}

const READ_OPTIONS = {
  // V8 holds no string much longer than twice this.
  limit: 256 * MIB,
  // An empty file usually means that kubectl failed, and must not read as "no findings".
  expected: 'PodGroups and pods, as from kubectl get podgroups.scheduling.volcano.sh,pods -o json',
};

const headSchema = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  metadata: z.object({ name: z.string() }),
});

function storeFor(
  cache: Cache,
  events: Store,
  { apiVersion, kind }: z.infer<typeof headSchema>,
): Store | undefined {
  const dialect = dialectOf(apiVersion);
  if (kind === 'PodGroup') return dialect && cache.podGroups(dialect);
  if (kind === 'Queue') return dialect?.queues && cache.queues(dialect).store;
  if (kind === 'Node') return apiVersion === 'v1' ? cache.nodes.store : undefined;
  if (kind === 'Pod') return cache.pods;
  if (kind === 'ResourceClaim') return cache.claims.store;
  return kind === 'Event' ? events : undefined;
}

/** The dialects whose PodGroups the pods need. */
function dialectsOfPods({ pods }: Cache): Set<Dialect> {
  const dialects = new Set<Dialect>();
  for (const { keys, member } of pods.all) {
    if (member.candidates || member.declaredGang !== undefined) continue;
    const ref = podGroupRefOf(keys[0] ?? '');
    if (ref !== undefined) dialects.add(ref.dialect);
  }
  return dialects;
}

export async function fillFromDump(cache: Cache, files: readonly string[]): Promise<Coverage> {
  const errors: string[] = [];
  const unknownApiVersions = new Set<string>();
  const filled = new Set<Store>();
  const events = cache.events.newStore();
  for (const file of files) {
    for await (const entries of readDocuments(file, READ_OPTIONS)) {
      for (const entry of entries) {
        const head = entry.ok ? checkShape(headSchema, entry.value) : entry;
        if (!head.ok) errors.push(`${displayName(file)}:${entry.line}: ${head.error}`);
        if (!head.ok || !entry.ok) continue;
        const store = storeFor(cache, events, head.value);
        store?.put(entry.value, 'first-list');
        if (store !== undefined) filled.add(store);
        else if (head.value.kind === 'PodGroup') unknownApiVersions.add(head.value.apiVersion);
      }
    }
  }

  // A dump does not say what it leaves out. One with PodGroups of some dialects is taken to omit the others.
  const saved = DIALECTS.filter((dialect) => filled.has(cache.podGroups(dialect)));
  cache.listed.push({ dialects: saved.length > 0 ? saved : DIALECTS });
  for (const queues of DIALECTS.map((dialect) => cache.queues(dialect)))
    queues.isComplete = filled.has(queues.store);
  cache.nodes.isComplete = filled.has(cache.nodes.store);
  const isDumpWithoutPods = !filled.has(cache.pods);

  const warnings = [...unknownApiVersions]
    .slice(0, 5)
    .map((apiVersion) => `the PodGroups of ${quoted(apiVersion)} are of no known dialect, and are left out`);
  if (isDumpWithoutPods && saved.length > 0) {
    warnings.push(
      `the dump has no pods at all, so every group looks empty. Save both: ${dumpCommand(saved)}`,
    );
  }
  for (const dialect of dialectsOfPods(cache)) {
    if (saved.includes(dialect)) continue;
    warnings.push(
      `pods name ${dialect.name} PodGroups, and the dump has none. If there are any, save them too: ${dumpCommand([...saved, dialect])}`,
    );
  }
  return { errors, warnings, isDumpWithoutPods };
}
