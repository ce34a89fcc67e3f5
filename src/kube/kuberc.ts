// kubectl's preferences may forbid the programs that a kubeconfig names.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve, sep } from 'node:path';
import * as z from 'zod';
import { checkShape } from '../common/shape.ts';
import { parseYaml } from '../common/yaml.ts';
import { displayName, readText } from '../files/text.ts';

const preferenceSchema = z.object({
  credentialPluginPolicy: z.enum(['', 'AllowAll', 'DenyAll', 'Allowlist']).nullish(),
  // Kubernetes 1.35 has `name`, and later ones `command`.
  credentialPluginAllowlist: z
    .array(z.object({ name: z.string().nullish(), command: z.string().nullish() }))
    .nullish(),
});

function pathOf(command: string): string | undefined {
  if (command.includes(sep)) return resolve(command);
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((directory) => resolve(directory, command))
    .find(existsSync);
}

/** Gives the command to run, and throws if it is forbidden. A file that cannot be understood allows nothing. */
export async function allowedCommand(command: string): Promise<string> {
  const { KUBERC, KUBECTL_KUBERC } = process.env;
  const file = KUBERC || join(homedir(), '.kube', 'kuberc');
  if (KUBERC === 'off' || KUBECTL_KUBERC === 'false' || (!KUBERC && !existsSync(file))) return command;

  const yaml = parseYaml(await readText(file));
  const checked = yaml.ok ? checkShape(preferenceSchema, yaml.documents[0]?.value ?? {}) : yaml;
  if (!checked.ok)
    throw new Error(`is not run, because ${displayName(file)} cannot be read: ${checked.error}`);
  const { credentialPluginPolicy: policy, credentialPluginAllowlist: allowlist } = checked.value;
  if (policy === 'AllowAll' || (!policy && !allowlist)) return command;

  // The path that was checked is the one that runs, whatever PATH the kubeconfig gives the plugin.
  const path = pathOf(command);
  const allowed = (policy === 'Allowlist' ? (allowlist ?? []) : []).flatMap(
    (entry) => entry.command || entry.name || [],
  );
  if (allowed.some((entry) => entry === command || (path !== undefined && pathOf(entry) === path)))
    return path ?? command;
  throw new Error(`is not allowed by the credentialPluginPolicy in ${displayName(file)}`);
}
