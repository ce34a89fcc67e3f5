# Written by npm run generate, from src/history/object.ts.
group: podgroup-guard.dev
scope: Namespaced
names:
  kind: GangDisruption
  plural: gangdisruptions
  singular: gangdisruption
versions:
  - name: v1
    served: true
    storage: true
    additionalPrinterColumns:
      - name: PodGroup
        type: string
        jsonPath: .spec.podGroup
        priority: 0
      - name: Cause
        type: string
        jsonPath: .status.cause
        priority: 0
      - name: Node
        type: string
        jsonPath: .status.node
        priority: 0
      - name: GPUs
        type: number
        jsonPath: .spec.gpus
        priority: 0
      - name: Down
        type: string
        jsonPath: .status.down
        priority: 0
      - name: Recovered
        type: boolean
        jsonPath: .status.recovered
        priority: 0
      - name: Age
        type: date
        jsonPath: .spec.disruptedAt
        priority: 0
      - name: Owner
        type: string
        jsonPath: .spec.owner
        priority: 1
      - name: Queue
        type: string
        jsonPath: .spec.queue
        priority: 1
      - name: Message
        type: string
        jsonPath: .status.message
        priority: 1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              id:
                type: string
                description: The id of the same disruption in the observer's log.
              dialect:
                type: string
              podGroup:
                type: string
              podGroupUID:
                type: string
              queue:
                type: string
              owner:
                description: The PodGroup's owner, as Kind/name.
                type: string
              ownerUID:
                type: string
              labels:
                description: The PodGroup's labels.
                type: object
                additionalProperties:
                  type: string
              disruptedAt:
                description: When the gang lost its quorum.
                type: string
                format: date-time
              requests:
                type: object
                additionalProperties:
                  type: number
                  minimum: 0
                description: What it requested until then, in cores, bytes or devices.
              gpus:
                description: The whole GPUs among those.
                type: number
            required:
              - id
              - dialect
              - podGroup
              - disruptedAt
              - requests
          status:
            type: object
            properties:
              cause:
                type: string
              message:
                type: string
              pod:
                type: string
              node:
                type: string
              exitCode:
                type: integer
                minimum: -9007199254740991
              stated:
                type: boolean
              category:
                type: string
              suspectNode:
                type: string
              evidence:
                type: array
                items:
                  type: string
              revised:
                type: boolean
              recovered:
                description: Whether the quorum came back. Absent until the end.
                type: boolean
              downUntil:
                description: The last moment at which the gang was known to be down.
                type: string
                format: date-time
              downSeconds:
                type: number
                minimum: 0
                description: The time in which it is known to have been down.
              atLeast:
                type: boolean
                description: Whether it may have been down for longer.
              down:
                description: downSeconds and atLeast, for people.
                type: string
              setbacks:
                description: When it last stepped back or restarted.
                type: array
                items:
                  type: string
                  format: date-time
            required:
              - cause
              - message
              - downUntil
              - downSeconds
              - atLeast
        required:
          - spec
          - status
