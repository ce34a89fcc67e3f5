{{/*
Takes labels and a gauge of the observer, and gives the gauge's sum by those labels. Two observers overlap in a rollout,
so they are not added up. While no observer is in sync, as during a restart, the last value holds for 10 minutes, so
that the alert neither resolves nor starts its clock again.
*/}}
{{- define "guard.alerts.observed" -}}
{{- $labels := first . -}}
max by ({{ $labels }}) (sum by ({{ $labels }}, instance) (
  {{ last . }}
  or (
    last_over_time({{ last . }}[10m])
    unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
  )
))
{{- end }}

{{/* Findings of the types in a regular expression. */}}
{{- define "guard.alerts.findings" -}}
{{ include "guard.alerts.observed" (list "dialect, type, resource_namespace" (printf "podgroup_guard_findings{type=~%q}" .)) | indent 4 | trim }} > 0
{{- end }}

{{/* The same, less those whose gang is down because of a drain with a reason. */}}
{{- define "guard.alerts.unplannedFindings" -}}
{{ include "guard.alerts.findings" . }}
    unless
    {{ include "guard.alerts.observed" (list "dialect, type, resource_namespace" (printf "podgroup_guard_planned_findings{type=~%q}" .)) | indent 4 | trim }}
    >= {{ include "guard.alerts.observed" (list "dialect, type, resource_namespace" (printf "podgroup_guard_findings{type=~%q}" .)) | indent 4 | trim }}
{{- end }}

{{/* Alerts from the observer's metrics. _alerts.tpl explains the placeholders in their texts. */}}
{{- define "guard.alerts.observer" -}}
{{- $limits := .Values.alerts.thresholds -}}
{{- $namespace := include "guard.namespace" . -}}
- alert: PodGroupMassQuorumLoss
  severity: critical
  for: 0s
  summary: Many <dialect> gangs have lost their quorum at once
  description: "Look for lost nodes or a wave of preemption. Run: podgroup-guard status -A"
  expr: |-
    {{ include "guard.alerts.observed" (list "dialect" `podgroup_guard_recent_quorum_losses{reason!~"Stated|Reopened|MembersGone|Rescheduling"}`) | indent 4 | trim }} >= {{ $limits.quorumLosses }}

- alert: PodGroupPartialGang
  severity: critical
  for: {{ $limits.partialGangFor }}
  summary: A <dialect> gang in <resource_namespace> runs with too few members
  description: "It holds resources, and cannot make progress. Run: podgroup-guard status <namespace-flag>"
  expr: |-
    {{ include "guard.alerts.unplannedFindings" "PartialGang" }}

- alert: PodGroupGangDown
  severity: warning
  for: {{ $limits.gangDownFor }}
  summary: The gang <resource_namespace>/<podgroup>, with <value> GPUs, is down
  description: "Run: podgroup-guard status <podgroup> -n <resource_namespace>"
  expr: |-
    {{ include "guard.alerts.observed" (list "resource_namespace, podgroup" "podgroup_guard_down_gang_gpus") | indent 4 | trim }} >= {{ int $limits.gangDownGpus }}

{{- /* One alert for each namespace, for its team, and one for each queue. A queue names CPU only if it holds nothing else. */}}
- alert: PodGroupIdleReservation
  severity: warning
  for: {{ $limits.findingFor }}
  summary: >-
    <if queue>PodGroups with no live pod hold <value> <resource> in queue <queue><else>A <dialect> PodGroup in
    <resource_namespace> holds quota with no live pod<end>
  description: "Other jobs may be queued behind it. Run: podgroup-guard status <if queue>-A<else><namespace-flag><end>"
  expr: |-
    {{ include "guard.alerts.findings" "IdleReservation" }}
    or (
      {{ include "guard.alerts.observed" (list "queue, resource" `podgroup_guard_idle_resources{type="IdleReservation",resource!="cpu"}`) | indent 6 | trim }} > 0
      or on (queue)
      {{ include "guard.alerts.observed" (list "queue, resource" `podgroup_guard_idle_resources{type="IdleReservation"}`) | indent 6 | trim }} > 0
    )

- alert: PodGroupStatusDisagrees
  severity: warning
  for: {{ $limits.findingFor }}
  summary: The status of a <dialect> PodGroup in <resource_namespace> disagrees with its pods (<type>)
  description: "Its controller may be down or stuck. Run: podgroup-guard status <namespace-flag>"
  expr: |-
    {{ include "guard.alerts.findings" "RunningWithoutMembers|PhaseBehindPods|NeverReconciled" }}

- alert: PodGroupNotStarting
  severity: warning
  for: {{ $limits.findingFor }}
  summary: A <dialect> gang in <resource_namespace> cannot start (<type>)
  description: "Waiting will not help. Run: podgroup-guard status <namespace-flag>"
  expr: |-
    {{ include "guard.alerts.findings" "MembersNotStarting|PodGroupMissing" }}

- alert: PodGroupFlapping
  severity: warning
  for: 0s
  summary: A <dialect> PodGroup in <resource_namespace> keeps stepping back
  description: "Run: kubectl get events <namespace-flag> --field-selector reason=Flapping"
  expr: |-
    {{ include "guard.alerts.findings" "Flapping" }}

- alert: PodGroupMemberOnFaultyNode
  severity: warning
  for: 0s
  summary: A <dialect> gang in <resource_namespace> runs on a node that reports a fault
  description: "It may crash or hang soon. Run: podgroup-guard status <namespace-flag>"
  expr: |-
    {{ include "guard.alerts.findings" "MemberOnFaultyNode" }}

- alert: PodGroupSuspectNode
  severity: warning
  for: 0s
  summary: Node <node> has broken <value> gangs in a day
  description: "Nothing was cordoned. Run: podgroup-guard history -A --since=24h --by=node"
  expr: max by (node) (podgroup_guard_suspect_node_gangs) >= {{ int $limits.suspectNodeGangs }}

- alert: PodGroupIllegalTransitionStored
  severity: warning
  for: 0s
  summary: A <dialect> PodGroup was stored with a move that breaks <rule>
  description: "Run: kubectl get events -A --field-selector reason=IllegalTransition"
  expr: |-
    max by (dialect, rule) {{ include "guard.alerts.increaseFromZero" "podgroup_guard_illegal_transitions_total" | indent 4 | trim }} > 0

- alert: PodGroupGuardObserverStale
  severity: warning
  for: {{ $limits.observerStaleFor }}
  summary: The observer in {{ $namespace }} cannot see <resource>
  description: "No finding is reported until it can. Run: kubectl -n {{ $namespace }} logs deployment/{{ include "guard.fullname" . }}-observer"
  expr: |-
    max by (resource) (podgroup_guard_watch_fresh) == 0
    or label_replace(absent(podgroup_guard_watch_fresh), "resource", "anything", "", "")
{{- end }}
