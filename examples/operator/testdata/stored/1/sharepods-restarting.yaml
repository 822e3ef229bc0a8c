job:
  apiVersion: kubeflow.org/v1
  kind: TFJob
  metadata:
    annotations:
      DRAGON_KUBESHARE: "true"
    generation: 1
    name: j
    namespace: default
    uid: uid-1
  spec:
    runPolicy:
      onFailure: RestartJob
    tfReplicaSpecs:
      Worker:
        replicas: 2
        template:
          metadata:
            annotations:
              kubeshare/gpu_request: "0.5"
          spec:
            containers:
            - image: trainer
              name: main
              resources: {}
  status:
    childKind: kubeshare.nthu/v1/SharePod
    conditions:
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: TFJob j is created
      reason: TFJobCreated
      status: "True"
      type: Created
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: ""
      reason: RestartJobUncounted
      status: "False"
      type: Running
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: waiting for the old attempt to go
      reason: Draining
      status: "True"
      type: Reconciling
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: j-worker-0 was disrupted (PreemptionByScheduler)
      reason: RestartJobUncounted
      status: "True"
      type: Restarting
    disruptions: 1
    failures: 1
    grant:
      admitTime: "2025-01-01T00:00:00Z"
      changeTime: "2025-01-01T00:00:00Z"
      enqueueTime: "2025-01-01T00:00:00Z"
      placements:
      - device: gpu0
        indexes: 0-1
        node: a
        role: Worker
    observedGeneration: 1
    replicaStatuses:
      Worker:
        active: 1
        delayed:
        - indexes: 0-1
          until: "2025-01-01T00:00:01Z"
        draining: true
        failed: 1
        selector: training.kubeflow.org/job-name=j,training.kubeflow.org/operator-name=tfjob-controller,training.kubeflow.org/replica-type=worker
        started: true
        terminating: 1
    restarts: 2
    runningTime: "2025-01-01T00:00:00Z"
    startTime: "2025-01-01T00:00:00Z"
    streak:
      lastTime: "2025-01-01T00:00:00Z"
      length: 2
    subdomain: j
now: "2025-01-01T00:00:00Z"
objects:
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: tfjob-controller
    name: j
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: TFJob
      name: j
      uid: uid-1
    resourceVersion: "5"
    uid: uid-4
  spec:
    clusterIP: None
    publishNotReadyAddresses: true
    selector:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: tfjob-controller
  status:
    loadBalancer: {}
- apiVersion: kubeshare.nthu/v1
  kind: SharePod
  metadata:
    annotations:
      kubeshare/GPUID: gpu0
      kubeshare/gpu_request: "0.5"
    creationTimestamp: "2025-01-01T00:00:00Z"
    deletionTimestamp: "2025-01-01T00:00:00Z"
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/job-role: master
      training.kubeflow.org/operator-name: tfjob-controller
      training.kubeflow.org/replica-index: "0"
      training.kubeflow.org/replica-type: worker
    name: j-worker-0
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: TFJob
      name: j
      uid: uid-1
    resourceVersion: "35"
    uid: uid-23
  spec:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - a
    containers:
    - env:
      - name: TF_CONFIG
        value: '{"cluster":{"worker":["j-worker-0.j:2222","j-worker-1.j:2222"]},"task":{"type":"worker","index":0},"environment":"cloud"}'
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      ports:
      - containerPort: 2222
        name: tfjob-port
      resources: {}
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-worker-0
    nodeName: a
    restartPolicy: Never
    subdomain: j
  status:
    PodStatus:
      conditions:
      - lastProbeTime: null
        lastTransitionTime: null
        status: "True"
        type: Ready
      - lastProbeTime: null
        lastTransitionTime: "2025-01-01T00:00:00Z"
        reason: PreemptionByScheduler
        status: "True"
        type: DisruptionTarget
      containerStatuses:
      - image: ""
        imageID: ""
        lastState: {}
        name: main
        ready: true
        restartCount: 0
        state:
          running:
            startedAt: "2025-01-01T00:00:00Z"
      phase: Running
queued: true
