# Written by npm run generate, from the chart's default values.
groups:
  - name: podgroup-guard
    rules:
      - alert: PodGroupGuardControllerDenied
        annotations:
          description: "To stop all denials, run: kubectl -n podgroup-guard create configmap podgroup-guard-off-switch --from-literal=maxMode=warn"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardcontrollerdenied
          summary: A {{ $labels.dialect }} PodGroup is stuck, because {{ $labels.rule }} keeps denying a {{ $labels.writer }}
        expr: |-
          max by (dialect, rule, writer) (podgroup_guard_longest_denial_seconds) >= 180
          and on (dialect, rule, writer)
          sum by (dialect, rule, writer) (increase(podgroup_guard_violations_total{action="denied",writer!="user"}[20m])) > 0
          and on (dialect, rule, writer)
          sum by (dialect, rule, writer) (podgroup_guard_violations_total{action="denied",writer!="user"}) >= 10
        for: 1m
        labels:
          severity: critical
      - alert: PodGroupGuardDown
        annotations:
          description: "Users cannot change a phase where the mode is enforce, and nobody else is checked. Run: podgroup-guard doctor"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguarddown
          summary: No replica of podgroup-guard/podgroup-guard is up and ready
        expr: |-
          absent(podgroup_guard_build_info{component="serve"})
          or max by (component) (podgroup_guard_ready{component="serve"}) == 0
        for: 2m
        labels:
          severity: critical
      - alert: PodGroupGuardFailingOpen
        annotations:
          description: "The writes behind them pass unchecked. Run: podgroup-guard doctor"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardfailingopen
          summary: Calls from the API server to {{ $labels.name }} are failing
        expr: |-
          sum by (name) (
            (apiserver_admission_webhook_fail_open_count{name=~".+[.]podgroup-guard[.]dev"} and on (job, instance) (time() - process_start_time_seconds < 600))
            or (apiserver_admission_webhook_fail_open_count{name=~".+[.]podgroup-guard[.]dev"} unless apiserver_admission_webhook_fail_open_count{name=~".+[.]podgroup-guard[.]dev"} offset 10m)
            or increase(apiserver_admission_webhook_fail_open_count{name=~".+[.]podgroup-guard[.]dev"}[10m])
          ) >= 3
        for: 0s
        labels:
          severity: critical
      - alert: PodGroupGuardOffSwitchOn
        annotations:
          description: "To enforce again, run: kubectl -n podgroup-guard delete configmap podgroup-guard-off-switch"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardoffswitchon
          summary: The off switch of podgroup-guard/podgroup-guard is on, so nothing is denied
        expr: max(podgroup_guard_off_switch_on) == 1
        for: 0s
        labels:
          severity: warning
      - alert: PodGroupGuardOffSwitchIgnored
        annotations:
          description: "It has changed nothing. Run: podgroup-guard doctor"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardoffswitchignored
          summary: The off switch of podgroup-guard/podgroup-guard holds a bad value, or cannot be read
        expr: max(podgroup_guard_off_switch_error) == 1
        for: 1m
        labels:
          severity: warning
      - alert: PodGroupGuardTransitionRejected
        annotations:
          description: 'Nothing was stored. Run: kubectl get events {{ if eq $labels.resource_namespace "_other" }}-A{{ else }}-n {{ $labels.resource_namespace }}{{ end }} --field-selector reason=TransitionDenied'
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardtransitionrejected
          summary: "{{ if $labels.podgroup }}A write by {{ $labels.username }} to PodGroup {{ $labels.resource_namespace }}/{{ $labels.podgroup }}{{ else }}{{ $labels.from }} -> {{ $labels.to }} of a {{ $labels.dialect }} PodGroup in {{ $labels.resource_namespace }}{{ end }} was rejected by {{ $labels.rule }}"
        expr: |-
          (
            max by (rule, resource_namespace, podgroup, username) (podgroup_guard_recent_rejection_info)
            and on (rule, resource_namespace) (
              sum by (dialect, rule, from, to, resource_namespace) (
                (podgroup_guard_rejected_transitions_total and on (job, instance) (time() - process_start_time_seconds < 600))
                or (podgroup_guard_rejected_transitions_total unless podgroup_guard_rejected_transitions_total offset 10m)
                or increase(podgroup_guard_rejected_transitions_total[10m])
              ) > 0
              and on (dialect, rule)
              sum by (dialect, rule) (
                (podgroup_guard_violations_total{action="denied",writer!="scheduler"} > 0 and on (job, instance) (time() - process_start_time_seconds < 600))
                or ((podgroup_guard_violations_total{action="denied",writer!="scheduler"} unless podgroup_guard_violations_total{action="denied",writer!="scheduler"} offset 10m) unless on (job, instance) (time() - process_start_time_seconds > 1200))
                or increase(podgroup_guard_violations_total{action="denied",writer!="scheduler"}[10m])
              ) > 0
            )
          )
          or on (rule, resource_namespace) (
            sum by (dialect, rule, from, to, resource_namespace) (
              (podgroup_guard_rejected_transitions_total and on (job, instance) (time() - process_start_time_seconds < 600))
              or (podgroup_guard_rejected_transitions_total unless podgroup_guard_rejected_transitions_total offset 10m)
              or increase(podgroup_guard_rejected_transitions_total[10m])
            ) > 0
            and on (dialect, rule)
            sum by (dialect, rule) (
              (podgroup_guard_violations_total{action="denied",writer!="scheduler"} > 0 and on (job, instance) (time() - process_start_time_seconds < 600))
              or ((podgroup_guard_violations_total{action="denied",writer!="scheduler"} unless podgroup_guard_violations_total{action="denied",writer!="scheduler"} offset 10m) unless on (job, instance) (time() - process_start_time_seconds > 1200))
              or increase(podgroup_guard_violations_total{action="denied",writer!="scheduler"}[10m])
            ) > 0
          )
        for: 0s
        labels:
          severity: warning
      - alert: PodGroupGuardWouldDeny
        annotations:
          description: "Find it before you enforce that rule. Run: kubectl -n podgroup-guard logs --prefix --tail=20 -l app.kubernetes.io/instance=podgroup-guard"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardwoulddeny
          summary: A write to a {{ $labels.dialect }} PodGroup{{ if $labels.resource_namespace }} in {{ $labels.resource_namespace }}{{ end }} by a {{ $labels.writer }} broke {{ $labels.rule }}, and was only {{ $labels.action }}
        expr: |-
          (
            sum by (dialect, rule, writer, action, resource_namespace) (
              (podgroup_guard_allowed_violations_total and on (job, instance) (time() - process_start_time_seconds < 600))
              or (podgroup_guard_allowed_violations_total unless podgroup_guard_allowed_violations_total offset 10m)
              or increase(podgroup_guard_allowed_violations_total[10m])
            ) > 0
            and on (dialect, rule, writer, action)
            sum by (dialect, rule, writer, action) (
              (podgroup_guard_violations_total{action=~"warned|audited"} > 0 and on (job, instance) (time() - process_start_time_seconds < 600))
              or ((podgroup_guard_violations_total{action=~"warned|audited"} unless podgroup_guard_violations_total{action=~"warned|audited"} offset 10m) unless on (job, instance) (time() - process_start_time_seconds > 1200))
              or increase(podgroup_guard_violations_total{action=~"warned|audited"}[10m])
            ) > 0
          )
          or on (dialect, rule, writer, action)
          sum by (dialect, rule, writer, action) (
            (podgroup_guard_violations_total{action=~"warned|audited"} > 0 and on (job, instance) (time() - process_start_time_seconds < 600))
            or ((podgroup_guard_violations_total{action=~"warned|audited"} unless podgroup_guard_violations_total{action=~"warned|audited"} offset 10m) unless on (job, instance) (time() - process_start_time_seconds > 1200))
            or increase(podgroup_guard_violations_total{action=~"warned|audited"}[10m])
          ) > 0
        for: 0s
        labels:
          severity: warning
      - alert: PodGroupGuardSlow
        annotations:
          description: "Volcano waits for it inside its scheduling cycle. Run: kubectl -n podgroup-guard top pods"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardslow
          summary: The {{ $labels.webhook }} webhook of podgroup-guard/podgroup-guard is slow
        expr: histogram_quantile(0.99, sum by (webhook, le) (rate(podgroup_guard_admission_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels:
          severity: warning
      - alert: PodGroupGuardCertificateExpiring
        annotations:
          description: "It should have been renewed by now. Run: kubectl -n podgroup-guard logs --prefix --tail=20 -l app.kubernetes.io/instance=podgroup-guard"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardcertificateexpiring
          summary: The {{ $labels.certificate }} certificate of {{ $labels.instance }} is near its end
        expr: |-
          min by (instance, certificate) (
            podgroup_guard_certificate_expiry_timestamp_seconds - time() < 14 * 86400
            and podgroup_guard_certificate_expiry_timestamp_seconds - time()
              < (podgroup_guard_certificate_expiry_timestamp_seconds - podgroup_guard_certificate_start_timestamp_seconds) / 5
          )
        for: 5m
        labels:
          severity: warning
      - alert: PodGroupGuardPolicyReloadFailed
        annotations:
          description: "The last good one is in force, and a restart would fail. Run: kubectl -n podgroup-guard logs --prefix --tail=20 -l app.kubernetes.io/instance=podgroup-guard"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardpolicyreloadfailed
          summary: "{{ $labels.instance }} refused its new policy"
        expr: min by (instance) (podgroup_guard_policy_last_reload_successful) == 0
        for: 2m
        labels:
          severity: warning
      - alert: PodGroupMassQuorumLoss
        annotations:
          description: "Look for lost nodes or a wave of preemption. Run: podgroup-guard status -A"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupmassquorumloss
          summary: Many {{ $labels.dialect }} gangs have lost their quorum at once
        expr: |-
          max by (dialect) (sum by (dialect, instance) (
            podgroup_guard_recent_quorum_losses{reason!~"Stated|Reopened|MembersGone|Rescheduling"}
            or (
              last_over_time(podgroup_guard_recent_quorum_losses{reason!~"Stated|Reopened|MembersGone|Rescheduling"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          )) >= 5
        for: 0s
        labels:
          severity: critical
      - alert: PodGroupPartialGang
        annotations:
          description: 'It holds resources, and cannot make progress. Run: podgroup-guard status {{ if eq $labels.resource_namespace "_other" }}-A{{ else }}-n {{ $labels.resource_namespace }}{{ end }}'
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgrouppartialgang
          summary: A {{ $labels.dialect }} gang in {{ $labels.resource_namespace }} runs with too few members
        expr: |-
          max by (dialect, type, resource_namespace) (sum by (dialect, type, resource_namespace, instance) (
            podgroup_guard_findings{type=~"PartialGang"}
            or (
              last_over_time(podgroup_guard_findings{type=~"PartialGang"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          )) > 0
          unless
          max by (dialect, type, resource_namespace) (sum by (dialect, type, resource_namespace, instance) (
            podgroup_guard_planned_findings{type=~"PartialGang"}
            or (
              last_over_time(podgroup_guard_planned_findings{type=~"PartialGang"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          ))
          >= max by (dialect, type, resource_namespace) (sum by (dialect, type, resource_namespace, instance) (
            podgroup_guard_findings{type=~"PartialGang"}
            or (
              last_over_time(podgroup_guard_findings{type=~"PartialGang"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          ))
        for: 10m
        labels:
          severity: critical
      - alert: PodGroupGangDown
        annotations:
          description: "Run: podgroup-guard status {{ $labels.podgroup }} -n {{ $labels.resource_namespace }}"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupgangdown
          summary: The gang {{ $labels.resource_namespace }}/{{ $labels.podgroup }}, with {{ humanize $value }} GPUs, is down
        expr: |-
          max by (resource_namespace, podgroup) (sum by (resource_namespace, podgroup, instance) (
            podgroup_guard_down_gang_gpus
            or (
              last_over_time(podgroup_guard_down_gang_gpus[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          )) >= 64
        for: 15m
        labels:
          severity: warning
      - alert: PodGroupIdleReservation
        annotations:
          description: 'Other jobs may be queued behind it. Run: podgroup-guard status {{ if $labels.queue }}-A{{ else }}{{ if eq $labels.resource_namespace "_other" }}-A{{ else }}-n {{ $labels.resource_namespace }}{{ end }}{{ end }}'
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupidlereservation
          summary: "{{ if $labels.queue }}PodGroups with no live pod hold {{ humanize $value }} {{ $labels.resource }} in queue {{ $labels.queue }}{{ else }}A {{ $labels.dialect }} PodGroup in {{ $labels.resource_namespace }} holds quota with no live pod{{ end }}"
        expr: |-
          max by (dialect, type, resource_namespace) (sum by (dialect, type, resource_namespace, instance) (
            podgroup_guard_findings{type=~"IdleReservation"}
            or (
              last_over_time(podgroup_guard_findings{type=~"IdleReservation"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          )) > 0
          or (
            max by (queue, resource) (sum by (queue, resource, instance) (
              podgroup_guard_idle_resources{type="IdleReservation",resource!="cpu"}
              or (
                last_over_time(podgroup_guard_idle_resources{type="IdleReservation",resource!="cpu"}[10m])
                unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
              )
            )) > 0
            or on (queue)
            max by (queue, resource) (sum by (queue, resource, instance) (
              podgroup_guard_idle_resources{type="IdleReservation"}
              or (
                last_over_time(podgroup_guard_idle_resources{type="IdleReservation"}[10m])
                unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
              )
            )) > 0
          )
        for: 10m
        labels:
          severity: warning
      - alert: PodGroupStatusDisagrees
        annotations:
          description: 'Its controller may be down or stuck. Run: podgroup-guard status {{ if eq $labels.resource_namespace "_other" }}-A{{ else }}-n {{ $labels.resource_namespace }}{{ end }}'
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupstatusdisagrees
          summary: The status of a {{ $labels.dialect }} PodGroup in {{ $labels.resource_namespace }} disagrees with its pods ({{ $labels.type }})
        expr: |-
          max by (dialect, type, resource_namespace) (sum by (dialect, type, resource_namespace, instance) (
            podgroup_guard_findings{type=~"RunningWithoutMembers|PhaseBehindPods|NeverReconciled"}
            or (
              last_over_time(podgroup_guard_findings{type=~"RunningWithoutMembers|PhaseBehindPods|NeverReconciled"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          )) > 0
        for: 10m
        labels:
          severity: warning
      - alert: PodGroupNotStarting
        annotations:
          description: 'Waiting will not help. Run: podgroup-guard status {{ if eq $labels.resource_namespace "_other" }}-A{{ else }}-n {{ $labels.resource_namespace }}{{ end }}'
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupnotstarting
          summary: A {{ $labels.dialect }} gang in {{ $labels.resource_namespace }} cannot start ({{ $labels.type }})
        expr: |-
          max by (dialect, type, resource_namespace) (sum by (dialect, type, resource_namespace, instance) (
            podgroup_guard_findings{type=~"MembersNotStarting|PodGroupMissing"}
            or (
              last_over_time(podgroup_guard_findings{type=~"MembersNotStarting|PodGroupMissing"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          )) > 0
        for: 10m
        labels:
          severity: warning
      - alert: PodGroupFlapping
        annotations:
          description: 'Run: kubectl get events {{ if eq $labels.resource_namespace "_other" }}-A{{ else }}-n {{ $labels.resource_namespace }}{{ end }} --field-selector reason=Flapping'
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupflapping
          summary: A {{ $labels.dialect }} PodGroup in {{ $labels.resource_namespace }} keeps stepping back
        expr: |-
          max by (dialect, type, resource_namespace) (sum by (dialect, type, resource_namespace, instance) (
            podgroup_guard_findings{type=~"Flapping"}
            or (
              last_over_time(podgroup_guard_findings{type=~"Flapping"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          )) > 0
        for: 0s
        labels:
          severity: warning
      - alert: PodGroupMemberOnFaultyNode
        annotations:
          description: 'It may crash or hang soon. Run: podgroup-guard status {{ if eq $labels.resource_namespace "_other" }}-A{{ else }}-n {{ $labels.resource_namespace }}{{ end }}'
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupmemberonfaultynode
          summary: A {{ $labels.dialect }} gang in {{ $labels.resource_namespace }} runs on a node that reports a fault
        expr: |-
          max by (dialect, type, resource_namespace) (sum by (dialect, type, resource_namespace, instance) (
            podgroup_guard_findings{type=~"MemberOnFaultyNode"}
            or (
              last_over_time(podgroup_guard_findings{type=~"MemberOnFaultyNode"}[10m])
              unless on () min by (instance) (podgroup_guard_watch_fresh * min_over_time(podgroup_guard_watch_fresh[1m])) == 1
            )
          )) > 0
        for: 0s
        labels:
          severity: warning
      - alert: PodGroupSuspectNode
        annotations:
          description: "Nothing was cordoned. Run: podgroup-guard history -A --since=24h --by=node"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupsuspectnode
          summary: Node {{ $labels.node }} has broken {{ humanize $value }} gangs in a day
        expr: max by (node) (podgroup_guard_suspect_node_gangs) >= 3
        for: 0s
        labels:
          severity: warning
      - alert: PodGroupIllegalTransitionStored
        annotations:
          description: "Run: kubectl get events -A --field-selector reason=IllegalTransition"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupillegaltransitionstored
          summary: A {{ $labels.dialect }} PodGroup was stored with a move that breaks {{ $labels.rule }}
        expr: |-
          max by (dialect, rule) (
            (podgroup_guard_illegal_transitions_total > 0 and on (job, instance) (time() - process_start_time_seconds < 600))
            or ((podgroup_guard_illegal_transitions_total unless podgroup_guard_illegal_transitions_total offset 10m) unless on (job, instance) (time() - process_start_time_seconds > 1200))
            or increase(podgroup_guard_illegal_transitions_total[10m])
          ) > 0
        for: 0s
        labels:
          severity: warning
      - alert: PodGroupGuardObserverStale
        annotations:
          description: "No finding is reported until it can. Run: kubectl -n podgroup-guard logs deployment/podgroup-guard-observer"
          runbook_url: https://example.com/podgroup-guard/docs/runbook.md#podgroupguardobserverstale
          summary: The observer in podgroup-guard cannot see {{ $labels.resource }}
        expr: |-
          max by (resource) (podgroup_guard_watch_fresh) == 0
          or label_replace(absent(podgroup_guard_watch_fresh), "resource", "anything", "", "")
        for: 5m
        labels:
          severity: warning
