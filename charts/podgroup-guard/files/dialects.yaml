# Written by npm run generate, from src/model/dialects.
coscheduling:
  apiGroup: scheduling.x-k8s.io
  statusOnMainResource: false
  canRepair: true
koordinator:
  apiGroup: scheduling.sigs.k8s.io
  statusOnMainResource: true
  canRepair: true
volcano:
  apiGroup: scheduling.volcano.sh
  statusOnMainResource: true
  canRepair: false
