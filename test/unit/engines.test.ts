import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { subset } from 'semver';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.ts';

test('every Node that we admit is admitted by every locked package', () => {
  const { packages } = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8'));
  const excludesSome = ([, { engines }]) => !subset(packages[''].engines.node, engines?.node ?? '*');
  expect(Object.entries(packages).filter(excludesSome)).toEqual([]);
});
