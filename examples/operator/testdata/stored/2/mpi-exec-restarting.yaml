job:
  apiVersion: kubeflow.org/v1
  kind: MPIJob
  metadata:
    generation: 1
    name: j
    namespace: default
    uid: uid-1
  spec:
    mpiReplicaSpecs:
      Launcher:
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
      message: MPIJob j is created
      observedGeneration: 1
      reason: MPIJobCreated
      status: "True"
      type: Created
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: ""
      observedGeneration: 1
      reason: RestartJobUncounted
      status: "False"
      type: Running
    - lastTransitionTime: "2025-01-01T00:00:00Z"
      message: 'waiting for j-launcher on node a to go: it is terminating, and its
        terminationGracePeriodSeconds end at 2025-01-01T00:00:30Z; if that node is
        dead, forceDeleteAfterSeconds would end this wait'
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
    lastFailure:
      message: 'j-worker-0 failed: container main exited with code 1 (Error) on node
        a'
      node: a
      time: "2025-01-01T00:00:00Z"
    observedGeneration: 1
    replicaStatuses:
      Launcher:
        active: 1
        delayed:
        - indexes: "0"
          until: "2025-01-01T00:00:01Z"
        draining: true
        selector: training.kubeflow.org/job-name=j,training.kubeflow.org/operator-name=mpijob-controller,training.kubeflow.org/replica-type=launcher
        terminating: 1
      Worker:
        active: 1
        delayed:
        - indexes: 0-1
          until: "2025-01-01T00:00:01Z"
        draining: true
        failed: 1
        selector: training.kubeflow.org/job-name=j,training.kubeflow.org/operator-name=mpijob-controller,training.kubeflow.org/replica-type=worker
        started: true
        streak:
          lastTime: "2025-01-01T00:00:00Z"
          retired:
          - count: 2
            indexes: 0-1
        terminating: 1
    resourceKinds:
    - v1/ServiceAccount
    - rbac.authorization.k8s.io/v1/Role
    - rbac.authorization.k8s.io/v1/RoleBinding
    - v1/ConfigMap
    restarts: 2
    runningTime: "2025-01-01T00:00:00Z"
    startTime: "2025-01-01T00:00:00Z"
    streak:
      lastTime: "2025-01-01T00:00:00Z"
      length: 2
    summary:
      message: 'waiting for j-launcher on node a to go: it is terminating, and its
        terminationGracePeriodSeconds end at 2025-01-01T00:00:30Z; if that node is
        dead, forceDeleteAfterSeconds would end this wait'
      ready: 0/3
      reason: Draining
      restarts: 2
now: "2025-01-01T00:00:00Z"
objects:
- apiVersion: v1
  data:
    discover_hosts.sh: |
      #!/bin/sh
    hostfile: |
      j-worker-0 slots=1
      j-worker-1 slots=1
    kubexec.sh: |
      #!/bin/sh
      # Hydra puts ssh's options before the host.
      while [ "${1#-}" != "$1" ]; do shift; done
      pod=${1%%.*}
      shift
      container=main
      exec /opt/kube/kubectl exec "$pod" --container "$container" -- /bin/sh -c "$*"
  kind: ConfigMap
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      app: j
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: mpijob-controller
    name: j-config
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: MPIJob
      name: j
      uid: uid-1
    resourceVersion: "69"
    uid: uid-10
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      app: j
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: mpijob-controller
    name: j-launcher
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: MPIJob
      name: j
      uid: uid-1
    resourceVersion: "7"
    uid: uid-6
  rules:
  - apiGroups:
    - ""
    resources:
    - pods
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ""
    resourceNames:
    - j-worker-0
    - j-worker-1
    resources:
    - pods/exec
    verbs:
    - create
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      app: j
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: mpijob-controller
    name: j-launcher
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: MPIJob
      name: j
      uid: uid-1
    resourceVersion: "9"
    uid: uid-8
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: j-launcher
  subjects:
  - kind: ServiceAccount
    name: j-launcher
    namespace: default
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      app: j
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: mpijob-controller
    name: j-launcher
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: MPIJob
      name: j
      uid: uid-1
    resourceVersion: "5"
    uid: uid-4
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      training.kubeflow.org/attempt: "1"
    creationTimestamp: "2025-01-01T00:00:00Z"
    deletionGracePeriodSeconds: 30
    deletionTimestamp: "2025-01-01T00:00:30Z"
    generation: 2
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/job-role: master
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/replica-type: launcher
    name: j-launcher
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: MPIJob
      name: j
      uid: uid-1
    resourceVersion: "67"
    uid: uid-54
  spec:
    containers:
    - env:
      - name: NVIDIA_VISIBLE_DEVICES
      - name: NVIDIA_DRIVER_CAPABILITIES
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
      - name: PRTE_MCA_prte_default_hostfile
        value: /etc/mpi/hostfile
      - name: HYDRA_HOST_FILE
        value: /etc/mpi/hostfile
      - name: I_MPI_HYDRA_HOST_FILE
        value: /etc/mpi/hostfile
      - name: OMPI_MCA_plm_rsh_agent
        value: /etc/mpi/kubexec.sh
      - name: PRTE_MCA_plm_ssh_agent
        value: /etc/mpi/kubexec.sh
      - name: HYDRA_LAUNCHER_EXEC
        value: /etc/mpi/kubexec.sh
      - name: I_MPI_HYDRA_BOOTSTRAP_EXEC
        value: /etc/mpi/kubexec.sh
      - name: HYDRA_LAUNCHER
        value: rsh
      - name: I_MPI_HYDRA_BOOTSTRAP
        value: rsh
      - name: OMPI_MCA_plm_rsh_no_tree_spawn
        value: "1"
      - name: PRTE_MCA_plm_ssh_no_tree_spawn
        value: "1"
      - name: I_MPI_HYDRA_BRANCH_COUNT
        value: "0"
      - name: PRTE_MCA_plm_ssh_num_concurrent
        value: "1024"
      - name: PRTE_MCA_hwloc_default_binding_policy
        value: none
      - name: OMPI_ALLOW_RUN_AS_ROOT
        value: "1"
      - name: OMPI_ALLOW_RUN_AS_ROOT_CONFIRM
        value: "1"
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      resources: {}
      volumeMounts:
      - mountPath: /opt/kube
        name: mpi-job-kubectl
      - mountPath: /etc/mpi
        name: mpi-job-config
    initContainers:
    - env:
      - name: TARGET_DIR
        value: /opt/kube
      - name: NAMESPACE
        value: default
      image: ghcr.io/kubeflow/training-v1/kubectl-delivery:latest
      imagePullPolicy: IfNotPresent
      name: kubectl-delivery
      resources:
        limits:
          cpu: 100m
          ephemeral-storage: 5Gi
          memory: 512Mi
        requests:
          cpu: 100m
          ephemeral-storage: 5Gi
          memory: 512Mi
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
          - ALL
      volumeMounts:
      - mountPath: /opt/kube
        name: mpi-job-kubectl
      - mountPath: /etc/mpi
        name: mpi-job-config
    nodeName: a
    restartPolicy: Never
    serviceAccountName: j-launcher
    volumes:
    - emptyDir: {}
      name: mpi-job-kubectl
    - configMap:
        items:
        - key: kubexec.sh
          mode: 365
          path: kubexec.sh
        - key: hostfile
          mode: 292
          path: hostfile
        - key: discover_hosts.sh
          mode: 365
          path: discover_hosts.sh
        name: j-config
      name: mpi-job-config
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
    podIP: 10.0.0.6
    podIPs:
    - ip: 10.0.0.6
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      training.kubeflow.org/attempt: "1"
    creationTimestamp: "2025-01-01T00:00:00Z"
    deletionGracePeriodSeconds: 30
    deletionTimestamp: "2025-01-01T00:00:30Z"
    generation: 2
    labels:
      training.kubeflow.org/attempt: "1"
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/replica-index: "0"
      training.kubeflow.org/replica-type: worker
    name: j-worker-0
    namespace: default
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      blockOwnerDeletion: true
      controller: true
      kind: MPIJob
      name: j
      uid: uid-1
    resourceVersion: "65"
    uid: uid-45
  spec:
    containers:
    - command:
      - /bin/sh
      - -c
      - trap 'exit 143' TERM; sleep 2147483647 & wait
      - sh
      env:
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      resources: {}
      volumeMounts:
      - mountPath: /etc/mpi
        name: mpi-job-config
    nodeName: a
    restartPolicy: Never
    volumes:
    - configMap:
        items:
        - key: kubexec.sh
          mode: 365
          path: kubexec.sh
        name: j-config
      name: mpi-job-config
  status:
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
    podIP: 10.0.0.4
    podIPs:
    - ip: 10.0.0.4
