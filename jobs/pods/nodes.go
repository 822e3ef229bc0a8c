package pods

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AvoidNodes has the scheduler take some nodes last, the first of them least of all, and others
// never. It keeps the pod's own affinity, and leaves alone a pod that names its node. Each call adds
// terms, so make one for each new pod.
//
// A pod that only the forbidden nodes would fit stays pending. [Unschedulable] tells of that,
// and the remedy is to make it again without them.
func AvoidNodes(spec *corev1.PodSpec, last, never []string) {
	if spec == nil || spec.NodeName != "" || len(last)+len(never) == 0 {
		return
	}
	spec.Affinity = spec.Affinity.DeepCopy()
	if spec.Affinity == nil {
		spec.Affinity = &corev1.Affinity{}
	}
	if spec.Affinity.NodeAffinity == nil {
		spec.Affinity.NodeAffinity = &corev1.NodeAffinity{}
	}
	affinity := spec.Affinity.NodeAffinity

	// The scheduler scores a node by its share of the best sum of weights, so a term for each node
	// would count for little. One term for all comes first, and the others only order those nodes.
	const heaviest = 100
	for n := len(last); n > 0; n /= 2 {
		weight := int32(heaviest / 10)
		if n == len(last) {
			weight = heaviest
		}
		term := corev1.PreferredSchedulingTerm{Weight: weight, Preference: corev1.NodeSelectorTerm{MatchFields: noneOf(last[:n])}}
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = append(affinity.PreferredDuringSchedulingIgnoredDuringExecution, term)
	}
	if len(never) == 0 {
		return
	}
	required := affinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil || len(required.NodeSelectorTerms) == 0 {
		required = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{}}}
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = required
	}
	for i := range required.NodeSelectorTerms {
		term := &required.NodeSelectorTerms[i]
		term.MatchFields = slices.Concat(term.MatchFields, noneOf(never))
	}
}

// noneOf has a requirement for each node, because one on a field takes only one value.
func noneOf(nodes []string) []corev1.NodeSelectorRequirement {
	requirements := make([]corev1.NodeSelectorRequirement, len(nodes))
	for i, node := range nodes {
		requirements[i] = corev1.NodeSelectorRequirement{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpNotIn, Values: []string{node}}
	}
	return requirements
}

// Unschedulable reports whether the scheduler has found no node for a pod, and since when.
func Unschedulable(pod *corev1.Pod) (since time.Time, unschedulable bool) {
	if pod == nil || pod.Spec.NodeName != "" {
		return time.Time{}, false
	}
	scheduled := condition(pod, corev1.PodScheduled)
	if scheduled == nil || scheduled.Status != corev1.ConditionFalse || scheduled.Reason != corev1.PodReasonUnschedulable {
		return time.Time{}, false
	}
	return scheduled.LastTransitionTime.Time, true
}

// UnhealthyDevice names one of a pod's devices that its status reports as unhealthy, or is empty.
// A kubelet reports that where the feature ResourceHealthStatus is on.
func UnhealthyDevice(pod *corev1.Pod) string {
	if pod == nil {
		return ""
	}
	for i := range pod.Status.ContainerStatuses {
		for _, resource := range pod.Status.ContainerStatuses[i].AllocatedResourcesStatus {
			for _, device := range resource.Resources {
				if device.Health == corev1.ResourceHealthStatusUnhealthy {
					return string(resource.Name) + " " + string(device.ResourceID)
				}
			}
		}
	}
	return ""
}
