package driver

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// trimForQueue sheds what the queue never reads of a pod or a node, since it caches all that there are.
func trimForQueue(object jobs.Object) jobs.Object {
	switch object := object.(type) {
	case *corev1.Node:
		object.Status = corev1.NodeStatus{Allocatable: object.Status.Allocatable, Conditions: readiness(object)}
	case *corev1.Pod:
		if pods.Terminal(object) {
			return &corev1.Pod{ObjectMeta: identityOf(object), Status: corev1.PodStatus{Phase: object.Status.Phase}}
		}
		object.Spec = placementOf(&object.Spec)
		object.Status = corev1.PodStatus{Phase: object.Status.Phase, Conditions: scheduling(object)}
	}
	return object
}

func readiness(node *corev1.Node) []corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return []corev1.NodeCondition{{Type: condition.Type, Status: condition.Status}}
		}
	}
	return nil
}

func scheduling(pod *corev1.Pod) []corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status != corev1.ConditionTrue {
			return []corev1.PodCondition{condition}
		}
	}
	return nil
}

// placementOf is the part of a pod's spec that says where it fits.
func placementOf(spec *corev1.PodSpec) corev1.PodSpec {
	sizes := func(containers []corev1.Container) (sized []corev1.Container) {
		for i := range containers {
			c := &containers[i]
			sized = append(sized, corev1.Container{Name: c.Name, Resources: c.Resources, RestartPolicy: c.RestartPolicy})
		}
		return sized
	}
	return corev1.PodSpec{
		Containers: sizes(spec.Containers), InitContainers: sizes(spec.InitContainers), Resources: spec.Resources, Overhead: spec.Overhead,
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations,
		Priority: spec.Priority, PriorityClassName: spec.PriorityClassName, SchedulingGates: spec.SchedulingGates,
		SchedulerName: spec.SchedulerName, ActiveDeadlineSeconds: spec.ActiveDeadlineSeconds,
	}
}

// mattersToQueue reports whether a change to a trimmed object could change a decision. Most
// do not: a heartbeat, a probe's result, or another controller's annotation.
func mattersToQueue(before, after jobs.Object) bool {
	same := equality.Semantic.DeepEqual
	switch after := after.(type) {
	case *corev1.Node:
		before := before.(*corev1.Node)
		return !maps.Equal(before.Labels, after.Labels) || !maps.Equal(before.Annotations, after.Annotations) ||
			!same(&before.Spec, &after.Spec) || !same(&before.Status, &after.Status)
	case *corev1.Pod:
		before := before.(*corev1.Pod)
		return pods.Terminal(before) != pods.Terminal(after) || !before.DeletionTimestamp.Equal(after.DeletionTimestamp) ||
			!same(before.Status.Conditions, after.Status.Conditions) || !same(&before.Spec, &after.Spec)
	}
	return true
}
