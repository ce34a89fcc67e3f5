import type { ClusterFlags } from '../../kube/access.ts';
import type { ObserverSettings } from '../../observer/observer.ts';
import type { ServiceFlags } from '../flags.ts';

export type ObserveFlags = ServiceFlags &
  ClusterFlags &
  Omit<ObserverSettings, 'nodeSignal'> & { readonly nodeSignal?: readonly string[] };
