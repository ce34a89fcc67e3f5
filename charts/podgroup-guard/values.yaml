# Any value may be null. That empties a list, or a map such as nodeSelector or resources. Anything else gets its default.

# The policy file, as docs/policy.md describes it. The webhooks' match conditions are built from it too.
# These defaults are written by npm run generate, from src/policy/resolve.ts.
policy:
  mode: enforce
  schedulers:
    - system:*scheduler*
  exempt:
    users: []
    groups:
      - podgroup-guard:break-glass

# The strictest mode that any namespace may have. With warn or audit, nothing is denied. A change needs a rollout:
# in an emergency, use the off switch (docs/outages.md).
maxMode: enforce
# How many namespaces get their own label value in metrics. The rest are counted as _other.
maxNamespaces: 100
# Exports the last few rejections with the names of their PodGroup and user, for the alert and the dashboard.
recentRejections: false
logLevel: info

image:
  # By default global.imageRegistry, or else the registry that this chart was published with.
  registry: ""
  repository: podgroup-guard
  # The chart's appVersion by default.
  tag: ""
  # Used instead of the tag when set.
  digest: ""
  pullPolicy: IfNotPresent
# Those in global.imagePullSecrets are added.
imagePullSecrets: []

nameOverride: ""
fullnameOverride: ""
# The namespace to install into, if it is not the release's. It must exist.
namespaceOverride: ""
# Labels and annotations for every object.
commonLabels: {}
commonAnnotations: {}

# What the API server sends to the webhook.
admission:
  # The PodGroup CRDs to guard. Writes to one that is false never reach the webhook.
  dialects:
    coscheduling: true
    koordinator: true
    volcano: true
  # With false, the writes of schedulers never reach either webhook.
  includeSchedulers: true
  # Lets the label podgroup-guard.dev/mode=enforce raise a namespace to enforce. No label lowers a mode.
  namespaceLabel: false
  # Labels and annotations for both webhook configurations.
  labels: {}
  annotations: {}
  # The validating webhook for the moves that the policy may deny to a user, or to a tenant's service account.
  users:
    failurePolicy: Fail
    timeoutSeconds: 2
    # With any namespaceSelector, or namespaceLabel, the chart adds the annotation that stops AKS from rewriting it.
    namespaceSelector: {}
    objectSelector: {}
  # The validating webhooks for all other writes. With Fail, an outage of the webhook would block the schedulers.
  others:
    failurePolicy: Ignore
    timeoutSeconds: 1
    namespaceSelector: {}
    objectSelector: {}
  # The mutating webhook, which writes reasons and zero counters into status.
  mutate:
    enabled: true
    # Lets the API server set the zero counters by itself, where it has MutatingAdmissionPolicy.
    admissionPolicy: true
    failurePolicy: Ignore
    timeoutSeconds: 1
    namespaceSelector: {}
    objectSelector: {}

tls:
  # selfManaged, certManager or existingSecret.
  mode: selfManaged
  selfManaged:
    caLifetime: 365d
    # The lifetime of each pod's serving certificate.
    leafLifetime: 24h
  certManager:
    # An issuer that fills in ca.crt, as {kind, name}. By default the chart creates its own CA issuer.
    issuerRef: {}
  # A Secret with tls.crt and tls.key, for <fullname>.<namespace>.svc.
  existingSecret: ""
  # The CA of that Secret, as PEM. Leave it empty only if admission.annotations makes a CA injector fill it in.
  caBundle: ""

# Authenticates callers of the webhook. By default anyone may call it. Set up the API server first: see docs/security.md.
callers:
  clientCa:
    # A ConfigMap with the CA in ca.crt.
    configMap: ""
    names: []
  jwt:
    issuer: ""
    audience: ""
    subjects: []

rbac:
  create: true
  # Lets the group podgroup-guard:break-glass write PodGroups, if a name or pattern in policy.exempt.groups matches it.
  # The right does not end with the exemption's `until`.
  breakGlass: true
  # Lets the stock view, edit and admin roles read PodGroups and GangDisruptions, for status, wait and history.
  aggregateToView: true

service:
  port: 443
  annotations: {}

webhook:
  # With null, the Deployment leaves the number to an autoscaler.
  replicas: 2
  # Private GKE clusters reach only ports 443 and 10250. The kubelet listens on 10250 too, so with hostNetwork the chart
  # uses 9443 in its place. On EKS Fargate, where each pod shares its address with a kubelet, set 9443 yourself.
  port: 10250
  metricsPort: 8080
  # Each replica then needs its own node, with both ports free.
  hostNetwork: false
  # By default ClusterFirst, or ClusterFirstWithHostNet with hostNetwork.
  dnsPolicy: ""
  # By default a new pod is ready before an old one stops. With hostNetwork, one old pod stops first, to free its ports.
  strategy: {}
  # How long a pod keeps serving after SIGTERM, while it is removed from the Service's endpoints.
  shutdownDelaySeconds: 10
  podDisruptionBudget:
    enabled: true
    maxUnavailable: 1
  # Sized in docs/performance.md. There is no CPU limit, because throttling would delay the scheduler.
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 512Mi}
  startupProbe:
    httpGet: {path: /healthz, port: metrics}
    periodSeconds: 2
    failureThreshold: 60
  livenessProbe:
    httpGet: {path: /healthz, port: metrics}
    timeoutSeconds: 5
  readinessProbe:
    httpGet: {path: /readyz, port: metrics}
    periodSeconds: 5
    timeoutSeconds: 3
  # helm --wait gives up at this deadline, whatever its --timeout.
  progressDeadlineSeconds: 600
  serviceAccount:
    create: true
    name: ""
    annotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # By default the pods are spread over nodes and zones, where possible.
  topologySpreadConstraints: []
  annotations: {}
  podLabels: {}
  podAnnotations: {}
  # The image has a numeric user. None is set here, so that OpenShift can pick its own.
  podSecurityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  extraArgs: []
  # A variable here replaces one of the same name from the chart or the image, such as NODE_OPTIONS.
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

# Watches PodGroups, pods, Nodes and Queues, and reports stored transitions and findings as metrics and Events.
observer:
  enabled: true
  # How long a problem must last before it is reported as a finding.
  grace: 5m
  # Moves a Running PodGroup that has no live pod back to Pending, and grants the RBAC for that.
  repair: false
  # The resources whose lost and idle time is counted, such as [nvidia.com/gpu]. By default cpu and every extended resource.
  countedResources: []
  # How long a gang may stay down before its disruption ends as not recovered.
  recoveryTimeout: 6h
  # Conditions, taints, labels or Events of Nodes to know beside the built-in ones, such as
  # {category: Hardware, condition: MyGpuCheck, value: "False"}. See docs/restarts.md.
  nodeSignals: []
  # Each disruption is stored as a GangDisruption. Past the limit, the oldest of the fullest namespace goes first.
  history:
    # The CRD outlasts an uninstall. Set this to false if it belongs to another release.
    installCrd: true
    retention: 30d
    limit: 10000
  metricsPort: 8080
  # Sized in docs/performance.md: enough for 5,000 PodGroups and 50,000 pods.
  resources:
    requests: {cpu: 100m, memory: 320Mi}
    limits: {memory: 768Mi}
  startupProbe:
    httpGet: {path: /healthz, port: metrics}
    periodSeconds: 2
    failureThreshold: 60
  livenessProbe:
    httpGet: {path: /healthz, port: metrics}
    timeoutSeconds: 5
  readinessProbe:
    httpGet: {path: /readyz, port: metrics}
    periodSeconds: 5
    timeoutSeconds: 3
  progressDeadlineSeconds: 600
  serviceAccount:
    create: true
    name: ""
    annotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  annotations: {}
  podLabels: {}
  podAnnotations: {}
  podSecurityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  extraArgs: []
  # A variable here replaces one of the same name from the chart or the image, such as NODE_OPTIONS.
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []

# Limits ingress to the pods. Egress is not limited.
networkPolicy:
  enabled: false
  # Peers that may reach the webhook's port: the API servers. Empty allows anyone.
  webhookFrom: []
  # Peers that may reach the metrics ports. Empty allows anyone.
  metricsFrom: []

serviceMonitor:
  enabled: false
  # The chart's namespace by default.
  namespace: ""
  interval: 30s
  # The labels that your Prometheus selects by, such as release: kube-prometheus-stack.
  labels: {}
  annotations: {}
  relabelings: []
  metricRelabelings: []

prometheusRule:
  enabled: false
  # The chart's namespace by default.
  namespace: ""
  labels: {}
  annotations: {}

# ConfigMaps for Grafana's sidecar.
grafana:
  # Where the sidecar looks. The chart's namespace by default.
  namespace: ""
  dashboard:
    enabled: false
    labels: {grafana_dashboard: "1"}
    annotations: {}
  # The same alerts as in prometheusRule, evaluated by Grafana. Enable only one of the two.
  alerts:
    enabled: false
    labels: {grafana_alert: "1"}
    datasourceUid: prometheus
    folder: podgroup-guard

alerts:
  # Where docs/runbook.md is published. The release workflow fills it in. Each alert adds its own anchor.
  runbookUrl: https://example.com/podgroup-guard/docs/runbook.md
  # Labels for every alert, besides severity.
  labels: {}
  # Names of alerts to leave out.
  disabled: []
  thresholds:
    # Denials of schedulers, or of service accounts, before a PodGroup that stays denied can page.
    repeatedDenials: 10
    # Calls that failed open in 10 minutes.
    failedOpenCalls: 3
    # PodGroups of one dialect that lost their quorum in 5 minutes.
    quorumLosses: 5
    # The 99th percentile of the webhook's latency.
    slowAdmissionSeconds: 0.1
    # Days left on a certificate that is overdue for renewal.
    certificateDays: 14
    # How long one PodGroup must stay denied.
    controllerDeniedSeconds: 180
    # Gangs for which one node was the suspect in a day.
    suspectNodeGangs: 3
    # The GPUs of a gang that is named when it stays down.
    gangDownGpus: 64
    # How long each problem must last before its alert fires. For findings, this comes on top of observer.grace.
    webhookDownFor: 2m
    gangDownFor: 15m
    partialGangFor: 10m
    findingFor: 10m
    observerStaleFor: 5m
