# Written by npm run generate, from src/generate/conditions.
oldPhase: oldObject.?status.?phase.orValue("")
newPhase: object.?status.?phase.orValue("")
isOrdinaryMove:
  - dialect: coscheduling
    cel: |-
      oldObject.?status.?phase.orValue("") in {"Pending":["","Unknown"],"PreScheduling":["","Pending","Unknown"],"Scheduling":["","Pending","PreScheduling","Unknown"],"Scheduled":["","Pending","PreScheduling","Scheduling","Unknown"],"Running":["","PreScheduling","Scheduling","Scheduled","Unknown"],"Unknown":[""],"Finished":["","PreScheduling","Scheduling","Scheduled","Running","Unknown"],"Failed":["","PreScheduling","Scheduling","Scheduled","Running","Unknown"]}[?object.?status.?phase.orValue("")].orValue([])
      && (object.status.phase != "Running" || double(object.status.?running.orValue(0)) + double(object.status.?succeeded.orValue(0)) >= double(object.?spec.?minMember.orValue(0)))
      && (object.status.phase != "Finished" || double(object.status.?succeeded.orValue(0)) >= double(object.?spec.?minMember.orValue(0)))
      && (object.status.phase != "Failed" || double(object.status.?failed.orValue(0)) >= double(1))
      && (object.status.?reason.orValue("") in ["","AwaitingMembers","MembersCreated","AwaitingPlacement","MembersPlaced","QuorumMet","StateUnknown","MembersSucceeded","MemberFailed"] || object.status.?reason == oldObject.?status.?reason)
  - dialect: koordinator
    cel: |-
      oldObject.?status.?phase.orValue("") in {"Pending":["","Unknown"],"PreScheduling":["","Pending","Unknown"],"Scheduling":["","Pending","PreScheduling","Unknown"],"Scheduled":["","Pending","PreScheduling","Scheduling","Unknown"],"Running":["","PreScheduling","Scheduling","Scheduled","Unknown"],"Unknown":[""],"Finished":["","PreScheduling","Scheduling","Scheduled","Running","Unknown"],"Failed":["","PreScheduling","Scheduling","Scheduled","Running","Unknown"]}[?object.?status.?phase.orValue("")].orValue([])
      && (object.status.phase != "Running" || double(object.status.?running.orValue(0)) + double(object.status.?succeeded.orValue(0)) >= double(object.?spec.?minMember.orValue(0)))
      && (object.status.phase != "Finished" || double(object.status.?succeeded.orValue(0)) >= double(object.?spec.?minMember.orValue(0)))
      && (object.status.phase != "Failed" || double(object.status.?failed.orValue(0)) >= double(1))
      && (object.status.?reason.orValue("") in ["","AwaitingMembers","MembersCreated","AwaitingPlacement","MembersPlaced","QuorumMet","StateUnknown","MembersSucceeded","MemberFailed"] || object.status.?reason == oldObject.?status.?reason)
  - dialect: volcano
    cel: |-
      oldObject.?status.?phase.orValue("") in {"Pending":[""],"Inqueue":["","Pending"],"Running":["","Pending","Inqueue","Unknown"],"Unknown":["","Pending","Inqueue"],"Completed":["","Pending","Inqueue","Running","Unknown"]}[?object.?status.?phase.orValue("")].orValue([])
      && (object.status.phase != "Completed" || double(object.status.?succeeded.orValue(0)) + double(object.status.?failed.orValue(0)) >= double(object.?spec.?minMember.orValue(0)))
mayNeedPatch:
  - dialect: coscheduling
    when: mutations.zeroCounters
    unless: dialects.coscheduling.extendedStatus
    cel: |-
      object.?status.?phase.orValue("") != "" && [object.status.?running, object.status.?succeeded, object.status.?failed].exists(n, n.orValue(null) == null)
      && object.?status != oldObject.?status
  - dialect: coscheduling
    when: dialects.coscheduling.extendedStatus
    cel: has(object.status)
  - dialect: koordinator
    when: mutations.zeroCounters
    unless: dialects.koordinator.extendedStatus
    cel: |-
      object.?status.?phase.orValue("") != "" && [object.status.?running, object.status.?succeeded, object.status.?failed].exists(n, n.orValue(null) == null)
      && object.?status != oldObject.?status
  - dialect: koordinator
    when: dialects.koordinator.extendedStatus
    cel: has(object.status)
  - dialect: koordinator
    when: mutations.restoreStatus
    cel: object.?status.?phase.orValue("") == "" && oldObject.?status.?phase.orValue("") != ""
  - dialect: volcano
    when: mutations.restoreStatus
    cel: object.?status.?phase.orValue("") == "" && oldObject.?status.?phase.orValue("") != ""
  - dialect: volcano
    when: mutations.regressedCondition
    cel: oldObject.?status.?phase.orValue("") in {"Pending":["Inqueue","Running","Unknown","Completed"],"Inqueue":["Completed"],"Unknown":["Running","Completed"]}[?object.?status.?phase.orValue("")].orValue([])
  - dialect: volcano
    when: mutations.regressedCondition
    cel: |-
      type(object.?status.?conditions.orValue([])) != list || size(object.?status.?conditions.orValue([])) + size(oldObject.?status.?conditions.orValue([])) > 100
      || object.?status.?conditions.orValue([]).filter(c, type(c) == map && c.?type.orValue("") == "Regressed") != oldObject.?status.?conditions.orValue([]).filter(c, type(c) == map && c.?type.orValue("") == "Regressed")
      || object.?status.?phase.orValue("") in ["Running","Completed"] && oldObject.?status.?conditions.orValue([]).exists(c, type(c) == map && c.?type.orValue("") == "Regressed" && c.?status.orValue("") == "True")
needsZeroCounters:
  - dialect: coscheduling
    when: mutations.zeroCounters
    unless: dialects.coscheduling.extendedStatus
    cel: |-
      object.?status.?phase.orValue("") != "" && [object.status.?running, object.status.?succeeded, object.status.?failed].exists(n, n.orValue(null) == null)
      && object.?status != oldObject.?status
  - dialect: koordinator
    when: mutations.zeroCounters
    unless: dialects.koordinator.extendedStatus
    cel: |-
      object.?status.?phase.orValue("") != "" && [object.status.?running, object.status.?succeeded, object.status.?failed].exists(n, n.orValue(null) == null)
      && object.?status != oldObject.?status
mayBeDenied:
  - rule: phase-erased
    clauses:
      - dialect: coscheduling
        cel: '!(from in [""]) && to in [""]'
      - dialect: koordinator
        cel: '!(from in [""]) && to in [""]'
      - dialect: volcano
        cel: '!(from in [""]) && to in [""]'
  - rule: unknown-phase
    clauses:
      - dialect: coscheduling
        cel: '!(to in ["","Pending","PreScheduling","Scheduling","Scheduled","Running","Unknown","Finished","Failed"])'
      - dialect: koordinator
        cel: '!(to in ["","Pending","PreScheduling","Scheduling","Scheduled","Running","Unknown","Finished","Failed"])'
      - dialect: volcano
        cel: '!(to in ["","Pending","Inqueue","Running","Unknown","Completed"])'
  - rule: scheduler-only
    clauses:
      - dialect: coscheduling
        cel: from in ["","Pending"] && !(to in ["Pending"]) || !(from in ["","Pending"])
      - dialect: koordinator
        cel: from in ["","Pending"] && !(to in ["Pending"]) || !(from in ["","Pending"])
      - dialect: volcano
        cel: from in ["","Pending"] && !(to in ["Pending"]) || !(from in ["","Pending"])
  - rule: final-phase
    clauses:
      - dialect: coscheduling
        cel: from in ["Finished","Failed"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Running","Unknown","Finished","Failed"]
      - dialect: koordinator
        cel: from in ["Finished","Failed"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Running","Unknown","Finished","Failed"]
  - rule: illegal-transition
    clauses:
      - dialect: coscheduling
        cel: from in ["Pending"] && to in ["Running","Unknown","Finished","Failed"]
      - dialect: koordinator
        cel: from in ["Pending"] && to in ["Running","Unknown","Finished","Failed"]
      - dialect: volcano
        cel: from in ["Running","Unknown","Completed"] && to in ["Inqueue"]
  - rule: counters-contradict
    clauses:
      - dialect: coscheduling
        cel: to in ["Running","Finished","Failed"]
      - dialect: koordinator
        cel: to in ["Running","Finished","Failed"]
      - dialect: volcano
        cel: to in ["Completed"]
  - rule: reason-required
    clauses:
      - dialect: coscheduling
        cel: from in ["PreScheduling","Scheduling"] && to in ["Pending","PreScheduling","Unknown"] || from in ["Scheduled","Running"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Unknown"] || from in ["Finished","Failed"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Running","Unknown","Finished","Failed"]
      - dialect: koordinator
        cel: from in ["PreScheduling","Scheduling"] && to in ["Pending","PreScheduling","Unknown"] || from in ["Scheduled","Running"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Unknown"] || from in ["Finished","Failed"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Running","Unknown","Finished","Failed"]
      - dialect: volcano
        cel: from in ["Inqueue","Unknown"] && to in ["Pending"] || from in ["Running"] && to in ["Pending","Unknown"] || from in ["Completed"] && to in ["Pending","Inqueue","Running","Unknown"]
  - rule: reason-rejected
    needs: reasons
    clauses:
      - dialect: coscheduling
        cel: from in ["PreScheduling","Scheduling"] && to in ["Pending","PreScheduling","Unknown"] || from in ["Scheduled","Running"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Unknown"] || from in ["Finished","Failed"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Running","Unknown","Finished","Failed"]
      - dialect: koordinator
        cel: from in ["PreScheduling","Scheduling"] && to in ["Pending","PreScheduling","Unknown"] || from in ["Scheduled","Running"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Unknown"] || from in ["Finished","Failed"] && to in ["Pending","PreScheduling","Scheduling","Scheduled","Running","Unknown","Finished","Failed"]
      - dialect: volcano
        cel: from in ["Inqueue","Unknown"] && to in ["Pending"] || from in ["Running"] && to in ["Pending","Unknown"] || from in ["Completed"] && to in ["Pending","Inqueue","Running","Unknown"]
  - rule: self-admission
    clauses:
      - dialect: volcano
        cel: '!(from in ["Inqueue","Running","Unknown"]) && to in ["Inqueue","Running","Unknown"]'
