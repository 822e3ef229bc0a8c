package pods

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// Ending says how a pod ended. It returns false while that is still open, which
// includes an exit that the kubelet will restart.
//
// The container named main decides, or the first if main is empty, even while a sidecar
// still runs. A failed init container decides in its place. If no container has that name,
// the pod's phase decides, with the exit of the first container that failed.
//
// A pod that is being deleted has been disrupted, whatever it then exits with, unless
// it had exited before the deletion was asked for. Ending cannot tell your own
// deletions from other people's, so leave out the pods that you have deleted.
func Ending(pod *corev1.Pod, main string) (Result, bool) {
	if pod == nil {
		return Result{}, false
	}
	own, exited := ownResult(pod, main)
	disruption, disrupted := disruptionOf(pod)
	switch {
	case !disrupted:
		return own, exited
	case !exited && pod.DeletionTimestamp == nil:
		// The pod is only marked, and the mark is withdrawn if no deletion follows.
		return Result{}, false
	case exited && !own.Time.IsZero() && own.Time.Before(disruption.Time):
		return own, true
	}
	return disruption, true
}

// ownResult is the result that the pod's phase and containers show, whoever caused it.
func ownResult(pod *corev1.Pod, main string) (Result, bool) {
	decider := decidingContainer(pod, main)
	if decider == nil && !Terminal(pod) {
		return Result{}, false
	}
	result := Result{Outcome: Failure, Reason: pod.Status.Reason, Message: pod.Status.Message}
	if decider == nil {
		if pod.Status.Phase == corev1.PodSucceeded {
			result.Outcome = Success
		}
		return result, true
	}

	exit := decider.State.Terminated
	result.Time = exit.FinishedAt.Time
	// A program that the kubelet stopped for passing a limit has not done its work,
	// even if it then exits with 0.
	stoppedByKubelet := pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != ""
	if exit.ExitCode == 0 && !stoppedByKubelet {
		result.Outcome = Success
		return result, true
	}
	result.Reason = cmp.Or(result.Reason, exit.Reason)
	result.Message = cmp.Or(result.Message, exit.Message)
	result.Exits = []Exit{exitOf(decider)}
	for container := range containerStatuses(pod) {
		if container != decider && container.State.Terminated != nil {
			result.Exits = append(result.Exits, exitOf(container))
		}
	}
	return result, true
}

func exitOf(container *corev1.ContainerStatus) Exit {
	exit := container.State.Terminated
	return Exit{Container: container.Name, Code: exit.ExitCode, OutOfMemory: exit.Reason == "OOMKilled"}
}

// decidingContainer returns the status of a failed init container, or else of the main
// container, once that has exited and will not be restarted. Until then it returns nil.
func decidingContainer(pod *corev1.Pod, main string) *corev1.ContainerStatus {
	for i := range pod.Spec.InitContainers {
		container := &pod.Spec.InitContainers[i]
		status := finalExit(pod, container)
		if status != nil && !isSidecar(container) && status.State.Terminated.ExitCode != 0 {
			return status
		}
	}
	if container := Main(&pod.Spec, main); container != nil && (main == "" || container.Name == main) {
		return finalExit(pod, container)
	}
	for i := range pod.Spec.Containers {
		status := finalExit(pod, &pod.Spec.Containers[i])
		if status != nil && Terminal(pod) && status.State.Terminated.ExitCode != 0 {
			return status
		}
	}
	return nil
}

// isSidecar reports whether an init container runs beside the others.
func isSidecar(initContainer *corev1.Container) bool {
	return ptr.Deref(initContainer.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// finalExit returns a container's status if it has exited and will not be restarted.
func finalExit(pod *corev1.Pod, container *corev1.Container) *corev1.ContainerStatus {
	for status := range containerStatuses(pod) {
		exit := status.State.Terminated
		if status.Name == container.Name && exit != nil && !willRestart(pod, container, exit.ExitCode) {
			return status
		}
	}
	return nil
}

// willRestart reports whether the kubelet restarts a container that exits with a code.
func willRestart(pod *corev1.Pod, container *corev1.Container, code int32) bool {
	if Terminal(pod) {
		return false
	}
	for _, rule := range container.RestartPolicyRules {
		if rule.ExitCodes == nil {
			continue
		}
		listed := slices.Contains(rule.ExitCodes.Values, code)
		if listed == (rule.ExitCodes.Operator == corev1.ContainerRestartRuleOnExitCodesOpIn) {
			return true
		}
	}
	policy := pod.Spec.RestartPolicy
	if container.RestartPolicy != nil {
		policy = corev1.RestartPolicy(*container.RestartPolicy)
	}
	switch policy {
	case corev1.RestartPolicyNever:
		return false
	case corev1.RestartPolicyOnFailure:
		return code != 0
	}
	return true
}
