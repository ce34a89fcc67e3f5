import { printable, printableJson } from '../../common/printable.ts';
import { runChecks } from '../../doctor/checks.ts';
import type { ReportEntry } from '../../doctor/result.ts';
import { connect } from '../../kube/cluster.ts';
import { policyFiles } from '../flags.ts';
import { EXIT, type ExitCode, print } from '../output.ts';
import { loadPolicy } from '../policy-file.ts';
import type { DoctorFlags } from './flags.ts';

const STATUS_WIDTH = 9;
const CHECK_WIDTH = 14;

function asText(report: readonly ReportEntry[]): string {
  const indent = ' '.repeat(STATUS_WIDTH + CHECK_WIDTH);
  const lines = report.flatMap(({ check, status, message, remedy }) => [
    status.padEnd(STATUS_WIDTH) + check.padEnd(CHECK_WIDTH) + printable(message, 8192),
    ...(remedy === null ? [] : [indent + printable(remedy, 1024)]),
  ]);
  return lines.join('\n');
}

export async function doctor(flags: DoctorFlags): Promise<ExitCode> {
  const cluster = await connect(flags);
  const report = await runChecks(cluster, {
    policy: policyFiles(flags).length === 0 ? undefined : await loadPolicy(flags),
    namespace: flags.namespace || undefined,
  });
  print(flags.output === 'json' ? printableJson(report, 2) : asText(report));
  return report.some(({ status }) => status === 'failed') ? EXIT.no : EXIT.ok;
}
