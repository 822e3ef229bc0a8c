package pods

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/limits"
)

// Restarts is how often the kubelet has restarted the pod's containers in place, under the
// pod's restart policy or a container's own. Init containers count too.
//
// Two kinds are left out. One is a native sidecar's in a pod whose policy is Never. The
// other is a reboot's, for as long as the status shows it: until that container next exits.
func Restarts(pod *corev1.Pod) int32 {
	if pod == nil {
		return 0
	}
	var restarts int32
	for status := range containerStatuses(pod) {
		if status.RestartCount > 0 && restartsCount(pod, status.Name) {
			count := status.RestartCount - byReboot(pod, status)
			restarts += min(count, limits.Count-restarts)
		}
	}
	return restarts
}

// restartsCount reports whether a container's restarts are the program's failures.
func restartsCount(pod *corev1.Pod, name string) bool {
	if pod.Spec.RestartPolicy != corev1.RestartPolicyNever {
		return true
	}
	for _, container := range pod.Spec.InitContainers {
		if container.Name == name {
			return container.RestartPolicy != nil && !isSidecar(&container)
		}
	}
	container := Main(&pod.Spec, name)
	return container != nil && container.RestartPolicy != nil
}

// byReboot is 1 if a container's last restart was for a reboot, after which init containers
// run again too. Otherwise it is 0.
func byReboot(pod *corev1.Pod, status *corev1.ContainerStatus) int32 {
	rebooted := func(container corev1.ContainerStatus) bool {
		return lostByRuntime(container.LastTerminationState.Terminated)
	}
	isInit := slices.ContainsFunc(pod.Status.InitContainerStatuses, func(other corev1.ContainerStatus) bool { return other.Name == status.Name })
	if rebooted(*status) || (isInit && slices.ContainsFunc(pod.Status.ContainerStatuses, rebooted)) {
		return 1
	}
	return 0
}

// Rebooted reports whether the latest exit of one of the pod's containers was a reboot, and
// when the node found that out. A pod that the kubelet restarts in place shows no other sign.
func Rebooted(pod *corev1.Pod) (at time.Time, rebooted bool) {
	if pod == nil {
		return time.Time{}, false
	}
	for status := range containerStatuses(pod) {
		if exit := latestExit(status); lostByRuntime(exit) {
			return exit.FinishedAt.Time, true
		}
	}
	return time.Time{}, false
}

// LastCrash returns the latest exit with an error after which the kubelet has restarted one
// of the pod's containers in place, or is about to. It leaves out those that [Restarts] does.
func LastCrash(pod *corev1.Pod) (Result, bool) {
	if pod == nil {
		return Result{}, false
	}
	var last Result
	for status := range containerStatuses(pod) {
		exit := restartedExit(status)
		if exit == nil || lostByRuntime(exit) || !restartsCount(pod, status.Name) {
			continue
		}
		if last.Outcome == "" || exit.FinishedAt.After(last.Time) {
			last = Result{
				Outcome: Failure, Time: exit.FinishedAt.Time, Reason: exit.Reason,
				Exits: []Exit{exitOf(status.Name, exit)}, Node: pod.Spec.NodeName,
			}
			last = last.WithTerminationMessage(exit.Message)
		}
	}
	return last, last.Outcome != ""
}

// restartedExit is a container's latest exit with an error, or nil.
func restartedExit(status *corev1.ContainerStatus) *corev1.ContainerStateTerminated {
	if exit := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); exit != nil && exit.ExitCode != 0 {
		return exit
	}
	return nil
}
