job:
  apiVersion: kubeflow.org/v1
  kind: TFJob
  metadata:
    generation: 1
    name: j
    namespace: default
    uid: uid-1
  spec:
    runPolicy:
      onFailure: RestartJob
    tfReplicaSpecs:
      Chief:
        replicas: 1
        template:
          metadata: {}
          spec:
            containers:
            - image: trainer
              name: main
              resources: {}
      Worker:
        replicas: 2
        template:
          metadata: {}
          spec:
            containers:
            - image: trainer
              name: main
              resources: {}
  status:
    childKind: v1/Pod
    conditions:
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: TFJob j is created
      observedGeneration: 1
      reason: TFJobCreated
      status: "True"
      type: Created
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: 'j-worker-0 failed: container main exited with code 1 (Error) on node
        a'
      observedGeneration: 1
      reason: TFJobRunning
      status: "False"
      type: Restarting
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: TFJob j is running
      observedGeneration: 1
      reason: TFJobRunning
      status: "True"
      type: Running
    failures: 1
    grant:
      admitTime: "2025-01-01T00:00:00Z"
      changeTime: "2025-01-01T00:00:00Z"
      enqueueTime: "2025-01-01T00:00:00Z"
      placements:
      - indexes: "0"
        node: a
        role: Chief
      - indexes: "0"
        node: a
        role: Worker
      - indexes: "1"
        role: Worker
    lastFailure:
      message: 'j-worker-0 failed: container main exited with code 1 (Error) on node
        a'
      node: a
      time: "2025-01-01T00:00:00Z"
    observedGeneration: 1
    replicaStatuses:
      Chief:
        active: 1
        createdIndexes: "0"
        ready: 1
        selector: training.kubeflow.org/job-name=j,training.kubeflow.org/operator-name=tfjob-controller,training.kubeflow.org/replica-type=chief
        started: true
      Worker:
        active: 1
        createdIndexes: "0"
        failed: 1
        ready: 1
        selector: training.kubeflow.org/job-name=j,training.kubeflow.org/operator-name=tfjob-controller,training.kubeflow.org/replica-type=worker
        started: true
        streak:
          lastTime: "2025-01-01T00:00:00Z"
          retired:
          - count: 1
            indexes: 0-1
        succeeded: 1
        succeededIndexes: "1"
    restarts: 1
    runningTime: "2025-01-01T00:00:00Z"
    startTime: "2025-01-01T00:00:00Z"
    streak:
      lastTime: "2025-01-01T00:00:00Z"
      length: 1
    subdomain: j
    summary:
      ready: 2/3
      restarts: 1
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
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      training.kubeflow.org/attempt: "1"
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/job-role: master
      training.kubeflow.org/operator-name: tfjob-controller
      training.kubeflow.org/replica-index: "0"
      training.kubeflow.org/replica-type: chief
    name: j-chief-0
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: TFJob
      name: j
      uid: uid-1
    resourceVersion: "44"
    uid: uid-37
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
        value: '{"cluster":{"chief":["j-chief-0.j:2222"],"worker":["j-worker-0.j:2222","j-worker-1.j:2222"]},"task":{"type":"chief","index":0},"environment":"cloud"}'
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
    hostname: j-chief-0
    nodeName: a
    restartPolicy: Never
    subdomain: j
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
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
    podIP: 10.0.0.4
    podIPs:
    - ip: 10.0.0.4
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      training.kubeflow.org/attempt: "1"
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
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
    resourceVersion: "45"
    uid: uid-39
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
        value: '{"cluster":{"chief":["j-chief-0.j:2222"],"worker":["j-worker-0.j:2222","j-worker-1.j:2222"]},"task":{"type":"worker","index":0},"environment":"cloud"}'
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
    conditions:
    - lastProbeTime: null
      lastTransitionTime: null
      status: "True"
      type: Ready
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
    podIP: 10.0.0.5
    podIPs:
    - ip: 10.0.0.5
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      training.kubeflow.org/attempt: "1"
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: tfjob-controller
      training.kubeflow.org/replica-index: "1"
      training.kubeflow.org/replica-type: worker
    name: j-worker-1
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: TFJob
      name: j
      uid: uid-1
    resourceVersion: "51"
    uid: uid-41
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
        value: '{"cluster":{"chief":["j-chief-0.j:2222"],"worker":["j-worker-0.j:2222","j-worker-1.j:2222"]},"task":{"type":"worker","index":1},"environment":"cloud"}'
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
    hostname: j-worker-1
    nodeName: a
    restartPolicy: Never
    subdomain: j
  status:
    conditions:
    - lastProbeTime: null
      lastTransitionTime: null
      status: "False"
      type: Ready
    containerStatuses:
    - image: ""
      imageID: ""
      lastState: {}
      name: main
      ready: false
      restartCount: 0
      state:
        terminated:
          exitCode: 0
          finishedAt: "2025-01-01T00:00:00Z"
          reason: Completed
          startedAt: null
    observedGeneration: 1
    phase: Succeeded
    podIP: 10.0.0.6
    podIPs:
    - ip: 10.0.0.6
queued: true
