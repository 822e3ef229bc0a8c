// Package podrequests adds up what a pod requests. It stands apart from podspec so that package pods
// brings no module that an operator lacks.
package podrequests

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
)

// Of is what a pod with this spec requests, once the API server has put a limit
// wherever a request is missing.
func Of(spec *corev1.PodSpec) corev1.ResourceList {
	pod := &corev1.Pod{Spec: corev1.PodSpec{
		Overhead: spec.Overhead, InitContainers: defaulted(spec.InitContainers), Containers: defaulted(spec.Containers),
	}}
	if whole := spec.Resources; whole != nil {
		// At this level a limit stands in only for what no container requests.
		limits := maps.Clone(whole.Limits)
		for name := range resource.AggregateContainerRequests(pod, resource.PodResourcesOptions{}) {
			delete(limits, name)
		}
		pod.Spec.Resources = &corev1.ResourceRequirements{Requests: merge(limits, whole.Requests)}
	}
	return resource.PodRequests(pod, resource.PodResourcesOptions{})
}

func defaulted(containers []corev1.Container) []corev1.Container {
	containers = slices.Clone(containers)
	for i := range containers {
		resources := &containers[i].Resources
		resources.Requests = merge(resources.Limits, resources.Requests)
	}
	return containers
}

func merge(under, over corev1.ResourceList) corev1.ResourceList {
	if len(under) == 0 {
		return over
	}
	merged := maps.Clone(under)
	maps.Copy(merged, over)
	return merged
}
