# Written by npm run generate, from src/model/dialects.
podgroups:
  - scheduling.x-k8s.io
  - scheduling.sigs.k8s.io
  - scheduling.volcano.sh
  - scheduling.run.ai
  - scheduling.k8s.io
queues:
  - scheduling.volcano.sh
  - scheduling.run.ai
