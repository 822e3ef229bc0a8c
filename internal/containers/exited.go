package containers

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// AllExited reports whether none of a pod's containers runs any more, sidecars included.
// The kubelet reports that before the pod's phase.
func AllExited(pod *corev1.Pod) bool {
	if pod == nil || len(pod.Status.ContainerStatuses) == 0 {
		return false
	}
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	return !slices.ContainsFunc(statuses, func(status corev1.ContainerStatus) bool { return status.State.Terminated == nil })
}
