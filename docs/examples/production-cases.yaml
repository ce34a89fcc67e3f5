# yaml-language-server: $schema=../schemas/cases.schema.json
#
# What production-policy.yaml must do.
cases:
  # The schedulers are never in the way.
  - name: Volcano admits a job
    as: &volcano system:serviceaccount:volcano-system:volcano-scheduler
    from: Pending
    to: Inqueue
    expect: allowed

  - name: Volcano steps back with no ticket when pods are lost
    dialect: volcano
    as: *volcano
    from: Running
    to: Pending
    minMember: 8
    running: 7
    expect: allowed

  - name: so does the coscheduling controller
    as: system:serviceaccount:scheduler-plugins:scheduler-plugins-controller
    from: Running
    to: Pending
    running: 0
    expect: allowed

  # Tenants change no phase.
  - name: a tenant creates a Pending PodGroup
    dialect: volcano
    from: null
    to: Pending
    expect: allowed

  - name: and cannot admit it
    from: Pending
    to: Inqueue
    expect: denied

  - name: not even with an account that is named like a scheduler
    as: system:serviceaccount:ml:my-scheduler
    clusterRights: false
    from: Pending
    to: Inqueue
    expect: denied

  - name: nor step it back, ticket or not
    dialect: volcano
    from: Running
    to: Pending
    reason: "NodeMaintenance: OPS-4711"
    expect: denied
    rule: scheduler-only

  # SREs step back with a ticket.
  - name: an SRE with a ticket
    dialect: volcano
    groups: [sre]
    from: Running
    to: Pending
    reason: "NodeMaintenance: draining rack 12, OPS-4711"
    expect: allowed

  - name: an SRE with none
    dialect: volcano
    groups: [sre]
    from: Running
    to: Pending
    reason: "Incident: it broke"
    expect: denied
    rule: reason-rejected

  # The retrier states a reason, and needs no ticket.
  - name: the retrier reopens a failed PodGroup
    as: system:serviceaccount:ml:retrier
    from: Failed
    to: Pending
    reason: Retry
    expect: allowed

  - name: nobody else does
    groups: [sre]
    from: Failed
    to: Pending
    reason: "Retry: OPS-4711"
    expect: denied

  - name: break-glass always works
    groups: ["podgroup-guard:break-glass"]
    from: Finished
    to: Pending
    expect: exempted
