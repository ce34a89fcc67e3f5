{{/* What the templates need to know of the policy. files/policy.yaml holds the code's defaults. */}}

{{/* The policy's top level as JSON, with the default for each key that is missing or null. */}}
{{- define "guard.topLevelPolicy" -}}
{{- $policy := omit .Values.policy "namespaces" | deepCopy -}}
{{- include "guard.fillSection" (dict "values" $policy "defaults" (.Files.Get "files/policy.yaml" | fromYaml).defaults) -}}
{{ toJson $policy }}
{{- end }}

{{/* Takes a policy and a dotted key. Gives "true" if that key is, and nothing otherwise. */}}
{{- define "guard.isOn" -}}
{{- $value := first . -}}
{{- range splitList "." (last .) }}{{ $value = get $value . }}{{ end -}}
{{- if $value }}true{{ end -}}
{{- end }}

{{/*
Takes a list of names and patterns, and gives them apart as JSON: {names, regex}, where `regex` holds alternatives. CEL
has no clock, so an exemption with `until` is left out: it holds while the webhook answers, and not in an outage.
*/}}
{{- define "guard.splitPatterns" -}}
{{- $names := list -}}
{{- $alternatives := list -}}
{{- range . -}}
  {{- if not (kindIs "string" .) -}}
  {{- else if contains "*" . }}{{ $alternatives = append $alternatives (include "guard.patternRegex" .) -}}
  {{- else }}{{ $names = append $names . }}{{ end -}}
{{- end -}}
{{ dict "names" $names "regex" (join "|" $alternatives) | toJson }}
{{- end }}

{{/* Takes one of the policy's patterns, where * is any run of characters. */}}
{{- define "guard.patternRegex" -}}
{{ regexQuoteMeta . | replace "\\*" ".*" }}
{{- end }}

{{/* The name of the break-glass group if the policy's top level exempts it, if only until some time, and nothing otherwise. */}}
{{- define "guard.exemptBreakGlassGroup" -}}
{{- $name := (.Files.Get "files/policy.yaml" | fromYaml).breakGlassGroup -}}
{{- $isExempt := false -}}
{{- range (include "guard.topLevelPolicy" . | fromJson).exempt.groups -}}
  {{- $pattern := . -}}
  {{- if not (kindIs "string" .) }}{{ $pattern = .name }}{{ end -}}
  {{- if regexMatch (printf "^%s$" (include "guard.patternRegex" $pattern)) $name }}{{ $isExempt = true }}{{ end -}}
{{- end -}}
{{- if $isExempt }}{{ $name }}{{ end -}}
{{- end }}

{{/*
Takes a list of sections of the policy, and gives the moves that they forbid as JSON: ["DIALECT FROM TO"].
*/}}
{{- define "guard.forbiddenMoves" -}}
{{- $moves := list -}}
{{- range . -}}
  {{- range $name, $dialect := .dialects -}}
    {{- range ($dialect | default dict).forbid }}{{ $moves = append $moves (printf "%s %s %s" $name .from .to) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{ uniq $moves | toJson }}
{{- end }}

{{/*
Takes a list: the top level, an override, and a key such as `reasons`. Gives "true" if the key holds something in that
namespace, or in an entry of `allow` there.
*/}}
{{- define "guard.isSetInNamespace" -}}
{{- $key := last . -}}
{{- $override := index . 1 -}}
{{- $holders := list (kindIs "map" (get $override $key) | ternary $override (first .)) -}}
{{- range initial . -}}
  {{- range .dialects }}{{ $holders = concat $holders ((. | default dict).allow | default list) }}{{ end -}}
{{- end -}}
{{- $values := list -}}
{{- range $holders }}{{ $values = concat $values (get . $key | default dict | values) }}{{ end -}}
{{- if compact $values }}true{{ end -}}
{{- end }}

{{/*
Adds to the context of the match conditions, which holds root and isLabelled:
  policy      the top level, with its defaults
  namespaces  each override, and last {}, which stands for all other namespaces. Each has the mode in force there.
  cel         files/conditions.yaml
  dialects    those of files/dialects.yaml that the values guard
*/}}
{{- define "guard.fillContext" -}}
{{- $root := .root -}}
{{- $policy := include "guard.topLevelPolicy" $root | fromJson -}}
{{- $strictness := ($root.Files.Get "files/policy.yaml" | fromYaml).strictness -}}
{{- $namespaces := append ($root.Values.policy.namespaces | default list | deepCopy) dict -}}
{{- range $namespaces -}}
  {{- $mode := $.isLabelled | ternary "enforce" (.mode | default $policy.mode) -}}
  {{- $_ := set . "mode" (gt (get $strictness $mode) (get $strictness $root.Values.maxMode) | ternary $root.Values.maxMode $mode) -}}
{{- end -}}
{{- $dialects := dict -}}
{{- range $name, $dialect := $root.Files.Get "files/dialects.yaml" | fromYaml -}}
  {{- if get $root.Values.admission.dialects $name }}{{ $_ := set $dialects $name $dialect }}{{ end -}}
{{- end -}}
{{- $_ := set . "policy" $policy -}}
{{- $_ = set . "namespaces" $namespaces -}}
{{- $_ = set . "cel" ($root.Files.Get "files/conditions.yaml" | fromYaml) -}}
{{- $_ = set . "dialects" $dialects -}}
{{- end }}
