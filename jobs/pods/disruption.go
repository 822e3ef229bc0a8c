package pods

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
)

// disruptionOf returns the disruption that has hit the pod, if one has. Its time is
// zero if the kubelet did it, because the kubelet marks a pod only after stopping it.
func disruptionOf(pod *corev1.Pod) (Result, bool) {
	if pod.Status.Reason == "Evicted" && passedOwnLimit(pod.Status.Message) {
		return Result{}, false
	}
	if mark := condition(pod, corev1.DisruptionTarget); mark != nil && mark.Status == corev1.ConditionTrue {
		result := Result{Outcome: Disruption, Reason: mark.Reason, Message: mark.Message}
		switch {
		case mark.Reason == corev1.PodReasonTerminationByKubelet:
		case pod.DeletionTimestamp != nil:
			result.Time = deletionRequestTime(pod)
		default:
			result.Time = mark.LastTransitionTime.Time
		}
		return result, true
	}
	if pod.Status.Phase == corev1.PodFailed && stoppedByNode(&pod.Status) {
		return Result{Outcome: Disruption, Reason: pod.Status.Reason, Message: pod.Status.Message}, true
	}
	if pod.DeletionTimestamp != nil {
		return Result{Outcome: Disruption, Reason: ReasonDeleted, Time: deletionRequestTime(pod)}, true
	}
	return Result{}, false
}

// deletionRequestTime works back from the deletion timestamp, which is the end of the grace period.
func deletionRequestTime(pod *corev1.Pod) time.Time {
	return pod.DeletionTimestamp.Add(-limits.Seconds(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)))
}

// passedOwnLimit recognises the kubelet's words for an emptyDir, pod or container that
// is over its storage limit. The reason is Evicted for those and for node pressure alike.
func passedOwnLimit(message string) bool {
	return strings.Contains(message, "exceeds the limit") ||
		strings.Contains(message, "exceeds the total limit") ||
		strings.Contains(message, "exceeded its local ephemeral storage limit")
}

// stoppedByNode reports whether a failed pod was refused or stopped for its node's own reasons.
func stoppedByNode(status *corev1.PodStatus) bool {
	switch status.Reason {
	case "Evicted", "Preempting", "NodeLost", "NodeShutdown", "Shutdown", "Terminated",
		"NodeAffinity", "UnexpectedAdmissionError", "TopologyAffinityError", "SMTAlignmentError":
		return true
	}
	return strings.HasPrefix(status.Reason, "OutOf") || strings.HasPrefix(status.Message, "Pod was rejected")
}
