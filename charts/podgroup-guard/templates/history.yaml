{{- include "guard.fillDefaults" . -}}
{{- if .Values.observer.enabled }}
{{- if .Values.observer.history.installCrd }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
# It is a template, because Helm installs nothing from crds/ in an upgrade. Deleting it would delete the history.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
{{ include "guard.metadata" (dict "root" . "name" "gangdisruptions.podgroup-guard.dev" "clusterWide" true "annotations" $keep) }}
spec: {{- .Files.Get "files/gangdisruptions.yaml" | nindent 2 }}
{{- end }}
---
# The observer fills this ConfigMap.
apiVersion: v1
kind: ConfigMap
{{ include "guard.metadata" (dict "root" . "suffix" "-checkpoint" "labels" (dict "podgroup-guard.dev/checkpoint" "true")) }}
{{- end }}
