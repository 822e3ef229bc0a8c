package pods

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/text"
)

const (
	// ReasonUnhealthy is the reason of a program that exited with 0 when the kubelet stopped
	// it for failing a probe.
	ReasonUnhealthy = "Unhealthy"

	// normalStart is how long a pod may take to get its volumes and network before that is worth a word.
	normalStart = 5 * time.Second
)

// MayHideKill reports whether the pod's status could show a success for a program that the
// kubelet stopped: it has a liveness or startup probe, or a limit on its storage. Only the
// pod's events tell the two apart, so for such a pod give them to [Ending].
func MayHideKill(pod *corev1.Pod) bool {
	if pod == nil {
		return false
	}
	for i := range pod.Spec.Containers {
		container := &pod.Spec.Containers[i]
		_, limited := container.Resources.Limits[corev1.ResourceEphemeralStorage]
		if limited || container.LivenessProbe != nil || container.StartupProbe != nil {
			return true
		}
	}
	return slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.EmptyDir != nil && v.EmptyDir.SizeLimit != nil })
}

// killByEvents returns the kill that events show of a container's last run, if they show one.
func killByEvents(pod *corev1.Pod, container *corev1.ContainerStatus, events []corev1.Event) (Result, bool) {
	exit := container.State.Terminated
	for i := range events {
		event := &events[i]
		at := timeOf(event)
		// An event from before this run began is about an earlier one, and one from after its end came too late.
		earlierRun := container.RestartCount > 0 && !at.After(exit.StartedAt.Time)
		tooLate := !exit.FinishedAt.IsZero() && at.Truncate(time.Second).After(exit.FinishedAt.Time)
		if !isAbout(event, pod) || earlierRun || tooLate {
			continue
		}
		result := Result{Outcome: Failure, Time: exit.FinishedAt.Time, Reason: event.Reason, Message: event.Message}
		switch {
		case event.Reason == reasonEvicted && passedOwnLimit(event.Message):
			result.Exits = []Exit{exitOf(container.Name, exit)}
			return result, true
		case event.Reason == reasonEvicted:
			result.Outcome = Disruption
			return result, true
		case event.Reason == "Killing" && strings.HasPrefix(event.Message, "Container "+container.Name+" failed "):
			// With no exit code, it is retried as the same kill with 143 would be.
			result.Reason = ReasonUnhealthy
			return result, true
		case event.Reason == "Killing" && event.Message == "Stopping container "+container.Name:
			// Under the restart policy Never the kubelet stops the whole pod, and does not say why.
			if probe := failedProbe(pod, container.Name, events); probe != nil {
				result.Reason = ReasonUnhealthy
				result.Message = probe.Message
				return result, true
			}
		}
	}
	return Result{}, false
}

// failedProbe returns the event of a container's failed liveness or startup probe, or nil.
func failedProbe(pod *corev1.Pod, container string, events []corev1.Event) *corev1.Event {
	for i := range events {
		event := &events[i]
		fatal := strings.HasPrefix(event.Message, "Liveness probe") || strings.HasPrefix(event.Message, "Startup probe")
		if fatal && isAbout(event, pod) && event.InvolvedObject.FieldPath == "spec.containers{"+container+"}" {
			return event
		}
	}
	return nil
}

// SlowStart explains a pod whose node has been preparing it for more than a few seconds. Its
// status says only ContainerCreating, so the answer is the latest warning among its events,
// or else the ConfigMaps and Secrets that it needs.
//
// For a pod that has not been at it that long, why is empty and wait is the time until it has.
func SlowStart(pod *corev1.Pod, now time.Time, events ...corev1.Event) (why string, wait time.Duration) {
	if pod == nil || !isBeingPrepared(pod) {
		return "", 0
	}
	since := ptr.Deref(pod.Status.StartTime, pod.CreationTimestamp)
	if wait := since.Add(normalStart).Sub(now); wait > 0 {
		return "", wait
	}

	var latest *corev1.Event
	for i := range events {
		event := &events[i]
		// The scheduler's warnings are from before the pod had a node.
		relevant := isAbout(event, pod) && event.Type == corev1.EventTypeWarning && event.Reason != "FailedScheduling"
		if relevant && (latest == nil || cmp.Or(timeOf(event).Compare(timeOf(latest)), cmp.Compare(event.Name, latest.Name)) > 0) {
			latest = event
		}
	}
	if latest != nil {
		return text.Quote(latest.Reason, latest.Message), 0
	}
	why = "its volumes, network or image are not ready"
	if needed := neededObjects(&pod.Spec); len(needed) > 0 {
		why += "; it mounts " + strings.Join(needed, ", ")
	}
	return text.Quote("ContainerCreating", why), 0
}

func isBeingPrepared(pod *corev1.Pod) bool {
	if pod.Status.Phase != corev1.PodPending || pod.DeletionTimestamp != nil {
		return false
	}
	if sandbox := condition(pod, corev1.PodReadyToStartContainers); sandbox != nil && sandbox.Status == corev1.ConditionFalse {
		return true
	}
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(container corev1.ContainerStatus) bool {
		return container.State.Waiting != nil && container.State.Waiting.Reason == "ContainerCreating"
	})
}

// neededObjects names the ConfigMaps, Secrets and claims without which the pod's volumes cannot be mounted.
func neededObjects(spec *corev1.PodSpec) []string {
	var needed []string
	for _, volume := range spec.Volumes {
		switch {
		case volume.ConfigMap != nil && !ptr.Deref(volume.ConfigMap.Optional, false):
			needed = append(needed, "ConfigMap "+volume.ConfigMap.Name)
		case volume.Secret != nil && !ptr.Deref(volume.Secret.Optional, false):
			needed = append(needed, "Secret "+volume.Secret.SecretName)
		case volume.PersistentVolumeClaim != nil:
			needed = append(needed, "PersistentVolumeClaim "+volume.PersistentVolumeClaim.ClaimName)
		}
	}
	return needed
}

func isAbout(event *corev1.Event, pod *corev1.Pod) bool {
	return event.InvolvedObject.UID == pod.UID && event.InvolvedObject.Name == pod.Name
}

// timeOf is when an event last happened, whichever of the two event APIs wrote it.
func timeOf(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	}
	return cmp.Or(event.LastTimestamp.Time, event.EventTime.Time, event.CreationTimestamp.Time)
}
