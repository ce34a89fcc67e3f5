import { mutate } from '../admission/mutation.ts';
import { timestamp } from '../common/time.ts';
import { ALLOWED, type Handler, type PolicyInForce } from './handler.ts';

/** The mutator never denies. An object that it cannot read passes unchanged, for the schema or the validator to reject. */
export function createMutator(policy: PolicyInForce): Handler {
  return (request, { hasEnforceLabel }) => {
    const { operations, warning } = mutate(request, policy(hasEnforceLabel), timestamp(Date.now()));
    if (operations.length === 0) return ALLOWED;
    return {
      allowed: true,
      patchType: 'JSONPatch',
      patch: Buffer.from(JSON.stringify(operations)).toString('base64'),
      warnings: warning === undefined ? undefined : [warning],
    };
  };
}
