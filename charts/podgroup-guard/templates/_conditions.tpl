{{/* Which writes each webhook gets: see docs/outages.md. Each template takes the context of guard.fillContext. */}}

{{- define "guard.cel.username" -}}
request.userInfo.?username.orValue("")
{{- end }}

{{- define "guard.cel.isServiceAccount" -}}
{{ include "guard.cel.username" . }}.startsWith("system:serviceaccount:")
{{- end }}

{{/* Whether the writer may write PodGroups in every namespace. This costs 700,000 of the 1,000,000 that an expression may. */}}
{{- define "guard.cel.hasClusterRights" -}}
["update", "patch"].exists(verb, authorizer.group(request.resource.group).resource("podgroups")
  .subresource(request.?subResource.orValue("")).check(verb).allowed())
{{- end }}

{{/*
Tests of the writer's name, as JSON:
  isListed       `schedulers` gives it exactly
  fitsPolicy     it fits a pattern there
  fitsAny        it fits that or the default pattern, as a scheduler does that `schedulers` has left out
  mayBeTrusted   cluster-wide rights would let it through in an outage
*/}}
{{- define "guard.cel.writerNames" -}}
{{- $username := include "guard.cel.username" . -}}
{{- $default := (.root.Files.Get "files/policy.yaml" | fromYaml).defaults.schedulers -}}
{{- $listed := include "guard.splitPatterns" .policy.schedulers | fromJson -}}
{{- $any := concat .policy.schedulers $default | uniq | include "guard.splitPatterns" | fromJson -}}
{{- $fitsAny := include "guard.cel.fits" (list $username $any.regex) -}}
{{ dict
  "isListed" (include "guard.cel.isIn" (list $username $listed.names))
  "fitsPolicy" (include "guard.cel.fits" (list $username $listed.regex))
  "fitsAny" $fitsAny
  "mayBeTrusted" (printf "(%s || %s)" (include "guard.cel.isServiceAccount" .) $fitsAny) | toJson }}
{{- end }}

{{- define "guard.cel.isScheduler" -}}
{{- $names := include "guard.cel.writerNames" . | fromJson -}}
{{- $fitsWithRights := include "guard.cel.all" (list $names.fitsPolicy (include "guard.cel.hasClusterRights" .)) -}}
{{ include "guard.cel.any" (list $names.isListed $fitsWithRights) }}
{{- end }}

{{/* Whether the validator would answer a scheduler with a bare allow. A move that any namespace forbids never counts. */}}
{{- define "guard.cel.isOrdinaryMove" -}}
{{- $forbidden := list -}}
{{- range prepend .namespaces .policy | include "guard.forbiddenMoves" | fromJsonArray -}}
  {{- $move := splitList " " . -}}
  {{- $forbidden = append $forbidden (dict "dialect" (first $move) "cel" (printf "[%s, %s] == %s" $.cel.oldPhase $.cel.newPhase (rest $move | toJson))) -}}
{{- end -}}
{{ include "guard.cel.all" (list
  "!request.?options.?fieldManager.orValue(\"\").startsWith(\"reason=\")"
  (include "guard.cel.anyClause" (list . .cel.isOrdinaryMove))
  (include "guard.cel.anyClause" (list . $forbidden) | include "guard.cel.not")) }}
{{- end }}

{{/* The conditions of the three validating webhooks, as JSON. No write meets two of them. */}}
{{- define "guard.cel.validators" -}}
{{- $names := include "guard.cel.writerNames" . | fromJson -}}
{{- $rights := include "guard.cel.hasClusterRights" . -}}
{{- $changesPhase := printf "%s != %s" .cel.newPhase .cel.oldPhase -}}
{{- $isNotListed := include "guard.cel.not" $names.isListed -}}
{{- $isTrusted := printf "%s\n&& %s" $names.mayBeTrusted $rights -}}
{{- $fitsWithRights := printf "%s\n&& %s" $names.fitsAny $rights -}}
{{- $mayBeDenied := include "guard.cel.mayBeDenied" . -}}

{{- $failsOpen := printf "(%s\n? !%s\n: !(%s))" $isTrusted $names.fitsAny $mayBeDenied -}}
{{- if eq $mayBeDenied "false" }}{{ $failsOpen = include "guard.cel.not" $fitsWithRights }}{{ end -}}

{{- $hasSchedulersName := eq $names.fitsPolicy $names.fitsAny | ternary "true" (include "guard.cel.any" (list $names.isListed $names.fitsPolicy)) -}}
{{- $needsNoCall := .root.Values.admission.includeSchedulers | ternary (include "guard.cel.isOrdinaryMove" .) "true" -}}
{{- $isSkipped := include "guard.cel.all" (list $hasSchedulersName $needsNoCall) -}}

{{ dict
  "closed" (include "guard.cel.all" (list $changesPhase $isNotListed $mayBeDenied (include "guard.cel.not" $isTrusted)))
  "open" (include "guard.cel.all" (list $changesPhase $isNotListed $failsOpen))
  "scheduler" (include "guard.cel.all" (list $changesPhase (include "guard.cel.not" $isSkipped) (include "guard.cel.any" (list $names.isListed $fitsWithRights))))
  | toJson }}
{{- end }}

{{/* Whether the values let the write be patched: its namespace is not in audit mode, and its writer is not left out. */}}
{{- define "guard.cel.mayBePatched" -}}
{{- $entries := list -}}
{{- range .namespaces }}{{ $entries = append $entries (dict "match" .match "value" (ne .mode "audit")) }}{{ end -}}
{{- $found := include "guard.cel.byNamespace" $entries | fromJson -}}
{{- $modeAllows := gt (len $found.values) 1 | ternary (printf "%s[%s]" (toJson $found.values) $found.index) (first $found.values | toString) -}}
{{- $isLeftOut := .root.Values.admission.includeSchedulers | ternary "false" (include "guard.cel.isScheduler" .) -}}
{{ include "guard.cel.all" (list $modeAllows (include "guard.cel.not" $isLeftOut)) }}
{{- end }}

{{/* The condition of the mutating webhook. A status that cannot be read is left to the webhook. */}}
{{- define "guard.cel.mutator" -}}
{{- $mayNeedPatch := include "guard.cel.anyClause" (list . .cel.mayNeedPatch) -}}
{{- if ne $mayNeedPatch "false" -}}
  {{- $mayNeedPatch = printf "(type(object.?status.orValue({})) != map || type(%s) != string\n|| %s)" .cel.newPhase $mayNeedPatch -}}
{{- end -}}
{{ include "guard.cel.all" (list $mayNeedPatch (include "guard.cel.mayBePatched" .)) }}
{{- end }}
