# A cluster that serves Kubernetes' own PodGroup.
apiVersion: kind.x-k8s.io/v1alpha4
kind: Cluster
featureGates: { GenericWorkload: true }
runtimeConfig: { scheduling.k8s.io/v1beta1: "true" }
nodes:
  - { role: control-plane, image: "kindest/node:v1.37.0" }
