import { z } from 'zod';

/** In a pattern, `*` matches any run of characters. */
const pattern = z.string().min(1).max(256);

/** A row of the table of signals. It names one condition, taint, label or Event of a Node, and may narrow that down. */
export const signalRuleSchema = z
  .strictObject({
    /** `Unknown` is a node that is taken away for a reason that is not given. So is `Shutdown`, unless it is a spot node. */
    category: z.enum(['Hardware', 'Node', 'Spot', 'Maintenance', 'Shutdown', 'Unknown', 'Harmless']),
    condition: pattern.optional(),
    taint: pattern.optional(),
    label: pattern.optional(),
    event: pattern.optional(),
    /** A condition's status, which is "True" by default, or the value of a taint or label. */
    value: pattern.optional(),
    reason: pattern.optional(),
    message: pattern.optional(),
    /** For a state that says nothing of a pod which failed by itself, and explains only its removal. */
    explainsOnlyRemovals: z.boolean().optional(),
  })
  .refine(
    ({ condition, taint, label, event }) => [condition, taint, label, event].filter(Boolean).length === 1,
    {
      error: 'expected exactly one of condition, taint, label and event',
    },
  );

export type SignalRule = z.infer<typeof signalRuleSchema>;
