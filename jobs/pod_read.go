package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/text"
)

// maxAttempt keeps sums of attempts clear of overflow.
const maxAttempt = 1 << 29

// ReadPods describes the pods that the job controls, by role and then by index.
func ReadPods(job Job, pods []corev1.Pod) []Child {
	var children []Child
	for i := range pods {
		if job.Owner.Controls(&pods[i]) {
			children = append(children, ReadPod(job, &pods[i]))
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
	ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	child := Child{Object: pod, Node: pod.Spec.NodeName, Active: !ended, Ended: ended, Deleting: pod.DeletionTimestamp != nil}
	identify(&job, &child, pod)
	child.Result = podResult(pod, findRole(job.Roles, child.Role).mainName())
	if child.Result != nil {
		return child
	}
	child.Ready = podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue
	if !child.Ready {
		child.Waiting = podWaiting(pod)
	}
	if pod.Spec.RestartPolicy != corev1.RestartPolicyNever {
		for container := range containerStatuses(pod) {
			child.Restarts += min(max(container.RestartCount, 0), maxAttempt-child.Restarts)
		}
	}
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
		if child.Attempt, ok = indexset.Number(label, maxAttempt); !ok {
			damaged(labelAttempt, label)
		}
	}
}

func podWaiting(pod *corev1.Pod) string {
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return quote(scheduled.Reason, scheduled.Message)
	}
	for container := range containerStatuses(pod) {
		waiting := container.State.Waiting
		if waiting != nil && waiting.Reason != "" && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
			return "container " + container.Name + ": " + quote(waiting.Reason, waiting.Message)
		}
	}
	return ""
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for i := range pod.Status.Conditions {
		if pod.Status.Conditions[i].Type == kind {
			return pod.Status.Conditions[i]
		}
	}
	return corev1.PodCondition{}
}

// containerStatuses yields the init containers and then the others.
func containerStatuses(pod *corev1.Pod) func(func(*corev1.ContainerStatus) bool) {
	return func(yield func(*corev1.ContainerStatus) bool) {
		for _, statuses := range [...][]corev1.ContainerStatus{pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses} {
			for i := range statuses {
				if !yield(&statuses[i]) {
					return
				}
			}
		}
	}
}

// quote joins somebody else's reason and message, short enough to leave room for ours.
func quote(reason, message string) string {
	if reason != "" && message != "" {
		reason += ": "
	}
	return text.Clip(reason+strings.TrimSpace(message), 700)
}
