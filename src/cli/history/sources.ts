import { z } from 'zod';
import { InputError } from '../../common/errors.ts';
import { namespacedName } from '../../common/object-meta.ts';
import { quoted } from '../../common/printable.ts';
import { type LinePart, readLineParts } from '../../files/lines.ts';
import { displayName } from '../../files/text.ts';
import { hasCode } from '../../kube/api-error.ts';
import type { Cluster } from '../../kube/cluster.ts';
import { listEach } from '../../kube/list.ts';
import { PODS, pathOf } from '../../kube/paths.ts';

/** Where the manual installs the chart. It is tried when the account may not look in every namespace. */
export const USUAL_NAMESPACE = 'podgroup-guard';

const OTHER_WAYS = 'Give its namespace with --observer-namespace, or a saved log with -f.';

export interface LogSource {
  /** Safe to show. */
  readonly name: string;
  readonly lines: () => AsyncIterable<LinePart[]>;
  readonly isFile?: boolean;
}

export function fileSource(file: string): LogSource {
  return { name: displayName(file), lines: () => readLineParts(file), isFile: true };
}

/** The name of the chart may be overridden, so the observer is known by its component and its command. */
const observerPodSchema = z.object({
  metadata: z.object({ namespace: z.string(), name: z.string() }),
  spec: z.object({
    containers: z.array(z.object({ name: z.string(), args: z.array(z.string()).default([]) })),
  }),
  status: z
    .object({
      containerStatuses: z
        .array(
          z.object({
            name: z.string(),
            restartCount: z.number(),
            state: z.object({ waiting: z.unknown().optional() }).optional(),
          }),
        )
        .default([]),
    })
    .optional(),
});

async function* podLog(
  cluster: Cluster,
  path: string,
  query: Record<string, string>,
): AsyncGenerator<LinePart[]> {
  let number = 0;
  for await (const text of cluster.lines({ path, query }))
    yield [{ text, number: ++number, startsLine: true, endsLine: true }];
}

function logsOfPod(cluster: Cluster, object: unknown): LogSource[] | undefined {
  const pod = observerPodSchema.safeParse(object).data;
  const container = pod?.spec.containers.find(({ args }) => args.includes('observe'))?.name;
  if (pod === undefined || container === undefined) return undefined;

  const name = `pod ${namespacedName(pod.metadata)}`;
  const path = `${pathOf(PODS, pod.metadata)}/log`;
  const status = pod.status?.containerStatuses.find((candidate) => candidate.name === container);
  // A container that has not started has no log to ask for.
  const hasLog = status !== undefined && status.state?.waiting === undefined;
  const current = hasLog ? [{ name, lines: () => podLog(cluster, path, { container }) }] : [];
  if (!status?.restartCount) return current;
  const previous = () => podLog(cluster, path, { container, previous: 'true' });
  return [{ name: `${name} before its restart`, lines: previous }, ...current];
}

/** The log of each pod of the observer, and of its container's previous run. */
export async function observerLogs(cluster: Cluster, namespace: string | undefined): Promise<LogSource[]> {
  const pods: LogSource[][] = [];
  const selection = { resource: PODS, namespace, labelSelector: 'app.kubernetes.io/component=observer' };
  try {
    await listEach(cluster, selection, (pod) => {
      const logs = logsOfPod(cluster, pod);
      if (logs !== undefined) pods.push(logs);
    });
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    if (namespace === undefined) return observerLogs(cluster, USUAL_NAMESPACE);
    throw new InputError(
      `${error.message}\nhistory needs to list the observer's pods and get pods/log. ${OTHER_WAYS}`,
    );
  }
  if (pods.length > 0) return pods.flat();
  const where = namespace === undefined ? 'in any namespace' : `in namespace ${quoted(namespace)}`;
  throw new InputError(`there is no pod of the observer ${where}. ${OTHER_WAYS}`);
}
