import { GUARDED_DIALECTS } from '../model/dialects/index.ts';
import { hasEdge } from '../model/phase.ts';
import type { Mistake } from './mistakes.ts';
import { isForAnyone } from './policy.ts';
import type { NamespacePolicyDocument, PolicyDocument } from './schema.ts';

function* edgeMistakes(section: NamespacePolicyDocument, at: readonly PropertyKey[]): Generator<Mistake> {
  for (const { name, enqueueEdge } of GUARDED_DIALECTS) {
    const { allow, forbid } = section.dialects?.[name] ?? {};
    for (const [index, { from, to }] of (forbid ?? []).entries()) {
      const path = [...at, 'dialects', name, 'forbid', index];
      if (from === enqueueEdge?.from && to === enqueueEdge.to) {
        yield {
          path,
          message: `this would deny the ${name} scheduler its move to ${to}, and no job starts without it`,
        };
      } else if (hasEdge((allow ?? []).filter(isForAnyone), from, to)) {
        yield { path, message: `${from} -> ${to} is in allow too; expected it in one list only` };
      }
    }
  }
}

function* schedulerOnlyMistakes(
  section: NamespacePolicyDocument,
  at: readonly PropertyKey[],
): Generator<Mistake> {
  if (section.rules?.['scheduler-only'] !== 'enforce') return;
  for (const { name, enqueueEdge } of GUARDED_DIALECTS) {
    if (enqueueEdge === undefined) continue;
    yield {
      path: [...at, 'rules', 'scheduler-only'],
      message: `with no schedulers, this would deny the ${name} scheduler its move to ${enqueueEdge.to}, and no job starts without it`,
    };
  }
}

function* extensionMistakes(document: PolicyDocument): Generator<Mistake> {
  for (const { name, canExtendStatus } of GUARDED_DIALECTS) {
    const { extendedStatus, healthConditions } = document.dialects?.[name] ?? {};
    if (!canExtendStatus && (extendedStatus || healthConditions)) {
      yield {
        path: ['dialects', name, extendedStatus ? 'extendedStatus' : 'healthConditions'],
        message: `expected false: the ${name} CRD is not extended, and its stock conditions carry the reason`,
      };
    } else if (healthConditions && !extendedStatus) {
      yield {
        path: ['dialects', name, 'healthConditions'],
        message: 'expected extendedStatus: true beside it, because the stock CRD has no conditions',
      };
    }
  }
}

/** The mistakes of a policy that has the right shape: it contradicts itself, or would stop a scheduler from starting jobs. */
export function contradictionsIn(document: PolicyDocument): Mistake[] {
  const overrides = (document.namespaces ?? []).map((section, index) => ({
    section,
    at: ['namespaces', index],
  }));
  const sections = [{ section: document, at: [] }, ...overrides];
  const hasNoScheduler = document.schedulers?.length === 0;
  return [
    ...sections.flatMap(({ section, at }) => [...edgeMistakes(section, at)]),
    ...(hasNoScheduler ? sections.flatMap(({ section, at }) => [...schedulerOnlyMistakes(section, at)]) : []),
    ...extensionMistakes(document),
  ];
}
