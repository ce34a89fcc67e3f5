import { InputError } from '../common/errors.ts';
import { displayName, readText } from '../files/text.ts';
import { parsePolicy } from '../policy/parse.ts';
import { type Policy } from '../policy/policy.ts';
import { EVERYTHING_SENT } from '../policy/prediction.ts';
import { DEFAULT_POLICY } from '../policy/resolve.ts';
import { parseValues, type Settings } from '../policy/values.ts';
import { type PolicySourceFlags, policyFiles } from './flags.ts';
import { warn } from './output.ts';

/** Follows the name of the flag or key that asks for the enforce label, where the values leave it off. */
export const LABEL_IS_OFF = 'does nothing, because these values do not set admission.namespaceLabel';

function parseSettings(flags: PolicySourceFlags, texts: readonly string[]): Settings {
  const files = policyFiles(flags).map((file, index) => ({
    file: displayName(file),
    text: texts[index] ?? '',
  }));
  const [first] = files;
  if (first !== undefined && flags.policy === undefined) return parseValues(files, flags.valuesPrefix);
  if (flags.valuesPrefix !== undefined) throw new InputError('--values-prefix needs --values');
  return {
    policy: first === undefined ? DEFAULT_POLICY : parsePolicy(first.text, first.file),
    admission: EVERYTHING_SENT,
  };
}

/** The policy in `texts`, which are the contents of `policyFiles(flags)`. */
export function parsePolicyFiles(flags: PolicySourceFlags, texts: readonly string[]): Policy {
  return parseSettings(flags, texts).policy;
}

export async function loadSettings(flags: PolicySourceFlags): Promise<Settings> {
  const texts: string[] = [];
  for (const file of policyFiles(flags)) {
    const text = await readText(file);
    // `helm get values` prints nothing when it fails.
    if (flags.policy === undefined && text.trim() === '')
      warn(`warning: ${displayName(file)} is empty, so it sets no value`);
    texts.push(text);
  }
  return parseSettings(flags, texts);
}

/** The policy that `--policy` or `--values` gives, or else the default one. */
export async function loadPolicy(flags: PolicySourceFlags): Promise<Policy> {
  return (await loadSettings(flags)).policy;
}
