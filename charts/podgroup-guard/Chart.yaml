apiVersion: v2
name: podgroup-guard
description: Admission webhook that keeps PodGroup phases legal, and says why a gang waits or restarted
type: application
version: 0.3.0
appVersion: 0.3.0
# matchConditions and ValidatingAdmissionPolicy are stable from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [admission-webhook, podgroup, gang-scheduling, volcano, koordinator]
annotations:
  # The default for image.registry. The release workflow fills it in.
  podgroup-guard.dev/image-registry: ""
