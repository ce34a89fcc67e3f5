{{/*
Where the API server has MutatingAdmissionPolicy, it sets the counters that a controller leaves out to 0 by itself.
It runs before the webhooks, so the mutator finds them set and is not called. Takes the context of guard.fillContext.
*/}}
{{- define "guard.zeroCounters" -}}
{{- $root := .root -}}
{{- $admission := $root.Values.admission -}}
{{- $apiVersion := "" -}}
{{- range list "admissionregistration.k8s.io/v1beta1" "admissionregistration.k8s.io/v1" -}}
  {{- if $root.Capabilities.APIVersions.Has (print . "/MutatingAdmissionPolicy") }}{{ $apiVersion = . }}{{ end -}}
{{- end -}}
{{- if and $apiVersion $admission.mutate.admissionPolicy (not .isUnused) -}}

{{- $dialects := dict -}}
{{- range include "guard.cel.activeClauses" (list . .cel.needsZeroCounters) | fromJsonArray -}}
  {{- $_ := set $dialects .dialect (get $.dialects .dialect) -}}
{{- end -}}
{{- $condition := include "guard.cel.all" (list
  "type(object.?status.orValue(0)) == map"
  (include "guard.cel.anyClause" (list . .cel.needsZeroCounters))
  (include "guard.cel.mayBePatched" .)) -}}
{{- $suffix := print "-zero-counters" (.isLabelled | ternary "-labelled" "") -}}

{{- if ne $condition "false" }}
---
apiVersion: {{ $apiVersion }}
kind: MutatingAdmissionPolicy
{{ include "guard.metadata" (dict "root" $root "suffix" $suffix "clusterWide" true) }}
spec:
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    {{- with include "guard.webhook.selectors" (list . $admission.mutate) }}{{ trim . | nindent 4 }}{{ end }}
    resourceRules: {{- include "guard.webhook.rules" $dialects | trim | nindent 6 }}
  matchConditions:
    - name: a-counter-is-left-out
      expression: |-
        {{- nindent 8 $condition }}
  variables:
    - {name: sent, expression: "dyn(object.status)"}
    - {name: stored, expression: "dyn(oldObject.?status.orValue({}))"}
    - {name: leftOut, expression: '["running", "succeeded", "failed"].filter(f, variables.sent[?f].orValue(null) == null)'}
    # A write that changes nothing else gets only the zeros that are stored, so that it stays a no-op.
    - name: isNoOp
      expression: |-
        variables.sent.all(f, f in variables.stored)
        && variables.stored.all(f, f in variables.leftOut ? variables.stored[f] == 0 : variables.sent[?f] == variables.stored[?f])
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: |-
          variables.leftOut.filter(f, !variables.isNoOp || f in variables.stored)
            .map(f, JSONPatch{op: "add", path: "/status/" + f, value: 0})
---
apiVersion: {{ $apiVersion }}
kind: MutatingAdmissionPolicyBinding
{{ include "guard.metadata" (dict "root" $root "suffix" $suffix "clusterWide" true) }}
spec:
  policyName: {{ print (include "guard.fullname" $root) $suffix | quote }}
{{- end }}
{{- end }}
{{- end }}
