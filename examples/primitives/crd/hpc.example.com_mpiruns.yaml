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
        description: MPIRun stands for a platform's existing CRD. It has none of jobkit's
          types.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: MPIRunSpec is what a user writes.
            properties:
              activeDeadlineSeconds:
                description: ActiveDeadlineSeconds fails the run this long after its
                  start time.
                format: int64
                minimum: 1
                type: integer
              backoffLimit:
                description: BackoffLimit is how many failures the run survives. Unset
                  is unlimited.
                format: int32
                minimum: 0
                type: integer
              command:
                description: Command is the launcher's, such as mpirun and the program.
                items:
                  type: string
                minItems: 1
                type: array
              image:
                description: Image has MPI, sshd and the program.
                minLength: 1
                type: string
              workerLimits:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                  x-kubernetes-int-or-string: true
                description: WorkerLimits are each worker's resources.
                type: object
              workers:
                description: Workers is how many pods run ranks.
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
            description: MPIRunStatus is all that the operator can remember.
            properties:
              conditions:
                description: Conditions are Pending, Running, Restarting, Complete
                  and Failed.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failures:
                description: Failures counts the pods that have failed.
                format: int32
                type: integer
              startTime:
                description: StartTime is when the gang was admitted.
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
