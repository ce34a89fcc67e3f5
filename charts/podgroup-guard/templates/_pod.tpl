{{/*
A container's env. Takes env, a dict of the chart's own variables, and extraEnv. A variable in extraEnv replaces
ours, because server-side apply refuses a name that is listed twice.
*/}}
{{- define "guard.env" -}}
{{- $own := .env -}}
{{- range .extraEnv }}{{ $own = omit $own (toString .name) }}{{ end -}}
{{- $env := list -}}
{{- range $name, $value := $own }}{{ $env = append $env (dict "name" $name "value" $value) }}{{ end -}}
{{ concat $env .extraEnv | toYaml }}
{{- end }}

{{/* The text of the policy file. Kubernetes allows an object 256 KiB of annotations, and pods carry it in one. */}}
{{- define "guard.policyFile" -}}
{{- $text := "apiVersion: podgroup-guard/v1\n" -}}
{{- with omit .Values.policy "apiVersion" }}{{ $text = print $text (toYaml .) "\n" }}{{ end -}}
{{- $maxBytes := 250000 -}}
{{- if gt (len $text) $maxBytes -}}
{{- fail (printf "policy takes %d bytes as YAML, and the limit is %d. Let one entry of policy.namespaces match many namespaces." (len $text) $maxBytes) -}}
{{- end -}}
{{- $text -}}
{{- end }}

{{- define "guard.image" -}}
{{- $image := .Values.image -}}
{{- $registry := $image.registry -}}
{{- $namesItsRegistry := regexMatch "^([^/]*[.:][^/]*|localhost)/" $image.repository -}}
{{- if not $namesItsRegistry }}{{ $registry = $registry | default (.Values.global | default dict).imageRegistry }}{{ end -}}
{{- /* The release workflow sets this annotation. A default in values.yaml would win over global.imageRegistry. */ -}}
{{- if eq $image.repository "podgroup-guard" }}{{ $registry = $registry | default (index .Chart.Annotations "podgroup-guard.dev/image-registry") }}{{ end -}}
{{ with $registry }}{{ trimSuffix "/" . }}/{{ end }}{{ $image.repository }}{{ with $image.digest }}@{{ . }}{{ else }}:{{ $image.tag | default .Chart.AppVersion }}{{ end }}
{{- end }}

{{/* As JSON. Parent charts list global.imagePullSecrets either as names or as {name}. */}}
{{- define "guard.imagePullSecrets" -}}
{{- $secrets := .Values.imagePullSecrets -}}
{{- $global := (.Values.global | default dict).imagePullSecrets -}}
{{- range kindIs "slice" $global | ternary $global list -}}
  {{- $secrets = append $secrets (kindIs "string" . | ternary (dict "name" .) .) -}}
{{- end -}}
{{ uniq $secrets | toJson }}
{{- end }}

{{/* The webhook's port. On the host's network, 10250 is the kubelet's. */}}
{{- define "guard.webhookPort" -}}
{{- $port := int .Values.webhook.port -}}
{{ and .Values.webhook.hostNetwork (eq $port 10250) | ternary 9443 $port }}
{{- end }}

{{/*
The pod template of both Deployments. Takes root, component and args, and optionally env (a dict), ports, volumes
and spec (more fields of the pod's spec).
*/}}
{{- define "guard.pod" -}}
{{- $root := .root -}}
{{- $self := list $root .component -}}
{{- $values := get $root.Values .component -}}
{{- /*
The policy is part of the pod template, so each ReplicaSet keeps its own, and there is no object for an upgrade to
overwrite or prune. A policy that is refused stops its rollout, and the old pods can still restart.
*/ -}}
{{- $policy := dict "podgroup-guard.dev/policy-file" (include "guard.policyFile" $root) -}}
{{- $pullSecrets := dict "imagePullSecrets" (include "guard.imagePullSecrets" $root | fromJsonArray) -}}
{{- $env := merge (dict "PODGROUP_GUARD_HOST" "::") (.env | default dict) -}}
metadata:
  labels: {{- merge (include "guard.selector" $self | fromYaml) $values.podLabels $root.Values.commonLabels | toYaml | nindent 4 }}
  annotations: {{- merge $policy $values.podAnnotations | toYaml | nindent 4 }}
spec:
  serviceAccountName: {{ include "guard.serviceAccountName" $self | quote }}
  {{- /* A link to our own Service would set PODGROUP_GUARD_PORT, which the program reads as --port. */}}
  enableServiceLinks: false
  securityContext: {{- toYaml $values.podSecurityContext | nindent 4 }}
  {{- range $key, $value := merge (pick $values "priorityClassName" "nodeSelector" "tolerations" "affinity") $pullSecrets (.spec | default dict) }}
  {{- if $value }}{{ dict $key $value | toYaml | nindent 2 }}{{ end }}
  {{- end }}
  containers:
    - name: {{ .component }}
      image: {{ include "guard.image" $root | quote }}
      imagePullPolicy: {{ $root.Values.image.pullPolicy }}
      args:
        {{- toYaml .args | nindent 8 }}
        - --metrics-port={{ int $values.metricsPort }}
        - --policy=/etc/podgroup-guard/policy/policy.yaml
        - --max-mode={{ $root.Values.maxMode }}
        - --max-namespaces={{ int $root.Values.maxNamespaces }}
        - --log-level={{ $root.Values.logLevel }}
        {{- with $values.extraArgs }}{{ toYaml . | nindent 8 }}{{ end }}
      env: {{- include "guard.env" (dict "env" $env "extraEnv" $values.extraEnv) | nindent 8 }}
      ports:
        {{- with .ports }}{{ toYaml . | nindent 8 }}{{ end }}
        - {name: metrics, containerPort: {{ int $values.metricsPort }}}
      {{- range $probe := list "startupProbe" "livenessProbe" "readinessProbe" }}
      {{ $probe }}: {{- index $values $probe | toYaml | nindent 8 }}
      {{- end }}
      resources: {{- toYaml $values.resources | nindent 8 }}
      securityContext: {{- toYaml $values.securityContext | nindent 8 }}
      volumeMounts:
        - {name: policy-file, mountPath: /etc/podgroup-guard/policy, readOnly: true}
        {{- range .volumes }}
        - {name: {{ .name }}, mountPath: /etc/podgroup-guard/{{ .name }}, readOnly: true}
        {{- end }}
        {{- with $values.extraVolumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
  volumes:
    - name: policy-file
      downwardAPI:
        items:
          - path: policy.yaml
            fieldRef: {apiVersion: v1, fieldPath: "metadata.annotations['podgroup-guard.dev/policy-file']"}
    {{- with concat (.volumes | default list) $values.extraVolumes }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}
