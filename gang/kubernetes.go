package gang

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kubernetes is kube-scheduler's own gang scheduling, with a scheduling.k8s.io/v1beta1
// PodGroup. Once a group is stored, only its minCount changes.
func Kubernetes() Scheduler {
	return Scheduler{
		Kind: schema.GroupVersionKind{Group: "scheduling.k8s.io", Version: "v1beta1", Kind: "PodGroup"},
		Fill: func(podGroup *unstructured.Unstructured, group Group) {
			_, stored, _ := unstructured.NestedFieldNoCopy(podGroup.Object, "spec", "schedulingPolicy", "gang")
			if !stored && group.PriorityClass != "" {
				set(podGroup, group.PriorityClass, "priorityClassName")
			}
			set(podGroup, int64(group.MinMember), "schedulingPolicy", "gang", "minCount")
		},
		Join: func(pod *corev1.Pod, group, _ string) {
			pod.Spec.SchedulingGroup = &corev1.PodSchedulingGroup{PodGroupName: &group}
		},
	}
}
