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
      observedGeneration: 1
      reason: TFJobCreated
      status: "True"
      type: Created
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: ""
      observedGeneration: 1
      reason: RestartJobUncounted
      status: "False"
      type: Running
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: 'waiting for j-worker-0 on node a to go: it is terminating, once the
        objects that it owns have gone; if that node is dead, forceDeleteAfterSeconds
        would end this wait'
      observedGeneration: 1
      reason: Draining
      status: "True"
      type: Reconciling
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: j-worker-0 was disrupted (PreemptionByScheduler) on node a
      observedGeneration: 1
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
    lastFailure:
      message: 'j-worker-0 failed: container main exited with code 1 (Error) on node
        a'
      node: a
      time: "2025-01-01T00:00:00Z"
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
        streak:
          lastTime: "2025-01-01T00:00:00Z"
          retired:
          - count: 2
            indexes: 0-1
        terminating: 1
    restarts: 2
    runningTime: "2025-01-01T00:00:00Z"
    startTime: "2025-01-01T00:00:00Z"
    streak:
      lastTime: "2025-01-01T00:00:00Z"
      length: 2
    subdomain: j
    summary:
      message: 'waiting for j-worker-0 on node a to go: it is terminating, once the
        objects that it owns have gone; if that node is dead, forceDeleteAfterSeconds
        would end this wait'
      ready: 0/2
      reason: Draining
      restarts: 2
now: "2025-01-01T00:00:00Z"
objects:
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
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
    ports:
    - name: tfjob-port
      port: 2222
      protocol: TCP
      targetPort: 0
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
      kubeshare/gpu_limit: "1.0"
      kubeshare/gpu_mem: "0"
      kubeshare/gpu_request: "0.5"
      training.kubeflow.org/attempt: "1"
    creationTimestamp: "2025-01-01T00:00:00Z"
    deletionTimestamp: "2025-01-01T00:00:00Z"
    finalizers:
    - foregroundDeletion
    generation: 1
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
    resourceVersion: "40"
    uid: uid-26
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
      observedGeneration: 1
      phase: Running
      podIP: 10.0.0.3
      podIPs:
      - ip: 10.0.0.3
queued: true
