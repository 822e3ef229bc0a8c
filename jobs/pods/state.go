package pods

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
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

// Unreachable reports whether the node of a running pod has stopped reporting, and since
// when. The node controller then marks the pod as not ready, though its containers still are.
func Unreachable(pod *corev1.Pod) (since time.Time, unreachable bool) {
	if pod == nil || Terminal(pod) {
		return time.Time{}, false
	}
	ready, containers := condition(pod, corev1.PodReady), condition(pod, corev1.ContainersReady)
	if ready == nil || ready.Status == corev1.ConditionTrue || containers == nil || containers.Status != corev1.ConditionTrue {
		return time.Time{}, false
	}
	// A readiness gate has the same effect, with a reason of its own.
	if ready.Reason != "" && ready.Reason != "NodeNotReady" {
		return time.Time{}, false
	}
	return ready.LastTransitionTime.Time, true
}

// Waiting says what keeps a pod from running, such as "container main: ImagePullBackOff: ...",
// a crash loop with its last exit, or a node that has stopped reporting. It is empty for a
// pod that its node is still preparing. For that, see [SlowStart].
func Waiting(pod *corev1.Pod) string {
	if pod == nil {
		return ""
	}
	if scheduled := condition(pod, corev1.PodScheduled); scheduled != nil && scheduled.Status == corev1.ConditionFalse {
		return text.Quote(scheduled.Reason, scheduled.Message)
	}
	if _, unreachable := Unreachable(pod); unreachable {
		return "its node has stopped reporting; the pod is evicted when its toleration of " + corev1.TaintNodeUnreachable + " ends, by default after 5 minutes"
	}
	for container := range containerStatuses(pod) {
		if why := containerWaiting(container); why != "" {
			return "container " + container.Name + ": " + why
		}
	}
	return ""
}

func containerWaiting(container *corev1.ContainerStatus) string {
	var causes []string
	waiting := container.State.Waiting
	if waiting != nil && waiting.Reason != "" && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing" {
		causes = append(causes, text.Quote(waiting.Reason, waiting.Message))
	}
	if exit := restartedExit(container); exit != nil && !container.Ready {
		last := fmt.Sprintf("it last exited with code %d", exit.ExitCode)
		message, _ := protocol.ReadMessage(exit.Message)
		if cause := text.Quote(exit.Reason, message); cause != "" {
			last += " (" + cause + ")"
		}
		causes = append(causes, last)
	}
	return strings.Join(causes, "; ")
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

// ContainerStatus returns the status of one of a pod's containers or init containers, or the zero value if it has none yet.
// It is for a container whose end matters though its pod runs on. What it points to is the pod's, and must not be changed.
func ContainerStatus(pod *corev1.Pod, name string) corev1.ContainerStatus {
	if pod == nil {
		return corev1.ContainerStatus{}
	}
	for container := range containerStatuses(pod) {
		if container.Name == name {
			return *container
		}
	}
	return corev1.ContainerStatus{}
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

// Terminating says what an object that is being deleted waits for: a finalizer, or the end
// of a pod's grace period. It is empty for an object that is not being deleted.
func Terminating(object metav1.Object) string {
	end := object.GetDeletionTimestamp()
	finalizers := slices.DeleteFunc(slices.Clone(object.GetFinalizers()), func(name string) bool { return name == metav1.FinalizerDeleteDependents })
	switch {
	case end == nil:
		return ""
	case len(finalizers) > 0:
		return "it is held by the finalizer " + strings.Join(finalizers, ", ") + ", which its controller or you must remove"
	case len(object.GetFinalizers()) > 0:
		return "it is terminating, once the objects that it owns have gone"
	case ptr.Deref(object.GetDeletionGracePeriodSeconds(), 0) > 0:
		return "it is terminating, and its terminationGracePeriodSeconds end at " + end.UTC().Format(time.RFC3339)
	}
	return "it is terminating"
}
