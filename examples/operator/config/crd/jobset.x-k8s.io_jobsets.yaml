apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: jobsets.jobset.x-k8s.io
spec:
  group: jobset.x-k8s.io
  names:
    kind: JobSet
    listKind: JobSetList
    plural: jobsets
    singular: jobset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.terminalState
      name: TerminalState
      type: string
    - jsonPath: .status.restarts
      name: Restarts
      type: string
    - jsonPath: .status.conditions[?(@.type=="Completed")].status
      name: Completed
      type: string
    - jsonPath: .spec.suspend
      name: Suspended
      type: string
    - jsonPath: .status.lifecycle.summary.ready
      name: Ready
      type: string
    - jsonPath: .status.lifecycle.summary.reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.lifecycle.summary.message
      name: Message
      priority: 1
      type: string
    name: v1alpha2
    schema:
      openAPIV3Schema:
        description: JobSet is a group of batch Jobs.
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
            description: Spec is what the set runs.
            properties:
              coordinator:
                description: Coordinator picks a pod whose address every Job and pod
                  is labelled with.
                properties:
                  jobIndex:
                    description: JobIndex is the Job's index there.
                    format: int32
                    type: integer
                  podIndex:
                    description: PodIndex is the pod's completion index.
                    format: int32
                    type: integer
                  replicatedJob:
                    description: ReplicatedJob names the group that the Job is in.
                    type: string
                required:
                - replicatedJob
                type: object
              failurePolicy:
                description: FailurePolicy is that the first failed Job fails the
                  set, if unset.
                properties:
                  maxRestarts:
                    description: MaxRestarts is how many counted restarts there may
                      be, of the set and of single Jobs together.
                    format: int32
                    type: integer
                  restartStrategy:
                    default: Recreate
                    description: RestartStrategy is Recreate if unset.
                    type: string
                  rules:
                    description: Rules are tried in order.
                    items:
                      description: |-
                        FailureRule picks an action for the failed Jobs that match all of its lists. An
                        empty list matches anything.
                      properties:
                        action:
                          description: Action is what to do.
                          type: string
                        name:
                          description: Name shows in the set's status when the rule
                            matches.
                          type: string
                        onJobFailureMessagePatterns:
                          description: OnJobFailureMessagePatterns matches a Job whose
                            message any of these RE2 expressions finds.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        onJobFailureReasons:
                          description: OnJobFailureReasons matches a Job that failed
                            for any of these reasons.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        targetReplicatedJobs:
                          description: TargetReplicatedJobs matches a Job of any of
                            these.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - action
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              managedBy:
                description: ManagedBy names the controller in charge. Every other
                  one leaves the set alone.
                type: string
              network:
                default: {}
                description: Network configures the set's headless Service.
                properties:
                  enableDNSHostnames:
                    default: true
                    description: EnableDNSHostnames makes the Service and gives pods
                      its subdomain. It is true if unset.
                    type: boolean
                  publishNotReadyAddresses:
                    default: true
                    description: PublishNotReadyAddresses is true if unset.
                    type: boolean
                  subdomain:
                    description: Subdomain names the Service. It is the set's name
                      if unset.
                    type: string
                type: object
              replicatedJobs:
                description: ReplicatedJobs are the groups of Jobs.
                items:
                  description: ReplicatedJob is a group of Jobs that share a template.
                  properties:
                    dependsOn:
                      description: DependsOn lists earlier replicated jobs that this
                        one waits for.
                      items:
                        description: DependsOn is a replicated job to wait for.
                        properties:
                          name:
                            description: Name is the replicated job's.
                            type: string
                          status:
                            description: Status is what it must have reached.
                            type: string
                        required:
                        - name
                        - status
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    groupName:
                      default: default
                      description: GroupName gathers replicated jobs for the group
                        labels. It is "default" if unset.
                      type: string
                    name:
                      description: Name is unique in the set.
                      maxLength: 63
                      type: string
                    replicas:
                      default: 1
                      description: Replicas is the number of Jobs. It is 1 if unset.
                      format: int32
                      type: integer
                    template:
                      description: Template defaults to completionMode Indexed and
                        restartPolicy OnFailure.
                      properties:
                        metadata:
                          properties:
                            annotations:
                              additionalProperties:
                                type: string
                              type: object
                            finalizers:
                              items:
                                type: string
                              type: array
                            labels:
                              additionalProperties:
                                type: string
                              type: object
                            name:
                              type: string
                            namespace:
                              type: string
                          type: object
                        spec:
                          properties:
                            activeDeadlineSeconds:
                              format: int64
                              type: integer
                            backoffLimit:
                              format: int32
                              type: integer
                            backoffLimitPerIndex:
                              format: int32
                              type: integer
                            completionMode:
                              type: string
                            completions:
                              format: int32
                              type: integer
                            managedBy:
                              type: string
                            manualSelector:
                              type: boolean
                            maxFailedIndexes:
                              format: int32
                              type: integer
                            parallelism:
                              format: int32
                              type: integer
                            podFailurePolicy:
                              properties:
                                rules:
                                  items:
                                    properties:
                                      action:
                                        type: string
                                      onExitCodes:
                                        properties:
                                          containerName:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              format: int32
                                              type: integer
                                            type: array
                                            x-kubernetes-list-type: set
                                        required:
                                        - operator
                                        - values
                                        type: object
                                      onPodConditions:
                                        items:
                                          properties:
                                            status:
                                              type: string
                                            type:
                                              type: string
                                          required:
                                          - type
                                          type: object
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - action
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - rules
                              type: object
                            podReplacementPolicy:
                              type: string
                            scheduling:
                              properties:
                                disruptionMode:
                                  properties:
                                    all:
                                      type: object
                                    single:
                                      type: object
                                  type: object
                                  x-kubernetes-validations:
                                  - message: field is immutable
                                    rule: self == oldSelf
                                resourceClaims:
                                  items:
                                    properties:
                                      name:
                                        minLength: 1
                                        type: string
                                      resourceClaimName:
                                        type: string
                                      resourceClaimTemplateName:
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  maxItems: 4
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                  x-kubernetes-validations:
                                  - message: field is immutable
                                    rule: self == oldSelf
                                schedulingConstraints:
                                  properties:
                                    topology:
                                      items:
                                        properties:
                                          key:
                                            minLength: 1
                                            type: string
                                        required:
                                        - key
                                        type: object
                                      maxItems: 1
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                  x-kubernetes-validations:
                                  - message: field is immutable
                                    rule: self == oldSelf
                                schedulingPolicy:
                                  properties:
                                    basic:
                                      type: object
                                    gang:
                                      properties:
                                        minCount:
                                          format: int32
                                          minimum: 1
                                          type: integer
                                      type: object
                                  type: object
                              type: object
                              x-kubernetes-validations:
                              - message: field schedulingConstraints is immutable
                                  once set
                                rule: '!has(oldSelf.schedulingConstraints) || has(self.schedulingConstraints)'
                              - message: field disruptionMode is immutable once set
                                rule: '!has(oldSelf.disruptionMode) || has(self.disruptionMode)'
                              - message: field resourceClaims is immutable once set
                                rule: '!has(oldSelf.resourceClaims) || has(self.resourceClaims)'
                            selector:
                              properties:
                                matchExpressions:
                                  items:
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            successPolicy:
                              properties:
                                rules:
                                  items:
                                    properties:
                                      succeededCount:
                                        format: int32
                                        type: integer
                                      succeededIndexes:
                                        type: string
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - rules
                              type: object
                            suspend:
                              type: boolean
                            template:
                              properties:
                                metadata:
                                  properties:
                                    annotations:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    finalizers:
                                      items:
                                        type: string
                                      type: array
                                    labels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                    name:
                                      type: string
                                    namespace:
                                      type: string
                                  type: object
                                spec:
                                  properties:
                                    activeDeadlineSeconds:
                                      format: int64
                                      type: integer
                                    affinity:
                                      properties:
                                        nodeAffinity:
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  preference:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchFields:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  weight:
                                                    format: int32
                                                    type: integer
                                                required:
                                                - preference
                                                - weight
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              properties:
                                                nodeSelectorTerms:
                                                  items:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchFields:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                              required:
                                              - nodeSelectorTerms
                                              type: object
                                              x-kubernetes-map-type: atomic
                                          type: object
                                        podAffinity:
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  podAffinityTerm:
                                                    properties:
                                                      labelSelector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      matchLabelKeys:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      mismatchLabelKeys:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      namespaceSelector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      namespaces:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      topologyKey:
                                                        type: string
                                                    required:
                                                    - topologyKey
                                                    type: object
                                                  weight:
                                                    format: int32
                                                    type: integer
                                                required:
                                                - podAffinityTerm
                                                - weight
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  matchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  mismatchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  namespaceSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  namespaces:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  topologyKey:
                                                    type: string
                                                required:
                                                - topologyKey
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                        podAntiAffinity:
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  podAffinityTerm:
                                                    properties:
                                                      labelSelector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      matchLabelKeys:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      mismatchLabelKeys:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      namespaceSelector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      namespaces:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      topologyKey:
                                                        type: string
                                                    required:
                                                    - topologyKey
                                                    type: object
                                                  weight:
                                                    format: int32
                                                    type: integer
                                                required:
                                                - podAffinityTerm
                                                - weight
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              items:
                                                properties:
                                                  labelSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  matchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  mismatchLabelKeys:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  namespaceSelector:
                                                    properties:
                                                      matchExpressions:
                                                        items:
                                                          properties:
                                                            key:
                                                              type: string
                                                            operator:
                                                              type: string
                                                            values:
                                                              items:
                                                                type: string
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                          required:
                                                          - key
                                                          - operator
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      matchLabels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                  namespaces:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  topologyKey:
                                                    type: string
                                                required:
                                                - topologyKey
                                                type: object
                                              type: array
                                              x-kubernetes-list-type: atomic
                                          type: object
                                      type: object
                                    automountServiceAccountToken:
                                      type: boolean
                                    containers:
                                      items:
                                        properties:
                                          args:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          command:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          env:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                                valueFrom:
                                                  properties:
                                                    configMapKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        name:
                                                          default: ""
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                      required:
                                                      - key
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    fieldRef:
                                                      properties:
                                                        apiVersion:
                                                          type: string
                                                        fieldPath:
                                                          type: string
                                                      required:
                                                      - fieldPath
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    fileKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        optional:
                                                          default: false
                                                          type: boolean
                                                        path:
                                                          type: string
                                                        volumeName:
                                                          type: string
                                                      required:
                                                      - key
                                                      - path
                                                      - volumeName
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    resourceFieldRef:
                                                      properties:
                                                        containerName:
                                                          type: string
                                                        divisor:
                                                          anyOf:
                                                          - type: integer
                                                          - type: string
                                                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                          x-kubernetes-int-or-string: true
                                                        resource:
                                                          type: string
                                                      required:
                                                      - resource
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    secretKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        name:
                                                          default: ""
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                      required:
                                                      - key
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                  type: object
                                              required:
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          envFrom:
                                            items:
                                              properties:
                                                configMapRef:
                                                  properties:
                                                    name:
                                                      default: ""
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                prefix:
                                                  type: string
                                                secretRef:
                                                  properties:
                                                    name:
                                                      default: ""
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          image:
                                            type: string
                                          imagePullPolicy:
                                            type: string
                                          lifecycle:
                                            properties:
                                              postStart:
                                                properties:
                                                  exec:
                                                    properties:
                                                      command:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                  httpGet:
                                                    properties:
                                                      host:
                                                        type: string
                                                      httpHeaders:
                                                        items:
                                                          properties:
                                                            name:
                                                              type: string
                                                            value:
                                                              type: string
                                                          required:
                                                          - name
                                                          - value
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      path:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                      protocol:
                                                        type: string
                                                      scheme:
                                                        type: string
                                                    required:
                                                    - port
                                                    type: object
                                                  sleep:
                                                    properties:
                                                      seconds:
                                                        format: int64
                                                        type: integer
                                                    required:
                                                    - seconds
                                                    type: object
                                                  tcpSocket:
                                                    properties:
                                                      host:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                    required:
                                                    - port
                                                    type: object
                                                type: object
                                              preStop:
                                                properties:
                                                  exec:
                                                    properties:
                                                      command:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                  httpGet:
                                                    properties:
                                                      host:
                                                        type: string
                                                      httpHeaders:
                                                        items:
                                                          properties:
                                                            name:
                                                              type: string
                                                            value:
                                                              type: string
                                                          required:
                                                          - name
                                                          - value
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      path:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                      protocol:
                                                        type: string
                                                      scheme:
                                                        type: string
                                                    required:
                                                    - port
                                                    type: object
                                                  sleep:
                                                    properties:
                                                      seconds:
                                                        format: int64
                                                        type: integer
                                                    required:
                                                    - seconds
                                                    type: object
                                                  tcpSocket:
                                                    properties:
                                                      host:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                    required:
                                                    - port
                                                    type: object
                                                type: object
                                              stopSignal:
                                                type: string
                                            type: object
                                          livenessProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          name:
                                            type: string
                                          ports:
                                            items:
                                              properties:
                                                containerPort:
                                                  format: int32
                                                  type: integer
                                                hostIP:
                                                  type: string
                                                hostPort:
                                                  format: int32
                                                  type: integer
                                                name:
                                                  type: string
                                                protocol:
                                                  default: TCP
                                                  type: string
                                              required:
                                              - containerPort
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - containerPort
                                            - protocol
                                            x-kubernetes-list-type: map
                                          readinessProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          resizePolicy:
                                            items:
                                              properties:
                                                resourceName:
                                                  type: string
                                                restartPolicy:
                                                  type: string
                                              required:
                                              - resourceName
                                              - restartPolicy
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          resources:
                                            properties:
                                              claims:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    request:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                                x-kubernetes-list-map-keys:
                                                - name
                                                x-kubernetes-list-type: map
                                              limits:
                                                additionalProperties:
                                                  anyOf:
                                                  - type: integer
                                                  - type: string
                                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                  x-kubernetes-int-or-string: true
                                                type: object
                                              requests:
                                                additionalProperties:
                                                  anyOf:
                                                  - type: integer
                                                  - type: string
                                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                  x-kubernetes-int-or-string: true
                                                type: object
                                            type: object
                                          restartPolicy:
                                            type: string
                                          restartPolicyRules:
                                            items:
                                              properties:
                                                action:
                                                  type: string
                                                exitCodes:
                                                  properties:
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        format: int32
                                                        type: integer
                                                      type: array
                                                      x-kubernetes-list-type: set
                                                  required:
                                                  - operator
                                                  type: object
                                              required:
                                              - action
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          securityContext:
                                            properties:
                                              allowPrivilegeEscalation:
                                                type: boolean
                                              appArmorProfile:
                                                properties:
                                                  localhostProfile:
                                                    type: string
                                                  type:
                                                    type: string
                                                required:
                                                - type
                                                type: object
                                              capabilities:
                                                properties:
                                                  add:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  drop:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              privileged:
                                                type: boolean
                                              procMount:
                                                type: string
                                              readOnlyRootFilesystem:
                                                type: boolean
                                              runAsGroup:
                                                format: int64
                                                type: integer
                                              runAsNonRoot:
                                                type: boolean
                                              runAsUser:
                                                format: int64
                                                type: integer
                                              seLinuxOptions:
                                                properties:
                                                  level:
                                                    type: string
                                                  role:
                                                    type: string
                                                  type:
                                                    type: string
                                                  user:
                                                    type: string
                                                type: object
                                              seccompProfile:
                                                properties:
                                                  localhostProfile:
                                                    type: string
                                                  type:
                                                    type: string
                                                required:
                                                - type
                                                type: object
                                              windowsOptions:
                                                properties:
                                                  gmsaCredentialSpec:
                                                    type: string
                                                  gmsaCredentialSpecName:
                                                    type: string
                                                  hostProcess:
                                                    type: boolean
                                                  runAsUserName:
                                                    type: string
                                                type: object
                                            type: object
                                          startupProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          stdin:
                                            type: boolean
                                          stdinOnce:
                                            type: boolean
                                          terminationMessagePath:
                                            type: string
                                          terminationMessagePolicy:
                                            type: string
                                          tty:
                                            type: boolean
                                          volumeDevices:
                                            items:
                                              properties:
                                                devicePath:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - devicePath
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - devicePath
                                            x-kubernetes-list-type: map
                                          volumeMounts:
                                            items:
                                              properties:
                                                bindMountOptions:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: set
                                                mountPath:
                                                  type: string
                                                mountPropagation:
                                                  type: string
                                                name:
                                                  type: string
                                                readOnly:
                                                  type: boolean
                                                recursiveReadOnly:
                                                  type: string
                                                subPath:
                                                  type: string
                                                subPathExpr:
                                                  type: string
                                              required:
                                              - mountPath
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - mountPath
                                            x-kubernetes-list-type: map
                                          workingDir:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    dnsConfig:
                                      properties:
                                        nameservers:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        options:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        searches:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      type: object
                                    dnsPolicy:
                                      type: string
                                    enableServiceLinks:
                                      type: boolean
                                    ephemeralContainers:
                                      items:
                                        properties:
                                          args:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          command:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          env:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                                valueFrom:
                                                  properties:
                                                    configMapKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        name:
                                                          default: ""
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                      required:
                                                      - key
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    fieldRef:
                                                      properties:
                                                        apiVersion:
                                                          type: string
                                                        fieldPath:
                                                          type: string
                                                      required:
                                                      - fieldPath
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    fileKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        optional:
                                                          default: false
                                                          type: boolean
                                                        path:
                                                          type: string
                                                        volumeName:
                                                          type: string
                                                      required:
                                                      - key
                                                      - path
                                                      - volumeName
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    resourceFieldRef:
                                                      properties:
                                                        containerName:
                                                          type: string
                                                        divisor:
                                                          anyOf:
                                                          - type: integer
                                                          - type: string
                                                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                          x-kubernetes-int-or-string: true
                                                        resource:
                                                          type: string
                                                      required:
                                                      - resource
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    secretKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        name:
                                                          default: ""
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                      required:
                                                      - key
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                  type: object
                                              required:
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          envFrom:
                                            items:
                                              properties:
                                                configMapRef:
                                                  properties:
                                                    name:
                                                      default: ""
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                prefix:
                                                  type: string
                                                secretRef:
                                                  properties:
                                                    name:
                                                      default: ""
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          image:
                                            type: string
                                          imagePullPolicy:
                                            type: string
                                          lifecycle:
                                            properties:
                                              postStart:
                                                properties:
                                                  exec:
                                                    properties:
                                                      command:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                  httpGet:
                                                    properties:
                                                      host:
                                                        type: string
                                                      httpHeaders:
                                                        items:
                                                          properties:
                                                            name:
                                                              type: string
                                                            value:
                                                              type: string
                                                          required:
                                                          - name
                                                          - value
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      path:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                      protocol:
                                                        type: string
                                                      scheme:
                                                        type: string
                                                    required:
                                                    - port
                                                    type: object
                                                  sleep:
                                                    properties:
                                                      seconds:
                                                        format: int64
                                                        type: integer
                                                    required:
                                                    - seconds
                                                    type: object
                                                  tcpSocket:
                                                    properties:
                                                      host:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                    required:
                                                    - port
                                                    type: object
                                                type: object
                                              preStop:
                                                properties:
                                                  exec:
                                                    properties:
                                                      command:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                  httpGet:
                                                    properties:
                                                      host:
                                                        type: string
                                                      httpHeaders:
                                                        items:
                                                          properties:
                                                            name:
                                                              type: string
                                                            value:
                                                              type: string
                                                          required:
                                                          - name
                                                          - value
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      path:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                      protocol:
                                                        type: string
                                                      scheme:
                                                        type: string
                                                    required:
                                                    - port
                                                    type: object
                                                  sleep:
                                                    properties:
                                                      seconds:
                                                        format: int64
                                                        type: integer
                                                    required:
                                                    - seconds
                                                    type: object
                                                  tcpSocket:
                                                    properties:
                                                      host:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                    required:
                                                    - port
                                                    type: object
                                                type: object
                                              stopSignal:
                                                type: string
                                            type: object
                                          livenessProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          name:
                                            type: string
                                          ports:
                                            items:
                                              properties:
                                                containerPort:
                                                  format: int32
                                                  type: integer
                                                hostIP:
                                                  type: string
                                                hostPort:
                                                  format: int32
                                                  type: integer
                                                name:
                                                  type: string
                                                protocol:
                                                  default: TCP
                                                  type: string
                                              required:
                                              - containerPort
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - containerPort
                                            - protocol
                                            x-kubernetes-list-type: map
                                          readinessProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          resizePolicy:
                                            items:
                                              properties:
                                                resourceName:
                                                  type: string
                                                restartPolicy:
                                                  type: string
                                              required:
                                              - resourceName
                                              - restartPolicy
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          resources:
                                            properties:
                                              claims:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    request:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                                x-kubernetes-list-map-keys:
                                                - name
                                                x-kubernetes-list-type: map
                                              limits:
                                                additionalProperties:
                                                  anyOf:
                                                  - type: integer
                                                  - type: string
                                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                  x-kubernetes-int-or-string: true
                                                type: object
                                              requests:
                                                additionalProperties:
                                                  anyOf:
                                                  - type: integer
                                                  - type: string
                                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                  x-kubernetes-int-or-string: true
                                                type: object
                                            type: object
                                          restartPolicy:
                                            type: string
                                          restartPolicyRules:
                                            items:
                                              properties:
                                                action:
                                                  type: string
                                                exitCodes:
                                                  properties:
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        format: int32
                                                        type: integer
                                                      type: array
                                                      x-kubernetes-list-type: set
                                                  required:
                                                  - operator
                                                  type: object
                                              required:
                                              - action
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          securityContext:
                                            properties:
                                              allowPrivilegeEscalation:
                                                type: boolean
                                              appArmorProfile:
                                                properties:
                                                  localhostProfile:
                                                    type: string
                                                  type:
                                                    type: string
                                                required:
                                                - type
                                                type: object
                                              capabilities:
                                                properties:
                                                  add:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  drop:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              privileged:
                                                type: boolean
                                              procMount:
                                                type: string
                                              readOnlyRootFilesystem:
                                                type: boolean
                                              runAsGroup:
                                                format: int64
                                                type: integer
                                              runAsNonRoot:
                                                type: boolean
                                              runAsUser:
                                                format: int64
                                                type: integer
                                              seLinuxOptions:
                                                properties:
                                                  level:
                                                    type: string
                                                  role:
                                                    type: string
                                                  type:
                                                    type: string
                                                  user:
                                                    type: string
                                                type: object
                                              seccompProfile:
                                                properties:
                                                  localhostProfile:
                                                    type: string
                                                  type:
                                                    type: string
                                                required:
                                                - type
                                                type: object
                                              windowsOptions:
                                                properties:
                                                  gmsaCredentialSpec:
                                                    type: string
                                                  gmsaCredentialSpecName:
                                                    type: string
                                                  hostProcess:
                                                    type: boolean
                                                  runAsUserName:
                                                    type: string
                                                type: object
                                            type: object
                                          startupProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          stdin:
                                            type: boolean
                                          stdinOnce:
                                            type: boolean
                                          targetContainerName:
                                            type: string
                                          terminationMessagePath:
                                            type: string
                                          terminationMessagePolicy:
                                            type: string
                                          tty:
                                            type: boolean
                                          volumeDevices:
                                            items:
                                              properties:
                                                devicePath:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - devicePath
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - devicePath
                                            x-kubernetes-list-type: map
                                          volumeMounts:
                                            items:
                                              properties:
                                                bindMountOptions:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: set
                                                mountPath:
                                                  type: string
                                                mountPropagation:
                                                  type: string
                                                name:
                                                  type: string
                                                readOnly:
                                                  type: boolean
                                                recursiveReadOnly:
                                                  type: string
                                                subPath:
                                                  type: string
                                                subPathExpr:
                                                  type: string
                                              required:
                                              - mountPath
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - mountPath
                                            x-kubernetes-list-type: map
                                          workingDir:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    evictionResponders:
                                      items:
                                        properties:
                                          name:
                                            minLength: 1
                                            type: string
                                          priority:
                                            format: int32
                                            maximum: 100000
                                            minimum: 0
                                            type: integer
                                        required:
                                        - name
                                        - priority
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      maxItems: 10
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    hostAliases:
                                      items:
                                        properties:
                                          hostnames:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          ip:
                                            type: string
                                        required:
                                        - ip
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - ip
                                      x-kubernetes-list-type: map
                                    hostIPC:
                                      type: boolean
                                    hostNetwork:
                                      type: boolean
                                    hostPID:
                                      type: boolean
                                    hostUsers:
                                      type: boolean
                                    hostname:
                                      type: string
                                    hostnameOverride:
                                      type: string
                                    imagePullSecrets:
                                      items:
                                        properties:
                                          name:
                                            default: ""
                                            type: string
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    initContainers:
                                      items:
                                        properties:
                                          args:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          command:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          env:
                                            items:
                                              properties:
                                                name:
                                                  type: string
                                                value:
                                                  type: string
                                                valueFrom:
                                                  properties:
                                                    configMapKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        name:
                                                          default: ""
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                      required:
                                                      - key
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    fieldRef:
                                                      properties:
                                                        apiVersion:
                                                          type: string
                                                        fieldPath:
                                                          type: string
                                                      required:
                                                      - fieldPath
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    fileKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        optional:
                                                          default: false
                                                          type: boolean
                                                        path:
                                                          type: string
                                                        volumeName:
                                                          type: string
                                                      required:
                                                      - key
                                                      - path
                                                      - volumeName
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    resourceFieldRef:
                                                      properties:
                                                        containerName:
                                                          type: string
                                                        divisor:
                                                          anyOf:
                                                          - type: integer
                                                          - type: string
                                                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                          x-kubernetes-int-or-string: true
                                                        resource:
                                                          type: string
                                                      required:
                                                      - resource
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    secretKeyRef:
                                                      properties:
                                                        key:
                                                          type: string
                                                        name:
                                                          default: ""
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                      required:
                                                      - key
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                  type: object
                                              required:
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - name
                                            x-kubernetes-list-type: map
                                          envFrom:
                                            items:
                                              properties:
                                                configMapRef:
                                                  properties:
                                                    name:
                                                      default: ""
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                                prefix:
                                                  type: string
                                                secretRef:
                                                  properties:
                                                    name:
                                                      default: ""
                                                      type: string
                                                    optional:
                                                      type: boolean
                                                  type: object
                                                  x-kubernetes-map-type: atomic
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          image:
                                            type: string
                                          imagePullPolicy:
                                            type: string
                                          lifecycle:
                                            properties:
                                              postStart:
                                                properties:
                                                  exec:
                                                    properties:
                                                      command:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                  httpGet:
                                                    properties:
                                                      host:
                                                        type: string
                                                      httpHeaders:
                                                        items:
                                                          properties:
                                                            name:
                                                              type: string
                                                            value:
                                                              type: string
                                                          required:
                                                          - name
                                                          - value
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      path:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                      protocol:
                                                        type: string
                                                      scheme:
                                                        type: string
                                                    required:
                                                    - port
                                                    type: object
                                                  sleep:
                                                    properties:
                                                      seconds:
                                                        format: int64
                                                        type: integer
                                                    required:
                                                    - seconds
                                                    type: object
                                                  tcpSocket:
                                                    properties:
                                                      host:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                    required:
                                                    - port
                                                    type: object
                                                type: object
                                              preStop:
                                                properties:
                                                  exec:
                                                    properties:
                                                      command:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                    type: object
                                                  httpGet:
                                                    properties:
                                                      host:
                                                        type: string
                                                      httpHeaders:
                                                        items:
                                                          properties:
                                                            name:
                                                              type: string
                                                            value:
                                                              type: string
                                                          required:
                                                          - name
                                                          - value
                                                          type: object
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      path:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                      protocol:
                                                        type: string
                                                      scheme:
                                                        type: string
                                                    required:
                                                    - port
                                                    type: object
                                                  sleep:
                                                    properties:
                                                      seconds:
                                                        format: int64
                                                        type: integer
                                                    required:
                                                    - seconds
                                                    type: object
                                                  tcpSocket:
                                                    properties:
                                                      host:
                                                        type: string
                                                      port:
                                                        anyOf:
                                                        - type: integer
                                                        - type: string
                                                        x-kubernetes-int-or-string: true
                                                    required:
                                                    - port
                                                    type: object
                                                type: object
                                              stopSignal:
                                                type: string
                                            type: object
                                          livenessProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          name:
                                            type: string
                                          ports:
                                            items:
                                              properties:
                                                containerPort:
                                                  format: int32
                                                  type: integer
                                                hostIP:
                                                  type: string
                                                hostPort:
                                                  format: int32
                                                  type: integer
                                                name:
                                                  type: string
                                                protocol:
                                                  default: TCP
                                                  type: string
                                              required:
                                              - containerPort
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - containerPort
                                            - protocol
                                            x-kubernetes-list-type: map
                                          readinessProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          resizePolicy:
                                            items:
                                              properties:
                                                resourceName:
                                                  type: string
                                                restartPolicy:
                                                  type: string
                                              required:
                                              - resourceName
                                              - restartPolicy
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          resources:
                                            properties:
                                              claims:
                                                items:
                                                  properties:
                                                    name:
                                                      type: string
                                                    request:
                                                      type: string
                                                  required:
                                                  - name
                                                  type: object
                                                type: array
                                                x-kubernetes-list-map-keys:
                                                - name
                                                x-kubernetes-list-type: map
                                              limits:
                                                additionalProperties:
                                                  anyOf:
                                                  - type: integer
                                                  - type: string
                                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                  x-kubernetes-int-or-string: true
                                                type: object
                                              requests:
                                                additionalProperties:
                                                  anyOf:
                                                  - type: integer
                                                  - type: string
                                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                  x-kubernetes-int-or-string: true
                                                type: object
                                            type: object
                                          restartPolicy:
                                            type: string
                                          restartPolicyRules:
                                            items:
                                              properties:
                                                action:
                                                  type: string
                                                exitCodes:
                                                  properties:
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        format: int32
                                                        type: integer
                                                      type: array
                                                      x-kubernetes-list-type: set
                                                  required:
                                                  - operator
                                                  type: object
                                              required:
                                              - action
                                              type: object
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          securityContext:
                                            properties:
                                              allowPrivilegeEscalation:
                                                type: boolean
                                              appArmorProfile:
                                                properties:
                                                  localhostProfile:
                                                    type: string
                                                  type:
                                                    type: string
                                                required:
                                                - type
                                                type: object
                                              capabilities:
                                                properties:
                                                  add:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  drop:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              privileged:
                                                type: boolean
                                              procMount:
                                                type: string
                                              readOnlyRootFilesystem:
                                                type: boolean
                                              runAsGroup:
                                                format: int64
                                                type: integer
                                              runAsNonRoot:
                                                type: boolean
                                              runAsUser:
                                                format: int64
                                                type: integer
                                              seLinuxOptions:
                                                properties:
                                                  level:
                                                    type: string
                                                  role:
                                                    type: string
                                                  type:
                                                    type: string
                                                  user:
                                                    type: string
                                                type: object
                                              seccompProfile:
                                                properties:
                                                  localhostProfile:
                                                    type: string
                                                  type:
                                                    type: string
                                                required:
                                                - type
                                                type: object
                                              windowsOptions:
                                                properties:
                                                  gmsaCredentialSpec:
                                                    type: string
                                                  gmsaCredentialSpecName:
                                                    type: string
                                                  hostProcess:
                                                    type: boolean
                                                  runAsUserName:
                                                    type: string
                                                type: object
                                            type: object
                                          startupProbe:
                                            properties:
                                              exec:
                                                properties:
                                                  command:
                                                    items:
                                                      type: string
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                type: object
                                              failureThreshold:
                                                format: int32
                                                type: integer
                                              grpc:
                                                properties:
                                                  mode:
                                                    type: string
                                                  port:
                                                    format: int32
                                                    type: integer
                                                  service:
                                                    default: ""
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              httpGet:
                                                properties:
                                                  host:
                                                    type: string
                                                  httpHeaders:
                                                    items:
                                                      properties:
                                                        name:
                                                          type: string
                                                        value:
                                                          type: string
                                                      required:
                                                      - name
                                                      - value
                                                      type: object
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                  path:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                  protocol:
                                                    type: string
                                                  scheme:
                                                    type: string
                                                required:
                                                - port
                                                type: object
                                              initialDelaySeconds:
                                                format: int32
                                                type: integer
                                              periodSeconds:
                                                format: int32
                                                type: integer
                                              successThreshold:
                                                format: int32
                                                type: integer
                                              tcpSocket:
                                                properties:
                                                  host:
                                                    type: string
                                                  port:
                                                    anyOf:
                                                    - type: integer
                                                    - type: string
                                                    x-kubernetes-int-or-string: true
                                                required:
                                                - port
                                                type: object
                                              terminationGracePeriodSeconds:
                                                format: int64
                                                type: integer
                                              timeoutSeconds:
                                                format: int32
                                                type: integer
                                            type: object
                                          stdin:
                                            type: boolean
                                          stdinOnce:
                                            type: boolean
                                          terminationMessagePath:
                                            type: string
                                          terminationMessagePolicy:
                                            type: string
                                          tty:
                                            type: boolean
                                          volumeDevices:
                                            items:
                                              properties:
                                                devicePath:
                                                  type: string
                                                name:
                                                  type: string
                                              required:
                                              - devicePath
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - devicePath
                                            x-kubernetes-list-type: map
                                          volumeMounts:
                                            items:
                                              properties:
                                                bindMountOptions:
                                                  items:
                                                    type: string
                                                  type: array
                                                  x-kubernetes-list-type: set
                                                mountPath:
                                                  type: string
                                                mountPropagation:
                                                  type: string
                                                name:
                                                  type: string
                                                readOnly:
                                                  type: boolean
                                                recursiveReadOnly:
                                                  type: string
                                                subPath:
                                                  type: string
                                                subPathExpr:
                                                  type: string
                                              required:
                                              - mountPath
                                              - name
                                              type: object
                                            type: array
                                            x-kubernetes-list-map-keys:
                                            - mountPath
                                            x-kubernetes-list-type: map
                                          workingDir:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    nodeName:
                                      type: string
                                    nodeSelector:
                                      additionalProperties:
                                        type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    os:
                                      properties:
                                        name:
                                          type: string
                                      required:
                                      - name
                                      type: object
                                    overhead:
                                      additionalProperties:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                        x-kubernetes-int-or-string: true
                                      type: object
                                    preemptionPolicy:
                                      type: string
                                    priority:
                                      format: int32
                                      type: integer
                                    priorityClassName:
                                      type: string
                                    readinessGates:
                                      items:
                                        properties:
                                          conditionType:
                                            type: string
                                        required:
                                        - conditionType
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    resourceClaims:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                          resourceClaimName:
                                            type: string
                                          resourceClaimTemplateName:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    resources:
                                      properties:
                                        claims:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              request:
                                                type: string
                                            required:
                                            - name
                                            type: object
                                          type: array
                                          x-kubernetes-list-map-keys:
                                          - name
                                          x-kubernetes-list-type: map
                                        limits:
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                        requests:
                                          additionalProperties:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          type: object
                                      type: object
                                    restartPolicy:
                                      type: string
                                    runtimeClassName:
                                      type: string
                                    schedulerName:
                                      type: string
                                    schedulingGates:
                                      items:
                                        properties:
                                          name:
                                            type: string
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                    schedulingGroup:
                                      properties:
                                        podGroupName:
                                          type: string
                                      type: object
                                    securityContext:
                                      properties:
                                        appArmorProfile:
                                          properties:
                                            localhostProfile:
                                              type: string
                                            type:
                                              type: string
                                          required:
                                          - type
                                          type: object
                                        fsGroup:
                                          format: int64
                                          type: integer
                                        fsGroupChangePolicy:
                                          type: string
                                        runAsGroup:
                                          format: int64
                                          type: integer
                                        runAsNonRoot:
                                          type: boolean
                                        runAsUser:
                                          format: int64
                                          type: integer
                                        seLinuxChangePolicy:
                                          type: string
                                        seLinuxOptions:
                                          properties:
                                            level:
                                              type: string
                                            role:
                                              type: string
                                            type:
                                              type: string
                                            user:
                                              type: string
                                          type: object
                                        seccompProfile:
                                          properties:
                                            localhostProfile:
                                              type: string
                                            type:
                                              type: string
                                          required:
                                          - type
                                          type: object
                                        supplementalGroups:
                                          items:
                                            format: int64
                                            type: integer
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        supplementalGroupsPolicy:
                                          type: string
                                        sysctls:
                                          items:
                                            properties:
                                              name:
                                                type: string
                                              value:
                                                type: string
                                            required:
                                            - name
                                            - value
                                            type: object
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        windowsOptions:
                                          properties:
                                            gmsaCredentialSpec:
                                              type: string
                                            gmsaCredentialSpecName:
                                              type: string
                                            hostProcess:
                                              type: boolean
                                            runAsUserName:
                                              type: string
                                          type: object
                                      type: object
                                    serviceAccount:
                                      type: string
                                    serviceAccountName:
                                      type: string
                                    setHostnameAsFQDN:
                                      type: boolean
                                    shareProcessNamespace:
                                      type: boolean
                                    subdomain:
                                      type: string
                                    terminationGracePeriodSeconds:
                                      format: int64
                                      type: integer
                                    tolerations:
                                      items:
                                        properties:
                                          effect:
                                            type: string
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          tolerationSeconds:
                                            format: int64
                                            type: integer
                                          value:
                                            type: string
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    topologySpreadConstraints:
                                      items:
                                        properties:
                                          labelSelector:
                                            properties:
                                              matchExpressions:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    operator:
                                                      type: string
                                                    values:
                                                      items:
                                                        type: string
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                  required:
                                                  - key
                                                  - operator
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              matchLabels:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          matchLabelKeys:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                          maxSkew:
                                            format: int32
                                            type: integer
                                          minDomains:
                                            format: int32
                                            type: integer
                                          nodeAffinityPolicy:
                                            type: string
                                          nodeTaintsPolicy:
                                            type: string
                                          topologyKey:
                                            type: string
                                          whenUnsatisfiable:
                                            type: string
                                        required:
                                        - maxSkew
                                        - topologyKey
                                        - whenUnsatisfiable
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - topologyKey
                                      - whenUnsatisfiable
                                      x-kubernetes-list-type: map
                                    volumes:
                                      items:
                                        properties:
                                          awsElasticBlockStore:
                                            properties:
                                              fsType:
                                                type: string
                                              partition:
                                                format: int32
                                                type: integer
                                              readOnly:
                                                type: boolean
                                              volumeID:
                                                type: string
                                            required:
                                            - volumeID
                                            type: object
                                          azureDisk:
                                            properties:
                                              cachingMode:
                                                type: string
                                              diskName:
                                                type: string
                                              diskURI:
                                                type: string
                                              fsType:
                                                default: ext4
                                                type: string
                                              kind:
                                                type: string
                                              readOnly:
                                                default: false
                                                type: boolean
                                            required:
                                            - diskName
                                            - diskURI
                                            type: object
                                          azureFile:
                                            properties:
                                              readOnly:
                                                type: boolean
                                              secretName:
                                                type: string
                                              shareName:
                                                type: string
                                            required:
                                            - secretName
                                            - shareName
                                            type: object
                                          cephfs:
                                            properties:
                                              monitors:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              path:
                                                type: string
                                              readOnly:
                                                type: boolean
                                              secretFile:
                                                type: string
                                              secretRef:
                                                properties:
                                                  name:
                                                    default: ""
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              user:
                                                type: string
                                            required:
                                            - monitors
                                            type: object
                                          cinder:
                                            properties:
                                              fsType:
                                                type: string
                                              readOnly:
                                                type: boolean
                                              secretRef:
                                                properties:
                                                  name:
                                                    default: ""
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              volumeID:
                                                type: string
                                            required:
                                            - volumeID
                                            type: object
                                          configMap:
                                            properties:
                                              defaultMode:
                                                format: int32
                                                type: integer
                                              defaultUser:
                                                format: int64
                                                type: integer
                                              items:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    mode:
                                                      format: int32
                                                      type: integer
                                                    path:
                                                      type: string
                                                    user:
                                                      format: int64
                                                      type: integer
                                                  required:
                                                  - key
                                                  - path
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              name:
                                                default: ""
                                                type: string
                                              optional:
                                                type: boolean
                                            type: object
                                            x-kubernetes-map-type: atomic
                                          csi:
                                            properties:
                                              driver:
                                                type: string
                                              fsType:
                                                type: string
                                              nodePublishSecretRef:
                                                properties:
                                                  name:
                                                    default: ""
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              readOnly:
                                                type: boolean
                                              volumeAttributes:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                            required:
                                            - driver
                                            type: object
                                          downwardAPI:
                                            properties:
                                              defaultMode:
                                                format: int32
                                                type: integer
                                              defaultUser:
                                                format: int64
                                                type: integer
                                              items:
                                                items:
                                                  properties:
                                                    fieldRef:
                                                      properties:
                                                        apiVersion:
                                                          type: string
                                                        fieldPath:
                                                          type: string
                                                      required:
                                                      - fieldPath
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    mode:
                                                      format: int32
                                                      type: integer
                                                    path:
                                                      type: string
                                                    resourceFieldRef:
                                                      properties:
                                                        containerName:
                                                          type: string
                                                        divisor:
                                                          anyOf:
                                                          - type: integer
                                                          - type: string
                                                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                          x-kubernetes-int-or-string: true
                                                        resource:
                                                          type: string
                                                      required:
                                                      - resource
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    user:
                                                      format: int64
                                                      type: integer
                                                  required:
                                                  - path
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            type: object
                                          emptyDir:
                                            properties:
                                              medium:
                                                type: string
                                              mode:
                                                format: int32
                                                type: integer
                                              sizeLimit:
                                                anyOf:
                                                - type: integer
                                                - type: string
                                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                x-kubernetes-int-or-string: true
                                            type: object
                                          ephemeral:
                                            properties:
                                              volumeClaimTemplate:
                                                properties:
                                                  metadata:
                                                    properties:
                                                      annotations:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                      finalizers:
                                                        items:
                                                          type: string
                                                        type: array
                                                      labels:
                                                        additionalProperties:
                                                          type: string
                                                        type: object
                                                      name:
                                                        type: string
                                                      namespace:
                                                        type: string
                                                    type: object
                                                  spec:
                                                    properties:
                                                      accessModes:
                                                        items:
                                                          type: string
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                      dataSource:
                                                        properties:
                                                          apiGroup:
                                                            type: string
                                                          kind:
                                                            type: string
                                                          name:
                                                            type: string
                                                        required:
                                                        - kind
                                                        - name
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      dataSourceRef:
                                                        properties:
                                                          apiGroup:
                                                            type: string
                                                          kind:
                                                            type: string
                                                          name:
                                                            type: string
                                                          namespace:
                                                            type: string
                                                        required:
                                                        - kind
                                                        - name
                                                        type: object
                                                      resources:
                                                        properties:
                                                          limits:
                                                            additionalProperties:
                                                              anyOf:
                                                              - type: integer
                                                              - type: string
                                                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                              x-kubernetes-int-or-string: true
                                                            type: object
                                                          requests:
                                                            additionalProperties:
                                                              anyOf:
                                                              - type: integer
                                                              - type: string
                                                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                              x-kubernetes-int-or-string: true
                                                            type: object
                                                        type: object
                                                      selector:
                                                        properties:
                                                          matchExpressions:
                                                            items:
                                                              properties:
                                                                key:
                                                                  type: string
                                                                operator:
                                                                  type: string
                                                                values:
                                                                  items:
                                                                    type: string
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                              required:
                                                              - key
                                                              - operator
                                                              type: object
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                          matchLabels:
                                                            additionalProperties:
                                                              type: string
                                                            type: object
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                      storageClassName:
                                                        type: string
                                                      volumeAttributesClassName:
                                                        type: string
                                                      volumeMode:
                                                        type: string
                                                      volumeName:
                                                        type: string
                                                    type: object
                                                required:
                                                - spec
                                                type: object
                                            type: object
                                          fc:
                                            properties:
                                              fsType:
                                                type: string
                                              lun:
                                                format: int32
                                                type: integer
                                              readOnly:
                                                type: boolean
                                              targetWWNs:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              wwids:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            type: object
                                          flexVolume:
                                            properties:
                                              driver:
                                                type: string
                                              fsType:
                                                type: string
                                              options:
                                                additionalProperties:
                                                  type: string
                                                type: object
                                              readOnly:
                                                type: boolean
                                              secretRef:
                                                properties:
                                                  name:
                                                    default: ""
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                            required:
                                            - driver
                                            type: object
                                          flocker:
                                            properties:
                                              datasetName:
                                                type: string
                                              datasetUUID:
                                                type: string
                                            type: object
                                          gcePersistentDisk:
                                            properties:
                                              fsType:
                                                type: string
                                              partition:
                                                format: int32
                                                type: integer
                                              pdName:
                                                type: string
                                              readOnly:
                                                type: boolean
                                            required:
                                            - pdName
                                            type: object
                                          gitRepo:
                                            properties:
                                              directory:
                                                type: string
                                              repository:
                                                type: string
                                              revision:
                                                type: string
                                            required:
                                            - repository
                                            type: object
                                          glusterfs:
                                            properties:
                                              endpoints:
                                                type: string
                                              path:
                                                type: string
                                              readOnly:
                                                type: boolean
                                            required:
                                            - endpoints
                                            - path
                                            type: object
                                          hostPath:
                                            properties:
                                              path:
                                                type: string
                                              type:
                                                type: string
                                            required:
                                            - path
                                            type: object
                                          image:
                                            properties:
                                              pullPolicy:
                                                type: string
                                              reference:
                                                type: string
                                            type: object
                                          iscsi:
                                            properties:
                                              chapAuthDiscovery:
                                                type: boolean
                                              chapAuthSession:
                                                type: boolean
                                              fsType:
                                                type: string
                                              initiatorName:
                                                type: string
                                              iqn:
                                                type: string
                                              iscsiInterface:
                                                default: default
                                                type: string
                                              lun:
                                                format: int32
                                                type: integer
                                              portals:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              readOnly:
                                                type: boolean
                                              secretRef:
                                                properties:
                                                  name:
                                                    default: ""
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              targetPortal:
                                                type: string
                                            required:
                                            - iqn
                                            - lun
                                            - targetPortal
                                            type: object
                                          name:
                                            type: string
                                          nfs:
                                            properties:
                                              path:
                                                type: string
                                              readOnly:
                                                type: boolean
                                              server:
                                                type: string
                                            required:
                                            - path
                                            - server
                                            type: object
                                          persistentVolumeClaim:
                                            properties:
                                              claimName:
                                                type: string
                                              readOnly:
                                                type: boolean
                                            required:
                                            - claimName
                                            type: object
                                          photonPersistentDisk:
                                            properties:
                                              fsType:
                                                type: string
                                              pdID:
                                                type: string
                                            required:
                                            - pdID
                                            type: object
                                          portworxVolume:
                                            properties:
                                              fsType:
                                                type: string
                                              readOnly:
                                                type: boolean
                                              volumeID:
                                                type: string
                                            required:
                                            - volumeID
                                            type: object
                                          projected:
                                            properties:
                                              defaultMode:
                                                format: int32
                                                type: integer
                                              defaultUser:
                                                format: int64
                                                type: integer
                                              sources:
                                                items:
                                                  properties:
                                                    clusterTrustBundle:
                                                      properties:
                                                        labelSelector:
                                                          properties:
                                                            matchExpressions:
                                                              items:
                                                                properties:
                                                                  key:
                                                                    type: string
                                                                  operator:
                                                                    type: string
                                                                  values:
                                                                    items:
                                                                      type: string
                                                                    type: array
                                                                    x-kubernetes-list-type: atomic
                                                                required:
                                                                - key
                                                                - operator
                                                                type: object
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                            matchLabels:
                                                              additionalProperties:
                                                                type: string
                                                              type: object
                                                          type: object
                                                          x-kubernetes-map-type: atomic
                                                        name:
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                        path:
                                                          type: string
                                                        signerName:
                                                          type: string
                                                        user:
                                                          format: int64
                                                          type: integer
                                                      required:
                                                      - path
                                                      type: object
                                                    configMap:
                                                      properties:
                                                        items:
                                                          items:
                                                            properties:
                                                              key:
                                                                type: string
                                                              mode:
                                                                format: int32
                                                                type: integer
                                                              path:
                                                                type: string
                                                              user:
                                                                format: int64
                                                                type: integer
                                                            required:
                                                            - key
                                                            - path
                                                            type: object
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                        name:
                                                          default: ""
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    downwardAPI:
                                                      properties:
                                                        items:
                                                          items:
                                                            properties:
                                                              fieldRef:
                                                                properties:
                                                                  apiVersion:
                                                                    type: string
                                                                  fieldPath:
                                                                    type: string
                                                                required:
                                                                - fieldPath
                                                                type: object
                                                                x-kubernetes-map-type: atomic
                                                              mode:
                                                                format: int32
                                                                type: integer
                                                              path:
                                                                type: string
                                                              resourceFieldRef:
                                                                properties:
                                                                  containerName:
                                                                    type: string
                                                                  divisor:
                                                                    anyOf:
                                                                    - type: integer
                                                                    - type: string
                                                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                                                    x-kubernetes-int-or-string: true
                                                                  resource:
                                                                    type: string
                                                                required:
                                                                - resource
                                                                type: object
                                                                x-kubernetes-map-type: atomic
                                                              user:
                                                                format: int64
                                                                type: integer
                                                            required:
                                                            - path
                                                            type: object
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                      type: object
                                                    podCertificate:
                                                      properties:
                                                        certificateChainPath:
                                                          type: string
                                                        credentialBundlePath:
                                                          type: string
                                                        keyPath:
                                                          type: string
                                                        keyType:
                                                          type: string
                                                        maxExpirationSeconds:
                                                          format: int32
                                                          type: integer
                                                        signerName:
                                                          type: string
                                                        user:
                                                          format: int64
                                                          type: integer
                                                        userAnnotations:
                                                          additionalProperties:
                                                            type: string
                                                          type: object
                                                      required:
                                                      - keyType
                                                      - signerName
                                                      type: object
                                                    secret:
                                                      properties:
                                                        items:
                                                          items:
                                                            properties:
                                                              key:
                                                                type: string
                                                              mode:
                                                                format: int32
                                                                type: integer
                                                              path:
                                                                type: string
                                                              user:
                                                                format: int64
                                                                type: integer
                                                            required:
                                                            - key
                                                            - path
                                                            type: object
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                        name:
                                                          default: ""
                                                          type: string
                                                        optional:
                                                          type: boolean
                                                      type: object
                                                      x-kubernetes-map-type: atomic
                                                    serviceAccountToken:
                                                      properties:
                                                        audience:
                                                          type: string
                                                        expirationSeconds:
                                                          format: int64
                                                          type: integer
                                                        path:
                                                          type: string
                                                        user:
                                                          format: int64
                                                          type: integer
                                                      required:
                                                      - path
                                                      type: object
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                            type: object
                                          quobyte:
                                            properties:
                                              group:
                                                type: string
                                              readOnly:
                                                type: boolean
                                              registry:
                                                type: string
                                              tenant:
                                                type: string
                                              user:
                                                type: string
                                              volume:
                                                type: string
                                            required:
                                            - registry
                                            - volume
                                            type: object
                                          rbd:
                                            properties:
                                              fsType:
                                                type: string
                                              image:
                                                type: string
                                              keyring:
                                                default: /etc/ceph/keyring
                                                type: string
                                              monitors:
                                                items:
                                                  type: string
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              pool:
                                                default: rbd
                                                type: string
                                              readOnly:
                                                type: boolean
                                              secretRef:
                                                properties:
                                                  name:
                                                    default: ""
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              user:
                                                default: admin
                                                type: string
                                            required:
                                            - image
                                            - monitors
                                            type: object
                                          scaleIO:
                                            properties:
                                              fsType:
                                                default: xfs
                                                type: string
                                              gateway:
                                                type: string
                                              protectionDomain:
                                                type: string
                                              readOnly:
                                                type: boolean
                                              secretRef:
                                                properties:
                                                  name:
                                                    default: ""
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              sslEnabled:
                                                type: boolean
                                              storageMode:
                                                default: ThinProvisioned
                                                type: string
                                              storagePool:
                                                type: string
                                              system:
                                                type: string
                                              volumeName:
                                                type: string
                                            required:
                                            - gateway
                                            - secretRef
                                            - system
                                            type: object
                                          secret:
                                            properties:
                                              defaultMode:
                                                format: int32
                                                type: integer
                                              defaultUser:
                                                format: int64
                                                type: integer
                                              items:
                                                items:
                                                  properties:
                                                    key:
                                                      type: string
                                                    mode:
                                                      format: int32
                                                      type: integer
                                                    path:
                                                      type: string
                                                    user:
                                                      format: int64
                                                      type: integer
                                                  required:
                                                  - key
                                                  - path
                                                  type: object
                                                type: array
                                                x-kubernetes-list-type: atomic
                                              optional:
                                                type: boolean
                                              secretName:
                                                type: string
                                            type: object
                                          storageos:
                                            properties:
                                              fsType:
                                                type: string
                                              readOnly:
                                                type: boolean
                                              secretRef:
                                                properties:
                                                  name:
                                                    default: ""
                                                    type: string
                                                type: object
                                                x-kubernetes-map-type: atomic
                                              volumeName:
                                                type: string
                                              volumeNamespace:
                                                type: string
                                            type: object
                                          vsphereVolume:
                                            properties:
                                              fsType:
                                                type: string
                                              storagePolicyID:
                                                type: string
                                              storagePolicyName:
                                                type: string
                                              volumePath:
                                                type: string
                                            required:
                                            - volumePath
                                            type: object
                                        required:
                                        - name
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - name
                                      x-kubernetes-list-type: map
                                  required:
                                  - containers
                                  type: object
                              type: object
                            ttlSecondsAfterFinished:
                              format: int32
                              type: integer
                          required:
                          - template
                          type: object
                      type: object
                  required:
                  - name
                  - template
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              startupPolicy:
                default:
                  startupPolicyOrder: AnyOrder
                description: StartupPolicy is that all start at once, if unset.
                properties:
                  startupPolicyOrder:
                    description: Order must be set.
                    type: string
                required:
                - startupPolicyOrder
                type: object
              successPolicy:
                default:
                  operator: All
                description: SuccessPolicy is that all Jobs complete, if unset.
                properties:
                  operator:
                    description: Operator says how many.
                    type: string
                  targetReplicatedJobs:
                    description: TargetReplicatedJobs are those whose Jobs count.
                      None means all.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - operator
                type: object
              suspend:
                default: false
                description: Suspend suspends every Job in place.
                type: boolean
              ttlSecondsAfterFinished:
                description: TTLSecondsAfterFinished deletes the set this long after
                  it finishes.
                format: int32
                type: integer
              volumeClaimPolicies:
                description: VolumeClaimPolicies are claims that the set's pods share.
                items:
                  description: VolumeClaimPolicy describes claims that all of a set's
                    pods share.
                  properties:
                    retentionPolicy:
                      description: RetentionPolicy says what becomes of them.
                      properties:
                        whenDeleted:
                          description: WhenDeleted is Delete, the default, or Retain.
                          type: string
                      type: object
                    templates:
                      description: Templates are the claims. Each is named TEMPLATE-SET,
                        and pods that mount the template's name get it.
                      items:
                        description: PersistentVolumeClaim is a user's request for
                          and claim to a persistent volume
                        properties:
                          apiVersion:
                            type: string
                          kind:
                            type: string
                          metadata:
                            properties:
                              annotations:
                                additionalProperties:
                                  type: string
                                type: object
                              finalizers:
                                items:
                                  type: string
                                type: array
                              labels:
                                additionalProperties:
                                  type: string
                                type: object
                              name:
                                type: string
                              namespace:
                                type: string
                            type: object
                          spec:
                            properties:
                              accessModes:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                              dataSource:
                                properties:
                                  apiGroup:
                                    type: string
                                  kind:
                                    type: string
                                  name:
                                    type: string
                                required:
                                - kind
                                - name
                                type: object
                                x-kubernetes-map-type: atomic
                              dataSourceRef:
                                properties:
                                  apiGroup:
                                    type: string
                                  kind:
                                    type: string
                                  name:
                                    type: string
                                  namespace:
                                    type: string
                                required:
                                - kind
                                - name
                                type: object
                              resources:
                                properties:
                                  limits:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    type: object
                                  requests:
                                    additionalProperties:
                                      anyOf:
                                      - type: integer
                                      - type: string
                                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                      x-kubernetes-int-or-string: true
                                    type: object
                                type: object
                              selector:
                                properties:
                                  matchExpressions:
                                    items:
                                      properties:
                                        key:
                                          type: string
                                        operator:
                                          type: string
                                        values:
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                      required:
                                      - key
                                      - operator
                                      type: object
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  matchLabels:
                                    additionalProperties:
                                      type: string
                                    type: object
                                type: object
                                x-kubernetes-map-type: atomic
                              storageClassName:
                                type: string
                              volumeAttributesClassName:
                                type: string
                              volumeMode:
                                type: string
                              volumeName:
                                type: string
                            type: object
                          status:
                            properties:
                              accessModes:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                              allocatedResourceStatuses:
                                additionalProperties:
                                  type: string
                                type: object
                                x-kubernetes-map-type: granular
                              allocatedResources:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              capacity:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              conditions:
                                items:
                                  properties:
                                    lastProbeTime:
                                      format: date-time
                                      type: string
                                    lastTransitionTime:
                                      format: date-time
                                      type: string
                                    message:
                                      type: string
                                    reason:
                                      type: string
                                    status:
                                      type: string
                                    type:
                                      type: string
                                  required:
                                  - status
                                  - type
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - type
                                x-kubernetes-list-type: map
                              currentVolumeAttributesClassName:
                                type: string
                              healthStatus:
                                properties:
                                  healthConditions:
                                    items:
                                      properties:
                                        message:
                                          type: string
                                        reason:
                                          minLength: 1
                                          type: string
                                        status:
                                          enum:
                                          - DataLoss
                                          - Degraded
                                          - Inaccessible
                                          minLength: 1
                                          type: string
                                      required:
                                      - reason
                                      - status
                                      type: object
                                    maxItems: 16
                                    type: array
                                    x-kubernetes-list-map-keys:
                                    - status
                                    - reason
                                    x-kubernetes-list-type: map
                                  lastTransitionTime:
                                    format: date-time
                                    type: string
                                type: object
                              modifyVolumeStatus:
                                properties:
                                  status:
                                    type: string
                                  targetVolumeAttributesClassName:
                                    type: string
                                required:
                                - status
                                type: object
                              phase:
                                type: string
                            type: object
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
            x-kubernetes-validations:
            - message: 'spec.network cannot change: make a new job'
              rule: 'has(oldSelf.network) ? has(self.network) && self.network == oldSelf.network
                : !(has(self.network))'
            - message: 'spec.successPolicy cannot change: make a new job'
              rule: 'has(oldSelf.successPolicy) ? has(self.successPolicy) && self.successPolicy
                == oldSelf.successPolicy : !(has(self.successPolicy))'
            - message: 'spec.failurePolicy cannot change: make a new job'
              rule: 'has(oldSelf.failurePolicy) ? has(self.failurePolicy) && self.failurePolicy
                == oldSelf.failurePolicy : !(has(self.failurePolicy))'
            - message: 'spec.startupPolicy cannot change: make a new job'
              rule: 'has(oldSelf.startupPolicy) ? has(self.startupPolicy) && self.startupPolicy
                == oldSelf.startupPolicy : !(has(self.startupPolicy))'
            - message: 'spec.coordinator cannot change: make a new job'
              rule: 'has(oldSelf.coordinator) ? has(self.coordinator) && self.coordinator
                == oldSelf.coordinator : !(has(self.coordinator))'
            - message: 'spec.managedBy cannot change: make a new job'
              rule: 'has(oldSelf.managedBy) ? has(self.managedBy) && self.managedBy
                == oldSelf.managedBy : !(has(self.managedBy))'
            - message: 'the completions of a running set can change only for Indexed
                Jobs, and only to their parallelism: suspend the set first'
              rule: (has(self.suspend) && self.suspend) || (has(oldSelf.suspend) &&
                oldSelf.suspend) || !has(self.replicatedJobs) || !has(oldSelf.replicatedJobs)
                || self.replicatedJobs.all(r, !has(r.template.spec) || (r.template.spec.?completionMode.orValue('Indexed')
                == 'Indexed' && r.template.spec.?completions.orValue(1) == r.template.spec.?parallelism.orValue(1))
                || oldSelf.replicatedJobs.all(o, o.name != r.name || o.template.?spec.?completions.orValue(1)
                == r.template.spec.?completions.orValue(1)))
          status:
            description: Status is the status of a JobSet. All but Lifecycle is derived
              from Lifecycle.
            properties:
              conditions:
                description: |-
                  Conditions are Completed, Failed, Suspended, RestartingJobSet, StartupPolicyInProgress,
                  StartupPolicyCompleted, Reconciling and Stalled. Others are kept.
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
              executionAttempts:
                description: ExecutionAttempts is 0 for the set's first run, and rises
                  with each restart of the whole set and each resumption.
                format: int32
                minimum: 0
                type: integer
              lifecycle:
                description: Lifecycle is the controller's memory. A set that another
                  controller began has none.
                properties:
                  badNodes:
                    description: BadNodes are the nodes that the job keeps away from,
                      latest first.
                    items:
                      description: BadNode is a node on which the job has had incidents.
                      properties:
                        incidents:
                          description: Incidents is how many the job has had there.
                          format: int32
                          type: integer
                        lastTime:
                          description: LastTime is the time of the last of them.
                          format: date-time
                          type: string
                        name:
                          description: Name is the node's.
                          type: string
                        needed:
                          description: Needed is set once a pod could not be placed
                            without the node. It is then only taken last.
                          type: boolean
                        unhealthy:
                          description: Unhealthy is set if the node has had one of
                            the policy's conditions or taints.
                          type: boolean
                      required:
                      - incidents
                      - lastTime
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  childKind:
                    description: ChildKind is what the replicas run as, such as "v1/Pod".
                    type: string
                  completionTime:
                    description: CompletionTime is when the job's outcome was recorded.
                    format: date-time
                    type: string
                  conditions:
                    description: Conditions has the job's current state last. Conditions
                      of other types are kept.
                    items:
                      description: Condition contains details for one aspect of the
                        current state of this API Resource.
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
                          description: status of the condition, one of True, False,
                            Unknown.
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
                  disruptions:
                    description: Disruptions counts the incidents that were not the
                      program's fault. It never falls.
                    format: int32
                    type: integer
                  failures:
                    description: Failures counts the incidents charged to the backoff
                      limit. It never falls.
                    format: int32
                    type: integer
                  grant:
                    description: Grant is the job's place in a cluster-wide queue.
                      Only the queue writes it.
                    properties:
                      admitTime:
                        description: AdmitTime is when it was given room. It is unset
                          while the job waits.
                        format: date-time
                        type: string
                      avoidNodes:
                        description: AvoidNodes are those on which the scheduler has
                          lately refused its pods.
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      changeTime:
                        description: ChangeTime is when its placements last changed.
                        format: date-time
                        type: string
                      enqueueTime:
                        description: EnqueueTime is when the job joined the queue.
                        format: date-time
                        type: string
                      finishTime:
                        description: FinishTime is when the job, having finished,
                          gave up its place.
                        format: date-time
                        type: string
                      forecastSeconds:
                        description: ForecastSeconds is the least service that its
                          reported progress has ever said that it needs in all.
                        format: int64
                        type: integer
                      mark:
                        description: Mark is its first progress at its present size,
                          from which its speed is measured.
                        properties:
                          step:
                            description: Step is the latest step that any replica
                              has reported.
                            format: int64
                            type: integer
                          time:
                            description: Time is when the job was seen at that step.
                            format: date-time
                            type: string
                          total:
                            description: Total is the number of steps in all, if the
                              program has given it.
                            format: int64
                            type: integer
                        required:
                        - step
                        - time
                        type: object
                      message:
                        description: Message goes with that reason.
                        type: string
                      placements:
                        description: Placements are the replicas that may run, and
                          where.
                        items:
                          description: Placement puts some of a role's replicas on
                            a node.
                          properties:
                            device:
                              description: Device names the GPU that they share, if
                                they ask for a fraction of one.
                              type: string
                            indexes:
                              description: |-
                                Indexes is a set of replica indexes, written as ascending ranges: "0-3,7".
                                The methods read damaged text up to the damage, which [Check] reports.
                              type: string
                            node:
                              description: 'Node is empty for replicas that hold no
                                room: they have finished, or have yet to get it.'
                              type: string
                            role:
                              description: Role and Indexes say which replicas. For
                                batch Jobs, the indexes count their pods.
                              type: string
                          required:
                          - indexes
                          - role
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      preemptTime:
                        description: PreemptTime is the end of its turn, before which
                          it is not preempted. While it waits, it is when it was preempted.
                        format: date-time
                        type: string
                      reason:
                        description: Reason says why the job waits.
                        type: string
                      requested:
                        additionalProperties:
                          format: int32
                          type: integer
                        description: Requested is the most replicas that each elastic
                          role has asked for. One that asks for fewer does not grow
                          beyond them.
                        type: object
                      retryTime:
                        description: RetryTime is when it may be given room again
                          after the last of those.
                        format: date-time
                        type: string
                      serviceSeconds:
                        description: ServiceSeconds is the room that it had had by
                          ChangeTime, as seconds at the size that it asks for.
                        format: int64
                        type: integer
                      setbacks:
                        description: Setbacks counts the recent times that it gave
                          up room which its pods could not use.
                        format: int32
                        type: integer
                      speeds:
                        description: Speeds are those that have been measured, in
                          order of size.
                        items:
                          description: Speed is how fast a job has worked at one size.
                          properties:
                            replicas:
                              description: Replicas is the size of its elastic role.
                              format: int32
                              type: integer
                            seconds:
                              description: Seconds is the length of the measurement.
                              format: int64
                              type: integer
                            steps:
                              description: Steps is how many it took in Seconds.
                              format: int64
                              type: integer
                          required:
                          - replicas
                          - seconds
                          - steps
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      waitedSeconds:
                        description: WaitedSeconds is how long the job has waited
                          for room since its start time. Its deadlines are that much
                          later.
                        format: int64
                        type: integer
                    required:
                    - enqueueTime
                    type: object
                  holdTime:
                    description: HoldTime is when the job was asked to suspend, for
                      as long as a plugin may hold that up.
                    format: date-time
                    type: string
                  inPlace:
                    description: InPlace is set once the job has had a restart under
                      a policy that restarts in place.
                    properties:
                      fruitless:
                        description: Fruitless counts the latest of them in a row
                          that followed no progress.
                        format: int32
                        type: integer
                      kept:
                        additionalProperties:
                          description: |-
                            Indexes is a set of replica indexes, written as ascending ranges: "0-3,7".
                            The methods read damaged text up to the damage, which [Check] reports.
                          type: string
                        description: Kept has, for each role, the indexes whose retired
                          child stays, and is to run the next attempt.
                        type: object
                      rendezvous:
                        description: Rendezvous counts those that needed a fresh rendezvous,
                          whose id ends in this number.
                        format: int32
                        type: integer
                      restarts:
                        description: Restarts counts the restarts that have kept at
                          least one child. It never falls.
                        format: int32
                        type: integer
                      step:
                        description: Step is the furthest that the job had come at
                          its last restart. An attempt must pass it to have made progress.
                        format: int64
                        type: integer
                    type: object
                  incidents:
                    description: Incidents are the latest 32 failures and disruptions,
                      oldest first.
                    items:
                      description: |-
                        Incident is one failure or disruption. The crashes that only followed from it have no entry of their own,
                        unless they came after it had been dealt with.
                      properties:
                        action:
                          description: 'Action is what the job did: FailJob, RestartReplica,
                            RestartRole or RestartJob.'
                          type: string
                        blamesNode:
                          description: BlamesNode is set if there is evidence that
                            the node was the cause.
                          type: boolean
                        counted:
                          description: Counted says whether it was charged to the
                            backoff limit.
                          type: boolean
                        exception:
                          description: Exception is the type of its exception, and
                            never its text.
                          type: string
                        exitCode:
                          description: ExitCode is the rank's own where that is known,
                            and 128 plus the signal for a kill.
                          format: int32
                          type: integer
                        guess:
                          description: Guess is set if Replica is only the likeliest
                            of several.
                          type: boolean
                        index:
                          description: Index is that child's.
                          format: int32
                          type: integer
                        lostSeconds:
                          description: LostSeconds is the time until work went on,
                            the next incident began, or the job ended. It is unset
                            until then.
                          format: int64
                          type: integer
                        node:
                          description: Node is where Replica ran.
                          type: string
                        outcome:
                          description: Outcome is Failure or Disruption.
                          type: string
                        rank:
                          description: Rank is the global rank at fault, if that is
                            known.
                          format: int32
                          type: integer
                        reason:
                          description: Reason is such as Error, OOMKilled, NoProgress,
                            LostPeer or PreemptionByScheduler.
                          type: string
                        replica:
                          description: Replica is the name of the child at fault.
                            It is empty if that is not known.
                          type: string
                        reportedBy:
                          description: ReportedBy names the child that showed the
                            failure, if that is not Replica. For an MPI rank it is
                            the launcher.
                          type: string
                        role:
                          description: Role is that of the child that showed it.
                          type: string
                        step:
                          description: Step is the step that the program had reached,
                            if it reports steps.
                          format: int64
                          type: integer
                        time:
                          description: Time is when it began. For a hang, that is
                            the last progress.
                          format: date-time
                          type: string
                      required:
                      - action
                      - counted
                      - outcome
                      - time
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  lastFailure:
                    description: |-
                      LastFailure is the latest failure of a replica, or crash of a container. It stays
                      when the job recovers.
                    properties:
                      message:
                        description: Message names the replica, its container, its
                          exit code and the cause.
                        type: string
                      node:
                        description: Node is where it ran, if that is known.
                        type: string
                      time:
                        description: Time is when it happened.
                        format: date-time
                        type: string
                    required:
                    - message
                    - time
                    type: object
                  lostSeconds:
                    description: LostSeconds is the time that all incidents since
                      StartTime have cost.
                    format: int64
                    type: integer
                  madeOnce:
                    description: |-
                      MadeOnce lists the supporting objects that the job has had and that cannot simply be
                      made again, such as "Secret/run-ssh" or a volume claim.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  memory:
                    additionalProperties:
                      type: string
                    description: Memory is what the job's plugins remember between
                      passes.
                    type: object
                  observedGeneration:
                    description: ObservedGeneration is the generation of the spec
                      that this status answers.
                    format: int64
                    type: integer
                  outdated:
                    description: Outdated counts the children that were replaced because
                      a plugin asked for that.
                    format: int32
                    type: integer
                  peerLostTime:
                    description: |-
                      PeerLostTime is when the job last lost a replica that its others depend on. Their
                      crashes soon after are part of that disruption. Starting the job anew clears it.
                    format: date-time
                    type: string
                  progress:
                    description: Progress is the program's own, if it reports steps.
                      It is written once a minute at most.
                    properties:
                      step:
                        description: Step is the latest step that any replica has
                          reported.
                        format: int64
                        type: integer
                      time:
                        description: Time is when the job was seen at that step.
                        format: date-time
                        type: string
                      total:
                        description: Total is the number of steps in all, if the program
                          has given it.
                        format: int64
                        type: integer
                    required:
                    - step
                    - time
                    type: object
                  recoveries:
                    description: Recoveries counts the incidents that led to a restart
                      of any kind, charged or not.
                    format: int32
                    type: integer
                  replicaStatuses:
                    additionalProperties:
                      description: Replicas is the status of one role.
                      properties:
                        active:
                          description: Active counts the children that hold resources,
                            terminating ones included.
                          format: int32
                          type: integer
                        childKind:
                          description: ChildKind is what the role's replicas run as,
                            if that is not the job's kind of child.
                          type: string
                        createdIndexes:
                          description: CreatedIndexes have had their current child
                            seen, and have not finished.
                          type: string
                        delayed:
                          description: Delayed lists the indexes whose replacement
                            waits.
                          items:
                            description: Delayed groups the indexes that are replaced
                              at the same time.
                            properties:
                              indexes:
                                description: |-
                                  Indexes is a set of replica indexes, written as ascending ranges: "0-3,7".
                                  The methods read damaged text up to the damage, which [Check] reports.
                                type: string
                              until:
                                description: Until is when the children of Indexes
                                  may be made.
                                format: date-time
                                type: string
                            required:
                            - indexes
                            - until
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        draining:
                          description: Draining is set while a restarted role waits
                            for the old attempt to go.
                          type: boolean
                        failed:
                          description: Failed counts every child that was seen to
                            fail, charged or not. It never falls.
                          format: int32
                          type: integer
                        failedIndexes:
                          description: FailedIndexes failed and were not replaced,
                            because the job had ended.
                          type: string
                        indexes:
                          description: Indexes is the role's members, if they are
                            not simply the lowest indexes.
                          type: string
                        priorRestarts:
                          description: |-
                            PriorRestarts are the container restarts that the role's pods had when the job was taken
                            over from another operator. They are not held against the backoff limit.
                          items:
                            description: ContainerRestarts groups the indexes whose
                              pods had the same number of container restarts.
                            properties:
                              count:
                                description: Count is how many restarts each had.
                                format: int32
                                type: integer
                              indexes:
                                description: Indexes are the pods' indexes.
                                type: string
                            required:
                            - count
                            - indexes
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        ranks:
                          description: Ranks says which index has which rank, if the
                            role has spares.
                          properties:
                            moved:
                              description: Moved lists the ranks that another index
                                has than the one of their own number, in order of
                                rank.
                              items:
                                description: MovedRank is a rank that a spare has
                                  taken.
                                properties:
                                  index:
                                    description: Index is that of the replica which
                                      has it.
                                    format: int32
                                    type: integer
                                  rank:
                                    description: Rank is the rank.
                                    format: int32
                                    type: integer
                                required:
                                - index
                                - rank
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            readySpares:
                              description: |-
                                Indexes is a set of replica indexes, written as ascending ranges: "0-3,7".
                                The methods read damaged text up to the damage, which [Check] reports.
                              type: string
                            spares:
                              description: Spares are the indexes that have no rank.
                                ReadySpares have started, and could take one at once.
                              type: string
                            world:
                              description: World is the number of ranks.
                              format: int32
                              type: integer
                          required:
                          - world
                          type: object
                        ready:
                          description: Ready counts the children of the current attempt
                            that are ready.
                          format: int32
                          type: integer
                        retired:
                          description: |-
                            Retired says how many children each index has retired on its own. That
                            number plus [Job.Restarts] is the index's attempt.
                          items:
                            description: Retired groups the indexes that have retired
                              the same number of children.
                            properties:
                              count:
                                description: Count is how many children each of Indexes
                                  has retired.
                                format: int32
                                type: integer
                              indexes:
                                description: |-
                                  Indexes is a set of replica indexes, written as ascending ranges: "0-3,7".
                                  The methods read damaged text up to the damage, which [Check] reports.
                                type: string
                            required:
                            - count
                            - indexes
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        selector:
                          description: Selector selects the role's pods, for the scale
                            subresource.
                          type: string
                        started:
                          description: Started is set once the role's place in the
                            start order has come.
                          type: boolean
                        streak:
                          description: |-
                            Streak sets how long the role's replacements wait. If a CRD lacks this field, the
                            job's streak does.
                          properties:
                            lastTime:
                              description: LastTime is when the last was dealt with.
                              format: date-time
                              type: string
                            retired:
                              description: Retired says how many children each index
                                has retired for these incidents.
                              items:
                                description: Retired groups the indexes that have
                                  retired the same number of children.
                                properties:
                                  count:
                                    description: Count is how many children each of
                                      Indexes has retired.
                                    format: int32
                                    type: integer
                                  indexes:
                                    description: |-
                                      Indexes is a set of replica indexes, written as ascending ranges: "0-3,7".
                                      The methods read damaged text up to the damage, which [Check] reports.
                                    type: string
                                required:
                                - count
                                - indexes
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - lastTime
                          type: object
                        succeeded:
                          description: Succeeded is the size of SucceededIndexes.
                          format: int32
                          type: integer
                        succeededIndexes:
                          description: SucceededIndexes have finished and are not
                            run again, or still ran when the job succeeded.
                          type: string
                        suspended:
                          description: Suspended counts the children that are suspended
                            in place.
                          format: int32
                          type: integer
                        terminating:
                          description: Terminating counts the active children that
                            are being deleted.
                          format: int32
                          type: integer
                      type: object
                    description: ReplicaStatuses has an entry for each role that has,
                      or has had, replicas.
                    type: object
                  resourceKinds:
                    description: |-
                      ResourceKinds lists the kinds of supporting object that the job may own,
                      such as "v1/ConfigMap". A kind is listed before its first object is made.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  restartRule:
                    description: RestartRule names the failure rule behind the latest
                      restart, or is empty if none matched.
                    type: string
                  restarts:
                    description: Restarts counts restarts of the whole job. It never
                      falls.
                    format: int32
                    type: integer
                  runningTime:
                    description: RunningTime is when the job first became Running.
                      Suspension clears it.
                    format: date-time
                    type: string
                  servicePerReplica:
                    description: ServicePerReplica is set if the pods address each
                      other by a Service each.
                    type: boolean
                  startTime:
                    description: StartTime is when the job could first create children.
                      Suspension clears it.
                    format: date-time
                    type: string
                  streak:
                    description: Streak is the latest run of incidents, of any role.
                    properties:
                      lastTime:
                        description: LastTime is when the last did.
                        format: date-time
                        type: string
                      length:
                        description: Length counts the passes that dealt with one.
                        format: int32
                        type: integer
                    required:
                    - lastTime
                    - length
                    type: object
                  subdomain:
                    description: Subdomain is the Service through which the job's
                      pods address each other.
                    type: string
                  summary:
                    description: Summary is for the columns of kubectl get. Nothing
                      is decided on it.
                    properties:
                      message:
                        description: Message is the beginning of the message that
                          goes with that reason.
                        type: string
                      progress:
                        description: Progress is the program's step, out of its total
                          if it has given one, such as "120/5000".
                        type: string
                      ready:
                        description: Ready is the replicas that are ready, out of
                          those that the job wants, such as "3/4".
                        type: string
                      reason:
                        description: Reason says why the job waits, restarts or has
                          failed. It is empty if all is well.
                        type: string
                      restarts:
                        description: |-
                          Restarts is how often the job has recovered from an incident, and the kubelet has
                          restarted one of its current containers.
                        format: int32
                        type: integer
                    required:
                    - ready
                    - restarts
                    type: object
                  warnings:
                    description: Warnings are the warnings that apply to the spec.
                      Each was an event once.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status answers.
                format: int64
                type: integer
              replicatedJobsStatus:
                description: ReplicatedJobsStatus is in the order of the spec.
                items:
                  description: ReplicatedJobStatus counts the Jobs of one replicated
                    job.
                  properties:
                    active:
                      description: Active counts those that have pods, terminating
                        ones included.
                      format: int32
                      type: integer
                    failed:
                      description: Failed counts those that failed and were not replaced.
                      format: int32
                      type: integer
                    jobRestarts:
                      description: |-
                        JobRestarts is how often each index has been restarted alone. It is left out
                        if none has, or if there are more than 1,024 replicas.
                      items:
                        format: int32
                        type: integer
                      type: array
                      x-kubernetes-list-type: atomic
                    jobRestartsCountTowardsMax:
                      description: JobRestartsCountTowardsMax is how many of those
                        were charged to maxRestarts. It is left out if none was.
                      items:
                        format: int32
                        type: integer
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: Name is the replicated job's.
                      type: string
                    ready:
                      description: Ready counts the Jobs of the current attempt whose
                        pods are all ready or done.
                      format: int32
                      type: integer
                    succeeded:
                      description: Succeeded counts those that have completed.
                      format: int32
                      type: integer
                    suspended:
                      description: Suspended counts those that are suspended.
                      format: int32
                      type: integer
                  required:
                  - active
                  - failed
                  - name
                  - ready
                  - succeeded
                  - suspended
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              restarts:
                default: 0
                description: Restarts counts restarts of the whole set.
                format: int32
                type: integer
              restartsCountTowardsMax:
                description: RestartsCountTowardsMax counts those of them that were
                  charged to maxRestarts.
                format: int32
                type: integer
              terminalState:
                description: TerminalState is "Completed" or "Failed" once the set
                  has finished.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
