{{- include "guard.fillDefaults" . -}}
{{- if .Values.observer.enabled }}
{{- $observer := .Values.observer }}
{{- $selector := include "guard.selector" (list . "observer") }}
{{- $args := list "observe" (print "--grace=" $observer.grace) (print "--recovery-timeout=" $observer.recoveryTimeout) }}
{{- $args = concat $args (list
  (print "--history-retention=" $observer.history.retention)
  (print "--history-limit=" (int $observer.history.limit))
  (printf "--checkpoint=%s/%s-checkpoint" (include "guard.namespace" .) (include "guard.fullname" .))) }}
{{- range $observer.nodeSignals }}{{ $args = append $args (print "--node-signal=" (toJson .)) }}{{ end }}
{{- if $observer.repair }}{{ $args = append $args "--repair" }}{{ end }}
{{- range $observer.countedResources }}{{ $args = append $args (print "--resource=" .) }}{{ end }}
{{- /* A larger young generation than the image's, so that each page of a pod list is freed before V8 promotes it. */}}
{{- $nodeOptions := "--max-semi-space-size=16" }}
{{- /* V8 lets garbage pile up in proportion to the heap that it may have, so that is two thirds of the memory limit. */}}
{{- $limit := dig "limits" "memory" "" ($observer.resources | default dict) | toString }}
{{- if regexMatch "^[0-9]+[MG]i$" $limit }}
{{- $mebibytes := mul (regexFind "[0-9]+" $limit | atoi) (hasSuffix "Gi" $limit | ternary 1024 1) }}
{{- $nodeOptions = printf "%s --max-old-space-size=%d" $nodeOptions (div (mul $mebibytes 2) 3) }}
{{- end }}
{{- $env := dict "NODE_OPTIONS" $nodeOptions -}}
apiVersion: apps/v1
kind: Deployment
{{ include "guard.metadata" (dict "root" . "component" "observer" "annotations" $observer.annotations) }}
spec:
  # A second replica would write every Event twice.
  replicas: 1
  progressDeadlineSeconds: {{ int $observer.progressDeadlineSeconds }}
  # The old pod stops only once the new one is ready, so that a refused policy cannot leave the cluster unobserved.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {{- $selector | nindent 6 }}
  template:
    {{- include "guard.pod" (dict "root" . "component" "observer" "args" $args "env" $env) | nindent 4 }}
---
apiVersion: v1
kind: Service
{{ include "guard.metadata" (dict "root" . "component" "observer" "labels" (include "guard.serviceLabel" . | fromYaml)) }}
spec:
  selector: {{- $selector | nindent 4 }}
  # Keep scraping an observer that is not ready: its metrics say why.
  publishNotReadyAddresses: true
  ports:
    - {name: metrics, port: {{ int $observer.metricsPort }}, targetPort: metrics}
{{- end }}
