{{- include "guard.fillDefaults" . -}}
{{- $webhook := .Values.webhook }}
{{- $name := include "guard.fullname" . }}
{{- $selector := include "guard.selector" (list . "webhook") | fromYaml }}
{{- $port := include "guard.webhookPort" . | int }}
{{- $args := list "serve"
  (printf "--port=%d" $port)
  (printf "--shutdown-delay=%ds" (int $webhook.shutdownDelaySeconds))
  (print "--webhook-configuration=" $name)
  (printf "--off-switch=%s/%s" (include "guard.namespace" .) (include "guard.offSwitchName" .)) }}
{{- /* Also with the observer off, when its account needs no name, so that no other account's write passes for a repair. */}}
{{- $observerAccount := .Values.observer.serviceAccount.name | default (include "guard.componentName" (list . "observer")) }}
{{- $args = append $args (printf "--repair-user=system:serviceaccount:%s:%s" (include "guard.namespace" .) $observerAccount) }}
{{- if .Values.recentRejections }}{{ $args = append $args "--recent-rejections" }}{{ end }}
{{- $volumes := list }}

{{- with .Values.tls }}
{{- if eq .mode "selfManaged" }}
{{- $args = concat $args (list
  (printf "--ca-secret=%s/%s-ca" (include "guard.namespace" $) $name)
  (print "--dns-name=" (include "guard.serviceHost" $))
  (print "--ca-lifetime=" .selfManaged.caLifetime)
  (print "--leaf-lifetime=" .selfManaged.leafLifetime)) }}
{{- else }}
{{- $secret := print $name "-tls" }}
{{- if eq .mode "existingSecret" }}{{ $secret = required "tls.mode existingSecret needs tls.existingSecret" .existingSecret }}{{ end }}
{{- $volumes = append $volumes (dict "name" "tls" "secret" (dict "secretName" $secret)) }}
{{- $args = concat $args (list "--tls-cert-file=/etc/podgroup-guard/tls/tls.crt" "--tls-key-file=/etc/podgroup-guard/tls/tls.key") }}
{{- end }}
{{- end }}

{{- with .Values.callers.clientCa }}
{{- if or .configMap .names }}
{{- $volumes = append $volumes (dict "name" "client-ca" "configMap" (dict "name" (required "callers.clientCa.names needs callers.clientCa.configMap" .configMap))) }}
{{- $args = append $args "--client-ca-file=/etc/podgroup-guard/client-ca/ca.crt" }}
{{- range .names }}{{ $args = append $args (print "--client-name=" .) }}{{ end }}
{{- end }}
{{- end }}
{{- with .Values.callers.jwt }}
{{- if and .issuer .audience .subjects }}
{{- $args = concat $args (list (print "--jwt-issuer=" .issuer) (print "--jwt-audience=" .audience)) }}
{{- range .subjects }}{{ $args = append $args (print "--jwt-subject=" .) }}{{ end }}
{{- else if or .issuer .audience .subjects }}
{{- fail "callers.jwt needs all of issuer, audience and subjects" }}
{{- end }}
{{- end }}

{{- $spread := list }}
{{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
{{- $spread = append $spread (dict "topologyKey" . "maxSkew" 1 "whenUnsatisfiable" "ScheduleAnyway"
  "labelSelector" (dict "matchLabels" $selector) "matchLabelKeys" (list "pod-template-hash")) }}
{{- end }}
{{- /* On the host's network a new pod may find no node with its ports free, until an old pod has stopped. */}}
{{- $rollingUpdate := $webhook.hostNetwork | ternary (dict "maxUnavailable" 1 "maxSurge" 0) (dict "maxUnavailable" 0 "maxSurge" 1) }}
{{- /* After the shutdown delay, open requests get 10 s at most to finish. */}}
{{- $spec := dict
  "terminationGracePeriodSeconds" (add $webhook.shutdownDelaySeconds 20)
  "topologySpreadConstraints" ($webhook.topologySpreadConstraints | default $spread)
  "dnsPolicy" ($webhook.dnsPolicy | default ($webhook.hostNetwork | ternary "ClusterFirstWithHostNet" ""))
  "hostNetwork" $webhook.hostNetwork -}}
apiVersion: apps/v1
kind: Deployment
{{ include "guard.metadata" (dict "root" . "component" "webhook" "annotations" $webhook.annotations) }}
spec:
  {{- if not (kindIs "invalid" $webhook.replicas) }}
  replicas: {{ int $webhook.replicas }}
  {{- end }}
  minReadySeconds: 5
  progressDeadlineSeconds: {{ int $webhook.progressDeadlineSeconds }}
  strategy: {{- $webhook.strategy | default (dict "type" "RollingUpdate" "rollingUpdate" $rollingUpdate) | toYaml | nindent 4 }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    {{- include "guard.pod" (dict "root" . "component" "webhook" "args" $args "volumes" $volumes "spec" $spec
      "ports" (list (dict "name" "https" "containerPort" $port))) | nindent 4 }}
---
apiVersion: v1
kind: Service
{{ include "guard.metadata" (dict "root" . "component" "webhook" "labels" (include "guard.serviceLabel" . | fromYaml) "annotations" .Values.service.annotations) }}
spec:
  selector: {{- toYaml $selector | nindent 4 }}
  ports:
    - {name: https, port: {{ int .Values.service.port }}, targetPort: https}
    - {name: metrics, port: {{ int $webhook.metricsPort }}, targetPort: metrics}
{{- if $webhook.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "guard.metadata" (dict "root" . "component" "webhook") }}
spec:
  maxUnavailable: {{ $webhook.podDisruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
{{- end }}
