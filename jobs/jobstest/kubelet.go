package jobstest

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// These edit a pod as its kubelet would. They replace slices, which older versions share.

func setRunning(pod *corev1.Pod, now time.Time) {
	setContainers(pod, corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: wholeSeconds(now)}})
}

func setWaiting(pod *corev1.Pod, reason, message string) {
	setContainers(pod, pod.Status.Phase, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}})
}

// setExited is a pod's whole end. A kubelet reports that in one step only for a pod that it has stopped.
func setExited(pod *corev1.Pod, code int32, reason string, now time.Time) {
	setExiting(pod, "", code, reason, now)
	setPhase(pod)
}

// setExiting is the exit of one container, or with no name of all. The phase follows later.
func setExiting(pod *corev1.Pod, container string, code int32, reason string, now time.Time) {
	exit := &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: wholeSeconds(now)}
	before := pod.Status.ContainerStatuses
	setContainers(pod, corev1.PodRunning, corev1.ContainerState{Terminated: exit})
	for i := range before {
		if before[i].State.Terminated != nil || (container != "" && before[i].Name != container) {
			pod.Status.ContainerStatuses[i] = before[i]
		}
	}
}

// setPhase ends a pod whose containers have all exited.
func setPhase(pod *corev1.Pod) {
	pod.Status.Phase = corev1.PodSucceeded
	for _, container := range pod.Status.ContainerStatuses {
		if container.State.Terminated.ExitCode != 0 {
			pod.Status.Phase = corev1.PodFailed
		}
	}
}

// setCrashed is an exit that the kubelet will restart, of one container or with no name of the first.
func setCrashed(pod *corev1.Pod, container string, code int32, reason string, now time.Time) {
	pod.Status.Phase = corev1.PodRunning
	setWaiting(pod, "CrashLoopBackOff", "")
	statuses := pod.Status.ContainerStatuses
	crashed := &statuses[max(slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container }), 0)]
	crashed.RestartCount++
	crashed.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: wholeSeconds(now)}
}

func setDisrupted(pod *corev1.Pod, reason string, now time.Time) {
	setCondition(pod, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason, LastTransitionTime: wholeSeconds(now)})
}

func setContainers(pod *corev1.Pod, phase corev1.PodPhase, state corev1.ContainerState) {
	statuses := make([]corev1.ContainerStatus, len(pod.Spec.Containers))
	copy(statuses, pod.Status.ContainerStatuses)
	for i := range statuses {
		statuses[i].Name, statuses[i].State, statuses[i].Ready = pod.Spec.Containers[i].Name, state, state.Running != nil
	}
	pod.Status.Phase, pod.Status.ContainerStatuses = phase, statuses
	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse}
	if state.Running != nil {
		ready.Status = corev1.ConditionTrue
	}
	setCondition(pod, ready)
}

func setCondition(pod *corev1.Pod, condition corev1.PodCondition) {
	others := slices.DeleteFunc(slices.Clone(pod.Status.Conditions), func(c corev1.PodCondition) bool { return c.Type == condition.Type })
	pod.Status.Conditions = slices.Concat(others, []corev1.PodCondition{condition})
}

func podReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// report edits a child's pod, and stores the child as its kind shows that.
func (c *Cluster) report(r *record, edit func(*corev1.Pod)) {
	pod := ptr.To(*r.pod)
	c.place(r, pod)
	pod.Status.ObservedGeneration = r.object.GetGeneration()
	edit(pod)
	r.pod = pod

	object := shallowCopy(r.object)
	switch child := object.(type) {
	case *corev1.Pod:
		child.Spec.NodeName, child.Status = pod.Spec.NodeName, pod.Status
	case *batchv1.Job:
		c.controlJob(r, child)
	default:
		if c.opts.Report != nil {
			c.opts.Report(object, pod.Status)
		} else if u, ok := object.(*unstructured.Unstructured); ok && u.GetKind() == "SharePod" {
			content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&pod.Status) // a pod status always converts
			u.Object["status"] = map[string]any{"PodStatus": content}
			_ = unstructured.SetNestedField(u.Object, pod.Spec.NodeName, "spec", "nodeName") // we built its spec
		} else {
			c.violate("a %s cannot show its pod's status: set Options.Report", keyOf(object).Kind.Kind)
		}
	}
	c.put(r, object)
}
