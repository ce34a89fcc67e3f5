import { z } from 'zod';
import { resourceListSchema } from '../../model/resources.ts';

const text = z.string().nullish();

const terminated = z
  .object({ exitCode: z.number().nullish(), reason: text, message: text, startedAt: text, finishedAt: text })
  .nullish();

const resources = z.object({ requests: resourceListSchema, limits: resourceListSchema }).nullish();
const deviceHealth = z.object({ resourceID: text, health: text, message: text });
const claimNames = z.array(z.object({ resourceClaimName: text })).nullish();

const containerStatus = z.object({
  name: text,
  ready: z.boolean().nullish(),
  restartCount: z.number().nullish(),
  state: z
    .object({
      waiting: z.object({ reason: text, message: text }).nullish(),
      running: z.object({ startedAt: text }).nullish(),
      terminated,
    })
    .nullish(),
  lastState: z.object({ terminated }).nullish(),
  resources,
  allocatedResources: resourceListSchema,
  allocatedResourcesStatus: z.array(z.object({ resources: z.array(deviceHealth).nullish() })).nullish(),
});

const container = z.object({ name: text, restartPolicy: text, resources });
const containers = z.array(container).nullish();

/** The fields of a Pod that say how it is doing, and what it asks for. */
export const podSchema = z.compile(
  z.object({
    metadata: z.object({
      creationTimestamp: text,
      ownerReferences: z.array(z.object({ uid: text })).nullish(),
      deletionTimestamp: text,
      deletionGracePeriodSeconds: z.number().nullish(),
      managedFields: z.array(z.object({ subresource: text, time: text })).nullish(),
    }),
    spec: z
      .object({
        nodeName: text,
        schedulerName: text,
        resourceClaims: claimNames,
        schedulingGates: z.array(z.object({ name: text })).nullish(),
        initContainers: containers,
        containers,
        resources,
        overhead: resourceListSchema,
      })
      .nullish(),
    status: z
      .object({
        phase: text,
        reason: text,
        message: text,
        startTime: text,
        resourceClaimStatuses: claimNames,
        conditions: z
          .array(
            z.object({ type: text, status: text, reason: text, message: text, lastTransitionTime: text }),
          )
          .nullish(),
        initContainerStatuses: z.array(containerStatus).nullish(),
        containerStatuses: z.array(containerStatus).nullish(),
      })
      .nullish(),
  }),
);

export type Pod = z.infer<typeof podSchema>;
export type ContainerStatus = z.infer<typeof containerStatus>;
export type Container = z.infer<typeof container>;

export function podCondition({ status }: Pod, type: string) {
  return status?.conditions?.find((condition) => condition.type === type);
}

/** A sidecar is an init container that restarts. It runs beside the main containers, and is killed when they end. */
export function isSidecar({ restartPolicy }: { restartPolicy?: string | null }): boolean {
  return restartPolicy === 'Always';
}

export const RESTARTING_ALL = 'RestartingAllContainers';

/** The kubelet did not see these containers exit, and gives them the exit code 137. */
const MADE_UP_ENDINGS: readonly unknown[] = [RESTARTING_ALL, 'ContainerStatusUnknown'];

/** How a container last ended. One that waits to restart has that in `lastState`. */
export function endingOf({ state, lastState }: ContainerStatus) {
  const ending = state?.terminated ?? lastState?.terminated ?? undefined;
  return MADE_UP_ENDINGS.includes(ending?.reason)
    ? { ...ending, exitCode: undefined, message: undefined }
    : ending;
}

/** The containers whose ends say how the pod's work went: the main ones, or before those ran, the init containers. */
export function workingContainers({ spec, status }: Pod): ContainerStatus[] {
  const main = status?.containerStatuses ?? [];
  const sidecars = (spec?.initContainers ?? []).filter(isSidecar).map(({ name }) => name);
  const init = (status?.initContainerStatuses ?? []).filter(({ name }) => !sidecars.includes(name));
  return main.some(endingOf) ? main : init;
}
