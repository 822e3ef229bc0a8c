# What the operator needs for its kinds. It reads a kind only once a job uses
# it, so the rules of any feature that you do not use can be removed. Adopting
# an object takes patch, and where owner references are policed, delete too.
apiVersion: v1
kind: Namespace
metadata:
  name: jobkit
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: jobkit-operator, namespace: jobkit}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: jobkit-operator}
rules:
# The jobs. Deleting is for TTLs, and finalizers are for owner references that block deletion.
- {apiGroups: [kubeflow.org], resources: [pytorchjobs, tfjobs, mpijobs, xgboostjobs, paddlejobs, jaxjobs], verbs: [list, watch, delete]}
- {apiGroups: [kubeflow.org], resources: [pytorchjobs/status, tfjobs/status, mpijobs/status, xgboostjobs/status, paddlejobs/status, jaxjobs/status], verbs: [patch]}
- {apiGroups: [kubeflow.org], resources: [pytorchjobs/finalizers, tfjobs/finalizers, mpijobs/finalizers, xgboostjobs/finalizers, paddlejobs/finalizers, jaxjobs/finalizers], verbs: [update]}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: [list, watch, delete]}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets/status], verbs: [patch]}
- {apiGroups: [jobset.x-k8s.io], resources: [jobsets/finalizers], verbs: [update]}
# Every job.
- {apiGroups: [""], resources: [pods, services], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [events.k8s.io], resources: [events], verbs: [create, patch]}
# Telling a kill by the kubelet from a success, and saying why a pod does not start or is not made.
- {apiGroups: [""], resources: [events], verbs: [list]}
# MPIJob v2beta1, whose events have mpi-operator's source.
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
# JobSet, and the launcher of MPIJob v2beta1. Resuming clears a Job's start time.
- {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [batch], resources: [jobs/status], verbs: [patch]}
# Elastic PyTorch with metrics.
- {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list, watch, create, patch, delete]}
# MPI, and TensorFlow with a large cluster.
- {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}
# MPI over exec. The operator never uses pods/exec, but can grant only what it has.
- {apiGroups: [""], resources: [serviceaccounts], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [""], resources: [pods/exec], verbs: [create]}
# MPI over ssh, and --supervisor-image.
- {apiGroups: [""], resources: [secrets], verbs: [get, list, watch, create, patch, delete]}
# volumeClaims, and JobSet's volumeClaimPolicies.
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, list, watch, create, patch, delete]}
# Finding out whether the node of a stuck pod is dead.
- {apiGroups: [""], resources: [nodes], verbs: [get]}
# --gang-scheduler-name.
- {apiGroups: [scheduling.volcano.sh, scheduling.x-k8s.io, scheduling.run.ai, scheduling.k8s.io], resources: [podgroups], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list]}
# --queue, and the conditions and taints of avoidNodes.
- {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
# --queue.
- {apiGroups: [""], resources: [resourcequotas], verbs: [list, watch]}
# KubeShare 1.0.
- {apiGroups: [kubeshare.nthu], resources: [sharepods], verbs: [get, list, watch, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: jobkit-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: jobkit-operator}
subjects: [{kind: ServiceAccount, name: jobkit-operator, namespace: jobkit}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: jobkit-leader-election, namespace: jobkit}
rules:
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [jobkit-operator], verbs: [get, update]}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: jobkit-leader-election, namespace: jobkit}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: jobkit-leader-election}
subjects: [{kind: ServiceAccount, name: jobkit-operator, namespace: jobkit}]
