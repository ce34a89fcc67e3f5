import { plainWords } from '../common/shape.ts';
import { contradictionsIn } from './contradictions.ts';
import { documentsOf, errorAt, errorOf, type KeyPath, mistakesOf, type Place } from './mistakes.ts';
import { type Policy } from './policy.ts';
import { resolvePolicy } from './resolve.ts';
import { POLICY_API_VERSION, policySchema } from './schema.ts';

/** Checks and resolves a policy that stands at the key `at` of its file. `placeOf` finds a key of that file. */
export function policyFrom(value: unknown, placeOf: (path: KeyPath) => Place, at: KeyPath = []): Policy {
  const parsed = policySchema.safeParse(value, { error: plainWords });
  const mistakes = parsed.success ? contradictionsIn(parsed.data) : mistakesOf(parsed.error.issues);
  if (parsed.success && mistakes.length === 0) return resolvePolicy(parsed.data);
  const inFile = mistakes.map(({ path, message }) => ({ path: [...at, ...path], message }));
  throw errorOf(inFile, placeOf, 'policy');
}

/** Reads a policy from YAML or JSON. Each mistake is a line of the error: `file:line: key: what was expected`. */
export function parsePolicy(text: string, file: string): Policy {
  const [document, second] = documentsOf(text, file);
  // A file that is being rewritten is empty for a moment, and must not bring the defaults back.
  if (document === undefined) {
    throw errorAt(
      { file, line: 1 },
      `the policy is empty; for the defaults write "apiVersion: ${POLICY_API_VERSION}"`,
    );
  }
  if (second !== undefined) {
    throw errorAt({ file, line: second.lineOf([]) }, 'expected one policy, got a second document');
  }
  return policyFrom(document.value, (path) => ({ file, line: document.lineOf(path) }));
}
