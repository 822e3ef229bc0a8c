package pods

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
)

const reasonEvicted = "Evicted"

// disruptionOf returns the disruption that has hit the pod, if one has. Its time is
// zero if the kubelet did it, because the kubelet marks a pod only after stopping it.
func disruptionOf(pod *corev1.Pod) (Result, bool) {
	if (pod.Status.Reason == reasonEvicted && passedOwnLimit(pod.Status.Message)) || refusedByEveryKubelet(pod.Status.Reason) {
		return Result{}, false
	}
	if mark := condition(pod, corev1.DisruptionTarget); mark != nil && mark.Status == corev1.ConditionTrue {
		result := Result{Outcome: Disruption, Reason: mark.Reason, Message: mark.Message}
		if mark.Reason == corev1.PodReasonTerminationByKubelet {
			return result, true
		}
		// The mark comes before the deletion, and unlike the deletion's time it never moves.
		result.Time = mark.LastTransitionTime.Time
		if result.Time.IsZero() && pod.DeletionTimestamp != nil {
			result.Time = deletionRequestTime(pod)
		}
		return result, true
	}
	if pod.Status.Phase == corev1.PodFailed && stoppedByNode(&pod.Status) {
		return Result{Outcome: Disruption, Reason: pod.Status.Reason, Message: pod.Status.Message}, true
	}
	// Kueue says why it deletes a pod in a condition of its own.
	if mark := condition(pod, "TerminationTarget"); mark != nil && mark.Status == corev1.ConditionTrue && pod.DeletionTimestamp != nil {
		return Result{Outcome: Disruption, Reason: mark.Reason, Message: mark.Message, Time: cmp.Or(mark.LastTransitionTime.Time, deletionRequestTime(pod))}, true
	}
	if pod.DeletionTimestamp != nil {
		return Result{Outcome: Disruption, Reason: ReasonDeleted, Time: deletionRequestTime(pod)}, true
	}
	return Result{}, false
}

// deletionRequestTime works back from the deletion timestamp, which is the end of the grace period.
//
// Once it has stopped the pod, the kubelet deletes it again with no grace period, which moves
// that timestamp to after the exits. The first request was then at most one grace period
// before the last container ended.
func deletionRequestTime(pod *corev1.Pod) time.Time {
	grace := ptr.Deref(pod.DeletionGracePeriodSeconds, 0)
	if grace > 0 || !stoppedForDeletion(pod) {
		return pod.DeletionTimestamp.Add(-limits.Seconds(grace))
	}
	var lastExit time.Time
	for container := range containerStatuses(pod) {
		if exit := container.State.Terminated; exit != nil && exit.FinishedAt.After(lastExit) {
			lastExit = exit.FinishedAt.Time
		}
	}
	grace = ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	return cmp.Or(lastExit, pod.DeletionTimestamp.Time).Add(-limits.Seconds(max(grace, 0)))
}

// stoppedForDeletion reports whether the pod still ran when it was deleted. A deletion raises
// its generation, and from Kubernetes 1.34 a kubelet reports the generation that it acted on.
// It reports nothing more for a pod that had ended.
func stoppedForDeletion(pod *corev1.Pod) bool {
	return pod.Status.ObservedGeneration > 1 && pod.Status.ObservedGeneration >= pod.Generation
}

// lostByRuntime reports whether a container's exit is one that the runtime or the kubelet
// made up because it found the container gone, as after a reboot.
func lostByRuntime(exit *corev1.ContainerStateTerminated) bool {
	return exit != nil && ((exit.Reason == "Unknown" && exit.ExitCode == 255) || exit.Reason == "ContainerStatusUnknown")
}

// refusedByEveryKubelet reports whether a reason for rejecting a pod is its spec, and not the state of one node.
func refusedByEveryKubelet(reason string) bool {
	switch reason {
	case "SysctlForbidden", "AppArmor", "PodOSNotSupported", "InitContainerRestartPolicyForbidden",
		"SupplementalGroupsPolicyNotSupported", "PodLevelResourcesNotSupported":
		return true
	}
	return false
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
	case reasonEvicted, "Preempting", ReasonNodeLost, "NodeShutdown", "Shutdown", "Terminated",
		"NodeAffinity", "UnexpectedAdmissionError", "TopologyAffinityError", "SMTAlignmentError":
		return true
	}
	return strings.HasPrefix(status.Reason, "OutOf") || strings.HasPrefix(status.Message, "Pod was rejected")
}
