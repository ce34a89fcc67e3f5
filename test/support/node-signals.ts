// Marks as their writers put them on Nodes. Each is an argument of `node`.

const condition = (type, status = 'True', reason, message) => ({
  conditions: [{ type, status, reason, message }],
});
const taint = (key, value) => ({ taints: [{ key, value, effect: 'NoSchedule' }] });
const label = (key, value) => ({ labels: { [key]: value } });
const gpus = (left) => ({
  status: { capacity: { 'nvidia.com/gpu': '8' }, allocatable: { 'nvidia.com/gpu': left } },
});

export const XID = condition('SysLogsXIDError', 'True', 'SysLogsXIDErrorIsNotHealthy', 'ErrorCode:79');
const SPOT_LABEL = label('karpenter.sh/capacity-type', 'spot');
export const SCALE_DOWN = taint('ToBeDeletedByClusterAutoscaler', '1797757195');

export const SIGNALS = {
  Hardware: [
    XID,
    condition('GpuNvlinkWatch', 'True', 'GpuNvlinkWatchIsNotHealthy'),
    condition('SomeNewCheck', 'True', 'SomeNewCheckIsNotHealthy'),
    condition('CperHardwareErrorFatal'),
    condition('AcceleratedHardwareReady', 'False', 'NvidiaDoubleBitError'),
    label('sagemaker.amazonaws.com/fault-types', 'NvidiaError'),
    condition('XidCriticalError', 'True', '{"79":true}', 'a-boot-id'),
    condition('IBLinkFlapping'),
    gpus('7'),
  ],
  Node: [
    condition('KernelDeadlock'),
    condition('FrequentKubeletRestart'),
    condition('NetworkingReady', 'False'),
    condition('ContainerRuntimeProblem'),
    label('sagemaker.amazonaws.com/node-health-status', 'UnschedulablePendingReboot'),
  ],
  Spot: [
    taint('aws-node-termination-handler/spot-itn', 'an-event-id'),
    condition('VMEventScheduled', 'True', 'VMEventScheduled', 'Preempt Scheduled'),
    {
      ...label('cloud.google.com/gke-spot', 'true'),
      ...taint('cloud.google.com/impending-node-termination'),
    },
    { ...SPOT_LABEL, ...condition('GracefulNodeShutdownInProgress') },
  ],
  Maintenance: [
    SCALE_DOWN,
    taint('aws-node-termination-handler/scheduled-maintenance', 'an-event-id'),
    label('nvidia.com/gpu-driver-upgrade-state', 'pod-deletion-required'),
    label('cloud.google.com/active-node-maintenance', 'ONGOING'),
    condition('CSPMaintenance', 'True', 'CSPMaintenanceIsNotHealthy'),
    condition('DrainInProgress'),
    { isCordoned: true },
  ],
};

export const HARMLESS = [
  condition('SysLogsXIDError', 'False', 'SysLogsXIDErrorIsHealthy'),
  condition('GpuDcgmConnectivityFailure', 'True', 'GpuDcgmConnectivityFailureIsNotHealthy'),
  condition('AcceleratedHardwareReady'),
  condition('AcceleratedHardwareReady', 'False', 'DCGMError'),
  condition('KernelDeadlock', 'False'),
  condition('EtcdIsVoter'),
  condition('SysctlChanged'),
  condition('GPUClockThrottling'),
  condition('MaintenancePlanned'),
  condition('VMEventScheduled', 'True', 'VMEventScheduled', 'Freeze Scheduled'),
  taint('DeletionCandidateOfClusterAutoscaler'),
  taint('aws-node-termination-handler/rebalance-recommendation'),
  label('nvidia.com/gpu-driver-upgrade-state', 'upgrade-required'),
  label('nvidia.com/gpu-driver-upgrade-state', 'upgrade-done'),
  label('sagemaker.amazonaws.com/node-health-status', 'Unschedulable'),
  SPOT_LABEL,
  // Its device plugin is restarting.
  gpus('0'),
];
