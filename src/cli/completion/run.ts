import { homedir } from 'node:os';
import type { Command } from 'commander';
import { SECOND } from '../../common/duration.ts';
import { namesOf, ownersOf } from '../../common/object-meta.ts';
import { printable } from '../../common/printable.ts';
import { NAMESPACES, NODES, PODS } from '../../kube/paths.ts';
import { podGroupsOf } from '../../model/dialect.ts';
import { dialectsFor } from '../../model/dialects/index.ts';
import { withDeployments } from '../../model/target.ts';
import { print } from '../output.ts';
import type { StatusFlags } from '../status/flags.ts';
import { type Candidate, type ClusterKind, type Expected, expectedAt } from './candidates.ts';

/** The last line of the answer, in the protocol of Cobra, which is how kubectl asks a plugin. */
const COMPLETE_FILES = ':0';
const NO_FILES = ':4';

/** Someone is waiting at a prompt. */
const TIMEOUT_MS = 3 * SECOND;

/** The flags and arguments in the words before the cursor. The other commands' flags are a subset of those of `status`. */
function parseTyped(command: Command, before: readonly string[]): { flags: StatusFlags; operands: string[] } {
  const words = before.map((word) =>
    word
      // A shell does not expand `~` for a completion.
      .replace(/^~(?=\/)/, () => homedir())
      .replace(/^--insecure-skip-tls-verify$/, '$&=true'),
  );
  const lacksValue = command.options.some(
    ({ long, short, required }) => required && [long, short].includes(words.at(-1) ?? ''),
  );
  const { operands } = command
    .configureOutput({ writeErr() {} })
    .parseOptions(lacksValue ? words.slice(0, -1) : words);
  return { flags: command.opts<StatusFlags>(), operands };
}

/** A PodGroup's own name, and its owners' with and without their kind. Those with a kind wait for a slash. */
function namesOfPodGroup(object: unknown, typed: string): string[] {
  const owners = withDeployments(ownersOf(object)).map((owner) => owner.split('/'));
  if (typed.includes('/')) return owners.map(([kind = '', name]) => `${kind.toLowerCase()}/${name}`);
  return [namesOf(object).name, ...owners.map(([, name = '']) => name)];
}

async function namesInCluster(kind: ClusterKind, flags: StatusFlags, typed = ''): Promise<string[]> {
  const { connect } = await import('../../kube/cluster.ts');
  const { listEach } = await import('../../kube/list.ts');
  const { podGroupsNamedBy } = await import('../../gang/membership.ts');
  const cluster = await connect(flags, AbortSignal.timeout(TIMEOUT_MS));
  const namespace = flags.allNamespaces ? undefined : flags.namespace || cluster.namespace;
  const ownName = (object: unknown) => [namesOf(object).name];
  const { selections, namesIn } = {
    namespace: { selections: [{ resource: NAMESPACES }], namesIn: ownName },
    node: { selections: [{ resource: NODES }], namesIn: ownName },
    podgroup: {
      selections: dialectsFor(flags.dialect).map((dialect) => ({
        resource: podGroupsOf(dialect),
        namespace,
      })),
      namesIn: (object: unknown) => namesOfPodGroup(object, typed),
    },
    pod: {
      selections: [{ resource: PODS, namespace }],
      namesIn: (pod: unknown) => (podGroupsNamedBy(pod).length > 0 ? [`pod/${namesOf(pod).name}`] : []),
    },
  }[typed.startsWith('pod/') ? 'pod' : kind];
  const names: string[] = [];
  await Promise.allSettled(
    selections.map((selection) => listEach(cluster, selection, (object) => names.push(...namesIn(object)))),
  );
  return [...new Set(names)].sort();
}

async function wordsFor(
  expected: 'column' | ClusterKind,
  command: Command,
  before: readonly string[],
  typed: string,
): Promise<string[]> {
  const { flags, operands } = parseTyped(command, before);
  if (expected === 'column') {
    const { headingsFor } = await import('../status/columns.ts');
    return headingsFor(flags).map((heading) => heading.toLowerCase());
  }
  // `policy` has a --namespace too, and it needs no cluster. Neither does a command that reads a file.
  if (!command.options.some(({ long }) => long === '--kubeconfig') || flags.filename !== undefined) return [];
  if (expected !== 'podgroup') return namesInCluster(expected, flags);
  if (operands.length > 0 && !command.registeredArguments[0]?.variadic) return [];
  return (await namesInCluster(expected, flags, typed)).filter((name) => !operands.includes(name));
}

async function candidatesFor(
  expected: Exclude<Expected, 'file'>,
  command: Command,
  before: readonly string[],
  typed: string,
): Promise<readonly Candidate[]> {
  if (typeof expected !== 'string') return expected;
  // A cluster that cannot be asked gives no names. An error would only garble the prompt.
  const words = await wordsFor(expected, command, before, typed).catch(() => []);
  return words.map((word) => ({ word }));
}

/** Prints what the last of `words` could be, one on each line with a tab before its description. */
export async function printCompletions(program: Command, words: readonly string[]): Promise<void> {
  const before = words.slice(0, -1);
  const current = words.at(-1) ?? '';
  const command = program.commands.find((candidate) => candidate.name() === before[0]) ?? program;
  const expected = expectedAt(command, before.at(-1), current);
  if (expected === 'file') return print(COMPLETE_FILES);

  const typed = current.replace(/^--[\w-]+=/, '');
  for (const { word, description } of await candidatesFor(expected, command, before.slice(1), typed)) {
    if (word.startsWith(typed)) print(description ? `${printable(word)}\t${description}` : printable(word));
  }
  print(NO_FILES);
}
