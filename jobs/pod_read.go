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
// it has ended.
func ReadPod(job Job, pod *corev1.Pod) Child {
	terminal := pods.Terminal(pod)
	child := Child{Object: pod, Node: pod.Spec.NodeName, Active: !terminal, Ended: terminal, Deleting: pod.DeletionTimestamp != nil}
	identify(&job, &child, pod)
	if result, ended := pods.Ending(pod, findRole(job.Roles, child.Role).mainName()); ended {
		child.Result = new(result)
		return child
	}
	child.Ready = pods.Ready(pod)
	if !child.Ready {
		child.Waiting = pods.Waiting(pod)
	}
	child.Restarts = pods.Restarts(pod)
	return child
}

// identify takes the replica from the pod's name, which cannot be edited, and holds
// the labels against it.
func identify(job *Job, child *Child, pod *corev1.Pod) {
	var named bool
	if child.Role, child.Index, named = job.ParseChildName(pod.Name); !named {
		child.Damage = "its name is not a replica's"
		return
	}
	damaged := func(suffix, value string) { child.Damage = fmt.Sprintf("its label %s is %q", job.label(suffix), value) }
	if role, _ := labelValue(pod.Labels, job.LabelPrefix, labelRole); !strings.EqualFold(role, child.Role) {
		damaged(labelRole, role)
	}
	label, _ := labelValue(pod.Labels, job.LabelPrefix, labelIndex)
	if index, ok := indexset.Number(label, maxReplicas); (!ok && !findRole(job.Roles, child.Role).Unindexed) || index != child.Index {
		damaged(labelIndex, label)
	}
	if label, set := labelValue(pod.Labels, job.LabelPrefix, labelAttempt); set {
		var ok bool
		if child.Attempt, ok = indexset.Number(label, limits.Count); !ok {
			damaged(labelAttempt, label)
		}
	}
}
