package pods

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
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
//
// A program that exits with 0 when the kubelet kills it can leave the status of a success.
// Events, which may be those of a whole namespace, tell of that. See [MayHideKill].
func Ending(pod *corev1.Pod, main string, events ...corev1.Event) (Result, bool) {
	if pod == nil {
		return Result{}, false
	}
	result, exited := ownResult(pod, main, events)
	disruption, disrupted := disruptionOf(pod)
	// A pod that is only marked has not ended: the mark is withdrawn if no deletion follows.
	if !exited && (!disrupted || pod.DeletionTimestamp == nil) {
		return Result{}, false
	}
	exitedFirst := exited && !result.Time.IsZero() && result.Time.Before(disruption.Time)
	if disrupted && !exitedFirst {
		result = disruption
	}
	result.Node = pod.Spec.NodeName
	return result, true
}

// ownResult is the result that the pod's phase and containers show, whoever caused it.
func ownResult(pod *corev1.Pod, main string, events []corev1.Event) (Result, bool) {
	result := Result{Outcome: Failure, Reason: pod.Status.Reason, Message: pod.Status.Message, CannotStart: refusedByEveryKubelet(pod.Status.Reason)}
	decider := decidingContainer(pod, main)
	if decider == nil {
		if pod.Status.Phase == corev1.PodSucceeded {
			result.Outcome = Success
		}
		return result, Terminal(pod)
	}

	exit := latestExit(decider)
	result.Time = exit.FinishedAt.Time
	// A program that the kubelet stopped for passing a limit has not done its work,
	// even if it then exits with 0.
	stoppedByKubelet := pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != ""
	if exit.ExitCode == 0 && !stoppedByKubelet {
		if kill, killed := killByEvents(pod, decider, events); killed {
			return kill, true
		}
		result.Outcome = Success
		return result, !verdictPending(pod)
	}
	result.Reason = cmp.Or(result.Reason, exit.Reason)
	if result.Message == "" {
		result = result.WithTerminationMessage(exit.Message)
	}
	if lostByRuntime(exit) && !stoppedByKubelet {
		result.Outcome = Disruption
		return result, true
	}
	if failedCheck(exit) {
		message := fmt.Sprintf("its start check has ended with code %d", exit.ExitCode)
		return Result{Outcome: Disruption, Time: result.Time, Reason: ReasonStartCheckFailed, Message: message}, true
	}
	if device := UnhealthyDevice(pod); device != "" && !stoppedByKubelet {
		return Result{Outcome: Disruption, Time: result.Time, Reason: ReasonDeviceUnhealthy, Message: "its device " + device + " is unhealthy"}, true
	}
	if strings.HasPrefix(exit.Message, protocol.CannotStart) && !stoppedByKubelet {
		result.Reason = "StartError" // as the runtime would have said with no supervisor
	}
	result.CannotStart = result.CannotStart || failedToStart(exit)
	result.Exits = []Exit{exitOf(decider.Name, exit)}
	for container := range containerStatuses(pod) {
		if container != decider && container.State.Terminated != nil {
			result.Exits = append(result.Exits, exitOf(container.Name, container.State.Terminated))
		}
	}
	return result, true
}

// verdictPending reports whether the kubelet has decided to fail the pod, and has not yet
// said why. That shows in the Ready condition a second or two before the phase.
func verdictPending(pod *corev1.Pod) bool {
	ready := condition(pod, corev1.PodReady)
	return !Terminal(pod) && ready != nil && ready.Reason == "PodFailed"
}

// latestExit is nil for a container that has never exited.
func latestExit(container *corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	return cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
}

func exitOf(container string, exit *corev1.ContainerStateTerminated) Exit {
	return Exit{Container: container, Code: exit.ExitCode, OutOfMemory: exit.Reason == "OOMKilled"}
}

// failedToStart reports whether the runtime, or the supervisor, could not run the container's command.
func failedToStart(exit *corev1.ContainerStateTerminated) bool {
	return exit != nil && (exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun" || strings.HasPrefix(exit.Message, protocol.CannotStart))
}

// failedCheck reports whether the supervisor has exited because the start check has failed.
func failedCheck(exit *corev1.ContainerStateTerminated) bool {
	if exit == nil || exit.ExitCode == 0 {
		return false
	}
	_, found := protocol.ReadMessage(exit.Message)
	return found.CheckFailed
}

// decidingContainer returns the status of a failed init container, or else of the main
// container, once that has exited and will not be restarted. Until then it returns nil.
func decidingContainer(pod *corev1.Pod, main string) *corev1.ContainerStatus {
	for i := range pod.Spec.InitContainers {
		container := &pod.Spec.InitContainers[i]
		status := finalExit(pod, container)
		if status != nil && !isSidecar(container) && latestExit(status).ExitCode != 0 {
			return status
		}
	}
	if container := Main(&pod.Spec, main); container != nil && (main == "" || container.Name == main) {
		return finalExit(pod, container)
	}
	for i := range pod.Spec.Containers {
		status := finalExit(pod, &pod.Spec.Containers[i])
		if status != nil && Terminal(pod) && latestExit(status).ExitCode != 0 {
			return status
		}
	}
	return nil
}

// isSidecar reports whether an init container runs beside the others.
func isSidecar(initContainer *corev1.Container) bool {
	return ptr.Deref(initContainer.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// triesToStart is how often the kubelet may restart a container before a failure to start it is final.
const triesToStart = 2

// finalExit returns a container's status if it has exited and will not be restarted, or if
// restarting it is of no use because its command cannot be run.
func finalExit(pod *corev1.Pod, container *corev1.Container) *corev1.ContainerStatus {
	for status := range containerStatuses(pod) {
		if status.Name != container.Name || status.State.Running != nil {
			continue
		}
		exit := status.State.Terminated
		hopeless := status.RestartCount >= triesToStart && failedToStart(latestExit(status))
		if hopeless || failedCheck(latestExit(status)) || (exit != nil && !willRestart(pod, container, exit.ExitCode)) {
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
