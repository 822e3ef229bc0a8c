job:
  apiVersion: kubeflow.org/v1
  kind: PyTorchJob
  metadata:
    generation: 1
    name: j
    namespace: default
    uid: uid-1
  spec:
    pytorchReplicaSpecs:
      Master:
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
    runPolicy:
      onFailure: RestartJob
  status:
    childKind: v1/Pod
    conditions:
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: PyTorchJob j is created
      observedGeneration: 1
      reason: PyTorchJobCreated
      status: "True"
      type: Created
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: 'j-worker-0 failed: container main exited with code 1 (Error) on node
        a'
      observedGeneration: 1
      reason: PyTorchJobRunning
      status: "False"
      type: Restarting
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: PyTorchJob j is running
      observedGeneration: 1
      reason: PyTorchJobRunning
      status: "True"
      type: Running
    failures: 1
    lastFailure:
      message: 'j-worker-0 failed: container main exited with code 1 (Error) on node
        a'
      node: a
      time: "2025-01-01T00:00:00Z"
    observedGeneration: 1
    replicaStatuses:
      Master:
        active: 1
        createdIndexes: "0"
        ready: 1
        selector: training.kubeflow.org/job-name=j,training.kubeflow.org/operator-name=pytorchjob-controller,training.kubeflow.org/replica-type=master
        started: true
      Worker:
        active: 1
        createdIndexes: "0"
        failed: 1
        ready: 1
        selector: training.kubeflow.org/job-name=j,training.kubeflow.org/operator-name=pytorchjob-controller,training.kubeflow.org/replica-type=worker
        started: true
        streak:
          lastTime: "2025-01-01T00:00:00Z"
          retired:
          - count: 1
            indexes: 0-1
        succeeded: 1
        succeededIndexes: "1"
    resourceKinds:
    - scheduling.volcano.sh/v1beta1/PodGroup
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
- apiVersion: scheduling.volcano.sh/v1beta1
  kind: PodGroup
  metadata:
    annotations:
      training.kubeflow.org/transient: "true"
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: pytorchjob-controller
    name: j
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: PyTorchJob
      name: j
      uid: uid-1
    resourceVersion: "8"
    uid: uid-6
  spec:
    minMember: 3
  status:
    phase: Inqueue
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: pytorchjob-controller
    name: j
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: PyTorchJob
      name: j
      uid: uid-1
    resourceVersion: "5"
    uid: uid-4
  spec:
    clusterIP: None
    ports:
    - name: pytorchjob-port
      port: 23456
      protocol: TCP
      targetPort: 0
    publishNotReadyAddresses: true
    selector:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: pytorchjob-controller
  status:
    loadBalancer: {}
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      scheduling.k8s.io/group-name: j
      training.kubeflow.org/attempt: "1"
      volcano.sh/task-spec: master
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/job-role: master
      training.kubeflow.org/operator-name: pytorchjob-controller
      training.kubeflow.org/replica-index: "0"
      training.kubeflow.org/replica-type: master
    name: j-master-0
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: PyTorchJob
      name: j
      uid: uid-1
    resourceVersion: "46"
    uid: uid-39
  spec:
    containers:
    - env:
      - name: PYTHONUNBUFFERED
        value: "1"
      - name: PET_NPROC_PER_NODE
        value: auto
      - name: MASTER_ADDR
        value: j-master-0.j
      - name: MASTER_PORT
        value: "23456"
      - name: WORLD_SIZE
        value: "3"
      - name: RANK
        value: "0"
      - name: PET_MASTER_ADDR
        value: j-master-0.j
      - name: PET_MASTER_PORT
        value: "23456"
      - name: PET_NNODES
        value: "3"
      - name: PET_NODE_RANK
        value: "0"
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      ports:
      - containerPort: 23456
        name: pytorchjob-port
      resources: {}
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-master-0
    nodeName: a
    restartPolicy: Never
    schedulerName: volcano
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
      scheduling.k8s.io/group-name: j
      training.kubeflow.org/attempt: "1"
      volcano.sh/task-spec: worker
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: pytorchjob-controller
      training.kubeflow.org/replica-index: "0"
      training.kubeflow.org/replica-type: worker
    name: j-worker-0
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: PyTorchJob
      name: j
      uid: uid-1
    resourceVersion: "47"
    uid: uid-41
  spec:
    containers:
    - env:
      - name: PYTHONUNBUFFERED
        value: "1"
      - name: PET_NPROC_PER_NODE
        value: auto
      - name: MASTER_ADDR
        value: j-master-0.j
      - name: MASTER_PORT
        value: "23456"
      - name: WORLD_SIZE
        value: "3"
      - name: RANK
        value: "1"
      - name: PET_MASTER_ADDR
        value: j-master-0.j
      - name: PET_MASTER_PORT
        value: "23456"
      - name: PET_NNODES
        value: "3"
      - name: PET_NODE_RANK
        value: "1"
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      ports:
      - containerPort: 23456
        name: pytorchjob-port
      resources: {}
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-worker-0
    nodeName: a
    restartPolicy: Never
    schedulerName: volcano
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
      scheduling.k8s.io/group-name: j
      training.kubeflow.org/attempt: "1"
      volcano.sh/task-spec: worker
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: pytorchjob-controller
      training.kubeflow.org/replica-index: "1"
      training.kubeflow.org/replica-type: worker
    name: j-worker-1
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: PyTorchJob
      name: j
      uid: uid-1
    resourceVersion: "52"
    uid: uid-43
  spec:
    containers:
    - env:
      - name: PYTHONUNBUFFERED
        value: "1"
      - name: PET_NPROC_PER_NODE
        value: auto
      - name: MASTER_ADDR
        value: j-master-0.j
      - name: MASTER_PORT
        value: "23456"
      - name: WORLD_SIZE
        value: "3"
      - name: RANK
        value: "2"
      - name: PET_MASTER_ADDR
        value: j-master-0.j
      - name: PET_MASTER_PORT
        value: "23456"
      - name: PET_NNODES
        value: "3"
      - name: PET_NODE_RANK
        value: "2"
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      ports:
      - containerPort: 23456
        name: pytorchjob-port
      resources: {}
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-worker-1
    nodeName: a
    restartPolicy: Never
    schedulerName: volcano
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
volcano: true
