// How the programs that watch nodes mark a fault, a spot notice or maintenance. The first row that fits a mark counts.
// Healthy nodes carry many alarming words, so a mark that fits no row is no signal.
import type { SignalRule } from './rule.ts';

export const SIGNAL_RULES: readonly SignalRule[] = [
  // NVSentinel. Its checks have open-ended names, so they are known by their reason.
  { category: 'Maintenance', condition: 'CSPMaintenance' },
  { category: 'Harmless', condition: 'GpuDcgmConnectivityFailure' },
  { category: 'Hardware', condition: '*', reason: '*IsNotHealthy' },
  { category: 'Hardware', condition: 'Gpu*Watch' },
  { category: 'Hardware', condition: 'SysLogs*' },
  // node-problem-detector
  { category: 'Hardware', condition: 'CperHardwareErrorFatal' },
  { category: 'Hardware', condition: 'DiskBadBlock' },
  { category: 'Node', condition: 'KernelDeadlock' },
  { category: 'Node', condition: 'ReadonlyFilesystem' },
  { category: 'Node', condition: 'XfsShutdown' },
  { category: 'Node', condition: 'CorruptDockerOverlay2' },
  { category: 'Node', condition: 'KubeletUnhealthy' },
  { category: 'Node', condition: 'ContainerRuntimeUnhealthy' },
  { category: 'Node', condition: 'Frequent*Restart' },
  { category: 'Node', condition: 'FrequentUnregisterNetDevice' },
  { category: 'Node', condition: 'NTPProblem' },
  // EKS. DCGMError is about the monitor itself.
  { category: 'Harmless', condition: 'AcceleratedHardwareReady', value: 'False', reason: 'DCGMError' },
  { category: 'Hardware', condition: 'AcceleratedHardwareReady', value: 'False' },
  { category: 'Node', condition: 'KernelReady', value: 'False' },
  { category: 'Node', condition: 'NetworkingReady', value: 'False' },
  { category: 'Node', condition: 'StorageReady', value: 'False' },
  { category: 'Node', condition: 'ContainerRuntimeReady', value: 'False' },
  // HyperPod. People also set its health status by hand, with no fault.
  { category: 'Hardware', label: 'sagemaker.amazonaws.com/fault-types' },
  { category: 'Hardware', condition: 'NvidiaError*' },
  { category: 'Node', label: 'sagemaker.amazonaws.com/node-health-status', value: 'UnschedulablePending*' },
  // GKE. Spot nodes get its taint too.
  { category: 'Hardware', condition: 'XidCriticalError' },
  { category: 'Maintenance', label: 'cloud.google.com/active-node-maintenance', value: 'ONGOING' },
  { category: 'Shutdown', taint: 'cloud.google.com/impending-node-termination' },
  // AKS
  { category: 'Hardware', condition: 'GPUMissing' },
  { category: 'Hardware', condition: 'IBLinkFlapping' },
  { category: 'Hardware', condition: 'XIDErrors' },
  { category: 'Hardware', condition: 'GPUXIDErrors' },
  { category: 'Hardware', condition: 'NVLinkStatusInactive' },
  { category: 'Node', condition: 'KubeletProblem' },
  { category: 'Node', condition: 'ContainerRuntimeProblem' },
  { category: 'Node', condition: 'FilesystemCorruptionProblem' },
  { category: 'Node', condition: 'UnhealthyNvidiaDevicePlugin' },
  { category: 'Spot', event: 'PreemptScheduled' },
  { category: 'Maintenance', event: 'RedeployScheduled' },
  { category: 'Maintenance', event: 'RebootScheduled' },
  { category: 'Maintenance', event: 'TerminateScheduled' },
  { category: 'Spot', condition: 'VMEventScheduled', message: '*Preempt*' },
  { category: 'Harmless', condition: 'VMEventScheduled', message: '*Freeze*' },
  { category: 'Maintenance', condition: 'VMEventScheduled' },
  { category: 'Unknown', taint: 'remediator.kubernetes.azure.com/unschedulable' },
  // AWS's termination handler
  { category: 'Spot', taint: 'aws-node-termination-handler/spot-itn' },
  { category: 'Maintenance', taint: 'aws-node-termination-handler/scheduled-maintenance' },
  { category: 'Maintenance', taint: 'aws-node-termination-handler/asg-lifecycle-termination' },
  // Karpenter. Its taint is the same for spot, consolidation and repair, and InstanceUnhealthy for a plan and a fault.
  { category: 'Spot', event: 'SpotInterrupted' },
  { category: 'Maintenance', event: 'DisruptionTerminating' },
  { category: 'Maintenance', event: 'Evicted', message: 'Evicted pod: Drifted' },
  { category: 'Maintenance', event: 'Evicted', message: 'Evicted pod: Underutilized' },
  { category: 'Unknown', event: 'InstanceUnhealthy' },
  { category: 'Unknown', taint: 'karpenter.sh/disrupted' },
  // cluster-autoscaler
  { category: 'Maintenance', taint: 'ToBeDeletedByClusterAutoscaler' },
  { category: 'Maintenance', event: 'ScaleDown' },
  // The GPU Operator's driver upgrade. The first state is only a plan.
  { category: 'Harmless', label: 'nvidia.com/gpu-driver-upgrade-state', value: 'upgrade-required' },
  { category: 'Maintenance', label: 'nvidia.com/gpu-driver-upgrade-state', value: '*-required' },
  // Kubernetes
  { category: 'Maintenance', condition: 'MaintenanceInProgress' },
  { category: 'Maintenance', condition: 'DrainInProgress' },
  { category: 'Maintenance', condition: 'Drained' },
  { category: 'Shutdown', condition: 'GracefulNodeShutdownInProgress' },
  { category: 'Shutdown', condition: 'Ready', value: 'False', message: '*node is shutting down*' },
  { category: 'Node', condition: 'DiskPressure', explainsOnlyRemovals: true },
  { category: 'Node', condition: 'MemoryPressure', explainsOnlyRemovals: true },
  { category: 'Node', condition: 'PIDPressure', explainsOnlyRemovals: true },
];

export const SPOT_LABELS = [
  ['karpenter.sh/capacity-type', 'spot'],
  ['eks.amazonaws.com/capacityType', 'SPOT'],
  ['kubernetes.azure.com/scalesetpriority', 'spot'],
  ['cloud.google.com/gke-spot', 'true'],
  ['cloud.google.com/gke-preemptible', 'true'],
] as const;
