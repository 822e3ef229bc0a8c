package pods

import (
	"iter"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/text"
)

// Terminal reports whether the pod's phase is Succeeded or Failed, so that it holds no
// resources. A pod has an [Ending] before that if a sidecar still runs, or if it is being deleted.
func Terminal(pod *corev1.Pod) bool {
	return pod != nil && (pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed)
}

// Ready reports whether the pod's Ready condition is true and it is not being deleted.
func Ready(pod *corev1.Pod) bool {
	if pod == nil || pod.DeletionTimestamp != nil {
		return false
	}
	ready := condition(pod, corev1.PodReady)
	return ready != nil && ready.Status == corev1.ConditionTrue
}

// Waiting quotes what keeps a pod from running, such as
// "container main: ImagePullBackOff: ...". It is empty for a pod that is starting normally.
func Waiting(pod *corev1.Pod) string {
	if pod == nil {
		return ""
	}
	if scheduled := condition(pod, corev1.PodScheduled); scheduled != nil && scheduled.Status == corev1.ConditionFalse {
		return text.Quote(scheduled.Reason, scheduled.Message)
	}
	for container := range containerStatuses(pod) {
		waiting := container.State.Waiting
		if waiting != nil && waiting.Reason != "" && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
			return "container " + container.Name + ": " + text.Quote(waiting.Reason, waiting.Message)
		}
	}
	return ""
}

// Restarts is how often the kubelet has restarted the pod's containers, init containers
// included. It is 0 for a pod whose restart policy is Never.
func Restarts(pod *corev1.Pod) int32 {
	if pod == nil || pod.Spec.RestartPolicy == corev1.RestartPolicyNever {
		return 0
	}
	var restarts int32
	for container := range containerStatuses(pod) {
		restarts += min(max(container.RestartCount, 0), limits.Count-restarts)
	}
	return restarts
}

// condition returns nil if the pod does not have it.
func condition(pod *corev1.Pod, kind corev1.PodConditionType) *corev1.PodCondition {
	for i := range pod.Status.Conditions {
		if pod.Status.Conditions[i].Type == kind {
			return &pod.Status.Conditions[i]
		}
	}
	return nil
}

// containerStatuses yields the init containers and then the others.
func containerStatuses(pod *corev1.Pod) iter.Seq[*corev1.ContainerStatus] {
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
