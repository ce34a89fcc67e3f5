{{/* The fields that all of our webhooks share. Takes root, name and path. */}}
{{- define "guard.webhook.common" -}}
- name: {{ .name }}.podgroup-guard.dev
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  clientConfig:
    service:
      name: {{ include "guard.fullname" .root | quote }}
      namespace: {{ include "guard.namespace" .root | quote }}
      port: {{ int .root.Values.service.port }}
      path: {{ .path }}
    {{- /* Omit caBundle when something else writes it: even an empty one would conflict in a Helm 4 upgrade. */}}
    {{- if and (eq .root.Values.tls.mode "existingSecret") .root.Values.tls.caBundle }}
    caBundle: {{ b64enc .root.Values.tls.caBundle }}
    {{- end }}
{{- end }}

{{/*
A label selector as JSON, or nothing when it selects everything. Takes a selector from the values, and a list of
further match expressions. AKS rewrites every namespaceSelector, and Helm 4 would conflict with it even over {}.
*/}}
{{- define "guard.webhook.selector" -}}
{{- $given := first . | default dict -}}
{{- $selector := omit $given "matchLabels" "matchExpressions" -}}
{{- with $given.matchLabels }}{{ $_ := set $selector "matchLabels" . }}{{ end -}}
{{- with concat ($given.matchExpressions | default list) (last .) }}{{ $_ := set $selector "matchExpressions" . }}{{ end -}}
{{- with $selector }}{{ toJson . }}{{ end -}}
{{- end }}

{{/* The namespaceSelector and objectSelector, where they select anything less than all. Takes the context and settings. */}}
{{- define "guard.webhook.selectors" -}}
{{- $byLabel := list -}}
{{- if (first .).root.Values.admission.namespaceLabel -}}
  {{- $byLabel = list (dict "key" "podgroup-guard.dev/mode" "operator" ((first .).isLabelled | ternary "In" "NotIn") "values" (list "enforce")) -}}
{{- end -}}
{{- with include "guard.webhook.selector" (list (last .).namespaceSelector $byLabel) }}
namespaceSelector: {{ . }}
{{- end }}
{{- with include "guard.webhook.selector" (list (last .).objectSelector list) }}
objectSelector: {{ . }}
{{- end }}
{{- end }}

{{/* The rules for the writes that can change status. Takes dialects by name. */}}
{{- define "guard.webhook.rules" -}}
{{- range . }}
- {apiGroups: [{{ .apiGroup }}], apiVersions: ["*"], operations: [UPDATE], resources: [podgroups/status], scope: Namespaced}
{{- if .statusOnMainResource }}
- {apiGroups: [{{ .apiGroup }}], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [podgroups], scope: Namespaced}
{{- end }}
{{- end }}
{{- end }}

{{/*
A webhook for those writes. Takes context, name, path, settings, conditionName and condition. In a labelled context
it is the twin for the namespaces that have the label podgroup-guard.dev/mode=enforce.
*/}}
{{- define "guard.webhook" -}}
{{- $context := .context -}}
{{- $name := print .name ($context.isLabelled | ternary "-labelled" "") -}}
{{- $path := print .path ($context.isLabelled | ternary "/enforce" "") -}}
{{- $maxCharacters := 100000 -}}
{{- if gt (len .condition) $maxCharacters -}}
  {{- fail (printf "the policy makes a match condition of %d characters for the webhook %s, and the API server takes %d. Shorten policy.namespaces, policy.exempt or policy.schedulers, for example with patterns such as team-*." (len .condition) $name $maxCharacters) -}}
{{- end -}}
{{ include "guard.webhook.common" (dict "root" $context.root "name" $name "path" $path) }}
  failurePolicy: {{ .settings.failurePolicy }}
  timeoutSeconds: {{ int .settings.timeoutSeconds }}
  {{- $settings := .settings }}
  {{- if $context.isUnused }}
    {{- /* The twin is there only to get its caBundle. No object fits this selector, which is cheaper to try than CEL. */}}
    {{- $never := list (dict "key" "podgroup-guard.dev/unused" "operator" "Exists") (dict "key" "podgroup-guard.dev/unused" "operator" "DoesNotExist") }}
    {{- $settings = set (deepCopy $settings) "objectSelector" (dict "matchExpressions" $never) }}
  {{- end }}
  {{- with include "guard.webhook.selectors" (list $context $settings) }}{{ trim . | nindent 2 }}{{ end }}
  rules: {{- include "guard.webhook.rules" $context.dialects | trim | nindent 4 }}
  {{- /* One joined expression stops at its first false, while the API server would evaluate every entry of a list. */}}
  matchConditions:
    - name: {{ .conditionName }}
      expression: |-
        {{- nindent 8 .condition }}
{{- end }}

{{/* The three validating webhooks, which share the changes of phase between them. Takes the context. */}}
{{- define "guard.webhook.validators" -}}
{{- $admission := .root.Values.admission -}}
{{- $conditions := dict "closed" "false" "open" "false" "scheduler" "false" -}}
{{- if not .isUnused }}{{ $conditions = include "guard.cel.validators" . | fromJson }}{{ end -}}
{{ include "guard.webhook" (dict "context" . "name" "validate" "path" "/validate" "settings" $admission.users
  "conditionName" "the-policy-may-deny-a-user-or-tenant" "condition" $conditions.closed) }}
{{ include "guard.webhook" (dict "context" . "name" "validate-open" "path" "/validate" "settings" $admission.others
  "conditionName" "anyone-else-changes-the-phase" "condition" $conditions.open) }}
{{ include "guard.webhook" (dict "context" . "name" "validate-scheduler" "path" "/validate/scheduler" "settings" $admission.others
  "conditionName" "a-scheduler-makes-an-unusual-move" "condition" $conditions.scheduler) }}
{{- end }}

{{/* The mutating webhook. Takes the context. */}}
{{- define "guard.webhook.mutator" -}}
{{ include "guard.webhook" (dict "context" . "name" "mutate" "path" "/mutate" "settings" .root.Values.admission.mutate
  "conditionName" "may-need-a-patch" "condition" (.isUnused | ternary "false" (include "guard.cel.mutator" .))) }}
{{- end }}

{{/* The webhook that `podgroup-guard doctor` calls. It matches only dry runs that carry the probe label. */}}
{{- define "guard.webhook.probe" -}}
{{ include "guard.webhook.common" (dict "root" .root "name" "probe" "path" .path) }}
  failurePolicy: Ignore
  timeoutSeconds: 5
  objectSelector:
    matchExpressions:
      - {key: podgroup-guard.dev/probe, operator: Exists}
  rules:
    {{- range .root.Files.Get "files/dialects.yaml" | fromYaml }}
    - {apiGroups: [{{ .apiGroup }}], apiVersions: ["*"], operations: [CREATE], resources: [podgroups], scope: Namespaced}
    {{- end }}
  matchConditions:
    - name: dry-run
      expression: request.?dryRun.orValue(false)
{{- end }}
