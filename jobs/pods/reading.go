package pods

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// A Reading is all that a job's lifecycle needs to know of one pod. It can describe a batch Job too.
type Reading struct {
	// Result is how it ended, or nil if that is still open.
	Result *Result
	// Trouble is nil unless something keeps it from running, or has happened to its containers or its node.
	Trouble *Trouble
	// Node is the node that it is bound to.
	Node string
	// Created is when it was made, in Unix seconds. Of two pods for one index, the older stays.
	Created int64
	// Ready is set while it can do its work, and Active while it holds resources.
	Ready, Active bool
	// Ended is set once it needs no stopping. It may have a Result before that, while a sidecar runs.
	Ended bool
	// Deleting is set once its deletion has been asked for.
	Deleting bool
	// Restartable is set if the kubelet may restart its main container after a failure.
	Restartable bool
	// AllExited is set with a Result if each of its containers has exited, which its phase shows only later.
	AllExited bool
	// SidecarRuns is set while a container other than the main one runs.
	SidecarRuns bool
}

// Trouble is what has gone wrong with a pod that has not ended.
type Trouble struct {
	// Waiting is from [Waiting].
	Waiting string
	// Restarts is from [Restarts], and LastCrash from [LastCrash].
	Restarts  int32
	LastCrash *Result
	// UnreachableSince is from [Unreachable], and RebootTime from [Rebooted]. Each is zero if that has not happened.
	UnreachableSince, RebootTime time.Time
	// UnhealthyDevice is from the function of that name.
	UnhealthyDevice string
}

// Read describes a pod. Main names its main container, as for [Ending].
func Read(pod *corev1.Pod, main string) Reading {
	if pod == nil {
		return Reading{}
	}
	terminal := Terminal(pod)
	reading := Reading{
		Node:        pod.Spec.NodeName,
		Created:     pod.CreationTimestamp.Unix(),
		Active:      !terminal,
		Ended:       terminal,
		Deleting:    pod.DeletionTimestamp != nil,
		Restartable: Restartable(&pod.Spec, main),
		SidecarRuns: !terminal && len(pod.Spec.Containers)+len(pod.Spec.InitContainers) > 1 && runsSidecar(pod, main),
	}
	if result, ended := Ending(pod, main); ended {
		reading.Result = ptr.To(result)
		reading.AllExited = allExited(pod)
		return reading
	}
	reading.Ready = Ready(pod)
	trouble := Trouble{Restarts: Restarts(pod), UnhealthyDevice: UnhealthyDevice(pod)}
	if !reading.Ready {
		trouble.Waiting = Waiting(pod)
		trouble.UnreachableSince, _ = Unreachable(pod)
	}
	trouble.RebootTime, _ = Rebooted(pod)
	if crash, crashed := LastCrash(pod); crashed {
		trouble.LastCrash = ptr.To(crash)
	}
	if trouble != (Trouble{}) {
		reading.Trouble = ptr.To(trouble)
	}
	return reading
}

// Restartable reports whether the kubelet may restart a pod's main container after a failure.
func Restartable(spec *corev1.PodSpec, main string) bool {
	if container := Main(spec, main); container != nil && container.RestartPolicy != nil {
		return *container.RestartPolicy != corev1.ContainerRestartPolicyNever || len(container.RestartPolicyRules) > 0
	}
	return spec.RestartPolicy != corev1.RestartPolicyNever
}

func runsSidecar(pod *corev1.Pod, main string) bool {
	if container := Main(&pod.Spec, main); container != nil {
		main = container.Name
	}
	for container := range containerStatuses(pod) {
		if container.Name != main && container.State.Running != nil {
			return true
		}
	}
	return false
}

func allExited(pod *corev1.Pod) bool {
	for container := range containerStatuses(pod) {
		if container.State.Terminated == nil {
			return false
		}
	}
	return len(pod.Status.ContainerStatuses) > 0
}
