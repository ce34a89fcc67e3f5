{{- include "guard.fillDefaults" . -}}
{{- if .Values.rbac.create }}
{{- $name := include "guard.fullname" . }}
{{- $isSelfManaged := eq .Values.tls.mode "selfManaged" }}
{{- $dialects := .Files.Get "files/dialects.yaml" | fromYaml }}
{{- $observed := .Files.Get "files/api-groups.yaml" | fromYaml }}
{{- $apiGroups := list }}
{{- range $dialects }}{{ $apiGroups = append $apiGroups .apiGroup }}{{ end -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "guard.metadata" (dict "root" . "component" "webhook" "clusterWide" true) }}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  # To confirm a review before it becomes an Event.
  - {apiGroups: {{ toJson $apiGroups }}, resources: [podgroups], verbs: [get]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [{{ quote $name }}]
    verbs: [get{{ if $isSelfManaged }}, patch{{ end }}]
  {{- if .Values.callers.jwt.issuer }}
  - {nonResourceURLs: [/openid/v1/jwks], verbs: [get]}
  {{- end }}
{{- if .Values.observer.enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "guard.metadata" (dict "root" . "component" "observer" "clusterWide" true) }}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
  - {apiGroups: [""], resources: [pods, events], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [list, watch]}
  - {apiGroups: {{ toJson $observed.podgroups }}, resources: [podgroups], verbs: [list, watch]}
  - {apiGroups: [podgroup-guard.dev], resources: [gangdisruptions], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: {{ toJson $observed.queues }}, resources: [queues], verbs: [list, watch]}
  {{- range $dialects }}
  {{- if and $.Values.observer.repair .canRepair }}
  - {apiGroups: [{{ .apiGroup }}], resources: [podgroups], verbs: [get{{ if .statusOnMainResource }}, patch{{ end }}]}
  - {apiGroups: [{{ .apiGroup }}], resources: [podgroups/status], verbs: [patch]}
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "guard.metadata" (dict "root" . "component" "observer") }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: ["{{ $name }}-checkpoint"], verbs: [get, patch]}
{{- end }}
{{- range $component := include "guard.components" . | splitList " " }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "guard.metadata" (dict "root" $ "component" $component "clusterWide" true) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ include "guard.componentName" (list $ $component) | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "guard.serviceAccountName" (list $ $component) | quote }}, namespace: {{ include "guard.namespace" $ | quote }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "guard.metadata" (dict "root" $ "component" $component) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "guard.componentName" (list $ $component) | quote }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "guard.serviceAccountName" (list $ $component) | quote }}, namespace: {{ include "guard.namespace" $ | quote }}}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "guard.metadata" (dict "root" . "component" "webhook") }}
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [{{ include "guard.offSwitchName" . | quote }}], verbs: [get]}
  {{- if $isSelfManaged }}
  - {apiGroups: [""], resources: [secrets], resourceNames: ["{{ $name }}-ca"], verbs: [get, update]}
  {{- end }}
{{- if .Values.rbac.aggregateToView }}
---
# Whoever has the stock view, edit or admin role in a namespace may run status, wait and history there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "guard.metadata" (dict "root" . "suffix" "-view" "clusterWide" true "labels" (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) }}
rules:
  - {apiGroups: {{ toJson $observed.podgroups }}, resources: [podgroups], verbs: [get, list, watch]}
  - {apiGroups: [podgroup-guard.dev], resources: [gangdisruptions], verbs: [get, list, watch]}
{{- end }}
{{- $breakGlassGroup := include "guard.exemptBreakGlassGroup" . }}
{{- if and .Values.rbac.breakGlass $breakGlassGroup }}
---
# kubectl --as-group replaces a person's own groups, so the break-glass group needs its own access to PodGroups.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "guard.metadata" (dict "root" . "suffix" "-break-glass" "clusterWide" true) }}
rules:
  - {apiGroups: {{ toJson $apiGroups }}, resources: [podgroups, podgroups/status], verbs: [get, list, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "guard.metadata" (dict "root" . "suffix" "-break-glass" "clusterWide" true) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "{{ $name }}-break-glass"}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ quote $breakGlassGroup }}}
{{- end }}
{{- end }}
