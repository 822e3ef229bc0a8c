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
      Worker:
        replicas: 2
        template:
          metadata: {}
          spec:
            containers:
            - command:
              - train
              image: trainer
              name: main
              resources: {}
    runPolicy:
      avoidNodes: {}
      onFailure: RestartJob
      progressDeadlineSeconds: 600
  status:
    badNodes:
    - incidents: 1
      lastTime: "2025-01-01T00:00:00Z"
      name: a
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
    madeOnce:
    - Secret/j-pytorchjob-supervisor
    observedGeneration: 1
    replicaStatuses:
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
    - v1/Secret
    restarts: 1
    runningTime: "2025-01-01T00:00:00Z"
    startTime: "2025-01-01T00:00:00Z"
    streak:
      lastTime: "2025-01-01T00:00:00Z"
      length: 1
    subdomain: j
    summary:
      ready: 1/2
      restarts: 1
now: "2025-01-01T00:00:00Z"
objects:
- apiVersion: v1
  kind: Secret
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: pytorchjob-controller
    name: j-pytorchjob-supervisor
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: PyTorchJob
      name: j
      uid: uid-1
    resourceVersion: "7"
    uid: uid-6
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
      jobkit/order: '{"attempt":1,"start":true,"restarts":1}'
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/generation: "1"
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/job-role: master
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
    resourceVersion: "37"
    uid: uid-32
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchFields:
            - key: metadata.name
              operator: NotIn
              values:
              - a
          weight: 100
    containers:
    - command:
      - /jobkit/supervisor/supervisor
      - run
      - train
      env:
      - name: JOBKIT_SUPERVISOR
        value: '{"url":"http://jobkit-operator.jobkit.svc:8082/v1/reports/default/j-pytorchjob-supervisor","folder":"/jobkit/supervisor","ordersFolder":"/jobkit/orders","interval":15000000000,"messageFile":"/dev/termination-log"}'
      - name: JOB_PROGRESS_FILE
        value: /jobkit/supervisor/step
      - name: JOBKIT_CHILD_UID
        valueFrom:
          fieldRef:
            fieldPath: metadata.uid
      - name: JOBKIT_POD_UID
        valueFrom:
          fieldRef:
            fieldPath: metadata.uid
      - name: JOBKIT_NODE
        valueFrom:
          fieldRef:
            fieldPath: spec.nodeName
      - name: PYTHONUNBUFFERED
        value: "1"
      - name: PET_NPROC_PER_NODE
        value: auto
      - name: MASTER_ADDR
        value: j-worker-0.j
      - name: MASTER_PORT
        value: "23456"
      - name: WORLD_SIZE
        value: "2"
      - name: RANK
        value: "0"
      - name: PET_MASTER_ADDR
        value: j-worker-0.j
      - name: PET_MASTER_PORT
        value: "23456"
      - name: PET_NNODES
        value: "2"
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
      volumeMounts:
      - mountPath: /jobkit/supervisor
        name: jobkit-supervisor
      - mountPath: /jobkit/orders
        name: jobkit-orders
        readOnly: true
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-worker-0
    initContainers:
    - command:
      - /supervisor
      - install
      - /jobkit/supervisor/supervisor
      image: jobkit-supervisor:dev
      name: jobkit-supervisor
      resources: {}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /jobkit/supervisor
        name: jobkit-supervisor
    nodeName: a
    restartPolicy: Never
    subdomain: j
    volumes:
    - emptyDir: {}
      name: jobkit-supervisor
    - name: jobkit-orders
      projected:
        sources:
        - downwardAPI:
            items:
            - fieldRef:
                fieldPath: metadata.annotations['jobkit/order']
              path: order
        - secret:
            name: j-pytorchjob-supervisor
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
    podIP: 10.0.0.3
    podIPs:
    - ip: 10.0.0.3
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      jobkit/order: '{"attempt":1,"start":true,"restarts":1}'
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/generation: "1"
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
    resourceVersion: "44"
    uid: uid-34
  spec:
    affinity:
      nodeAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - preference:
            matchFields:
            - key: metadata.name
              operator: NotIn
              values:
              - a
          weight: 100
    containers:
    - command:
      - /jobkit/supervisor/supervisor
      - run
      - train
      env:
      - name: JOBKIT_SUPERVISOR
        value: '{"url":"http://jobkit-operator.jobkit.svc:8082/v1/reports/default/j-pytorchjob-supervisor","folder":"/jobkit/supervisor","ordersFolder":"/jobkit/orders","interval":15000000000,"messageFile":"/dev/termination-log"}'
      - name: JOB_PROGRESS_FILE
        value: /jobkit/supervisor/step
      - name: JOBKIT_CHILD_UID
        valueFrom:
          fieldRef:
            fieldPath: metadata.uid
      - name: JOBKIT_POD_UID
        valueFrom:
          fieldRef:
            fieldPath: metadata.uid
      - name: JOBKIT_NODE
        valueFrom:
          fieldRef:
            fieldPath: spec.nodeName
      - name: PYTHONUNBUFFERED
        value: "1"
      - name: PET_NPROC_PER_NODE
        value: auto
      - name: MASTER_ADDR
        value: j-worker-0.j
      - name: MASTER_PORT
        value: "23456"
      - name: WORLD_SIZE
        value: "2"
      - name: RANK
        value: "1"
      - name: PET_MASTER_ADDR
        value: j-worker-0.j
      - name: PET_MASTER_PORT
        value: "23456"
      - name: PET_NNODES
        value: "2"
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
      volumeMounts:
      - mountPath: /jobkit/supervisor
        name: jobkit-supervisor
      - mountPath: /jobkit/orders
        name: jobkit-orders
        readOnly: true
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-worker-1
    initContainers:
    - command:
      - /supervisor
      - install
      - /jobkit/supervisor/supervisor
      image: jobkit-supervisor:dev
      name: jobkit-supervisor
      resources: {}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
        readOnlyRootFilesystem: true
      volumeMounts:
      - mountPath: /jobkit/supervisor
        name: jobkit-supervisor
    nodeName: a
    restartPolicy: Never
    subdomain: j
    volumes:
    - emptyDir: {}
      name: jobkit-supervisor
    - name: jobkit-orders
      projected:
        sources:
        - downwardAPI:
            items:
            - fieldRef:
                fieldPath: metadata.annotations['jobkit/order']
              path: order
        - secret:
            name: j-pytorchjob-supervisor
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
    podIP: 10.0.0.4
    podIPs:
    - ip: 10.0.0.4
supervised: true
