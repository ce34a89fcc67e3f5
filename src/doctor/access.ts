// Asks the API server whether RBAC allows something.

import { z } from 'zod';
import type { Cluster } from '../kube/cluster.ts';
import { pathOf } from '../kube/paths.ts';

interface Action {
  readonly verb: string;
  readonly group: string;
  readonly resource: string;
  readonly namespace?: string;
}

interface Subject {
  readonly user: string;
  readonly groups: readonly string[];
}

const reviewSchema = z.object({ status: z.object({ allowed: z.boolean() }) });

/** With no `subject` it asks about the caller, which needs no permission. */
export async function isAllowed(cluster: Cluster, action: Action, subject?: Subject): Promise<boolean> {
  const plural = subject === undefined ? 'selfsubjectaccessreviews' : 'subjectaccessreviews';
  const path = pathOf({ apiGroup: 'authorization.k8s.io', version: 'v1', plural });
  const body = { spec: { ...subject, resourceAttributes: action } };
  return (await cluster.call({ method: 'POST', path, body }, reviewSchema)).status.allowed;
}
