package jobs

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// podResult is how a pod ended, or nil while that is open.
func podResult(pod *corev1.Pod, main string) *Result {
	own, disruption := ownResult(pod, main), podDisruption(pod)
	switch {
	case disruption == nil:
		return own
	case own == nil && pod.DeletionTimestamp == nil:
		return nil // marked, but the mark is withdrawn if no deletion follows
	case own != nil && !own.Time.IsZero() && own.Time.Before(disruption.Time):
		return own
	}
	return disruption
}

// ownResult is the result that the pod's phase and containers show, whoever caused it.
func ownResult(pod *corev1.Pod, main string) *Result {
	phase := pod.Status.Phase
	decider := decidingContainer(pod, main)
	if decider == nil && phase != corev1.PodSucceeded && phase != corev1.PodFailed {
		return nil
	}
	result := &Result{Outcome: Failure, Reason: pod.Status.Reason, Message: pod.Status.Message}
	if decider == nil {
		if phase == corev1.PodSucceeded {
			result.Outcome = Success
		}
		return result
	}

	exit := decider.State.Terminated
	result.Time = exit.FinishedAt.Time
	// A program that the kubelet stopped for passing a limit has not done its work,
	// however politely it left.
	if exit.ExitCode == 0 && (phase != corev1.PodFailed || pod.Status.Reason == "") {
		result.Outcome = Success
		return result
	}
	result.Reason, result.Message = cmp.Or(result.Reason, exit.Reason), cmp.Or(result.Message, exit.Message)
	result.Exits = []Exit{exitOf(decider)}
	for container := range containerStatuses(pod) {
		if container != decider && container.State.Terminated != nil {
			result.Exits = append(result.Exits, exitOf(container))
		}
	}
	return result
}

func exitOf(container *corev1.ContainerStatus) Exit {
	exit := container.State.Terminated
	return Exit{Container: container.Name, Code: exit.ExitCode, OutOfMemory: exit.Reason == "OOMKilled"}
}

// decidingContainer is a failed init container, or else the main container, once
// it has exited for good.
func decidingContainer(pod *corev1.Pod, main string) *corev1.ContainerStatus {
	if len(pod.Spec.Containers) == 0 {
		return nil
	}
	exited := func(container *corev1.Container) *corev1.ContainerStatus {
		for status := range containerStatuses(pod) {
			if exit := status.State.Terminated; status.Name == container.Name && exit != nil && !willRestart(pod, container, exit.ExitCode) {
				return status
			}
		}
		return nil
	}
	for i := range pod.Spec.InitContainers {
		container := &pod.Spec.InitContainers[i]
		sidecar := ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
		if status := exited(container); status != nil && !sidecar && status.State.Terminated.ExitCode != 0 {
			return status
		}
	}
	return exited(containerOrFirst(pod.Spec.Containers, main))
}

func willRestart(pod *corev1.Pod, container *corev1.Container, code int32) bool {
	if pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed {
		return false
	}
	for _, rule := range container.RestartPolicyRules {
		if on := rule.ExitCodes; on != nil && slices.Contains(on.Values, code) == (on.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn) {
			return true
		}
	}
	policy := pod.Spec.RestartPolicy
	if container.RestartPolicy != nil {
		policy = corev1.RestartPolicy(*container.RestartPolicy)
	}
	return policy != corev1.RestartPolicyNever && (policy != corev1.RestartPolicyOnFailure || code != 0)
}

// podDisruption is the disruption that has hit the pod, if any. Its time is zero
// if the kubelet did it, because the kubelet marks a pod only after stopping it.
func podDisruption(pod *corev1.Pod) *Result {
	if pod.Status.Reason == "Evicted" && passedOwnLimit(pod.Status.Message) {
		return nil
	}
	if mark := podCondition(pod, corev1.DisruptionTarget); mark.Status == corev1.ConditionTrue {
		result := &Result{Outcome: Disruption, Reason: mark.Reason, Message: mark.Message}
		if mark.Reason != corev1.PodReasonTerminationByKubelet {
			result.Time = mark.LastTransitionTime.Time
			if pod.DeletionTimestamp != nil {
				result.Time = deletionAsked(pod)
			}
		}
		return result
	}
	if pod.Status.Phase == corev1.PodFailed && stoppedByNode(pod.Status) {
		return &Result{Outcome: Disruption, Reason: pod.Status.Reason, Message: pod.Status.Message}
	}
	if pod.DeletionTimestamp != nil {
		return &Result{Outcome: Disruption, Reason: reasonDeleted, Time: deletionAsked(pod)}
	}
	return nil
}

const reasonDeleted = "Deleted"

// deletionAsked works back from the deletion timestamp, which is the end of the grace period.
func deletionAsked(pod *corev1.Pod) time.Time {
	return pod.DeletionTimestamp.Add(-seconds(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)))
}

// passedOwnLimit knows the kubelet's words for an emptyDir, pod or container over
// its storage limit. The reason is Evicted for those and for node pressure alike.
func passedOwnLimit(message string) bool {
	return strings.Contains(message, "exceeds the limit") || strings.Contains(message, "exceeds the total limit") ||
		strings.Contains(message, "exceeded its local ephemeral storage limit")
}

func stoppedByNode(s corev1.PodStatus) bool {
	switch s.Reason {
	case "Evicted", "Preempting", "NodeLost", "NodeShutdown", "Shutdown", "Terminated",
		"NodeAffinity", "UnexpectedAdmissionError", "TopologyAffinityError", "SMTAlignmentError":
		return true
	}
	return strings.HasPrefix(s.Reason, "OutOf") || strings.HasPrefix(s.Message, "Pod was rejected")
}
