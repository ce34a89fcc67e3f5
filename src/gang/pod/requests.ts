import {
  amountOf,
  maxResources,
  NO_RESOURCES,
  type Resources,
  readResources,
  sumResources,
} from '../../model/resources.ts';
import { OTHER_GPUS } from '../counted-resources.ts';
import { type Container, type ContainerStatus, isSidecar, type Pod, podCondition } from './schema.ts';

/** Volcano's vGPUs are a share of each of some devices. A share that is given only in bytes is no known number. */
function vgpuShare(requests: Resources): Resources {
  const amount = (name: string) => amountOf(requests, `volcano.sh/vgpu-${name}`);
  const percent = amount('cores') || amount('memory-percentage');
  if (percent === 0 && amount('memory') > 0) return NO_RESOURCES;
  return { [OTHER_GPUS]: percent === 0 ? amount('number') : ((amount('number') || 1) * percent) / 100 };
}

/** A limit with no request is also the request. During a resize the scheduler takes the larger of asked and given. */
function containerRequests(
  pod: Pod,
  { name, resources }: Container,
  statuses?: readonly ContainerStatus[] | null,
): Resources {
  const asked = readResources({ ...resources?.limits, ...resources?.requests });
  const status = statuses?.find((each) => each.name === name);
  if (!status?.resources?.requests) return sumResources([asked, vgpuShare(asked)]);
  const given = maxResources([
    readResources(status.resources.requests),
    readResources(status.allocatedResources),
  ]);
  const isRefused = podCondition(pod, 'PodResizePending')?.reason === 'Infeasible';
  return sumResources([isRefused ? { ...asked, ...given } : maxResources([asked, given]), vgpuShare(asked)]);
}

/** What the scheduler sets aside for a pod: the most that its containers need at one time, plus its overhead. */
export function requestsOf(pod: Pod): Resources {
  const { spec, status } = pod;
  let sidecars = NO_RESOURCES;
  const stages: Resources[] = [];
  for (const container of spec?.initContainers ?? []) {
    // An init container runs beside the sidecars that started before it.
    const stage = sumResources([sidecars, containerRequests(pod, container, status?.initContainerStatuses)]);
    if (isSidecar(container)) sidecars = stage;
    stages.push(stage);
  }
  const main = (spec?.containers ?? []).map((container) =>
    containerRequests(pod, container, status?.containerStatuses),
  );
  stages.push(sumResources([sidecars, ...main]));

  // A pod-level request replaces the containers'. A pod-level limit stands in only where nothing is requested.
  const requests = {
    ...readResources(spec?.resources?.limits),
    ...maxResources(stages),
    ...readResources(spec?.resources?.requests),
  };
  return sumResources([requests, readResources(spec?.overhead)]);
}
