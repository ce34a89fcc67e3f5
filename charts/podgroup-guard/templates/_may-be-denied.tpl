{{/* Whether the policy might deny a change of phase to someone who is no scheduler. Only such a write fails closed. */}}

{{/*
Takes the context and one of its namespaces. Gives as JSON what is enforced there: the ids of rules, and the
moves that `forbid` closes.
*/}}
{{- define "guard.enforcedIn" -}}
{{- $policy := (first .).policy -}}
{{- $namespace := last . -}}
{{- $enforced := list -}}
{{- if eq $namespace.mode "enforce" -}}
  {{- range (first .).cel.mayBeDenied -}}
    {{- $setting := get ($namespace.rules | default dict) .rule | default (get $policy.rules .rule) -}}
    {{- $hasWhatItNeeds := or (not .needs) (include "guard.isSetInNamespace" (list $policy $namespace .needs)) -}}
    {{- if and (eq $setting "enforce") $hasWhatItNeeds }}{{ $enforced = append $enforced .rule }}{{ end -}}
  {{- end -}}
  {{- if has "illegal-transition" $enforced -}}
    {{- $enforced = concat $enforced (include "guard.forbiddenMoves" (list $policy $namespace) | fromJsonArray) -}}
  {{- end -}}
{{- end -}}
{{ toJson $enforced }}
{{- end }}

{{/*
Takes the context and the values of guard.cel.byNamespace. Gives whether something that is enforced in the run `i`
may deny the move. Where all runs that enforce anything agree, as by default, no clause has to ask.
*/}}
{{- define "guard.cel.enforcesMove" -}}
{{- $context := first . -}}
{{- $lists := list -}}
{{- range last . }}{{ if not (has .enforced $lists) }}{{ $lists = append $lists .enforced }}{{ end }}{{ end -}}
{{- $anywhere := list -}}
{{- range $lists }}{{ $anywhere = concat $anywhere . | uniq }}{{ end -}}

{{- $clausesByRule := dict -}}
{{- range $context.cel.mayBeDenied }}{{ $_ := set $clausesByRule .rule .clauses }}{{ end -}}
{{- $clauses := list -}}
{{- range $entry := $anywhere -}}
  {{- $move := splitList " " $entry -}}
  {{- $ofMove := list (dict "dialect" (first $move) "cel" (printf "[from, to] == %s" (rest $move | toJson))) -}}
  {{- range get $clausesByRule $entry | default $ofMove -}}
    {{- $cel := gt (len $lists) 1 | ternary (printf "%s in enforced && (%s)" (toJson $entry) .cel) .cel -}}
    {{- $clauses = append $clauses (dict "dialect" .dialect "cel" $cel) -}}
  {{- end -}}
{{- end -}}

{{- $cel := include "guard.cel.anyClause" (list $context $clauses) -}}
{{- if ne $cel "false" -}}
  {{- $cel = printf "[%s].exists(from, [%s].exists(to,\n%s))" $context.cel.oldPhase $context.cel.newPhase $cel -}}
  {{- if gt (len $lists) 1 -}}
    {{- $listOfRun := list -}}
    {{- range $run := last . -}}
      {{- range $index, $list := $lists }}{{ if deepEqual $list $run.enforced }}{{ $listOfRun = append $listOfRun $index }}{{ end }}{{ end -}}
    {{- end -}}
    {{- $cel = printf "[%s[%s[i]]].exists(enforced, %s)" (toJson $lists) (toJson $listOfRun) $cel -}}
  {{- end -}}
{{- end -}}
{{ $cel }}
{{- end }}

{{/* Takes a list of CEL literals, and the one that means nothing. Gives that of the run `i`, or nothing if all mean nothing. */}}
{{- define "guard.cel.ofRun" -}}
{{- if without (first .) (last .) -}}
{ {{- range $index, $literal := first . }}{{ if ne $literal (last $) }}{{ $index }}:{{ $literal }},{{ end }}{{ end -}} }[?i].orValue({{ last . }})
{{- end -}}
{{- end }}

{{/* Takes the same as guard.cel.enforcesMove. Gives whether the top level or the run `i` exempts the writer. */}}
{{- define "guard.cel.isExempt" -}}
{{- $context := first . -}}
{{- $username := include "guard.cel.username" . -}}
{{- $userGroups := "request.userInfo.?groups.orValue([])" -}}
{{- $users := include "guard.splitPatterns" $context.policy.exempt.users | fromJson -}}
{{- $groups := include "guard.splitPatterns" $context.policy.exempt.groups | fromJson -}}

{{- $userRegexes := list -}}
{{- $groupSets := list -}}
{{- $groupRegexes := list -}}
{{- range last . -}}
  {{- $ownUsers := include "guard.splitPatterns" .exempt.users | fromJson -}}
  {{- $alternatives := list $ownUsers.regex -}}
  {{- range $ownUsers.names }}{{ $alternatives = append $alternatives (regexQuoteMeta .) }}{{ end -}}
  {{- $userRegexes = append $userRegexes (compact $alternatives | join "|" | toJson) -}}
  {{- $ownGroups := include "guard.splitPatterns" .exempt.groups | fromJson -}}
  {{- $set := dict -}}
  {{- range $ownGroups.names }}{{ $_ := set $set . 0 }}{{ end -}}
  {{- $groupSets = append $groupSets (toJson $set) -}}
  {{- $groupRegexes = append $groupRegexes (toJson $ownGroups.regex) -}}
{{- end -}}

{{- $tests := list (include "guard.cel.isIn" (list $username $users.names)) (include "guard.cel.fits" (list $username $users.regex)) -}}
{{- with include "guard.cel.ofRun" (list $userRegexes "\"\"") -}}
  {{- $tests = append $tests (printf "%s.matches(\"(?s)^(\" + %s + \")$\")" $username .) -}}
{{- end -}}
{{- with $groups.names }}{{ $tests = append $tests (printf "%s.exists(g, g in %s)" $userGroups (toJson .)) }}{{ end -}}
{{- with include "guard.cel.ofRun" (list $groupSets "{}") -}}
  {{- $tests = append $tests (printf "[%s].exists(names, %s.exists(g, g in names))" . $userGroups) -}}
{{- end -}}

{{- /*
A pattern costs its length times that of each group. Past what is left of the cost limit, which is little beside the
check of rights, the patterns are not tried: the webhook then finds the exemption, as long as it answers.
*/ -}}
{{- $regexes := list (include "guard.cel.ofRun" (list $groupRegexes "\"\"")) (empty $groups.regex | ternary "" (toJson $groups.regex)) | compact -}}
{{- if $regexes -}}
  {{- $budget := printf "(%s ? 50000 : 800000)" (include "guard.cel.writerNames" $context | fromJson).mayBeTrusted -}}
  {{- $cost := printf "%s.map(g, size(g) / 10 + 1).sum() * (size(regex) / 4 + 10)" $userGroups -}}
  {{- $tests = append $tests (printf "[\"(?s)^(\" + %s + \")$\"].exists(regex, %s < %s\n  && %s.exists(g, g != \"\" && g.matches(regex)))" (join " + \"|\" + " $regexes) $cost $budget $userGroups) -}}
{{- end -}}
{{ include "guard.cel.any" $tests }}
{{- end }}

{{/* Takes the context. */}}
{{- define "guard.cel.mayBeDenied" -}}
{{- $entries := list -}}
{{- range .namespaces -}}
  {{- $enforced := include "guard.enforcedIn" (list $ .) | fromJsonArray -}}
  {{- $exempt := empty $enforced | ternary dict (.exempt | default dict) -}}
  {{- $entries = append $entries (dict "match" .match "value" (dict "enforced" $enforced "exempt" $exempt)) -}}
{{- end -}}
{{- $found := include "guard.cel.byNamespace" $entries | fromJson -}}

{{- /* The rules only warn of a service account's update with no status, since spark-submit makes one. */ -}}
{{- $omitsStatus := printf "%s && !has(request.subResource) && !object.?status.?phase.hasValue()" (include "guard.cel.isServiceAccount" .) -}}
{{- $cel := include "guard.cel.all" (list
  (include "guard.cel.enforcesMove" (list . $found.values))
  (include "guard.cel.not" $omitsStatus)
  (include "guard.cel.isExempt" (list . $found.values) | include "guard.cel.not")) -}}
{{- if and (ne $cel "false") (gt (len $found.values) 1) }}[{{ $found.index }}].exists(i, {{ $cel }}){{ else }}{{ $cel }}{{ end -}}
{{- end }}
