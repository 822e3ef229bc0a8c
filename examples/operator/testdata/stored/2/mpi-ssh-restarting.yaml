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
    transport: SSH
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
    madeOnce:
    - Secret/j-ssh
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
    - v1/Secret
    - v1/ConfigMap
    restarts: 2
    runningTime: "2025-01-01T00:00:00Z"
    startTime: "2025-01-01T00:00:00Z"
    streak:
      lastTime: "2025-01-01T00:00:00Z"
      length: 2
    subdomain: j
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
      j-worker-0.j slots=1
      j-worker-1.j slots=1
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
    resourceVersion: "67"
    uid: uid-8
- apiVersion: v1
  kind: Secret
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      app: j
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: mpijob-controller
    name: j-ssh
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
  type: kubernetes.io/ssh-auth
- apiVersion: v1
  kind: Service
  metadata:
    creationTimestamp: "2025-01-01T00:00:00Z"
    generation: 1
    labels:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: mpijob-controller
    name: j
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
  spec:
    clusterIP: None
    publishNotReadyAddresses: true
    selector:
      training.kubeflow.org/job-name: j
      training.kubeflow.org/operator-name: mpijob-controller
  status:
    loadBalancer: {}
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
    resourceVersion: "65"
    uid: uid-52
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
      - name: OMPI_MCA_orte_keep_fqdn_hostnames
        value: "true"
      - name: OMPI_MCA_plm_rsh_args
        value: -i /root/.ssh/id_rsa -o ConnectionAttempts=60 -o StrictHostKeyChecking=no
          -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR
      - name: PRTE_MCA_plm_ssh_args
        value: -i /root/.ssh/id_rsa -o ConnectionAttempts=60 -o StrictHostKeyChecking=no
          -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR
      - name: HYDRA_LAUNCHER_EXTRA_ARGS
        value: -i /root/.ssh/id_rsa -o ConnectionAttempts=60 -o StrictHostKeyChecking=no
          -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR
      - name: I_MPI_HYDRA_BOOTSTRAP_EXEC_EXTRA_ARGS
        value: -i /root/.ssh/id_rsa -o ConnectionAttempts=60 -o StrictHostKeyChecking=no
          -o UserKnownHostsFile=/dev/null -o LogLevel=ERROR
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
      - name: K_MPI_JOB_ROLE
        value: launcher
      - name: OMPI_MCA_orte_set_default_slots
        value: "1"
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      resources: {}
      volumeMounts:
      - mountPath: /root/.ssh/id_rsa
        name: ssh-auth
        readOnly: true
        subPath: id_rsa
      - mountPath: /root/.ssh/id_rsa.pub
        name: ssh-auth
        readOnly: true
        subPath: id_rsa.pub
      - mountPath: /root/.ssh/authorized_keys
        name: ssh-auth
        readOnly: true
        subPath: authorized_keys
      - mountPath: /etc/mpi
        name: mpi-job-config
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-launcher
    initContainers:
    - command:
      - /bin/sh
      - -c
      - |-
        resolves() {
          getent hosts "$$1" || nslookup "$$1" && return
          for domain in $$(sed -n 's/^search //p' /etc/resolv.conf); do
            nslookup "$$1.$$domain" && return
          done
          return 1
        } >/dev/null 2>&1
        all_resolve() {
          [ -z "$$2" ] || resolves "$$2" || { echo "waiting for $$2"; return 1; }
          while IFS=' :' read -r host rest; do
            resolves "$$host" || { echo "waiting for $$host"; return 1; }
          done <"$${3:-/dev/null}"
        }
        if ! command -v getent >/dev/null && ! command -v nslookup >/dev/null; then
          echo "not waiting for names: the image has neither getent nor nslookup"; exit 0
        fi
        sleep "$$1"
        until all_resolve "$$@"; do sleep 1; done
      - sh
      - "0"
      - ""
      - /etc/mpi/hostfile
      image: trainer
      name: wait-for-hosts
      resources: {}
      volumeMounts:
      - mountPath: /etc/mpi
        name: mpi-job-config
    nodeName: a
    restartPolicy: Never
    subdomain: j
    volumes:
    - name: ssh-auth
      secret:
        defaultMode: 384
        items:
        - key: ssh-privatekey
          path: id_rsa
        - key: ssh-publickey
          path: id_rsa.pub
        - key: ssh-publickey
          path: authorized_keys
        secretName: j-ssh
    - configMap:
        items:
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
    resourceVersion: "63"
    uid: uid-43
  spec:
    containers:
    - command:
      - /bin/sh
      - -c
      - mkdir -p /run/sshd; exec /usr/sbin/sshd "$$@"
      - sh
      - -De
      - -h
      - /root/.ssh/id_rsa
      - -o
      - PidFile=none
      - -o
      - StrictModes=no
      - -o
      - AuthorizedKeysFile=/root/.ssh/authorized_keys
      env:
      - name: K_MPI_JOB_ROLE
        value: worker
      - name: JOB_ATTEMPT
        value: "1"
      - name: JOB_RESTARTS
        value: "1"
      image: trainer
      name: main
      resources: {}
      volumeMounts:
      - mountPath: /root/.ssh/id_rsa
        name: ssh-auth
        readOnly: true
        subPath: id_rsa
      - mountPath: /root/.ssh/id_rsa.pub
        name: ssh-auth
        readOnly: true
        subPath: id_rsa.pub
      - mountPath: /root/.ssh/authorized_keys
        name: ssh-auth
        readOnly: true
        subPath: authorized_keys
    dnsConfig:
      searches:
      - j.default.svc.cluster.local
    hostname: j-worker-0
    nodeName: a
    restartPolicy: Never
    subdomain: j
    volumes:
    - name: ssh-auth
      secret:
        defaultMode: 384
        items:
        - key: ssh-privatekey
          path: id_rsa
        - key: ssh-publickey
          path: id_rsa.pub
        - key: ssh-publickey
          path: authorized_keys
        secretName: j-ssh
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
