// GANGS=2000 runs it larger, and prints how often each stage was compared. SEED gives other gangs.
import { expect, test } from 'vitest';
import { answersDuring } from '../support/simulation/commands.ts';
import { simulateLife } from '../support/simulation/life.ts';
import { seededRandom } from '../support/simulation/world.ts';

const GANGS = Number(process.env.GANGS ?? 60);
const SEED = Number(process.env.SEED ?? 1);

/** The ways in which `wait`, the observer and the drain preview differ from `status`. */
function disagreements({ status, wait, observer, afterDrain }) {
  const { stage, reason, outcome, drain } = status;
  const comparisons = [
    ["wait's stage", wait.stage, stage],
    ["the observer's stage", observer.stage, stage],
  ];
  // Beside a success, `wait` also names a failed pod that has been deleted since.
  if (outcome !== 'Succeeded') comparisons.push(["wait's reason", wait.cause?.reason ?? null, reason]);
  if (stage === 'Down' || outcome === 'Failed')
    comparisons.push(["the observer's cause", observer.disruption?.cause, reason]);
  if (afterDrain !== undefined) {
    const effect = afterDrain.stage === 'Running' ? 'Survives' : 'Breaks';
    // The preview has no stage of its own. A starved driver can still be broken, and of missing pods it cannot tell.
    const allowed =
      stage === 'Running'
        ? [effect]
        : ['AlreadyDown', ...(status.minMember === 1 ? ['Breaks', 'Survives'] : [])];
    if (stage === 'Waiting') allowed.push('MayBreak');
    comparisons.push([
      'the drain preview',
      drain.effect,
      allowed.includes(drain.effect) ? drain.effect : allowed[0],
    ]);
  }
  return comparisons.flatMap(([what, actual, expected]) =>
    actual === expected ? [] : `${what} is ${actual}, not ${expected}`,
  );
}

test(
  `status, wait, the drain preview and the observer agree throughout the lives of ${GANGS} simulated gangs`,
  () => {
    const stages = {};
    const found = [];
    for (let gang = 0; gang < GANGS; gang++) {
      const world = simulateLife(seededRandom((SEED + gang) * 7_654_321));
      for (const answers of answersDuring(world)) {
        const { stage } = answers.status;
        stages[stage] = (stages[stage] ?? 0) + 1;
        found.push(
          ...disagreements(answers).map((text) => `SEED=${SEED + gang} at ${answers.at}, ${stage}: ${text}`),
        );
      }
    }
    if (process.env.GANGS) console.log(stages);
    expect(found).toEqual([]);
    expect(Object.keys(stages).sort()).toEqual(['Down', 'Ended', 'Running', 'Starting', 'Waiting']);
  },
  500 * GANGS + 10_000,
);
