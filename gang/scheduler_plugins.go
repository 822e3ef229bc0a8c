package gang

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// SchedulerPlugins is the coscheduling plugin of scheduler-plugins, under the name that its Helm chart
// gives it. If it has replaced kube-scheduler, set the result's Name to "default-scheduler".
func SchedulerPlugins() Scheduler {
	return Scheduler{
		Name: "scheduler-plugins-scheduler",
		Kind: schema.GroupVersionKind{Group: "scheduling.x-k8s.io", Version: "v1alpha1", Kind: "PodGroup"},
		Fill: func(podGroup *unstructured.Unstructured, group Group) {
			setSize(podGroup, group.MinMember, group.MinResources)
			if group.TimeoutSeconds != nil {
				set(podGroup, int64(*group.TimeoutSeconds), "scheduleTimeoutSeconds")
			}
		},
		Join: func(pod *corev1.Pod, group, _ string) {
			metav1.SetMetaDataLabel(&pod.ObjectMeta, "scheduling.x-k8s.io/pod-group", group)
		},
		lacksTopology:       true,
		lacksDisruptionMode: true,
	}
}
