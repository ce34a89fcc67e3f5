import { Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../common/duration.ts';
import type { NamespacedName } from '../common/object-meta.ts';
import { DIALECT_NAMES, MODES, type Mode } from '../model/vocabulary.ts';

export function wholeNumber(max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from 0 to ${max}.`);
  };
}

export function objectName(text: string): NamespacedName {
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9.-]+)$/.exec(text) ?? [];
  if (namespace === undefined || name === undefined)
    throw new InvalidArgumentError('Expected NAMESPACE/NAME.');
  return { namespace, name };
}

function duration(text: string): number {
  const milliseconds = parseDuration(text);
  if (milliseconds === undefined)
    throw new InvalidArgumentError('Expected a duration such as 30s, 5m or 1h30m.');
  return milliseconds;
}

/** Its value is in milliseconds. */
export function durationOption(flag: string, description: string, fallback: string): Option {
  return new Option(`${flag} <duration>`, description)
    .argParser(duration)
    .default(duration(fallback), fallback);
}

/** A flag that may be repeated, or hold several values with commas between them. */
export function listOption(flags: string, description: string): Option {
  const append = (text: string, earlier: string[]) => [
    ...earlier,
    ...text.split(',').filter((item) => item !== ''),
  ];
  return new Option(flags, description).argParser(append).default([], 'none');
}

/** A flag that is on or off. It takes `=false` too, as kubectl's do, so that its environment variable can turn it off. */
export function switchOption(flag: string, description: string): Option {
  const parse = (text: string) => {
    if (/^(true|1)$/i.test(text)) return true;
    if (/^(false|0|)$/i.test(text)) return false;
    throw new InvalidArgumentError('Expected true or false.');
  };
  return new Option(`${flag} [boolean]`, description).argParser(parse);
}

/** Collects a flag that may be repeated. It does not split at commas, which a file's name may hold. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function policyOption(): Option {
  return new Option('--policy <file>', 'policy file; without it the defaults apply');
}

/** `--values` and `--values-prefix`, which go with `--policy` on every command that has it. */
export function valuesOption(): Option {
  const description = "the chart's Helm values, in place of --policy; repeat it to layer files as Helm does";
  // An empty name is kept, and fails: an unset variable in a script must not bring the default policy.
  const append = (text: string, earlier: string[] = []) => [...earlier, ...text.split(',')];
  return new Option('--values <file>', description).argParser(append).conflicts('policy');
}

export function valuesPrefixOption(): Option {
  const description = "the key of the chart's values in an umbrella chart's, if it is not podgroup-guard";
  return new Option('--values-prefix <key>', description).conflicts('policy');
}

export interface PolicySourceFlags {
  readonly policy?: string | undefined;
  readonly values?: readonly string[];
  readonly valuesPrefix?: string;
}

/** The files that the policy is read from. With none, the defaults apply. */
export function policyFiles({ policy, values = [] }: PolicySourceFlags): readonly string[] {
  return policy === undefined ? values : [policy];
}

export function dialectOption(): Option {
  return new Option('--dialect <name>', 'only this dialect').choices(DIALECT_NAMES);
}

export function graceOption(): Option {
  return durationOption('--grace', 'how long a finding must hold before it is raised', '5m');
}

export function outputOption(...formats: [string, ...string[]]): Option {
  return new Option('-o, --output <format>', 'output format').choices(formats).default(formats[0]);
}

export interface ServiceFlags extends PolicySourceFlags {
  readonly host: string;
  readonly metricsPort: number;
  readonly maxMode: Mode;
  readonly maxNamespaces: number;
  readonly logLevel: string;
}

/** `serve` or `observe`: it has the flags that they share, and every flag also reads `PODGROUP_GUARD_<FLAG>`. */
export class ServiceCommand extends Command {
  constructor(name: string) {
    super(name);
    const logLevels = ['debug', 'info', 'warn', 'error'];
    this.option('--host <address>', 'address to listen on', '127.0.0.1')
      .option('--metrics-port <port>', 'port for /metrics, /healthz and /readyz', wholeNumber(65_535), 8080)
      .addOption(policyOption())
      .addOption(valuesOption())
      .addOption(valuesPrefixOption())
      .addOption(
        new Option('--max-mode <mode>', 'caps every mode in the policy').choices(MODES).default('enforce'),
      )
      .option(
        '--max-namespaces <count>',
        'namespaces that get a metric label of their own',
        wholeNumber(10_000),
        100,
      )
      .addOption(new Option('--log-level <level>', 'log level').choices(logLevels).default('info'));
  }

  override addOption(option: Option): this {
    return super.addOption(option.env(`PODGROUP_GUARD_${option.name().toUpperCase().replaceAll('-', '_')}`));
  }
}
