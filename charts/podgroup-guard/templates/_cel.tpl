{{/*
The parts from which the match conditions are put together. CEL has no variables here, so `[VALUE].exists(name, ...)`
gives a value a name. An error in a condition skips a webhook that fails open, and refuses the write at one that fails closed.
*/}}

{{/* These three take expressions, and leave out what a `true` or a `false` among them makes needless. */}}
{{- define "guard.cel.all" -}}
{{ has "false" . | ternary "false" (without . "true" | join "\n&& " | default "true") }}
{{- end }}

{{- define "guard.cel.any" -}}
{{- $terms := without . "false" | uniq -}}
{{- if has "true" . }}true
{{- else if gt (len $terms) 1 }}({{ join "\n|| " $terms }})
{{- else }}{{ first $terms | default "false" }}{{ end -}}
{{- end }}

{{- define "guard.cel.not" -}}
{{ get (dict "true" "false" "false" "true") . | default (printf "!(%s)" .) }}
{{- end }}

{{/* Takes an expression for a string, and a list. A list of constants costs the API server the same at any size. */}}
{{- define "guard.cel.isIn" -}}
{{ if last . }}{{ first . }} in {{ last . | toJson }}{{ else }}false{{ end }}
{{- end }}

{{/* Takes an expression for a string, and the `regex` of guard.splitPatterns. */}}
{{- define "guard.cel.fits" -}}
{{ if last . }}{{ first . }}.matches({{ printf "(?s)^(%s)$" (last .) | toJson }}){{ else }}false{{ end }}
{{- end }}

{{/* Takes the context and a list of the clauses in files/conditions.yaml. Gives the JSON of those that the values turn on. */}}
{{- define "guard.cel.activeClauses" -}}
{{- $context := first . -}}
{{- $active := list -}}
{{- range last . -}}
  {{- $isWanted := or (not .when) (include "guard.isOn" (list $context.policy .when)) -}}
  {{- $isUnwanted := and .unless (include "guard.isOn" (list $context.policy .unless)) -}}
  {{- if and (hasKey $context.dialects .dialect) $isWanted (not $isUnwanted) }}{{ $active = append $active . }}{{ end -}}
{{- end -}}
{{ toJson $active }}
{{- end }}

{{/* Takes the same, and gives whether the write meets one of them. Dialects with the same clauses share them. */}}
{{- define "guard.cel.anyClause" -}}
{{- $clauses := include "guard.cel.activeClauses" . | fromJsonArray -}}
{{- $apiGroups := dict -}}
{{- range $name, $dialect := (first .).dialects -}}
  {{- $own := list -}}
  {{- range $clauses }}{{ if eq .dialect $name }}{{ $own = append $own .cel }}{{ end }}{{ end -}}
  {{- with $own -}}
    {{- $cel := uniq . | join "\n|| " -}}
    {{- $_ := set $apiGroups $cel (append (get $apiGroups $cel | default list) $dialect.apiGroup) -}}
  {{- end -}}
{{- end -}}
{{- $terms := list -}}
{{- range $cel, $groups := $apiGroups -}}
  {{- $terms = append $terms (printf "request.resource.group in %s && (%s)" (toJson $groups) (nindent 2 $cel)) -}}
{{- end -}}
{{ include "guard.cel.any" $terms }}
{{- end }}

{{/*
Takes a list of {match, value}, of which the last fits every namespace. Gives as JSON the `values`, and the `index` into
them of the first entry that fits the request's namespace. Neighbours with the same value share one test. The tests
are a flat list, because CEL nests only 250 levels deep.
*/}}
{{- define "guard.cel.byNamespace" -}}
{{- $runs := list -}}
{{- $run := dict -}}
{{- range . -}}
  {{- if not (deepEqual .value $run.value) -}}
    {{- $run = dict "value" .value "match" list -}}
    {{- $runs = append $runs $run -}}
  {{- end -}}
  {{- $_ := set $run "match" (concat $run.match (.match | default list)) -}}
{{- end -}}
{{- $values := list -}}
{{- range $runs }}{{ $values = append $values .value }}{{ end -}}
{{- $index := printf "[request.namespace].map(n, [%strue].indexOf(true))[0]" (include "guard.cel.namespaceTests" (initial $runs)) -}}
{{ dict "values" $values "index" $index | toJson }}
{{- end }}

{{/* As short as can be: there may be thousands, and CEL limits the length of an expression. */}}
{{- define "guard.cel.namespaceTests" -}}
{{- range . -}}
  {{- if join "" .match | contains "*" -}}
n.matches({{ printf "^(%s)$" (join "\n" .match | include "guard.patternRegex" | replace "\n" "|") | toJson }}),
  {{- else -}}
n in{{ toJson .match }},
  {{- end -}}
{{- end -}}
{{- end }}
