job:
  apiVersion: kubeflow.org/v1
  kind: JAXJob
  metadata:
    generation: 1
    name: j
    namespace: default
    uid: uid-1
  spec:
    jaxReplicaSpecs:
      Worker:
        replicas: 2
        template:
          metadata: {}
          spec:
            containers:
            - image: trainer
              name: main
              resources: {}
              volumeMounts:
              - mountPath: /kept
                name: kept
              - mountPath: /own
                name: own
    runPolicy:
      onFailure: RestartJob
      volumeClaims:
      - name: kept
        retain: true
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
      - name: own
        perReplica: true
        spec:
          accessModes:
          - ReadWriteOnce
          resources:
            requests:
              storage: 1Gi
  status:
    childKind: v1/Pod
    conditions:
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: JAXJob j is created
      observedGeneration: 1
      reason: JAXJobCreated
      status: "True"
      type: Created
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: 'j-worker-0 failed: container main exited with code 1 (Error) on node
        a'
      observedGeneration: 1
      reason: JAXJobRunning
      status: "False"
      type: Restarting
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: JAXJob j is running
      observedGeneration: 1
      reason: JAXJobRunning
      status: "True"
      type: Running
    failures: 1
    lastFailure:
      message: 'j-worker-0 failed: container main exited with code 1 (Error) on node
        a'
      node: a
      time: "2025-01-01T00:00:00Z"
    madeOnce:
    - PersistentVolumeClaim/kept-j
    - PersistentVolumeClaim/own-j-worker-0
    - PersistentVolumeClaim/own-j-worker-1
    observedGeneration: 1
    replicaStatuses:
      Worker:
        active: 1
        createdIndexes: "0"
        failed: 1
        ready: 1
        selector: training.kubeflow.org/job-name=j,training.kubeflow.org/operator-name=jaxjob-controller,training.kubeflow.org/replica-type=worker
        started: true
        streak:
          lastTime: "2025-01-01T00:00:00Z"
          retired:
          - count: 1
            indexes: 0-1
        succeeded: 1
        succeededIndexes: "1"
    resourceKinds:
    - v1/PersistentVolumeClaim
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
  kind: PersistentVolumeClaim
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: jaxjob-controller
    name: kept-j
    namespace: default
    resourceVersion: "7"
    uid: uid-6
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
  status: {}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      training.kubeflow.org/replica: j-worker-0
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: jaxjob-controller
    name: own-j-worker-0
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: JAXJob
      name: j
      uid: uid-1
    resourceVersion: "9"
    uid: uid-8
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
  status: {}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      training.kubeflow.org/replica: j-worker-1
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: jaxjob-controller
    name: own-j-worker-1
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: JAXJob
      name: j
      uid: uid-1
    resourceVersion: "11"
    uid: uid-10
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
  status: {}
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: jaxjob-controller
    name: j
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: JAXJob
      name: j
      uid: uid-1
    resourceVersion: "5"
    uid: uid-4
  spec:
    clusterIP: None
    ports:
    - name: jaxjob-port
      port: 6666
      protocol: TCP
      targetPort: 0
    publishNotReadyAddresses: true
    selector:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: jaxjob-controller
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
      training.kubeflow.org/operator-name: jaxjob-controller
      training.kubeflow.org/replica-index: "0"
      training.kubeflow.org/replica-type: worker
    name: j-worker-0
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: JAXJob
      name: j
      uid: uid-1
    resourceVersion: "39"
    uid: uid-34
  spec:
    containers:
    - env:
      - name: PYTHONUNBUFFERED
        value: "1"
      - name: COORDINATOR_ADDRESS
        value: j-worker-0.j
      - name: COORDINATOR_PORT
        value: "6666"
      - name: NUM_PROCESSES
        value: "2"
      - name: PROCESS_ID
        value: "0"
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      ports:
      - containerPort: 6666
        name: jaxjob-port
      resources: {}
      volumeMounts:
      - mountPath: /kept
        name: kept
      - mountPath: /own
        name: own
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-worker-0
    nodeName: a
    restartPolicy: Never
    subdomain: j
    volumes:
    - name: kept
      persistentVolumeClaim:
        claimName: kept-j
    - name: own
      persistentVolumeClaim:
        claimName: own-j-worker-0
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
      training.kubeflow.org/attempt: "1"
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: jaxjob-controller
      training.kubeflow.org/replica-index: "1"
      training.kubeflow.org/replica-type: worker
    name: j-worker-1
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: JAXJob
      name: j
      uid: uid-1
    resourceVersion: "44"
    uid: uid-36
  spec:
    containers:
    - env:
      - name: PYTHONUNBUFFERED
        value: "1"
      - name: COORDINATOR_ADDRESS
        value: j-worker-0.j
      - name: COORDINATOR_PORT
        value: "6666"
      - name: NUM_PROCESSES
        value: "2"
      - name: PROCESS_ID
        value: "1"
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      ports:
      - containerPort: 6666
        name: jaxjob-port
      resources: {}
      volumeMounts:
      - mountPath: /kept
        name: kept
      - mountPath: /own
        name: own
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-worker-1
    nodeName: a
    restartPolicy: Never
    subdomain: j
    volumes:
    - name: kept
      persistentVolumeClaim:
        claimName: kept-j
    - name: own
      persistentVolumeClaim:
        claimName: own-j-worker-1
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
