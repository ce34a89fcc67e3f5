import {
  maxResources,
  NO_RESOURCES,
  type Resources,
  readResources,
  sumResources,
} from '../../model/resources.ts';
import { isSidecar, type Pod, type ResourceRequirements } from './schema.ts';

/** A limit with no request is also the request. */
function containerRequests({ resources }: { resources?: ResourceRequirements }): Resources {
  return readResources({ ...resources?.limits, ...resources?.requests });
}

/** What the scheduler sets aside for a pod: the most that its containers need at one time, plus its overhead. */
export function requestsOf({ spec }: Pod): Resources {
  let sidecars = NO_RESOURCES;
  const stages: Resources[] = [];
  for (const container of spec?.initContainers ?? []) {
    // An init container runs beside the sidecars that started before it.
    const stage = sumResources([sidecars, containerRequests(container)]);
    if (isSidecar(container)) sidecars = stage;
    stages.push(stage);
  }
  stages.push(sumResources([sidecars, ...(spec?.containers ?? []).map(containerRequests)]));

  // A pod-level request replaces the containers'. A pod-level limit stands in only where nothing is requested.
  const requests = {
    ...readResources(spec?.resources?.limits),
    ...maxResources(stages),
    ...readResources(spec?.resources?.requests),
  };
  return sumResources([requests, readResources(spec?.overhead)]);
}
