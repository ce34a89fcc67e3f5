import { expect, test } from 'vitest';
import { policyOf } from '../../test/support/writes.ts';
import { dialectNamed } from '../model/dialects/index.ts';
import { mermaidDiagram } from './diagram.ts';

const diagramOf = (dialect, document = {}) =>
  mermaidDiagram([dialectNamed(dialect)], { namespacePolicy: policyOf(document).base });

test('the diagram dots a step back and leaves out a closed edge', () => {
  const diagram = diagramOf('volcano');
  expect(diagram).toContain('volcano_Pending --> volcano_Inqueue');
  expect(diagram).toContain('volcano_Running -.-> volcano_Pending');
  expect(diagram).not.toMatch(/Running \S+ volcano_Inqueue/);
});

test('the diagram puts phases in one box only while they have the same arrows', () => {
  const boxed = diagramOf('coscheduling');
  expect(boxed).toContain('coscheduling_starting --> coscheduling_final');
  expect(boxed.match(/->/g)).toHaveLength(13);

  const allow = [{ from: 'Failed', to: 'Pending' }];
  const withRetry = diagramOf('coscheduling', { dialects: { coscheduling: { allow } } });
  expect(withRetry).not.toContain('coscheduling_final');
  expect(withRetry).toContain('coscheduling_Failed -.-> coscheduling_Pending');
  expect(withRetry).not.toContain('coscheduling_Finished -');
});
