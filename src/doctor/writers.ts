import { matchesAny } from '../common/patterns.ts';
import { printable } from '../common/printable.ts';
import type { Cluster } from '../kube/cluster.ts';
import type { GuardedDialect } from '../model/dialect.ts';
import type { Policy } from '../policy/policy.ts';
import { isSchedulerByDefault, type Writer, writerKind } from '../policy/writers.ts';
import { writePathOf } from './dialects.ts';
import type { Installation } from './installation.ts';
import { readRbac, type Subject, writersOf } from './rbac.ts';
import { failed, ok, type Result, warning } from './result.ts';

/** The groups that hold accounts which any tenant can create, and name as it likes. */
const EVERY_ACCOUNT = ['system:serviceaccounts', 'system:authenticated'];

function asWriter({ name, hasClusterRights }: Subject): Writer {
  return { username: name, userGroups: [], lacksClusterRights: !hasClusterRights };
}

function listed(subjects: readonly Subject[]): string {
  return subjects.map(({ name, isGroup }) => `${isGroup ? 'group ' : ''}${printable(name)}`).join(', ');
}

/** Only an account with cluster-wide rights is ever suggested: one without them may be a tenant's. */
function checkSchedulers(
  dialect: GuardedDialect,
  schedulers: readonly Subject[],
  others: readonly Subject[],
): Result {
  const leftOut = listed(
    others.filter((subject) => !subject.isGroup && isSchedulerByDefault(asWriter(subject))),
  );
  const harm =
    dialect.quotaPhases.length > 0 && leftOut === '' ? 'it can start no job' : 'its steps back are denied';
  const remedy = `Add the account of the cluster's scheduler or its controller to policy.schedulers, or ${harm}.`;
  if (schedulers.length === 0) {
    const message = `${dialect.name}: schedulers matches no account that may write in every namespace`;
    return leftOut === '' ? warning(message, remedy) : failed(`${message}, not even ${leftOut}`, remedy);
  }
  const message = `${dialect.name}: schedulers matches ${listed(schedulers)}`;
  if (leftOut === '') return ok(message);
  return warning(
    `${message}, but not ${leftOut}, which may write in every namespace too and is named like a scheduler`,
    remedy,
  );
}

function checkOpenPattern(
  dialect: GuardedDialect,
  { schedulers }: Policy,
  subjects: readonly Subject[],
): Result[] {
  const open = subjects.filter(
    ({ name, isGroup, hasClusterRights }) => isGroup && hasClusterRights && EVERY_ACCOUNT.includes(name),
  );
  if (open.length === 0 || !schedulers.some((name) => name.includes('*'))) return [];
  return [
    warning(
      `${dialect.name}: ${listed(open)} may write in every namespace, so any account can become a scheduler by its name`,
      'Remove that ClusterRoleBinding.',
    ),
  ];
}

function checkDialect(dialect: GuardedDialect, policy: Policy, subjects: readonly Subject[]): Result[] {
  const isScheduler = (subject: Subject) =>
    !subject.isGroup && writerKind(policy, asWriter(subject)) === 'scheduler';
  const others = subjects.filter((subject) => !isScheduler(subject));
  const namesakes = others.filter(({ name, isGroup }) => !isGroup && matchesAny(policy.schedulers, name));
  const ofNamesakes = `${dialect.name}: no scheduler in spite of the name, for want of cluster-wide rights: ${listed(namesakes)}`;
  return [
    checkSchedulers(dialect, subjects.filter(isScheduler), others),
    ...checkOpenPattern(dialect, policy, subjects),
    ...(namesakes.length === 0 ? [] : [ok(ofNamesakes)]),
    ok(`${dialect.name}: others that may write: ${listed(others) || 'none'}`),
  ];
}

export async function checkWriters(
  cluster: Cluster,
  { crds }: Installation,
  policy: Policy,
): Promise<Result[]> {
  const rbac = await readRbac(cluster);
  return crds.flatMap(({ dialect, crd }) =>
    checkDialect(dialect, policy, writersOf(rbac, dialect.apiGroup, writePathOf(crd))),
  );
}
