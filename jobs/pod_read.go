package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/pods"
)

// ReadPods describes the pods that the job controls, by role and then by index.
func ReadPods(job Job, all []corev1.Pod) []Child {
	var children []Child
	for i := range all {
		if job.Owner.Controls(&all[i]) {
			children = append(children, ReadPod(job, &all[i]))
		}
	}
	names := roleNames(job.Roles)
	slices.SortFunc(children, func(a, b Child) int {
		return cmp.Or(slices.Index(names, a.Role)-slices.Index(names, b.Role), cmp.Compare(a.Index, b.Index),
			cmp.Compare(a.Object.GetName(), b.Object.GetName()))
	})
	return children
}

// ReadPod describes one of the job's pods: which replica it is, and whether and why
// it has ended. A pod without the name and labels that [NewPod] gives is damaged, and has
// no role or index unless its name tells them. For such pods, use package pods.
func ReadPod(job Job, pod *corev1.Pod) Child {
	terminal := pods.Terminal(pod)
	child := Child{Object: pod, Node: pod.Spec.NodeName, Active: !terminal, Ended: terminal, Deleting: pod.DeletionTimestamp != nil}
	identify(&job, &child, pod)
	if result, ended := pods.Ending(pod, job.mainOf(&child, pod)); ended {
		child.Result = new(result)
		return child
	}
	child.Ready = pods.Ready(pod)
	if !child.Ready {
		child.Waiting = pods.Waiting(pod)
		child.UnreachableSince, _ = pods.Unreachable(pod)
	}
	child.Restarts = pods.Restarts(pod)
	child.RebootTime, _ = pods.Rebooted(pod)
	if crash, crashed := pods.LastCrash(pod); crashed {
		child.LastCrash = new(crash)
	}
	return child
}

// mainOf names a pod's main container. The pod may be older than an edit that renamed the template's.
func (j *Job) mainOf(child *Child, pod *corev1.Pod) string {
	if container := pods.Main(&pod.Spec, j.roleOf(child).mainName()); container != nil {
		return container.Name
	}
	return ""
}

// identify takes the replica from the pod's name, which cannot be edited, and holds
// the labels against it.
func identify(job *Job, child *Child, pod *corev1.Pod) {
	role, index, named := job.ParseChildName(pod.Name)
	indexLabel, _ := labelValue(pod.Labels, job.LabelPrefix, labelIndex)
	labelled, readable := indexset.Number(indexLabel, maxReplicas)
	labelAgrees := labelled == index && (readable || findRole(job.Roles, role).Unindexed)
	// A random suffix can look like an index, as in JOB-worker-24567.
	if !named || (!labelAgrees && !job.hasHad(role, index)) {
		child.Damage = "its name is not a replica's"
		return
	}
	child.Role, child.Index = role, index

	damaged := func(suffix, value string) { child.Damage = fmt.Sprintf("its label %s is %q", job.label(suffix), value) }
	if roleLabel, _ := labelValue(pod.Labels, job.LabelPrefix, labelRole); !strings.EqualFold(roleLabel, role) {
		damaged(labelRole, roleLabel)
	}
	if !labelAgrees {
		damaged(labelIndex, indexLabel)
	}
	if label, set := labelValue(pod.Labels, job.LabelPrefix, labelAttempt); set {
		var ok bool
		if child.Attempt, ok = indexset.Number(label, limits.Count); !ok {
			damaged(labelAttempt, label)
		}
	}
}

// hasHad reports whether the spec or the status knows an index of a role.
func (j *Job) hasHad(role string, index int32) bool {
	if index < findRole(j.Roles, role).Span() || j.Status.Attempt(role, index) > j.Status.Restarts {
		return true
	}
	for name, stored := range j.Status.ReplicaStatuses {
		if strings.EqualFold(name, role) {
			return stored.CreatedIndexes.Has(index) || stored.SucceededIndexes.Has(index) || stored.FailedIndexes.Has(index)
		}
	}
	return false
}

// roleOf returns a child's role, or the zero Role. For a child that is no replica, it is
// the role whose pods' names begin as the child's does.
func (j *Job) roleOf(child *Child) *Role {
	if child.Role != "" {
		return findRole(j.Roles, child.Role)
	}
	longest := &noRole
	for i, role := range j.Roles {
		prefix := j.Owner.Name + "-" + strings.ToLower(role.Name) + "-"
		if strings.HasPrefix(child.name(), prefix) && len(role.Name) > len(longest.Name) {
			longest = &j.Roles[i]
		}
	}
	return longest
}
