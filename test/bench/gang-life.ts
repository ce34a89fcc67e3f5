// The writes by which a stock scheduler takes a gang of two from nothing to finished.
import { dialectNamed } from '../../src/model/dialects/index.ts';
import { isOverPhase } from '../../src/model/phase.ts';
import { CONTROLLERS } from '../support/controllers.ts';

const MIN_MEMBER = 2;
const POD_STAGES = [[], ...['waiting', 'running', 'succeeded'].map((state) => Array(MIN_MEMBER).fill(state))];
export const WRITES_PER_GANG = POD_STAGES.length;

const MODELS = { coscheduling: 'scheduler-plugins', koordinator: 'Koordinator', volcano: 'Volcano 1.15' };

/** A Go client leaves out a counter that is 0. */
const withoutZeros = (status) =>
  Object.fromEntries(Object.entries(status).filter(([, value]) => value !== 0));

/** The merge patch between two statuses. A counter that falls to 0 becomes null in it. */
function mergePatch(before, after) {
  const changed = Object.keys({ ...before, ...after }).filter((field) => before[field] !== after[field]);
  return Object.fromEntries(changed.map((field) => [field, after[field] ?? null]));
}

/** Makes the writes, and gives the milliseconds that they took. Volcano replaces the object, and the others patch it. */
export async function finishGang(plane, { dialect, path, get, set }) {
  const { reconcile } = CONTROLLERS.find(({ name }) => name === MODELS[dialect]);
  let stored = await get();
  let elapsed = 0;
  for (const [cycle, pods] of POD_STAGES.entries()) {
    const before = withoutZeros(stored.status ?? {});
    const status = withoutZeros(reconcile(before, pods, MIN_MEMBER, { coin: cycle > 0, cycle }));
    // A controller acts on what its watch has shown it, so the API server's cache holds the last write by then.
    await plane.must('GET', `${path}?resourceVersion=${stored.metadata.resourceVersion}`);
    const start = performance.now();
    stored =
      dialect === 'volcano'
        ? await plane.must('PUT', path, { ...stored, status }, { as: 'scheduler' })
        : await set(mergePatch(before, status));
    elapsed += performance.now() - start;
  }
  if (!isOverPhase(dialectNamed(dialect), stored.status.phase)) {
    throw new Error(`the ${dialect} gang ended in ${stored.status.phase}`);
  }
  return elapsed;
}
