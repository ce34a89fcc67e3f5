# yaml-language-server: $schema=../schemas/policy.schema.json
#
# Tenants change no phase, SREs step back with a ticket, and a retry controller reopens Failed PodGroups with none.
# Run its cases with:
#   podgroup-guard test production-cases.yaml --policy production-policy.yaml
apiVersion: podgroup-guard/v1
rules: { scheduler-only: enforce }
reasons: { pattern: "OPS-[0-9]+" }
dialects:
  volcano:
    allow: [{ from: Running, to: Pending, groups: [sre] }]
  coscheduling:
    allow: [{ from: Failed, to: Pending, users: ["system:serviceaccount:ml:retrier"], reasons: {} }]
