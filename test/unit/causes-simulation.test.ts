// GANGS=5000 runs it larger, and prints the tally. SEED gives other gangs.
import { expect, test } from 'vitest';
import { SECOND } from '../../src/common/duration.ts';
import { simulateFault } from '../support/simulation/faults.ts';
import { simulateLife } from '../support/simulation/life.ts';
import { observeLife } from '../support/simulation/watches.ts';
import { seededRandom } from '../support/simulation/world.ts';

const GANGS = Number(process.env.GANGS ?? 150);
const SEED = Number(process.env.SEED ?? 1);

/** The right word with the wrong pod is wrong, since it would blame the wrong node. */
function markOf(truth, record) {
  if (record === undefined) return 'missed';
  if (record.cause === 'Unexplained') return 'unexplained';
  return record.cause === truth.word && (truth.pod === undefined || record.pod === truth.pod)
    ? 'right'
    : 'wrong';
}

function marksOf(world, observer) {
  const transitions = new Map(observer.logged('transition').map((record) => [record.id, record]));
  const marks = [...world.transitions].map(([id, truth]) => markOf(truth, transitions.get(id)));

  // A later line with the same id revises the cause.
  const unmatched = new Set(
    new Map(observer.logged('disruption').map((record) => [record.id, record])).values(),
  );
  for (const truth of world.disruptions) {
    const record = [...unmatched].find(({ at }) => at > truth.at - 5 * SECOND && at < truth.at + 35 * SECOND);
    unmatched.delete(record);
    marks.push(markOf(truth, record));
  }
  return [...marks, ...Array.from(unmatched, () => 'invented')];
}

test(
  `at most 1% of the causes of ${GANGS} simulated gangs are wrong, and 3% Unexplained`,
  () => {
    const random = seededRandom(SEED);
    const tally = { right: 0, wrong: 0, missed: 0, invented: 0, unexplained: 0 };
    let total = 0;
    for (let gang = 0; gang < GANGS; gang++) {
      const world = simulateLife(random);
      for (const mark of marksOf(world, observeLife(world, random))) {
        tally[mark]++;
        total++;
      }
    }
    if (process.env.GANGS) console.log({ total, ...tally });
    expect(total).toBeGreaterThan(3 * GANGS);
    expect((tally.wrong + tally.missed + tally.invented) / total).toBeLessThanOrEqual(0.01);
    expect(tally.unexplained / total).toBeLessThanOrEqual(0.03);
  },
  200 * GANGS,
);

test(
  `of ${GANGS} disruptions with late signals, at most 1% have the wrong category, and 0.1% a healthy suspect`,
  () => {
    const random = seededRandom(SEED);
    const tally = { wrongCategory: 0, healthySuspect: 0, notOneDisruption: 0 };
    for (let gang = 0; gang < GANGS; gang++) {
      const { world, category, node } = simulateFault(random);
      const lines = observeLife(world, random).logged('disruption');
      const { category: given, suspectNode } = lines.at(-1) ?? {};
      tally.wrongCategory += Number(given !== category);
      tally.healthySuspect += Number(suspectNode !== undefined && suspectNode !== node);
      tally.notOneDisruption += Number(new Set(lines.map(({ id }) => id)).size !== 1);
    }
    if (process.env.GANGS) console.log(tally);
    expect(tally.wrongCategory / GANGS).toBeLessThanOrEqual(0.01);
    expect(tally.healthySuspect / GANGS).toBeLessThanOrEqual(0.001);
    expect(tally.notOneDisruption / GANGS).toBeLessThanOrEqual(0.01);
  },
  200 * GANGS,
);

test("the tracker's state can be saved as JSON and loaded at any time, and says the same", () => {
  function saveAndLoad({ gangs: { states } }) {
    for (const [key, state] of states) states.set(key, JSON.parse(JSON.stringify(state)));
  }
  for (let seed = 1; seed <= 10; seed++) {
    const world = simulateLife(seededRandom(seed * 7_654_321));
    const [unbroken, reloaded] = [undefined, saveAndLoad].map((step) =>
      observeLife(world, seededRandom(seed), step).records(),
    );
    expect(reloaded).toEqual(unbroken);
  }
});
