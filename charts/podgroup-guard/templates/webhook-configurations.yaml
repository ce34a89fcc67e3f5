{{- include "guard.fillDefaults" . -}}
{{- /* The API server compiles the conditions after each change, while a write waits. */}}
{{- $maxOverrides := 2000 }}
{{- $overrides := .Values.policy.namespaces | default list | len }}
{{- if gt $overrides $maxOverrides }}
{{- fail (printf "policy.namespaces has %d overrides, and the limit is %d. Put namespaces with the same settings in one match, or use patterns such as team-*." $overrides $maxOverrides) }}
{{- end }}
{{- $admission := .Values.admission }}
{{- $namespace := include "guard.namespace" . }}
{{- $prefix := printf "%s/%s" $namespace (include "guard.fullname" .) }}
{{- $annotations := deepCopy $admission.annotations }}
{{- if eq .Values.tls.mode "certManager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" $prefix }}
{{- else if and (eq .Values.tls.mode "existingSecret") (not .Values.tls.caBundle) (not $annotations) }}
{{- fail "tls.mode existingSecret needs tls.caBundle (try --set-file), or admission.annotations that have it injected" }}
{{- end }}

{{- /* Annotations that tell `podgroup-guard doctor` how the chart was installed. */}}
{{- $leftOut := $admission.mutate.enabled | ternary list (list "mutate") }}
{{- range $name, $isOn := $admission.dialects }}{{ if not $isOn }}{{ $leftOut = append $leftOut $name }}{{ end }}{{ end }}
{{- $forDoctor := dict
  "podgroup-guard.dev/policy" (printf "%s/%s" $namespace (include "guard.policyConfigMapName" .))
  "podgroup-guard.dev/off-switch" (printf "%s/%s" $namespace (include "guard.offSwitchName" .))
  "podgroup-guard.dev/max-mode" .Values.maxMode
  "podgroup-guard.dev/left-out" (join "," $leftOut) }}
{{- if eq .Values.tls.mode "selfManaged" }}{{ $_ := set $forDoctor "podgroup-guard.dev/ca-secret" (print $prefix "-ca") }}{{ end }}
{{- if .Values.observer.enabled }}
{{- $_ := set $forDoctor "podgroup-guard.dev/observer" (printf "%s/%s" $namespace (include "guard.serviceAccountName" (list . "observer"))) }}
{{- end }}

{{- /* AKS rewrites a namespaceSelector unless this annotation is there, and Helm 4 then fails on the conflict. */}}
{{- $hasNamespaceSelector := $admission.namespaceLabel }}
{{- range list $admission.users $admission.others $admission.mutate }}
{{- if include "guard.webhook.selector" (list .namespaceSelector list) }}{{ $hasNamespaceSelector = true }}{{ end }}
{{- end }}
{{- if $hasNamespaceSelector }}{{ $annotations = merge $annotations (dict "admissions.enforcer/disabled" "true") }}{{ end }}

{{- /* Every webhook exists whatever the values are, because one that an upgrade added would start with no caBundle. */}}
{{- $unlabelled := dict "root" . "isLabelled" false "isUnused" false }}
{{- $labelled := dict "root" . "isLabelled" true "isUnused" (not $admission.namespaceLabel) }}
{{- range list $unlabelled $labelled }}{{ include "guard.fillContext" . }}{{ end }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
{{ include "guard.metadata" (dict "root" . "clusterWide" true "labels" $admission.labels "annotations" (merge $forDoctor $annotations)) }}
webhooks:
{{ include "guard.webhook.validators" $unlabelled }}
{{ include "guard.webhook.probe" (dict "root" . "path" "/validate") }}
{{ include "guard.webhook.validators" $labelled }}
{{- if $admission.mutate.enabled }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
{{ include "guard.metadata" (dict "root" . "clusterWide" true "labels" $admission.labels "annotations" $annotations) }}
webhooks:
{{ include "guard.webhook.mutator" $unlabelled }}
{{ include "guard.webhook.probe" (dict "root" . "path" "/mutate") }}
{{ include "guard.webhook.mutator" $labelled }}
{{- range list $unlabelled $labelled }}{{ include "guard.zeroCounters" . }}{{ end }}
{{- end }}
