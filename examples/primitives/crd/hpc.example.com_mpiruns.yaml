---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: mpiruns.hpc.example.com
spec:
  group: hpc.example.com
  names:
    kind: MPIRun
    listKind: MPIRunList
    plural: mpiruns
    singular: mpirun
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[-1:].type
      name: State
      type: string
    - jsonPath: .status.failures
      name: Failures
      type: integer
    name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            properties:
              activeDeadlineSeconds:
                format: int64
                minimum: 1
                type: integer
              backoffLimit:
                format: int32
                minimum: 0
                type: integer
              command:
                items:
                  type: string
                minItems: 1
                type: array
              image:
                minLength: 1
                type: string
              workerLimits:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                type: object
              workers:
                format: int32
                maximum: 1000
                minimum: 1
                type: integer
            required:
            - command
            - image
            - workers
            type: object
            x-kubernetes-validations:
            - message: 'the spec cannot change: make a new MPIRun'
              rule: self == oldSelf
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failures:
                format: int32
                type: integer
              startTime:
                format: date-time
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must be a host name of at most 45 characters
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,43}[a-z0-9])?$')
    served: true
    storage: true
    subresources:
      status: {}
