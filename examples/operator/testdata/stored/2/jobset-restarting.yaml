job:
  apiVersion: jobset.x-k8s.io/v1alpha2
  kind: JobSet
  metadata:
    generation: 1
    name: j
    namespace: default
    uid: uid-1
  spec:
    failurePolicy:
      maxRestarts: 5
      restartStrategy: BlockingRecreate
    replicatedJobs:
    - name: worker
      replicas: 2
      template:
        metadata: {}
        spec:
          backoffLimit: 0
          template:
            metadata: {}
            spec:
              containers:
              - image: trainer
                name: main
                resources: {}
              restartPolicy: Never
  status:
    conditions:
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: j-worker-0 is replaced at 2025-01-01T00:00:01Z
      observedGeneration: 1
      reason: BackingOff
      status: "True"
      type: Reconciling
    lifecycle:
      childKind: batch/v1/Job
      conditions:
      - lastTransitionTime: "2025-01-01T00:00:00Z"
        message: JobSet j is created
        observedGeneration: 1
        reason: JobSetCreated
        status: "True"
        type: Created
      - lastTransitionTime: "2025-01-01T00:00:00Z"
        message: ""
        observedGeneration: 1
        reason: RestartReplicaUncounted
        status: "False"
        type: Running
      - lastTransitionTime: "2025-01-01T00:00:00Z"
        message: j-worker-0 is replaced at 2025-01-01T00:00:01Z
        observedGeneration: 1
        reason: BackingOff
        status: "True"
        type: Reconciling
      - lastTransitionTime: "2025-01-01T00:00:00Z"
        message: j-worker-0 was disrupted (Deleted); failure rule deleted matched
        observedGeneration: 1
        reason: RestartReplicaUncounted
        status: "True"
        type: Restarting
      disruptions: 1
      failures: 1
      lastFailure:
        message: 'j-worker-0 failed (BackoffLimitExceeded: its pods failed too often)'
        time: "2025-01-01T00:00:00Z"
      observedGeneration: 1
      replicaStatuses:
        worker:
          active: 1
          delayed:
          - indexes: "0"
            until: "2025-01-01T00:00:01Z"
          failed: 1
          retired:
          - count: 1
            indexes: "0"
          started: true
          streak:
            lastTime: "2025-01-01T00:00:00Z"
            retired:
            - count: 1
              indexes: "1"
            - count: 2
              indexes: "0"
          succeeded: 1
          succeededIndexes: "1"
          terminating: 1
      restarts: 1
      runningTime: "2025-01-01T00:00:00Z"
      startTime: "2025-01-01T00:00:00Z"
      streak:
        lastTime: "2025-01-01T00:00:00Z"
        length: 2
      summary:
        message: j-worker-0 is replaced at 2025-01-01T00:00:01Z
        ready: 0/2
        reason: BackingOff
        restarts: 2
    observedGeneration: 1
    replicatedJobsStatus:
    - active: 1
      failed: 0
      jobRestarts:
      - 1
      - 0
      jobRestartsCountTowardsMax:
      - 0
      - 0
      name: worker
      ready: 0
      succeeded: 1
      suspended: 0
    restarts: 1
    restartsCountTowardsMax: 1
now: "2025-01-01T00:00:00Z"
objects:
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      jobset.sigs.k8s.io/jobset-name: j
    name: j
    namespace: default
    ownerReferences:
    - apiVersion: jobset.x-k8s.io/v1alpha2
      blockOwnerDeletion: true
      controller: true
      kind: JobSet
      name: j
      uid: uid-1
    resourceVersion: "5"
    uid: uid-4
  spec:
    clusterIP: None
    publishNotReadyAddresses: true
    selector:
      jobset.sigs.k8s.io/jobset-name: j
  status:
    loadBalancer: {}
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      jobset.sigs.k8s.io/global-replicas: "2"
      jobset.sigs.k8s.io/group-name: default
      jobset.sigs.k8s.io/group-replicas: "2"
      jobset.sigs.k8s.io/job-global-index: "0"
      jobset.sigs.k8s.io/job-group-index: "0"
      jobset.sigs.k8s.io/job-index: "0"
      jobset.sigs.k8s.io/job-key: b781303fa737b251ffc844482d4358c661f00431
      jobset.sigs.k8s.io/jobset-name: j
      jobset.sigs.k8s.io/jobset-uid: uid-1
      jobset.sigs.k8s.io/replicatedjob-name: worker
      jobset.sigs.k8s.io/replicatedjob-replicas: "2"
      jobset.sigs.k8s.io/restart-attempt: "1"
      jobset.sigs.k8s.io/template-hash: 0bcf4fc6238ee3f8
    creationTimestamp: "2025-01-01T00:00:00Z"
    deletionTimestamp: "2025-01-01T00:00:00Z"
    finalizers:
    - foregroundDeletion
    generation: 1
    labels:
      jobset.sigs.k8s.io/global-replicas: "2"
      jobset.sigs.k8s.io/group-name: default
      jobset.sigs.k8s.io/group-replicas: "2"
      jobset.sigs.k8s.io/job-global-index: "0"
      jobset.sigs.k8s.io/job-group-index: "0"
      jobset.sigs.k8s.io/job-index: "0"
      jobset.sigs.k8s.io/job-key: b781303fa737b251ffc844482d4358c661f00431
      jobset.sigs.k8s.io/jobset-name: j
      jobset.sigs.k8s.io/jobset-uid: uid-1
      jobset.sigs.k8s.io/replicatedjob-name: worker
      jobset.sigs.k8s.io/replicatedjob-replicas: "2"
      jobset.sigs.k8s.io/restart-attempt: "1"
    name: j-worker-0
    namespace: default
    ownerReferences:
    - apiVersion: jobset.x-k8s.io/v1alpha2
      blockOwnerDeletion: true
      controller: true
      kind: JobSet
      name: j
      uid: uid-1
    resourceVersion: "32"
    uid: uid-21
  spec:
    backoffLimit: 0
    completionMode: Indexed
    suspend: false
    template:
      metadata:
        annotations:
          jobset.sigs.k8s.io/global-replicas: "2"
          jobset.sigs.k8s.io/group-name: default
          jobset.sigs.k8s.io/group-replicas: "2"
          jobset.sigs.k8s.io/job-global-index: "0"
          jobset.sigs.k8s.io/job-group-index: "0"
          jobset.sigs.k8s.io/job-index: "0"
          jobset.sigs.k8s.io/job-key: b781303fa737b251ffc844482d4358c661f00431
          jobset.sigs.k8s.io/jobset-name: j
          jobset.sigs.k8s.io/jobset-uid: uid-1
          jobset.sigs.k8s.io/replicatedjob-name: worker
          jobset.sigs.k8s.io/replicatedjob-replicas: "2"
          jobset.sigs.k8s.io/restart-attempt: "1"
        labels:
          jobset.sigs.k8s.io/global-replicas: "2"
          jobset.sigs.k8s.io/group-name: default
          jobset.sigs.k8s.io/group-replicas: "2"
          jobset.sigs.k8s.io/job-global-index: "0"
          jobset.sigs.k8s.io/job-group-index: "0"
          jobset.sigs.k8s.io/job-index: "0"
          jobset.sigs.k8s.io/job-key: b781303fa737b251ffc844482d4358c661f00431
          jobset.sigs.k8s.io/jobset-name: j
          jobset.sigs.k8s.io/jobset-uid: uid-1
          jobset.sigs.k8s.io/replicatedjob-name: worker
          jobset.sigs.k8s.io/replicatedjob-replicas: "2"
          jobset.sigs.k8s.io/restart-attempt: "1"
      spec:
        containers:
        - image: trainer
          name: main
          resources: {}
        restartPolicy: Never
        subdomain: j
  status:
    active: 1
    ready: 1
    startTime: "2025-01-01T00:00:00Z"
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      jobset.sigs.k8s.io/global-replicas: "2"
      jobset.sigs.k8s.io/group-name: default
      jobset.sigs.k8s.io/group-replicas: "2"
      jobset.sigs.k8s.io/job-global-index: "1"
      jobset.sigs.k8s.io/job-group-index: "1"
      jobset.sigs.k8s.io/job-index: "1"
      jobset.sigs.k8s.io/job-key: 8bad6ab5477b14034fde17bb7ca1acf9e0b76eaf
      jobset.sigs.k8s.io/jobset-name: j
      jobset.sigs.k8s.io/jobset-uid: uid-1
      jobset.sigs.k8s.io/replicatedjob-name: worker
      jobset.sigs.k8s.io/replicatedjob-replicas: "2"
      jobset.sigs.k8s.io/restart-attempt: "1"
      jobset.sigs.k8s.io/template-hash: 0bcf4fc6238ee3f8
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      jobset.sigs.k8s.io/global-replicas: "2"
      jobset.sigs.k8s.io/group-name: default
      jobset.sigs.k8s.io/group-replicas: "2"
      jobset.sigs.k8s.io/job-global-index: "1"
      jobset.sigs.k8s.io/job-group-index: "1"
      jobset.sigs.k8s.io/job-index: "1"
      jobset.sigs.k8s.io/job-key: 8bad6ab5477b14034fde17bb7ca1acf9e0b76eaf
      jobset.sigs.k8s.io/jobset-name: j
      jobset.sigs.k8s.io/jobset-uid: uid-1
      jobset.sigs.k8s.io/replicatedjob-name: worker
      jobset.sigs.k8s.io/replicatedjob-replicas: "2"
      jobset.sigs.k8s.io/restart-attempt: "1"
    name: j-worker-1
    namespace: default
    ownerReferences:
    - apiVersion: jobset.x-k8s.io/v1alpha2
      blockOwnerDeletion: true
      controller: true
      kind: JobSet
      name: j
      uid: uid-1
    resourceVersion: "29"
    uid: uid-23
  spec:
    backoffLimit: 0
    completionMode: Indexed
    suspend: false
    template:
      metadata:
        annotations:
          jobset.sigs.k8s.io/global-replicas: "2"
          jobset.sigs.k8s.io/group-name: default
          jobset.sigs.k8s.io/group-replicas: "2"
          jobset.sigs.k8s.io/job-global-index: "1"
          jobset.sigs.k8s.io/job-group-index: "1"
          jobset.sigs.k8s.io/job-index: "1"
          jobset.sigs.k8s.io/job-key: 8bad6ab5477b14034fde17bb7ca1acf9e0b76eaf
          jobset.sigs.k8s.io/jobset-name: j
          jobset.sigs.k8s.io/jobset-uid: uid-1
          jobset.sigs.k8s.io/replicatedjob-name: worker
          jobset.sigs.k8s.io/replicatedjob-replicas: "2"
          jobset.sigs.k8s.io/restart-attempt: "1"
        labels:
          jobset.sigs.k8s.io/global-replicas: "2"
          jobset.sigs.k8s.io/group-name: default
          jobset.sigs.k8s.io/group-replicas: "2"
          jobset.sigs.k8s.io/job-global-index: "1"
          jobset.sigs.k8s.io/job-group-index: "1"
          jobset.sigs.k8s.io/job-index: "1"
          jobset.sigs.k8s.io/job-key: 8bad6ab5477b14034fde17bb7ca1acf9e0b76eaf
          jobset.sigs.k8s.io/jobset-name: j
          jobset.sigs.k8s.io/jobset-uid: uid-1
          jobset.sigs.k8s.io/replicatedjob-name: worker
          jobset.sigs.k8s.io/replicatedjob-replicas: "2"
          jobset.sigs.k8s.io/restart-attempt: "1"
      spec:
        containers:
        - image: trainer
          name: main
          resources: {}
        restartPolicy: Never
        subdomain: j
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: "2025-01-01T00:00:00Z"
      status: "True"
      type: Complete
    startTime: "2025-01-01T00:00:00Z"
    succeeded: 1
